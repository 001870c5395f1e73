/** What the HUD's grid cannot do in CSS alone. */

import { byId } from "../dom.ts";

const WATCH_MS = 200;
const CONTROLS = ":is(button, input, select, [tabindex]):not(:disabled, [tabindex='-1'])";

/**
 * The HUD lets the pointer through to the world. A part with more than fits must take it, to be scrolled, and fades
 * at the edge beyond which there is more. No observer tells of a change in an element's scroll height.
 */
export function markOverflow(): void {
  const scrollers = [...byId("hud").querySelectorAll<HTMLElement>(".pile, .anchor, .scrolls")];
  setInterval(() => {
    if (document.hidden) return;
    const hidden = scrollers.map(({ scrollHeight, clientHeight, scrollWidth, clientWidth, scrollTop }) => ({
      any: scrollHeight > clientHeight + 1 || scrollWidth > clientWidth + 1,
      below: scrollHeight > clientHeight + scrollTop + 1,
    }));
    scrollers.forEach((scroller, n) => {
      scroller.classList.toggle("overflowing", hidden[n].any);
      scroller.classList.toggle("more-below", hidden[n].below);
    });
  }, WATCH_MS);
}

/** The first control that shows in the game's HUD parts, or else the menu's button. */
export function firstHudControl(): HTMLElement {
  const controls = byId("hud").querySelectorAll<HTMLElement>(`.anchor ${CONTROLS}`);
  return [...controls].find((control) => control.getClientRects().length > 0) ?? byId("open-menu");
}
