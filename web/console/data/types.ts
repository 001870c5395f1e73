/** Short names for the API's bodies. */

import type { Schemas } from "@hexshard/sdk";

export type GameSummary = Schemas["GameList"]["games"][number];
export type Mark = Schemas["HexMark"];
export type Node = Schemas["NodeInfo"];
export type Pagination = Schemas["Pagination"];
export type Player = Schemas["PlayerInfo"];
export type AnyServer = Schemas["ServerInfo"];
/** A hex's. An owned zone's server has no place in a world. */
export type Server = AnyServer & { world_id: string; q: number; r: number };
export type Status = Schemas["ZoneStatus"];
export type Webhook = Schemas["Webhook"];
export type World = Schemas["World"];
