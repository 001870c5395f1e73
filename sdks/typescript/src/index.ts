/** The Hexshard client for browsers and Node. Start with {@link Client}. */

export { Client, type ClientOptions } from "./client.js";
export type { BlockList, ChatGroups } from "./api/chat.js";
export type { Urls } from "./api/failover.js";
export { type Api, createApi, type Schemas, unwrap } from "./api/http.js";
export type { Leaderboards } from "./api/leaderboards.js";
export type { Login, LoginStorage } from "./api/logins.js";
export type { paths } from "./api/schema.js";
export type { UploadOptions } from "./api/upload.js";
export { HexshardError, type Refusal } from "./error.js";
export { fetchGame, fetchMarks, type GameChoice } from "./game/fetch.js";
export type { BlockType, Box, Harm, ItemType, ProjectileType, Weapon } from "./game/content.js";
export type * from "./game/art.js";
export type { ArgumentType, Command, CommandArgument } from "./game/commands.js";
export type { Modelled, Presentation } from "./game/presentation.js";
export type * from "./interface/widgets.js";
export type { EntityType, Faction, Game, PropertyType } from "./game/game.js";
export type { Transport } from "./links/link.js";
export type { Status } from "./links/status.js";
export { mayBuildAt, worldOf } from "./session/place.js";
export type { JoinOptions } from "./session/start.js";
export type * from "./session/types.js";
export type { Blocks, ChunkChange, RayHit, RayOptions } from "./blocks/types.js";
export { HORIZON_SAMPLES, type HorizonTile } from "./blocks/horizon.js";
export { variantFor } from "./blocks/variant.js";
export type { Character, Entity, Pose, Projectile } from "./entities/types.js";
export type { Held, ItemAction } from "./wire/client.js";
export type { KindBody, Mechanics } from "./wire/mechanics.js";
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
export { stepDriven } from "./world/drive.js";
export {
  type CellBox,
  DOOR_OPEN,
  type Form,
  formOfShape,
  type Forms,
  type Nature,
  type Shape,
  usualForm,
  variantsOf,
} from "./world/form.js";
export { type Hex, HexGrid, neighbour, ringOf } from "./world/hex.js";
export { addImpulse, type Body, type Movement, seat, type StepControls } from "./world/movement.js";
export { Mover } from "./world/mover.js";
export { isNear, type Obstacle } from "./world/obstacle.js";
export type { Quaternion } from "./world/rotation.js";
export {
  type Drive,
  eyeHeightMm,
  heightMm,
  type Modes,
  type MovementOverrides,
  type Stance,
} from "./world/settings.js";
export { BODY, CHUNK_SIDE, cellIndex, chunkKey, chunkOf, isWithin, type Vec3 } from "./world/space.js";
