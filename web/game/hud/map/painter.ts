/** Draws the hexes of a world and who is in them, with +x to the right, at any scale. */

import { cssColour, type Game, type Hex, type HexPlace, type Session, type Vec3 } from "@hexshard/sdk";
import type { ZoomTransform } from "d3-zoom";
import { GRID, onScreen, ringCorners, type Size, visibleHexes } from "../../../common/hex-map.ts";
import { outline, painterOf } from "../../dom.ts";
import type { Atlas } from "./atlas.ts";

const STATUSES = {
  active: { colour: "#3f9d58", label: "awake" },
  idle: { colour: "#43526f", label: "asleep" },
  starting: { colour: "#3d86d6", label: "waking" },
  full: { colour: "#d9822b", label: "full" },
  draining: { colour: "#9661d1", label: "moving" },
};
/** Where colours mean factions, statuses are written out. */
const UNOWNED = { awake: "#5c6c8c", asleep: "#36425a" };
/** Of hexes too far away for the atlas to ask about. */
const UNKNOWN = "#2b3549";
const INK = "#101828";
const MOST_LETTERS = 15;
/** A hex's radius in pixels, below which the world is one shape with a dot for each hex of note. */
const SMALLEST_HEX_PX = 9;
const COUNTED_HEX_PX = 16;
const LABELLED_HEX_PX = 34;

function shortened(text: string): string {
  const letters = [...text];
  return letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join("")}…` : text;
}

/** What the hexes' colours mean. */
export function legendOf({ factions }: Game): { label: string; colour: string }[] {
  if (factions.length === 0) return Object.values(STATUSES);
  const owners = factions.map(({ label, colour }) => ({ label, colour: cssColour(colour) }));
  return [...owners, { label: "nobody's", colour: UNOWNED.awake }];
}

export interface MapView {
  /** From hex radii to pixels. */
  transform: ZoomTransform;
  size: Size;
  /** Whether hexes have their coordinates and notes written in them. */
  hasLabels: boolean;
}

export class MapPainter {
  private readonly pen: CanvasRenderingContext2D;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly session: Session,
    private readonly atlas: Atlas,
  ) {
    this.pen = painterOf(canvas);
  }

  /** The view's size is stretched over the whole canvas. */
  draw(place: HexPlace, view: MapView): void {
    const { pen } = this;
    const { transform, size } = view;
    pen.setTransform(pen.canvas.width / size.width, 0, 0, pen.canvas.height / size.height, 0, 0);
    pen.clearRect(0, 0, size.width, size.height);
    if (transform.k < SMALLEST_HEX_PX) {
      this.drawFromAfar(place, transform);
    } else {
      for (const hex of visibleHexes(place.rings, transform, size)) this.drawHex(hex, view);
    }
    const spot = ({ x, z }: Vec3) => transform.apply([x / place.grid.radius, z / place.grid.radius]);
    const corners = place.grid.corners(place.hex).map(spot);
    this.session.borders.forEach(({ state }, direction) => {
      outline(pen, [corners[direction], corners[(direction + 1) % 6]]);
      this.stroke(state === "shut" ? "#ff6a3d" : "#ffffff", state === "shut" ? 3.5 : 1.5);
    });
    this.drawEntities(spot);
    this.drawPlayer(spot(this.session.player.position));
  }

  private colourOf(hex: Hex): string {
    const { game } = this.session;
    const [status, owner] = [this.atlas.get(hex)?.status, game.faction(this.atlas.markOf(hex)?.owner)];
    if (owner) return cssColour(owner.colour);
    if (!status) return UNKNOWN;
    return game.factions.length > 0
      ? UNOWNED[status === "idle" ? "asleep" : "awake"]
      : STATUSES[status].colour;
  }

  private drawFromAfar({ rings }: HexPlace, transform: ZoomTransform): void {
    const { pen } = this;
    outline(
      pen,
      ringCorners(rings + 0.5).map((corner) => onScreen(corner, transform)),
    );
    pen.fillStyle = UNKNOWN;
    pen.fill();
    for (const hex of this.atlas.notable()) {
      pen.beginPath();
      pen.arc(...onScreen(hex, transform), Math.max(transform.k * 0.85, 2.5), 0, 2 * Math.PI);
      pen.fillStyle = this.colourOf(hex);
      pen.fill();
    }
  }

  private drawHex(hex: Hex, { transform, hasLabels }: MapView): void {
    const [{ pen }, { game }] = [this, this.session];
    const [summary, mark] = [this.atlas.get(hex), this.atlas.markOf(hex)];
    const contester = game.faction(mark?.contester);
    outline(
      pen,
      GRID.corners(hex).map(({ x, z }) => transform.apply([x, z])),
    );
    pen.fillStyle = this.colourOf(hex);
    pen.fill();
    this.stroke(INK, Math.min(transform.k / 12, 2));
    const [[x, y], radius] = [onScreen(hex, transform), Math.min(transform.k, 70)];
    if (contester && mark) this.drawProgress(x, y, radius / 3, mark.progress, cssColour(contester.colour));
    if (radius < COUNTED_HEX_PX) return;
    if (summary?.player_count) this.write(String(summary.player_count), x, y, "bold 15px", radius);
    if (!hasLabels || radius < LABELLED_HEX_PX) return;
    this.write(`${hex.q}, ${hex.r}`, x, y - 0.58 * radius, "11px", radius);
    const status = summary?.status ?? "idle";
    const isPassing = game.factions.length > 0 && status !== "idle" && status !== "active";
    const note = isPassing ? STATUSES[status].label : contester ? `${mark?.progress}%` : mark?.label;
    if (note) this.write(shortened(note), x, y + (contester ? 0.62 : 0.4) * radius, "11px", radius);
  }

  /** A ring that fills clockwise from the top. */
  private drawProgress(x: number, y: number, radius: number, percent: number, colour: string): void {
    const arc = (share: number, style: string, width: number) => {
      this.pen.beginPath();
      this.pen.arc(x, y, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
      this.stroke(style, width * radius);
    };
    arc(1, INK, 0.57);
    arc(1, `${colour}50`, 0.36);
    arc(percent / 100, colour, 0.36);
  }

  /** Players are small, and the things of a faction larger. Other things would only clutter it. */
  private drawEntities(spot: (point: Vec3) => [number, number]): void {
    const { pen } = this;
    for (const entity of this.session.entities.values()) {
      const { faction, isPlayer } = entity;
      if (!isPlayer && !faction) continue;
      const [[x, y], half] = [spot(entity.pose().position), isPlayer ? 1.5 : 2.5];
      pen.beginPath();
      pen.rect(x - half, y - half, 2 * half, 2 * half);
      if (faction) this.stroke("#ffffff", 1.5);
      pen.fillStyle = faction ? cssColour(faction.colour) : "#ffe27a";
      pen.fill();
    }
  }

  private drawPlayer([x, y]: [number, number]): void {
    const tip = (turn: number, length: number): [number, number] => {
      const angle = this.session.controls.yaw + turn;
      return [x + Math.cos(angle) * length, y + Math.sin(angle) * length];
    };
    outline(this.pen, [tip(0, 9), tip(2.4, 7.5), tip(Math.PI, 2), tip(-2.4, 7.5)]);
    this.pen.fillStyle = "#ffffff";
    this.stroke(INK, 2.5);
    this.pen.fill();
  }

  private stroke(strokeStyle: string, lineWidth: number): void {
    Object.assign(this.pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }

  /** Outlined, as a faction may have any colour. */
  private write(text: string, x: number, y: number, font: string, hexRadius: number): void {
    const style = { font: `${font} system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" };
    Object.assign(this.pen, style, { lineWidth: 2, strokeStyle: `${INK}90`, fillStyle: "#ffffff" });
    this.pen.strokeText(text, x, y, hexRadius * 1.6);
    this.pen.fillText(text, x, y, hexRadius * 1.6);
  }
}
