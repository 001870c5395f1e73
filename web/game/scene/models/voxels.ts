/** Shapes made of voxels: `.vox` models, and items' icons given a thickness. */

import type { ArtFile, Schemas } from "@hexshard/sdk";
import { Box3, BufferGeometry, Float32BufferAttribute, Matrix4, Vector3 } from "three";
import { make, painterOf } from "../../dom.ts";
import { meshModel } from "../../meshing/model.ts";
import { fetchOnce } from "../../fetch-art.ts";
import type { Shape } from "./shape.ts";

const MOST_ICON_PIXELS = 32;
/** Of a tool's length, how much lies below the hand. */
const BELOW_GRIP = 0.15;

function isPaleGrey(colour: number[]): boolean {
  const least = Math.min(...colour);
  return least > 0.6 && Math.max(...colour) - least < 0.04;
}

/** A voxel is one unit. `placement` moves the model from where its middle is at the origin. */
function shapeOf(model: Schemas["Model"], placement: Matrix4): Shape {
  const { positions, normals, colours, shading, indices } = meshModel(model);
  const colourAt = (n: number) => colours.slice(n * 3, n * 3 + 3);
  const paint = shading.flatMap((light, n) => colourAt(n).map((channel) => channel * light));
  const takesTint = shading.map((_, n) => Number(isPaleGrey(colourAt(n))));
  const size = new Vector3(...model.size);
  const geometry = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("normal", new Float32BufferAttribute(normals, 3))
    .setAttribute("paint", new Float32BufferAttribute(paint, 3))
    .setAttribute("takesTint", new Float32BufferAttribute(takesTint, 1))
    .setIndex(indices)
    .applyMatrix4(placement.clone().scale(size));
  const bounds = new Box3().setFromCenterAndSize(new Vector3(), size).applyMatrix4(placement);
  return { surfaces: [{ geometry, coarser: [], finish: {} }], bounds };
}

/** Its origin is where a hand would hold it. */
export function voxelShape(model: Schemas["Model"]): Shape {
  return shapeOf(model, new Matrix4().makeTranslation(0, model.size[1] * (0.5 - BELOW_GRIP), 0));
}

/**
 * A pixel becomes a voxel, and the origin is where a hand would hold it. Tools are often drawn at a slant, so with
 * `isTool` it is turned until its weight is above its lowest row.
 */
export async function iconShape(icon: ArtFile, isTool: boolean): Promise<Shape> {
  const image = await createImageBitmap(await fetchOnce(icon, "low"));
  const scale = Math.min(MOST_ICON_PIXELS / Math.max(image.width, image.height), 1);
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const painter = painterOf(Object.assign(make("canvas", ""), { width, height }));
  painter.drawImage(image, 0, 0, width, height);
  image.close();
  const { data } = painter.getImageData(0, 0, width, height);
  const voxels: number[][] = [];
  for (let n = 0; n < width * height; n++) {
    const [red, green, blue, alpha] = data.subarray(n * 4);
    if (alpha >= 128)
      voxels.push([n % width, height - 1 - Math.floor(n / width), 0, (red << 16) | (green << 8) | blue]);
  }
  if (voxels.length === 0) throw new Error("it has no opaque pixel");

  const middleOf = (some: number[][]) =>
    some
      .reduce((sum, [x, y]) => sum.add({ x, y, z: 0 }), new Vector3())
      .divideScalar(some.length)
      .sub({ x: (width - 1) / 2, y: (height - 1) / 2, z: 0 });
  const lowest = voxels[voxels.length - 1][1];
  const [foot, weight] = [middleOf(voxels.filter(([, y]) => y === lowest)), middleOf(voxels)];
  const placement = new Matrix4()
    .makeRotationZ(isTool ? Math.atan2(weight.x - foot.x, weight.y - foot.y) : 0)
    .scale(new Vector3(1, 1, Math.max(width, height) / 16))
    .multiply(new Matrix4().makeTranslation(foot.lerp(weight, 2 * BELOW_GRIP).negate()));
  const shape = shapeOf({ size: [width, height, 1], voxels }, placement);
  // Clear pixels do not count towards its size.
  const { geometry } = shape.surfaces[0];
  geometry.computeBoundingBox();
  return { ...shape, bounds: geometry.boundingBox ?? shape.bounds };
}
