/** The large map, which pans and zooms. It is no dialog, so the player can walk on while they read it. */

import type { HexPlace, Session } from "@hexshard/sdk";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { framing, LARGEST_HEX_PX, ringCorners, type Size } from "../../../common/hex-map.ts";
import { byId, coloured, make } from "../../dom.ts";
import type { Atlas } from "./atlas.ts";
import { legendOf, MapPainter } from "./painter.ts";

const REDRAW_MS = 100;
/** A world with more rings opens on the player rather than whole. */
const RINGS_AT_A_GLANCE = 6;
const NEARBY_HEX_PX = 56;
const ZOOM_STEP = 1.6;
const PAN_STEP_PX = 60;

export class LargeMap {
  private readonly panel = byId("large-map");
  private readonly canvas = byId<HTMLCanvasElement>("large-map-canvas");
  private readonly selection = select(this.canvas);
  private readonly camera = zoom<HTMLCanvasElement, unknown>();
  private readonly painter: MapPainter;
  /** What the view keeps showing as the player moves and the screen turns, until it is moved by hand. */
  private subject: "world" | "player" | undefined;
  private isFraming = false;

  /** `switched` hears whether the map is open now. */
  constructor(
    private readonly session: Session,
    atlas: Atlas,
    private readonly switched: (isOpen: boolean) => void,
  ) {
    this.painter = new MapPainter(this.canvas, session, atlas);
    this.camera.on("zoom", ({ sourceEvent }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      if (sourceEvent) this.subject = undefined;
      if (!this.isFraming) this.paint();
    });
    // d3 would take a finger on the stick for one half of a pinch.
    for (const type of ["touchstart", "touchmove"] as const) {
      this.canvas.addEventListener(type, (event) =>
        Object.defineProperty(event, "touches", { value: event.targetTouches }),
      );
    }
    this.selection.call(this.camera.touchable(true));
    const buttons = {
      "map-in": () => this.zoomBy(ZOOM_STEP),
      "map-out": () => this.zoomBy(1 / ZOOM_STEP),
      "map-player": () => this.show("player"),
      "map-world": () => this.show("world"),
      "map-close": () => this.toggle(),
      "open-map": () => this.toggle(),
    };
    for (const [id, press] of Object.entries(buttons)) byId(id).addEventListener("click", press);
    this.panel.addEventListener("keydown", (event) => this.press(event));
    session.on("travel", () => this.isOpen && this.toggle());
    setInterval(() => document.hidden || this.refresh(), REDRAW_MS);
  }

  get isOpen(): boolean {
    return !this.panel.hidden;
  }

  toggle(): void {
    const { place, game } = this.session;
    if (!this.isOpen && place.kind !== "hex") return;
    this.panel.hidden = this.isOpen;
    document.body.classList.toggle("map-open", this.isOpen);
    if (this.isOpen && place.kind === "hex") {
      const keys = legendOf(game).map(({ colour, label }) => coloured(make("li", "", label), colour));
      byId("map-legend").replaceChildren(...keys);
      this.show(place.rings <= RINGS_AT_A_GLANCE ? "world" : "player");
      this.canvas.focus();
    }
    this.switched(this.isOpen);
  }

  private get size(): Size {
    return { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  private show(subject: "world" | "player"): void {
    this.subject = subject;
    if (subject === "player") this.camera.transform(this.selection, zoomIdentity.scale(NEARBY_HEX_PX));
    this.refresh();
  }

  private zoomBy(factor: number): void {
    if (this.subject === "world") this.subject = undefined;
    this.camera.scaleBy(this.selection, factor);
  }

  private panBy(right: number, down: number): void {
    const step = PAN_STEP_PX / zoomTransform(this.canvas).k;
    this.subject = undefined;
    this.camera.translateBy(this.selection, -right * step, -down * step);
  }

  private press(event: KeyboardEvent): void {
    const keys: Partial<Record<string, () => void>> = {
      ArrowLeft: () => this.panBy(-1, 0),
      ArrowRight: () => this.panBy(1, 0),
      ArrowUp: () => this.panBy(0, -1),
      ArrowDown: () => this.panBy(0, 1),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      "0": () => this.show("world"),
    };
    const run = keys[event.key];
    if (!run || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    run();
  }

  private refresh(): void {
    const { place } = this.session;
    if (!this.isOpen || place.kind !== "hex" || this.size.width * this.size.height === 0) return;
    this.isFraming = true;
    this.frame(place);
    this.isFraming = false;
    this.paint();
  }

  private frame({ rings, grid }: HexPlace): void {
    const { size, camera, selection } = this;
    const whole = framing(ringCorners(rings), size);
    // However far it is dragged, the middle of the view stays over the world.
    const [across, down] = [size.width, size.height].map(
      (side) => 1.75 * (rings + 1) + side / 2 / zoomTransform(this.canvas).k,
    );
    camera.scaleExtent([Math.min(whole.k, NEARBY_HEX_PX) / 2, LARGEST_HEX_PX]).translateExtent([
      [-across, -down],
      [across, down],
    ]);
    const { x, z } = this.session.player.position;
    if (this.subject === "world") camera.transform(selection, whole);
    if (this.subject === "player") camera.translateTo(selection, x / grid.radius, z / grid.radius);
  }

  private paint(): void {
    const [{ canvas, size }, { place }] = [this, this.session];
    if (place.kind !== "hex") return;
    const [width, height] = [size.width, size.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.painter.draw(place, { transform: zoomTransform(canvas), size, hasLabels: true });
  }
}
