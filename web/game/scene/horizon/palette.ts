/** The colours that blocks have from afar, as the game and its textures are at one moment. */

import type { Game } from "@hexshard/sdk";
import { Color } from "three";
import type { BlockTextures } from "../textures/block-textures.ts";

const [SIDE, TOP] = [0, 2];
const UNKNOWN_COLOUR = 0x888888;
/** What the solid shader draws on the lower part of a grass block's side. */
const SOIL = new Color(0.57, 0.42, 0.27);
const SOIL_SHARE = 0.55;

const channels = (colour: number) => [colour >> 16, (colour >> 8) & 255, colour & 255];

export class Palette {
  private readonly bytes = new Map<number, readonly number[]>();

  constructor(
    private readonly game: Game,
    private readonly textures: BlockTextures,
  ) {}

  /** The red, green and blue of the top; 255 for a liquid, or 0; and the red, green and blue of the sides. */
  bytesOf(block: number): readonly number[] {
    const known = this.bytes.get(block);
    if (known) return known;
    this.textures.need(block);
    const type = this.game.block(block);
    const colour = type?.colour ?? UNKNOWN_COLOUR;
    const side = type?.name === "grass" ? new Color(colour).lerp(SOIL, SOIL_SHARE).getHex() : colour;
    const bytes = [
      ...channels(this.textures.colourOf(block, TOP) ?? colour),
      type?.nature === "liquid" ? 255 : 0,
      ...channels(this.textures.colourOf(block, SIDE) ?? side),
    ];
    this.bytes.set(block, bytes);
    return bytes;
  }
}
