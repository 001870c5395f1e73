/** The Hexshard client for browsers and Node. Start with {@link Client}. */

export { Client, type ClientOptions } from "./client.js";
export type { Urls } from "./api/failover.js";
export { type Api, createApi, type Schemas, unwrap } from "./api/http.js";
export type { Login, LoginStorage } from "./api/logins.js";
export type { paths } from "./api/schema.js";
export type { UploadOptions } from "./api/upload.js";
export { HexshardError, type Refusal } from "./error.js";
export { fetchGame, fetchMarks } from "./game/fetch.js";
export type { BlockType, EntityType, Faction, Game, ItemType, PropertyType } from "./game/game.js";
export type { Transport } from "./links/link.js";
export type { Status } from "./links/status.js";
export { mayBuildAt } from "./session/place.js";
export type { JoinOptions } from "./session/start.js";
export type * from "./session/types.js";
export type { Blocks, ChunkChange, RayHit } from "./blocks/types.js";
export type { Character, Entity, Pose } from "./entities/types.js";
export type { PropertyValue, Ride, SubZone } from "./wire/server.js";
export {
  AIR,
  BLOCK_KINDS,
  type BlockKind,
  blockOfColour,
  colourOfBlock,
  cssColour,
  isSolid,
  WATER,
} from "./world/block.js";
export { type Hex, HexGrid, neighbour, ringOf } from "./world/hex.js";
export { BODY, CHUNK_SIDE, cellIndex, chunkKey, chunkOf, isWithin, type Vec3 } from "./world/space.js";
