/** The game's kinds of block, as the server lists them. */

import { type Client, colourOfBlock, unwrap } from "@hexshard/sdk";

export interface Kind {
  readonly id: number;
  readonly name: string;
  /** `0xRRGGBB`. */
  readonly colour: number;
  readonly solid: boolean;
}

export function cssColour(colour: number): string {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

/** One of the game's kinds, or a plain colour. */
export function kindOf(id: number, kinds: readonly Kind[]): Kind | undefined {
  const colour = colourOfBlock(id);
  if (colour === undefined) return kinds.find((kind) => kind.id === id);
  return { id, name: `colour ${cssColour(colour)}`, colour, solid: true };
}

export async function fetchKinds(client: Client): Promise<Kind[]> {
  const { blocks } = await unwrap(client.api.GET("/api/game"));
  return blocks.map((block) => ({ ...block, colour: parseInt(block.colour.slice(1), 16) }));
}
