/** A growing list of vec4s, which a vertex shader reads by index from a texture. */

import { DataTexture, FloatType, type Matrix4, RGBAFormat } from "three";

export const TEXELS_PER_ROW = 1024;
/** A texture of WebGL 2 may always be 2,048 high. */
export const MOST_TEXELS = TEXELS_PER_ROW * 2048;

function textureOf(numbers: Float32Array): DataTexture {
  const rows = numbers.length / 4 / TEXELS_PER_ROW;
  const texture = new DataTexture(numbers, TEXELS_PER_ROW, rows, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}

export class Texels {
  /** Four to a texel. It is another array once the list has grown. */
  numbers = new Float32Array(TEXELS_PER_ROW * 4);
  readonly uniform = { value: textureOf(this.numbers) };
  length = 0;
  private hasChanged = false;

  clear(): void {
    this.length = 0;
  }

  /** Adds texels for the caller to fill, and returns the index of the first. */
  reserve(count: number): number {
    const first = this.length;
    this.length += count;
    this.hasChanged = true;
    if (this.length * 4 > this.numbers.length) {
      const grown = new Float32Array(4 * 2 ** Math.ceil(Math.log2(this.length)));
      grown.set(this.numbers);
      this.dispose();
      this.numbers = grown;
      this.uniform.value = textureOf(grown);
    }
    return first;
  }

  /** As three texels, one for each row but the last. */
  setMatrix(texel: number, { elements }: Matrix4): void {
    for (let n = 0; n < 12; n++) this.numbers[texel * 4 + n] = elements[(n & 3) * 4 + (n >> 2)];
  }

  getMatrix(texel: number, matrix: Matrix4): Matrix4 {
    const { elements } = matrix.identity();
    for (let n = 0; n < 12; n++) elements[(n & 3) * 4 + (n >> 2)] = this.numbers[texel * 4 + n];
    return matrix;
  }

  upload(): void {
    if (this.hasChanged) this.uniform.value.needsUpdate = true;
    this.hasChanged = false;
  }

  dispose(): void {
    this.uniform.value.dispose();
  }
}
