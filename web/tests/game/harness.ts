/** Gives a test real servers and browsers, cleans them up, and fails it on any unexpected console error. */

import { type BrowserContextOptions, test as base, expect } from "@playwright/test";
import { Cluster } from "../../../testing/cluster.ts";
import { SCREENSHOT_NOISE, skipColourScheme } from "../firefox.ts";
import { Player } from "./player.ts";

export interface Site {
  cluster: Cluster;
  /** The game's page, for a level world. */
  url: string;
  world: string;
}

interface BrowserSettings extends BrowserContextOptions {
  canCaptureMouse?: boolean;
}

interface Fixtures {
  /** One `serve` process, or `api` and the named nodes. `game` is a folder, in place of Frontier. */
  host(options?: { nodes?: string[]; world?: object; game?: string }): Promise<Site>;
  /** A new browser at the entry screen. */
  visit(url: string, settings?: BrowserSettings): Promise<Player>;
  /** A new browser in the world, as a guest. */
  join(url: string, name: string, settings?: BrowserSettings): Promise<Player>;
}

export const test = base.extend<Fixtures>({
  browser: [
    async ({ browser, browserName }, use) => {
      if (browserName === "firefox") skipColourScheme(browser);
      await use(browser);
    },
    { scope: "worker" },
  ],

  // Playwright reads a fixture's needs from this pattern, even when there are none.
  // eslint-disable-next-line no-empty-pattern
  host: async ({}, use) => {
    const clusters: Cluster[] = [];
    await use(async ({ nodes, world: settings, game } = {}) => {
      const options = { args: game ? ["--game", game] : [] };
      const cluster = await (nodes ? Cluster.withNodes(nodes, options) : Cluster.serve(options));
      clusters.push(cluster);
      const world = await cluster.flatWorld(settings);
      return { cluster, world, url: `${cluster.url}/?world=${world}` };
    });
    await Promise.all(clusters.map((cluster) => cluster.stop()));
  },

  // It depends on `host` so that the browsers close before the servers do.
  visit: async ({ browser, host }, use) => {
    void host;
    const players: Player[] = [];
    await use(async (url, { canCaptureMouse, ...settings } = {}) => {
      const context = await browser.newContext(settings);
      if (!canCaptureMouse) {
        // As in a browser that refuses pointer lock. A captured mouse cannot be steered exactly from here.
        await context.addInitScript(() => {
          Element.prototype.requestPointerLock = () => Promise.reject(new DOMException("refused"));
        });
      }
      const player = new Player(await context.newPage());
      player.expectedErrors.push(SCREENSHOT_NOISE);
      players.push(player);
      await player.page.goto(url);
      return player;
    });
    const errors = players.flatMap(({ errors, expectedErrors }) =>
      errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error))),
    );
    await Promise.all(players.map(({ page }) => page.context().close()));
    expect(errors).toEqual([]);
  },

  join: async ({ visit }, use) => {
    await use(async (url, name, settings) => {
      const player = await visit(url, settings);
      await player.page.getByLabel("Your name").fill(name);
      await player.play();
      return player;
    });
  },
});
