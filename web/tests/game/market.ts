/** The market game, for the tests of a game's own interface. */

import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Locator } from "@playwright/test";
import { gameFolder, png } from "../../../testing/art.ts";
import type { Player } from "./player.ts";

/** A copy that a test may change, with its image. */
export function marketFolder(): string {
  const banner = png(48, 12, (x, y) =>
    y > 8 && x % 6 > 3 ? [0, 0, 0, 0] : x % 12 < 6 ? [217, 72, 59] : [245, 235, 220],
  );
  const folder = gameFolder({ "images/banner.png": banner });
  cpSync(fileURLToPath(new URL("market", import.meta.url)), folder, { recursive: true });
  return folder;
}

export function windowOf({ page }: Player, title: string): Locator {
  return page.getByRole("dialog", { name: title, exact: true });
}
