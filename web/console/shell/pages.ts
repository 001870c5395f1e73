/** The console's pages, in the order of its menu. The first is the home page. */

import {
  BookOpen,
  CalendarClock,
  Coins,
  Dices,
  Globe,
  Hexagon,
  type LucideIcon,
  ScrollText,
  Server,
  Users,
  Webhook,
} from "lucide-preact";
import type { FunctionComponent } from "preact";
import type { Route } from "../data/route.ts";
import { GamePage } from "../game/page.tsx";
import { LedgerPage } from "../ledger/page.tsx";
import { LogPage } from "../log/page.tsx";
import { MapPage } from "../map/page.tsx";
import { NodesPage } from "../nodes/page.tsx";
import { PlayersPage } from "../players/page.tsx";
import { ReferencePage } from "../reference/page.tsx";
import { RentPage } from "../rent/page.tsx";
import { WebhooksPage } from "../webhooks/page.tsx";
import { WorldsPage } from "../worlds/page.tsx";

interface Page {
  /** What follows `#/` in the address. */
  path: string;
  name: string;
  icon: LucideIcon;
  view: FunctionComponent<{ route: Route }>;
}

export const PAGES: readonly Page[] = [
  { path: "map", name: "Map", icon: Hexagon, view: MapPage },
  { path: "nodes", name: "Nodes", icon: Server, view: NodesPage },
  { path: "players", name: "Players", icon: Users, view: PlayersPage },
  { path: "worlds", name: "Worlds", icon: Globe, view: WorldsPage },
  { path: "game", name: "Game", icon: Dices, view: GamePage },
  { path: "ledger", name: "Ledger", icon: Coins, view: LedgerPage },
  { path: "rent", name: "Rent", icon: CalendarClock, view: RentPage },
  { path: "webhooks", name: "Webhooks", icon: Webhook, view: WebhooksPage },
  { path: "log", name: "Log", icon: ScrollText, view: LogPage },
  { path: "api", name: "API", icon: BookOpen, view: ReferencePage },
];
