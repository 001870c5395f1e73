import { describe, expect, test } from "vitest";
import { Mesher } from "./mesher.ts";
import type { Surface } from "./quads.ts";
import { cellIndex, emptyVolume } from "./volume.ts";

const [AIR, STONE, BRICK, WATER] = [0, 1, 9, 12];
const mesher = new Mesher([STONE, BRICK, WATER].map((id) => ({ id, solid: id !== WATER, look: id })));

type Point = number[];

function volumeOf(blockAt: (x: number, y: number, z: number) => number): Uint16Array {
  const volume = emptyVolume();
  for (let y = -1; y <= 32; y++) {
    for (let z = -1; z <= 32; z++)
      for (let x = -1; x <= 32; x++) volume[cellIndex(x, y, z)] = blockAt(x, y, z);
  }
  return volume;
}

function vertex({ vertices }: Surface, n: number) {
  const word = vertices[n * 2];
  const at = [word & 255, (word >> 8) & 255, (word >> 16) & 255];
  return { at, face: (word >> 24) & 7, light: (word >> 27) & 3, look: vertices[n * 2 + 1] };
}

const quadCount = (surface: Surface) => surface.indices.length / 6;
const moved = (point: Point, axis: number, by: number) =>
  point.map((value, n) => (n === axis ? value + by : value));

/** Every block face that a surface covers, with the light that its corners are drawn in. */
function facesIn(surface: Surface): string[] {
  const faces = [];
  for (let quad = 0; quad < quadCount(surface); quad++) {
    const corners = [0, 1, 2, 3].map((n) => vertex(surface, quad * 4 + n));
    const [{ at: low, face, look }, , , { at: high }] = corners;
    const axis = face >> 1;
    const [a, b] = [0, 1, 2].filter((other) => other !== axis);
    const lightAt = (point: Point) => {
      const share = (corner: Point, n: number) => 1 - Math.abs(point[n] - corner[n]) / (high[n] - low[n]);
      return corners.reduce((sum, { at, light }) => sum + light * share(at, a) * share(at, b), 0).toFixed(2);
    };
    for (let i = 0; i < high[a] - low[a]; i++) {
      for (let j = 0; j < high[b] - low[b]; j++) {
        const point = moved(moved(low, a, i), b, j);
        const lights = [0, 1, 2, 3].map((n) => lightAt(moved(moved(point, a, n & 1), b, n >> 1)));
        faces.push(`${moved(point, axis, (face & 1) - 1)} ${face} ${look} ${lights}`);
      }
    }
  }
  return faces.sort();
}

/** The same for solid blocks, worked out one face at a time. */
function expectedFaces(volume: Uint16Array): string[] {
  const block = ([x, y, z]: Point) => volume[cellIndex(x, y, z)];
  const solid = (point: Point) => Number(block(point) !== AIR && block(point) !== WATER);
  const faces = [];
  for (let n = 0; n < 32 ** 3; n++) {
    const cell = [n & 31, n >> 10, (n >> 5) & 31];
    for (let face = 0; face < 6 && solid(cell); face++) {
      const front = moved(cell, face >> 1, face & 1 ? -1 : 1);
      if (solid(front)) continue;
      const [a, b] = [0, 1, 2].filter((other) => other !== face >> 1);
      const lights = [0, 1, 2, 3].map((corner) => {
        const [one, other] = [moved(front, a, corner & 1 ? 1 : -1), moved(front, b, corner & 2 ? 1 : -1)];
        const diagonal = moved(one, b, corner & 2 ? 1 : -1);
        return (solid(one) && solid(other) ? 0 : 3 - solid(one) - solid(other) - solid(diagonal)).toFixed(2);
      });
      faces.push(`${cell} ${face} ${block(cell)} ${lights}`);
    }
  }
  return faces.sort();
}

describe("the mesher", () => {
  test("makes level ground one quad, and sky and bedrock none", () => {
    expect(quadCount(mesher.mesh(volumeOf((_, y) => (y < 10 ? STONE : AIR))).solid)).toBe(1);
    expect(quadCount(mesher.mesh(volumeOf(() => STONE)).solid)).toBe(0);
    expect(quadCount(mesher.mesh(volumeOf(() => AIR)).solid)).toBe(0);
  });

  test.each([1, 2, 3])("draws each visible face once, with its block and its shade (seed %i)", (seed) => {
    const dice = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
    const scatter = 0.01 * seed ** 2;
    const volume = volumeOf((x, y, z) => {
      if (dice() < scatter) return [AIR, STONE, BRICK, WATER][Math.floor(dice() * 4)];
      return y < 16 + 9 * Math.sin(x / 7) * Math.cos(z / 9) ? STONE : AIR;
    });
    const [{ solid }, expected] = [mesher.mesh(volume), expectedFaces(volume)];
    expect(facesIn(solid)).toEqual(expected);
    expect(quadCount(solid)).toBeLessThan(expected.length);
  });

  test("turns every triangle outwards", () => {
    const { solid } = mesher.mesh(volumeOf((x, y, z) => (Math.hypot(x - 9, y - 9, z - 9) < 4 ? BRICK : AIR)));
    const faces = new Set();
    for (let n = 0; n < solid.indices.length; n += 3) {
      const [{ at: p, face }, { at: q }, { at: r }] = [0, 1, 2].map((k) =>
        vertex(solid, solid.indices[n + k]),
      );
      const [a, b] = [((face >> 1) + 1) % 3, ((face >> 1) + 2) % 3];
      expect(Math.sign((q[a] - p[a]) * (r[b] - p[b]) - (q[b] - p[b]) * (r[a] - p[a]))).toBe(
        face & 1 ? -1 : 1,
      );
      faces.add(face);
    }
    expect(faces.size).toBe(6);
  });

  test("shows a lake's bed through one sheet of water", () => {
    const { solid, liquid } = mesher.mesh(volumeOf((_, y) => (y < 31 ? STONE : y === 31 ? WATER : AIR)));
    expect([quadCount(solid), quadCount(liquid)]).toEqual([1, 1]);
    expect(vertex(liquid, 3)).toEqual({ at: [32, 32, 32], face: 2, light: 3, look: WATER });
  });

  test("indexes every vertex of the worst chunk there is", () => {
    const { solid } = mesher.mesh(volumeOf((x, y, z) => ((x + y + z) & 1 ? STONE : AIR)));
    expect(quadCount(solid)).toBe(3 * 32 ** 3);
    expect(new Set(solid.indices).size).toBe(4 * quadCount(solid));
  });
});

test("a plain block is drawn in its own colour, unless it has been given a look", () => {
  const [red, blue] = [0xfc00, 0x801f];
  const lookOf = (block: number) => {
    const volume = emptyVolume();
    volume[cellIndex(0, 0, 0)] = block;
    return vertex(new Mesher([{ id: blue, solid: true, look: 7 }]).mesh(volume).solid, 0).look;
  };
  expect([red, blue].map(lookOf)).toEqual([0x0000ff, 7]);
});
