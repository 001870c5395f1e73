/** The game's kinds of block, as the server lists them. */

import { type Client, unwrap } from "@hexshard/sdk";

export interface Kind {
  readonly id: number;
  readonly name: string;
  /** `0xRRGGBB`. */
  readonly colour: number;
  readonly solid: boolean;
}

export async function fetchKinds(client: Client): Promise<Kind[]> {
  const { blocks } = await unwrap(client.api.GET("/api/game"));
  return blocks.map((block) => ({ ...block, colour: parseInt(block.colour.slice(1), 16) }));
}
