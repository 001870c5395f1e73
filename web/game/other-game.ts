/** Tells arriving in another game from a new revision of the same one. */

import type { Session } from "@hexshard/sdk";

/** Returns a function that removes the listener. */
export function onOtherGame(session: Session, listener: () => void): () => void {
  let current = session.game.id;
  return session.on("game", ({ id }) => {
    if (id === current) return;
    current = id;
    listener();
  });
}
