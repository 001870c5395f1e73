/**
 * The game's textures for blocks. A mesh names only a row of a table, which the vertex shader reads. So when an image
 * arrives or changes, the table changes and no land is meshed again.
 */

import type { ArtFile, BlockType, Session } from "@hexshard/sdk";
import { DataTexture, FloatType, RGBAFormat, type WebGLRenderer } from "three";
import { onOtherGame } from "../../other-game.ts";
import { colouredLook, facesOf, TABLE } from "../looks.ts";
import { air, enableInShaders } from "../materials.ts";
import { quartersOf, unturned } from "./faces.ts";
import { type StoredImage, TextureStore } from "./store.ts";

export class BlockTextures {
  private readonly store: TextureStore;
  /** By the id of each variant. A row is never taken back, as an old mesh may still name it. */
  private readonly rows = new Map<number, number>();
  /** The ids of the blocks that have been drawn. */
  private readonly drawn = new Set<number>();
  /** What each face of a block last showed, by the block's id. It stays until a changed image has come. */
  private readonly shown = new Map<number, (ArtFile | undefined)[]>();
  private isStale = true;

  constructor(
    private readonly session: Session,
    renderer: WebGLRenderer,
    isAnisotropic: boolean,
  ) {
    this.store = new TextureStore(renderer, isAnisotropic, () => (this.isStale = true));
    session.on("game", () => (this.isStale = true));
    onOtherGame(session, () => {
      this.drawn.clear();
      this.shown.clear();
    });
  }

  rowOf(variant: number): number {
    enableInShaders("TEXTURES");
    const row = this.rows.get(variant) ?? this.rows.size;
    this.isStale ||= row === this.rows.size;
    this.rows.set(variant, row);
    return row;
  }

  /** A block is being drawn, so its images are needed. */
  need(block: number): void {
    const type = this.session.game.block(block);
    if (!type || this.drawn.has(type.id)) return;
    this.drawn.add(type.id);
    this.isStale ||= facesOf(type, this.session.game) !== undefined;
  }

  /** The mean colour of a block's face, once its image has come. */
  colourOf(block: number, face: number): number | undefined {
    return this.imagesOf(block)[face]?.colour;
  }

  /** Colours from all over a block's images. Empty if it shows none. */
  swatches(block: number): number[] {
    return this.imagesOf(block).flatMap((image) => image?.swatches ?? []);
  }

  /** Says whether any block may look different. */
  update(): boolean {
    if (!this.isStale) return false;
    this.isStale = false;
    const { game } = this.session;
    const inUse = new Set<string>();
    for (const id of this.drawn) {
      const type = game.block(id);
      const [wanted, before] = [(type && facesOf(type, game)) ?? [], this.shown.get(id)];
      const shown = wanted.map((file, face) => (!file || this.store.get(file) ? file : before?.[face]));
      this.shown.set(id, shown);
      for (const file of wanted) if (file) this.store.fetch(file);
      for (const file of [...wanted, ...shown]) if (file) inUse.add(file.id);
    }
    this.store.keep(inUse);
    this.writeTable();
    return true;
  }

  private imagesOf(block: number): (StoredImage | undefined)[] {
    const files = this.shown.get(this.session.game.block(block)?.id ?? block) ?? [];
    return files.map((file) => this.store.get(file));
  }

  private writeTable(): void {
    const height = Math.max(Math.ceil((this.rows.size * TABLE.ROW_TEXELS) / TABLE.TABLE_WIDTH), 1);
    const table = new Float32Array(TABLE.TABLE_WIDTH * height * 4);
    for (const [variant, row] of this.rows) {
      const type = this.session.game.block(variant);
      if (type) table.set(this.rowFor(type, variant - type.id), row * TABLE.ROW_TEXELS * 4);
    }
    air.faceTable.value?.dispose();
    air.faceTable.value = new DataTexture(table, TABLE.TABLE_WIDTH, height, RGBAFormat, FloatType);
    air.faceTable.value.needsUpdate = true;
  }

  /** A texel for each face; then the block's look without images; then its turn, and whether it is opaque. */
  private rowFor(type: BlockType, variant: number): number[] {
    const [images, quarters] = [this.imagesOf(type.id), quartersOf(type.shape, variant)];
    const faces = [0, 1, 2, 3, 4, 5].flatMap((face) => {
      const image = images[unturned(face, quarters)];
      return image ? [image.array + 1, image.layer, ...image.grid] : [0, 0, 0, 0];
    });
    const look = [0, 8, 16, 24].map((shift) => (colouredLook(type) >>> shift) & 255);
    return [...faces, ...look, quarters, Number(!type.seeThrough)];
  }
}
