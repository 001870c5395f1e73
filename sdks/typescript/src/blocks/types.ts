/** What a game sees of the blocks around the player. */

import type { Refusal } from "../error.js";
import type { Vec3 } from "../world/space.js";

export interface ChunkChange {
  readonly chunk: Vec3;
  /** In world coordinates. A mesher also redoes the chunks that these cells touch. */
  readonly cells: readonly Vec3[];
  /** The block that each of those cells showed before. */
  readonly previous: readonly number[];
}

export interface RayHit {
  readonly cell: Vec3;
  readonly block: number;
  /** The face that was hit: a new block goes at `cell + normal`. All zero if the ray starts in the block. */
  readonly normal: Vec3;
  /** Where the ray meets that face. */
  readonly position: Vec3;
  readonly distance: number;
}

export interface RayOptions {
  /** Whether it stops at passable and climbable blocks too, such as a ladder, unless it starts in their box. */
  readonly passable?: boolean;
}

/** The loaded chunks, with the player's unanswered edits shown in them. */
export interface Blocks {
  /** Chunks that reach within this many metres of the player are loaded. From 8 to 512, at any time. */
  viewDistance: number;
  /** How many chunks within the view distance have yet to arrive, or to be fetched afresh. */
  readonly missing: number;
  /** The block in the cell that holds a point, or undefined if its chunk is not loaded. */
  get(point: Vec3): number | undefined;
  /**
   * A chunk's 32,768 blocks, indexed by `y << 10 | z << 5 | x`. The array is the session's own, and chunks
   * of one block throughout share theirs: never write to it or transfer it, and ask again after a change.
   */
  chunk(position: Vec3): Uint16Array | undefined;
  /** The block that fills a whole chunk, if one is known to: a mesher can skip sky and bedrock. */
  uniform(position: Vec3): number | undefined;
  /** A chunk's position for each one loaded. */
  loaded(): Vec3[];
  /**
   * A copy of a chunk with a rim of one cell from its 26 neighbours, to transfer to a mesher: 34³ blocks,
   * indexed by `((y + 1) * 34 + z + 1) * 34 + x + 1`. Neighbours that are not loaded give `fill`, or air.
   */
  padded(position: Vec3, fill?: number): Uint16Array | undefined;
  /** The first solid block whose boxes a ray meets, within `reach` metres. An unloaded chunk ends the search. */
  raycast(origin: Vec3, direction: Vec3, reach: number, options?: RayOptions): RayHit | undefined;
}

export interface BlockEvents {
  /** A chunk has arrived, for the first time or afresh. */
  chunkLoaded: Vec3;
  /** Cells have changed: by anyone's edit, a predicted one or a rollback. */
  chunkChanged: ChunkChange;
  chunkUnloaded: Vec3;
  /** Chunks could not be fetched. The session keeps trying. */
  chunkError: Refusal;
}
