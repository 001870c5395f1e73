/** Coarser versions of a surface, for instances that are far away. */

import { MeshoptSimplifier } from "meshoptimizer/simplifier";
import type { BufferGeometry, Vector3 } from "three";
import { COARSE_LEVELS } from "../models/shape.ts";

/** What a change of texture coordinates and of colour costs, beside a change of shape. */
const WEIGHTS = [0.5, 0.5, 0.2, 0.2, 0.2];

/** `places` are its vertices as they are posed, and `length` is the whole model's longest side. */
export async function coarsen(
  geometry: BufferGeometry,
  places: Vector3[],
  length: number,
): Promise<Uint32Array[]> {
  try {
    await MeshoptSimplifier.ready;
  } catch {
    // The browser refuses WebAssembly.
    return [];
  }
  if (!MeshoptSimplifier.supported) return [];
  const { uvs, paint } = geometry.attributes;
  const indices = Uint32Array.from(geometry.index?.array ?? []);
  if (indices.some((index) => index >= places.length))
    throw new Error("a triangle names a vertex that is not there");
  const positions = Float32Array.from(places.flatMap((place) => place.toArray()));
  const looks = Float32Array.from(
    places.flatMap((_, n) => [uvs.getX(n), uvs.getY(n), paint.getX(n), paint.getY(n), paint.getZ(n)]),
  );
  return COARSE_LEVELS.map(
    ({ error }) =>
      MeshoptSimplifier.simplifyWithAttributes(
        indices,
        positions,
        3,
        looks,
        WEIGHTS.length,
        WEIGHTS,
        null,
        0,
        error * length,
        ["ErrorAbsolute", "Permissive", "Prune"],
      )[0],
  );
}
