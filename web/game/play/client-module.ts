/** Runs the game's `client.js`, if it has one, and replaces it when the game does. */

import type { ArtFile, Session } from "@hexshard/sdk";
import { toast } from "../hud/messages.ts";
import { Emits } from "../module/emits.ts";
import type { ModuleHost } from "../module/host.ts";
import { onOtherGame } from "../other-game.ts";
import type { View } from "../scene/view.ts";
import { standing } from "../standing.ts";

export function attachClientModule({ session, view }: { session: Session; view: View }): void {
  const emits = new Emits(session);
  let host: Promise<ModuleHost> | undefined;
  let loadedHost: ModuleHost | undefined;

  // The host brings all of three.js, which a game with no module should not have to download.
  async function loadHost(): Promise<ModuleHost> {
    await standing;
    const { ModuleHost } = await import("../module/host.ts");
    return (loadedHost = new ModuleHost({ session, view, emits }));
  }

  function run(file: ArtFile | undefined): void {
    if (file) host ??= loadHost();
    else emits.forget();
    host?.then(
      (loaded) => loaded.run(file),
      () => toast("A part of the game failed to load. Reload the page.", "warning"),
    );
  }

  run(session.game.presentation.clientModule);
  // At once, as one game's module must hear nothing of another. It starts afresh even if both have the same file.
  onOtherGame(session, () => {
    emits.forget();
    void loadedHost?.run(undefined);
  });
  session.on("game", ({ presentation }) => run(presentation.clientModule));
  session.on("status", ({ state }) => state === "closed" && run(undefined));
}
