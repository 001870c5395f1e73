/** Paints the map: the world's outline or its grid, and on that the hexes that have a server or a mark. */

import { cssColour, type Game, type Hex } from "@hexshard/sdk";
import type { ZoomTransform } from "d3-zoom";
import type { Mark, Player, Server, World } from "../data/types.ts";
import { nodeColour, STATUS_COLOURS } from "../ui/colours.ts";
import {
  GRID,
  hexName,
  onScreen,
  ORIGIN,
  ringCorners,
  type Size,
  visibleHexes,
} from "../../common/hex-map.ts";

export interface Scene {
  readonly world: World;
  readonly game: Game;
  readonly marks: readonly Mark[];
  readonly servers: readonly Server[];
  readonly players: readonly Player[];
  readonly colourBy: "node" | "status" | "owner";
  readonly chosen?: Hex;
}

type Pen = CanvasRenderingContext2D;

/** The hex radii, in pixels, from which each detail is drawn. */
const FROM_PX = { grid: 9, count: 14, labels: 42 };
/** A live hex is never drawn smaller, so that it shows in a world of any size. */
export const SMALLEST_HEX_PX = 5;

const CORNERS = GRID.corners(ORIGIN);
const IDLE = { fill: "#161e2b", line: "#263246", text: "#dce6f870" };
const INK = "#f2f6fc";

export function drawMap(pen: Pen, scene: Scene, view: ZoomTransform, size: Size): void {
  pen.clearRect(0, 0, size.width, size.height);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";

  const isInView = (hex: Hex) => {
    const [x, y] = onScreen(hex, view);
    return x > -view.k && y > -view.k && x < size.width + view.k && y < size.height + view.k;
  };
  const [inView, marks] = [scene.servers.filter(isInView), scene.marks.filter(isInView)];
  const live = new Set(scene.servers.map(hexName));
  const all = view.k >= FROM_PX.grid ? [...visibleHexes(scene.world.rings, view, size)] : undefined;
  const idle = all?.filter((hex) => !live.has(hexName(hex))) ?? [];

  if (all) for (const hex of idle) drawIdle(pen, hex, view);
  else drawOutline(pen, scene.world.rings, view);
  if (scene.colourBy === "owner") for (const mark of marks) drawOwner(pen, mark, scene.game, view);
  if (view.k >= FROM_PX.labels)
    for (const hex of idle) write(pen, hexName(hex), onScreen(hex, view), 11, IDLE.text);
  for (const server of inView) drawServer(pen, server, scene, view);
  if (view.k >= FROM_PX.count) for (const mark of marks) drawMark(pen, mark, scene.game, view);
  if (view.k >= FROM_PX.labels) drawPlayers(pen, scene, view);
  if (view.k >= FROM_PX.count) for (const server of inView) labelServer(pen, server, view);

  if (scene.chosen) {
    traceHex(pen, scene.chosen, view);
    stroke(pen, INK, 3);
  }
}

function drawIdle(pen: Pen, hex: Hex, view: ZoomTransform): void {
  traceHex(pen, hex, view);
  pen.fillStyle = IDLE.fill;
  pen.fill();
  stroke(pen, IDLE.line, 1);
}

function drawOutline(pen: Pen, rings: number, view: ZoomTransform): void {
  pen.beginPath();
  for (const corner of ringCorners(rings + 0.5)) pen.lineTo(...onScreen(corner, view));
  pen.closePath();
  pen.fillStyle = IDLE.fill;
  pen.fill();
  stroke(pen, IDLE.line, 2);
}

function drawOwner(pen: Pen, mark: Mark, game: Game, view: ZoomTransform): void {
  const [owner, contester] = [game.faction(mark.owner), game.faction(mark.contester)];
  traceHex(pen, mark, view);
  if (owner) {
    pen.fillStyle = `${cssColour(owner.colour)}90`;
    pen.fill();
  }
  if (contester) stroke(pen, cssColour(contester.colour), Math.min(4, view.k / 5 + 1));
}

/** At a hex's right: its owner as a disc, and around that the contester's progress, clockwise from the top. */
function drawMark(pen: Pen, mark: Mark, game: Game, view: ZoomTransform): void {
  const [owner, contester] = [game.faction(mark.owner), game.faction(mark.contester)];
  const [[x, y], unit] = [onScreen(mark, view), Math.min(view.k, 100)];
  const trace = (radius: number, share = 1) => {
    pen.beginPath();
    pen.arc(x + view.k * 0.53, y, unit * radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
  };
  if (contester) {
    trace(0.16);
    stroke(pen, "#0f151f", unit * 0.11);
    stroke(pen, `${cssColour(contester.colour)}40`, unit * 0.07);
    trace(0.16, mark.progress / 100);
    stroke(pen, cssColour(contester.colour), unit * 0.07);
  }
  if (owner) {
    trace(0.09);
    pen.fillStyle = cssColour(owner.colour);
    pen.fill();
    stroke(pen, INK, 1);
  }
}

function drawServer(pen: Pen, server: Server, { colourBy }: Scene, view: ZoomTransform): void {
  if (colourBy === "owner") {
    traceHex(pen, server, view);
    pen.fillStyle = "#ffffff18";
    return pen.fill();
  }
  const colour = colourBy === "node" ? nodeColour(server.node) : STATUS_COLOURS[server.status];
  const fullness = Math.min(1, server.player_count / Math.max(1, server.max_players));
  traceHex(pen, server, view);
  pen.fillStyle = colour;
  // The root makes a few players tell from none.
  pen.globalAlpha = view.k < FROM_PX.count ? 0.7 : 0.1 + 0.5 * Math.sqrt(fullness);
  pen.fill();
  pen.globalAlpha = server.player_count > 0 || server.status !== "active" ? 1 : 0.45;
  const passing = server.status === "starting" || server.status === "draining";
  pen.setLineDash(passing ? [6, 5] : []);
  stroke(pen, server.status === "active" ? colour : STATUS_COLOURS[server.status], 1.5);
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

function labelServer(pen: Pen, server: Server, view: ZoomTransform): void {
  const [x, y] = onScreen(server, view);
  const unit = Math.min(view.k, 100);
  const ink = server.player_count > 0 ? INK : "#93a1b7";
  write(pen, String(server.player_count), [x, y], Math.max(12, unit * 0.38), ink, 700);
  if (view.k < FROM_PX.labels) return;

  const small = Math.max(11, unit * 0.16);
  if (server.status === "active") write(pen, hexName(server), [x, y - unit * 0.42], small, "#bfc9d8");
  else write(pen, server.status, [x, y - unit * 0.42], small, STATUS_COLOURS[server.status], 700);
  const node = shortened(server.node ?? "outside", Math.floor((view.k * 2.6) / small));
  write(pen, node, [x, y + unit * 0.4], small, ink, 700);
}

function drawPlayers(pen: Pen, { players, world }: Scene, view: ZoomTransform): void {
  const radiusMm = world.hex_radius * 1000;
  pen.fillStyle = "#ffffff90";
  for (const { position } of players) {
    if (!position) continue;
    const [x, y] = view.apply([position[0] / radiusMm, position[2] / radiusMm]);
    pen.beginPath();
    pen.arc(x, y, Math.min(4, 1 + view.k / 50), 0, 2 * Math.PI);
    pen.fill();
  }
}

function traceHex(pen: Pen, hex: Hex, view: ZoomTransform): void {
  const [x, y] = onScreen(hex, view);
  const radius = Math.max(SMALLEST_HEX_PX, view.k - Math.min(3, view.k * 0.07));
  pen.beginPath();
  for (const corner of CORNERS) pen.lineTo(x + corner.x * radius, y + corner.z * radius);
  pen.closePath();
}

function stroke(pen: Pen, colour: string, width: number): void {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function write(pen: Pen, text: string, at: [number, number], px: number, colour: string, weight = 400): void {
  pen.font = `${weight} ${Math.round(px)}px sans-serif`;
  pen.fillStyle = colour;
  pen.fillText(text, ...at);
}

/** Keeps the end, which is where the names of a cluster's nodes differ. */
function shortened(name: string, most: number): string {
  const letters = [...name];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : name;
}
