/** Short names for the API's bodies. */

import type { Schemas } from "@hexshard/sdk";

export type Node = Schemas["Node"];
export type Pagination = Schemas["Pagination"];
export type Player = Schemas["Player"];
export type Server = Schemas["Server"];
export type Status = Schemas["ZoneStatus"];
export type World = Schemas["World"];
