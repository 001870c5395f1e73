/** The map of nearby hexes, with +x to the right and the player in the middle. */

import { type Hex, type HexPlace, ringOf, type Session, type Vec3 } from "@hexshard/sdk";
import { byId, make, outline, painterOf, showText } from "../dom.ts";
import { type Atlas, MAP_RINGS } from "./atlas.ts";

const REDRAW_MS = 100;
const STATUSES = {
  active: { colour: "#3f9d58", label: "awake" },
  idle: { colour: "#43526f", label: "asleep" },
  starting: { colour: "#3d86d6", label: "waking" },
  full: { colour: "#d9822b", label: "full" },
  draining: { colour: "#9661d1", label: "moving" },
};
/** In the canvas's pixels. */
const SMALL = { side: 352, hexRadius: 84 };
const LARGE = { side: 880, hexRadius: 84 };

export class Minimap {
  private readonly canvas = byId<HTMLCanvasElement>("minimap");
  private readonly painter = painterOf(this.canvas);
  private scale = SMALL;

  constructor(
    private readonly session: Session,
    private readonly atlas: Atlas,
  ) {
    const keys = Object.values(STATUSES).map(({ colour, label }) => {
      const key = make("li", "", label);
      key.style.setProperty("--colour", colour);
      return key;
    });
    byId("map-legend").replaceChildren(...keys);
    this.canvas.addEventListener("click", () => this.toggle());
    setInterval(() => document.hidden || this.draw(), REDRAW_MS);
  }

  toggle(): void {
    this.scale = byId("map").classList.toggle("large") ? LARGE : SMALL;
    this.canvas.width = this.canvas.height = this.scale.side;
    this.draw();
  }

  private spot({ x, z }: Vec3, place: HexPlace): [number, number] {
    const { player } = this.session;
    const [middle, perMetre] = [this.scale.side / 2, this.scale.hexRadius / place.grid.radius];
    return [middle + (x - player.position.x) * perMetre, middle + (z - player.position.z) * perMetre];
  }

  private draw(): void {
    const { painter, session } = this;
    const { place } = session;
    if (place.kind !== "hex") return;
    const { hex, grid, rings } = place;
    painter.clearRect(0, 0, this.scale.side, this.scale.side);
    const reach = this.scale === LARGE ? MAP_RINGS : 2;
    for (let q = -reach; q <= reach; q++) {
      for (let r = -reach; r <= reach; r++) {
        const other = { q: hex.q + q, r: hex.r + r };
        if (ringOf({ q, r }) <= reach && ringOf(other) <= rings) this.drawHex(other, place);
      }
    }
    const corners = grid.corners(hex).map((corner) => this.spot(corner, place));
    session.borders.forEach(({ state }, direction) => {
      outline(painter, [corners[direction], corners[(direction + 1) % 6]]);
      painter.strokeStyle = state === "shut" ? "#ff6a3d" : "#ffffff";
      painter.lineWidth = state === "shut" ? 7 : 3;
      painter.stroke();
    });
    painter.fillStyle = "#ffe27a";
    for (const entity of session.entities.values()) {
      const [x, y] = this.spot(entity.pose().position, place);
      painter.fillRect(x - 3, y - 3, 6, 6);
    }
    this.drawPlayer();
    showText(byId("map-caption"), `Hex ${hex.q}, ${hex.r}`);
  }

  private drawHex(hex: Hex, place: HexPlace): void {
    const { painter } = this;
    const { grid } = place;
    const summary = this.atlas.get(hex);
    outline(
      painter,
      grid.corners(hex).map((corner) => this.spot(corner, place)),
    );
    painter.fillStyle = STATUSES[summary?.status ?? "idle"].colour;
    painter.fill();
    painter.strokeStyle = "#101828";
    painter.lineWidth = 4;
    painter.stroke();
    const [x, y] = this.spot(grid.centre(hex), place);
    painter.fillStyle = "#ffffffd0";
    painter.textAlign = "center";
    painter.font = "bold 30px system-ui, sans-serif";
    if (summary?.player_count) painter.fillText(String(summary.player_count), x, y + 10);
    painter.font = "22px system-ui, sans-serif";
    if (this.scale === LARGE) painter.fillText(`${hex.q}, ${hex.r}`, x, y - 34);
  }

  private drawPlayer(): void {
    const { painter } = this;
    const middle = this.scale.side / 2;
    const tip = (turn: number, length: number): [number, number] => {
      const angle = this.session.controls.yaw + turn;
      return [middle + Math.cos(angle) * length, middle + Math.sin(angle) * length];
    };
    outline(painter, [tip(0, 18), tip(2.4, 15), tip(Math.PI, 4), tip(-2.4, 15)]);
    painter.fillStyle = "#ffffff";
    painter.strokeStyle = "#101828";
    painter.lineWidth = 5;
    painter.lineJoin = "round";
    painter.stroke();
    painter.fill();
  }
}
