/** The map's canvas, and moving about on it by mouse, touch and keyboard. */

import { type Hex, ringOf } from "@hexshard/sdk";
import { pointer, select } from "d3-selection";
import { zoom, type ZoomTransform } from "d3-zoom";
import { LocateFixed, Maximize, Minus, Plus } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { distance } from "../ui/format.ts";
import { IconButton } from "../ui/parts.tsx";
import { useSize } from "../ui/size.ts";
import { drawMap, type Scene, SMALLEST_HEX_PX } from "./draw.ts";
import {
  framing,
  GRID,
  LARGEST_HEX_PX,
  onScreen,
  ORIGIN,
  ringCorners,
  stepFrom,
} from "../../common/hex-map.ts";

/** A world with more rings opens on its live hexes rather than whole. */
const RINGS_AT_A_GLANCE = 6;
const ZOOM_STEP = 1.6;
const SCALE_BAR_PX = 80;

export function MapCanvas({ scene, onChoose }: { scene: Scene; onChoose(hex?: Hex): void }) {
  const { world, servers, chosen } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const [view, setView] = useState<ZoomTransform>();
  const camera = useMemo(
    () =>
      zoom<HTMLCanvasElement, unknown>()
        .clickDistance(4)
        .on("zoom", ({ transform }) => setView(transform)),
    [],
  );

  const frame = (hexes: readonly Hex[]) => {
    if (canvas.current && size) camera.transform(select(canvas.current), framing(hexes, size));
  };
  const zoomBy = (factor: number) => canvas.current && camera.scaleBy(select(canvas.current), factor);
  const showWorld = () => frame(ringCorners(world.rings));
  const showLive = () => frame(servers.length > 0 ? servers : ringCorners(Math.min(world.rings, 3)));

  useEffect(() => {
    if (!canvas.current || !size) return;
    const reach = 2 * (world.rings + 2);
    camera.scaleExtent([framing(ringCorners(world.rings), size).k / 2, LARGEST_HEX_PX]).translateExtent([
      [-2 * reach, -2 * reach],
      [2 * reach, 2 * reach],
    ]);
    select(canvas.current).call(camera);
    if (world.rings <= RINGS_AT_A_GLANCE) showWorld();
    else showLive();
    // A banner that comes and goes changes the height, which is no reason to lose one's place.
  }, [size?.width]);

  // Brings a hex that was chosen from a list, a link or the keyboard into view.
  useEffect(() => {
    if (!canvas.current || !chosen || !view || !size) return;
    const [x, y] = onScreen(chosen, view);
    if (x > 0 && y > 0 && x < size.width && y < size.height) return;
    const centre = GRID.centre(chosen);
    camera.translateTo(select(canvas.current), centre.x, centre.z);
  }, [chosen?.q, chosen?.r, view === undefined]);

  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen || !view || !size) return;
    pen.canvas.width = Math.round(size.width * devicePixelRatio);
    pen.canvas.height = Math.round(size.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    drawMap(pen, scene, view, size);
  }, [scene, view, size]);

  function onClick(event: MouseEvent) {
    if (!view) return;
    const [x, y] = pointer(event);
    const isUnder = (hex: Hex) => {
      const [hexX, hexY] = onScreen(hex, view);
      return Math.hypot(hexX - x, hexY - y) <= SMALLEST_HEX_PX;
    };
    const [east, south] = view.invert([x, y]);
    if (Math.hypot(east, south) > 2 * (world.rings + 1)) return onChoose(undefined);
    // From afar a live hex is drawn larger than it is, and the click means that one.
    const hex = servers.find(isUnder) ?? GRID.locate(east, south);
    onChoose(ringOf(hex) <= world.rings ? hex : undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = stepFrom(chosen ?? ORIGIN, event.key);
    if (next && !chosen) onChoose(ORIGIN);
    else if (next) onChoose(ringOf(next) <= world.rings ? next : chosen);
    else if (event.key === "+" || event.key === "=") zoomBy(ZOOM_STEP);
    else if (event.key === "-") zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") showWorld();
    else if (event.key === "Escape") onChoose(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div class="map card">
      <canvas
        ref={canvas}
        tabIndex={0}
        role="application"
        aria-label="Hex map. Arrow keys choose a hex, plus and minus zoom, and 0 shows the whole world."
        onClick={onClick}
        onKeyDown={onKeyDown}
      />
      <div class="map-buttons">
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
        <IconButton icon={LocateFixed} label="Show the live hexes" onClick={showLive} />
        <IconButton icon={Maximize} label="Show the whole world" onClick={showWorld} />
      </div>
      {view && (
        <div class="map-scale" style={{ width: `${SCALE_BAR_PX}px` }}>
          {distance((SCALE_BAR_PX / view.k) * world.hex_radius)}
        </div>
      )}
    </div>
  );
}
