/** The landscape of hex columns behind the entry screen. */

import { outline, painterOf } from "../dom.ts";

const [WIDTH, HEIGHT] = [1920, 1080];
const HORIZON = 470;
const HAZE = [199, 224, 245];
/** The top and the side of a column, from the lowest to the highest. */
const LAND = [
  [0x3f86c9, 0x3f86c9],
  [0xe0cf96, 0xc9b47a],
  [0x7dbd55, 0x8a6240],
  [0x6fae4c, 0x8a6240],
  [0x4f9a48, 0x7a5638],
  [0x9a9ea4, 0x7d8187],
  [0xf1f5f9, 0x8d9197],
];

function hazed(colour: number, light: number, haze: number): string {
  const channels = [16, 8, 0].map(
    (shift, n) => ((colour >> shift) & 255) * light * (1 - haze) + HAZE[n] * haze,
  );
  return `rgb(${channels.join(" ")})`;
}

function paintColumn(painter: CanvasRenderingContext2D, x: number, z: number): void {
  const relief = Math.sin(x * 0.23 + 4) * Math.cos(z * 0.2) + 0.5 * Math.sin(x * 0.5 + z * 0.43);
  const level = Math.min(Math.max(Math.round(1.5 + relief * 2 + z * 0.04), 0), LAND.length - 1);
  const [top, side] = LAND[level];
  const haze = Math.min(z / 62, 1) ** 1.6;
  const corner = (n: number, y: number): [number, number] => {
    const angle = (n * Math.PI) / 3;
    const scale = 1100 / (z - Math.cos(angle));
    return [WIDTH / 2 + (x + Math.sin(angle)) * scale, HORIZON + (7.5 - y) * scale];
  };
  const fill = (colour: string, points: [number, number][]) => {
    painter.fillStyle = painter.strokeStyle = colour;
    outline(painter, points);
    painter.fill();
    painter.stroke();
  };
  const height = level * 0.62;
  for (const n of [x < 0 ? 1 : -2, -1, 0]) {
    const wall = [corner(n, height), corner(n + 1, height), corner(n + 1, 0), corner(n, 0)];
    fill(hazed(side, 0.82 - n * 0.09, haze), wall);
  }
  const lid = [0, 1, 2, 3, 4, 5].map((n) => corner(n, height));
  fill(hazed(top, 1 + 0.035 * Math.sin(x * 12.9 + z * 7.3), haze), lid);
}

export function paintBackdrop(canvas: HTMLCanvasElement): void {
  [canvas.width, canvas.height] = [WIDTH, HEIGHT];
  const painter = painterOf(canvas);
  const sky = painter.createLinearGradient(0, 0, 0, HORIZON + 40);
  sky.addColorStop(0, "#3d80e6");
  sky.addColorStop(1, `rgb(${HAZE.join(" ")})`);
  painter.fillStyle = sky;
  painter.fillRect(0, 0, WIDTH, HEIGHT);
  // Far rows first, and each from its ends inwards, so that nearer columns cover the others.
  for (let row = 41; row >= 4; row--) {
    for (let column = Math.ceil(row * 0.8); column >= 0; column--) {
      const x = (column + (row % 2) / 2) * Math.sqrt(3);
      paintColumn(painter, x, row * 1.5);
      paintColumn(painter, -x, row * 1.5);
    }
  }
}
