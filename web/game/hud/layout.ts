/** What the HUD's grid cannot do in CSS alone. */

import { byId } from "../dom.ts";

const WATCH_MS = 200;
const CONTROLS = ":is(button, input, select, [tabindex]):not(:disabled, [tabindex='-1'])";

/**
 * The HUD lets the pointer through to the world. A part with more than fits must take it, to be scrolled, and fades
 * at the edge beyond which there is more.
 */
function markOverflow(scroller: HTMLElement): void {
  const { scrollHeight, clientHeight, scrollWidth, clientWidth, scrollTop } = scroller;
  scroller.classList.toggle("overflowing", scrollHeight > clientHeight + 1 || scrollWidth > clientWidth + 1);
  scroller.classList.toggle("more-below", scrollHeight > clientHeight + scrollTop + 1);
}

/** An anchor must not shrink below its tallest button, whose text may have wrapped. */
function measureButtons(anchor: HTMLElement): void {
  const heights = [...anchor.querySelectorAll("button")].map(({ offsetHeight }) => offsetHeight);
  anchor.style.setProperty("--tallest", `${Math.max(0, ...heights)}px`);
}

/** It polls, as no observer tells of a change in an element's scroll height. */
export function watchLayout(): void {
  const find = (selector: string) => [...byId("hud").querySelectorAll<HTMLElement>(selector)];
  const [anchors, scrollers] = [find(".anchor"), find(".pile, .anchor, .scrolls")];
  setInterval(() => {
    if (document.hidden) return;
    anchors.forEach(measureButtons);
    scrollers.forEach(markOverflow);
  }, WATCH_MS);
}

/** The first control that shows in the game's HUD parts, or else the menu's button. */
export function firstHudControl(): HTMLElement {
  const controls = byId("hud").querySelectorAll<HTMLElement>(`.anchor ${CONTROLS}`);
  return [...controls].find((control) => control.getClientRects().length > 0) ?? byId("open-menu");
}
