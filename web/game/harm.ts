/** Harm of any cause, as one event. */

import type { Session, SessionEvents } from "@hexshard/sdk";

export function onHarm(session: Session, listener: (harm: SessionEvents["hurt"]) => void): void {
  session.on("hurt", listener);
  session.on("swing", ({ attacker, target, damage }) => {
    if (target !== undefined) listener({ victim: target, by: attacker, damage });
  });
}
