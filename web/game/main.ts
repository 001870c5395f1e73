/** The game's page: the entry screen, then the world. */

import { Client, type JoinOptions } from "@hexshard/sdk";
import { byId } from "./dom.ts";
import { Entry } from "./entry/entry.ts";
import { Title } from "./entry/title.ts";
import { detectTouch, listControls } from "./input/legend.ts";
import { browserStorage, loadPreferences } from "./preferences.ts";
import { probeGpu, Quality } from "./scene/quality.ts";
import { applyTheme } from "./theme.ts";

// three.js is most of the download, so it comes while the player reads the entry screen.
const loadingGame = import("./play/game.ts");
const client = new Client("./", { storage: browserStorage() });
const title = new Title(client);

async function enter(destination: JoinOptions): Promise<void> {
  const preferences = loadPreferences();
  const quality = new Quality(probeGpu(), preferences);
  const { play } = await loadingGame;
  const session = await client.join({ ...destination, viewDistance: quality.level.viewDistance });
  title.close();
  applyTheme(session.game);
  session.on("game", applyTheme);
  try {
    play({ client, session, preferences, quality });
  } catch (error) {
    session.close();
    throw error;
  }
}

title.open();
detectTouch();
listControls(byId("entry-controls"));
void new Entry(client, enter, (game) => void title.choose(game)).open();
