/** Finds controls that a player could not reach, and parts of the HUD that cover each other. */

import type { Page } from "@playwright/test";

/** From the smallest that the page is made for, upright and sideways. */
export const SCREENS = [
  { width: 360, height: 640 },
  { width: 640, height: 280 },
  { width: 667, height: 375 },
  { width: 740, height: 280 },
  { width: 640, height: 420 },
  { width: 1280, height: 720 },
];

const CONTROLS = "button, input, select, canvas[tabindex], #stick, [role=option], [role=button]";
const PARTS = [
  "#tools > *, #standing, #details, #chat-lines, #chat-form, #stick, #touch > *, #touch-commands > *",
  ".banner, .toast, #death, #prompt > *, #vitals > *, #belt .slot, #mixer, #bag, .anchor > *",
  "#open-map, #map-caption, #plate > *, #open-orders, #land > *, #large-map > *",
].join();

/** Checks the topmost dialog, or else the HUD. A control in a part that scrolls is first scrolled to. */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(
    ([controls, parts]) => {
      const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.querySelector("#hud")!;
      const shown = (selector: string) =>
        [...root.querySelectorAll<HTMLElement>(selector)].filter((element) => element.checkVisibility());
      const nameOf = (element: Element | null) => element?.id || element?.ariaLabel || element?.textContent;
      const faults: string[] = [];

      /** What the scrolling parts around an element leave of it. */
      function visibleBox(element: HTMLElement) {
        let { left, top, right, bottom } = element.getBoundingClientRect();
        for (let outer = element.parentElement; outer && outer !== root; outer = outer.parentElement) {
          if (getComputedStyle(outer).overflowY !== "auto") continue;
          const clip = outer.getBoundingClientRect();
          [left, top] = [Math.max(left, clip.left), Math.max(top, clip.top)];
          [right, bottom] = [Math.min(right, clip.right), Math.min(bottom, clip.bottom)];
        }
        return { element, left, top, right, bottom };
      }
      const isOnScreen = (box: { left: number; top: number; right: number; bottom: number }) =>
        box.left > -0.5 && box.top > -0.5 && box.right < innerWidth + 0.5 && box.bottom < innerHeight + 0.5;

      const boxes = shown(parts)
        .map(visibleBox)
        .filter(({ left, top, right, bottom }) => right > left && bottom > top);
      boxes.forEach((one, n) => {
        if (!isOnScreen(one)) faults.push(`${nameOf(one.element)} is off the screen`);
        for (const other of boxes.slice(n + 1)) {
          const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
          const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
          if (across > 0.5 && down > 0.5)
            faults.push(`${nameOf(one.element)} overlaps ${nameOf(other.element)}`);
        }
      });

      const scrolled = [root, ...root.querySelectorAll("*")].map(
        (element) => [element, element.scrollTop] as const,
      );
      for (const found of shown(controls)) {
        const control = found.matches("[type=checkbox]") ? (found.closest("label") ?? found) : found;
        control.scrollIntoView({ block: "nearest", inline: "nearest" });
        const box = control.getBoundingClientRect();
        const [name, side] = [nameOf(control), Math.min(box.width, box.height)];
        if (!isOnScreen(box)) faults.push(`${name} is off the screen`);
        if (document.body.matches(".touch") && side < 43.9) faults.push(`${name} is only ${side} px`);
        // The corners of a rounded control lie further in.
        const radius = getComputedStyle(control).borderTopLeftRadius;
        const inset = 2 + 0.3 * Math.min(radius.endsWith("%") ? side : parseFloat(radius), side / 2);
        const corners = [box.left + inset, box.right - inset].flatMap((x) =>
          [box.top + inset, box.bottom - inset].map((y) => [x, y]),
        );
        const points = [[box.left + box.width / 2, box.top + box.height / 2], ...corners];
        const cover = points
          .map(([x, y]) => document.elementFromPoint(x, y))
          .find((top) => !control.contains(top));
        if (cover !== undefined) faults.push(`${name} is covered by ${nameOf(cover)?.slice(0, 40)}`);
      }
      for (const [element, top] of scrolled) element.scrollTop = top;
      return faults;
    },
    [CONTROLS, PARTS],
  );
}
