/** Opens the pages over the game, and does what they ask of it. */

import { byId } from "../dom.ts";
import { toast } from "../hud/messages.ts";
import type { Game, Route } from "../pages/context.ts";
import type { Frame } from "../pages/frame.tsx";
import type { Corners } from "../zone/corners.ts";

interface Parts extends Pick<Game, "client" | "session" | "changed"> {
  corners: Corners;
  /** The player is back at the controls. */
  resumed(): void;
}

/** Returns the function that opens a page. Their code is fetched when it is first called. */
export function attachPages({ corners, resumed, ...parts }: Parts): (route: Route) => Promise<void> {
  const [dialog, menu] = [byId<HTMLDialogElement>("pages"), byId<HTMLDialogElement>("menu")];
  let frame: Frame | undefined;

  function show(): void {
    if (parts.session.status.state === "closed") return;
    menu.close();
    dialog.showModal();
    document.exitPointerLock?.();
  }

  const game: Game = {
    ...parts,
    async travel(destination) {
      await parts.session.travel(destination);
      dialog.close();
    },
    async drawBox() {
      dialog.close();
      const box = await corners.draw();
      show();
      return box;
    },
  };

  async function open(route: Route): Promise<void> {
    try {
      const { Frame } = await import("../pages/frame.tsx");
      frame ??= new Frame(dialog, game);
    } catch {
      menu.close();
      return toast("A part of the game failed to load. Reload the page.", "warning");
    }
    corners.act("strike");
    // The key that opens the leaderboards closes them too.
    dialog.dataset.action = route.page === "scores" ? "scores" : "";
    frame.go(route);
    show();
  }

  dialog.addEventListener("close", () => document.querySelector("dialog[open]") ?? resumed());
  for (const page of ["zones", "wallet", "friends", "groups", "account", "scores"] as const) {
    byId(`open-${page}`).addEventListener("click", () => void open({ page }));
  }
  return open;
}
