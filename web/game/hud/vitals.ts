/** The health bar, and what the screen does when blows land. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import { onHarm } from "../harm.ts";
import { toast } from "./messages.ts";

export function showVitals(session: Session): void {
  const [bar, death] = [byId("health"), byId("death")];
  let attacker: string | undefined;
  let victim: number | undefined;

  function refresh(): void {
    const [{ health }, { maxHealth }] = [session.player, session.place];
    bar.style.setProperty("--share", String(health / maxHealth));
    bar.setAttribute("aria-valuenow", String(health));
    bar.setAttribute("aria-valuemax", String(maxHealth));
    death.hidden = health > 0;
    document.body.classList.toggle("dead", health === 0);
    byId("death-cause").textContent = attacker ? `${attacker} knocked you out` : "You were knocked out";
    const { combat, commands } = session.game;
    const wait = `The game decides when you come back.${commands.length > 0 ? " Its commands still work." : ""}`;
    byId("death-outlook").textContent = combat.manualRespawn
      ? wait
      : "You will be back on your feet in a moment.";
  }

  onHarm(session, (harm) => {
    if (harm.victim === session.player.id) {
      const by = session.entities.get(harm.by ?? -1);
      attacker = by?.name || by?.type?.label;
      byId("hurt").animate({ opacity: [1, 0] }, 600);
      refresh();
    } else if (harm.by === session.player.id) {
      victim = harm.victim;
      byId("crosshair").animate(
        { rotate: ["45deg", "45deg"], scale: [2, 1.2], color: ["#ff5140", "#ff5140"] },
        260,
      );
    }
  });
  // A shot may come from anywhere, so an arc points to the shooter.
  session.on("hurt", ({ victim, by }) => {
    const from = victim === session.player.id && session.entities.get(by ?? -1)?.pose().position;
    if (!from) return;
    const { x, z } = session.player.position;
    const rotate = `${Math.atan2(from.z - z, from.x - x) - session.controls.yaw}rad`;
    byId("hurt-from").animate({ opacity: [1, 1, 0], rotate: [rotate, rotate] }, 1200);
  });
  session.on("tick", () => {
    const entity = session.entities.get(victim ?? -1);
    if (!entity?.isPlayer || entity.health > 0) return;
    toast(`${entity.name} is knocked out.`);
    victim = undefined;
  });
  session.on("place", refresh);
  session.on("game", refresh);
  session.on("health", ({ previous }) => {
    if (previous === 0) attacker = undefined;
    refresh();
  });
  refresh();
}
