/** What every page can reach: the player's client and session, the other pages, and the game behind them. */

import type { Api, Client, Destination, Session } from "@hexshard/sdk";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Box } from "../sub-zones.ts";

export type Route =
  | { page: "zones" | "buy" | "wallet" | "friends" | "groups" | "account" | "scores" }
  | { page: "zone"; id: string; tab?: string };

export interface Game {
  readonly client: Client;
  readonly session: Session;
  /** Resolves on arrival, back in the game. */
  travel(destination: Destination): Promise<void>;
  /** Puts the pages away while the player marks two corners. Undefined if they give up. */
  drawBox(): Promise<Box | undefined>;
  /** Something that the game shows may have changed. */
  changed(): void;
}

export interface Pages extends Game {
  readonly api: Api;
  readonly playerId: string;
  /** Grows with every change and each opening, so that all that is on show loads again. */
  readonly revision: number;
  go(route: Route): void;
  /** Tells the player what has been done. */
  done(text: string): void;
  /** Tells the player of a failure whose form is no longer on show. */
  failed(text: string): void;
}

export const PagesContext = createContext<Pages | undefined>(undefined);

export function usePages(): Pages {
  const pages = useContext(PagesContext);
  if (!pages) throw new Error("a page is drawn outside its frame");
  return pages;
}
