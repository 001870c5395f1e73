/** What the HUD says of the item in hand: its magazine, its ammunition and what the touch buttons do with it. */

import type { Session } from "@hexshard/sdk";
import { byId, showText } from "../dom.ts";
import { holdsMountedWeapon, isRanged, labelOf } from "../kinds.ts";
import type { Palette } from "./palette.ts";
import type { Choice } from "./slots.ts";

function primaryLabel({ item }: Choice): string {
  if (isRanged(item)) return "Fire";
  return !item || item.weapon || item.tool ? "Hit" : "Use";
}

export function showWeapon(session: Session, palette: Palette): void {
  const [panel, rounds, spare] = [byId("ammo"), byId("ammo-rounds"), byId("ammo-spare")];

  session.on("tick", () => {
    const { held } = palette;
    const weapon = held.item?.weapon;
    const [magazine, ammo] = [
      weapon?.magazine ? session.magazine() : undefined,
      session.game.item(weapon?.ammo),
    ];
    const carried = ammo ? (session.inventory.get(ammo.id) ?? 0) : Infinity;
    // The rounds in a magazine stay in the bag until they are fired.
    const ready = Math.min(magazine?.rounds ?? Infinity, carried);
    panel.hidden = !magazine && !ammo;
    panel.classList.toggle("spent", ready === 0);
    showText(rounds, magazine && (magazine.reloadMs > 0 ? "Reloading" : `${ready} / ${weapon?.magazine}`));
    showText(spare, ammo && `${labelOf(session.game, ammo)} × ${carried}`);
    showText(byId("touch-strike"), primaryLabel(held));
    showText(byId("touch-place"), held.item ? "Alt" : "Place");
    byId("touch-reload").hidden = !weapon?.magazine;
    document.body.classList.toggle("armed", holdsMountedWeapon(session));
  });
}
