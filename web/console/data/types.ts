/** Short names for the API's bodies. */

import type { Schemas } from "@hexshard/sdk";

export type Node = Schemas["NodeInfo"];
export type Pagination = Schemas["Pagination"];
export type Player = Schemas["PlayerInfo"];
export type Server = Schemas["ServerInfo"];
export type Status = Schemas["ZoneStatus"];
export type World = Schemas["World"];
