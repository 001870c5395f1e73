/** Touch: a stick to walk, a drag anywhere to look, and the buttons. Each follows its own finger. */

import { byId, isDialogOpen } from "../dom.ts";
import type { Intents } from "./intents.ts";
import { clickOnSharedTaps } from "./taps.ts";

const RADIANS_PER_PX = 0.006;
/** Shares of the stick's radius. */
const [DEAD_ZONE, FULL_WALK, RUN] = [0.12, 0.65, 0.95];

interface Gesture {
  start?(touch: Touch): void;
  move(touch: Touch, before: Touch): void;
  end?(): void;
}

function follow(element: HTMLElement, gesture: Gesture): void {
  let finger: Touch | undefined;
  const mine = (event: TouchEvent) =>
    [...event.changedTouches].find((touch) => touch.identifier === finger?.identifier);
  const start = (event: TouchEvent) => {
    // This also stops the browser from following a tap with a mouse click.
    if (event.cancelable) event.preventDefault();
    if (finger) return;
    finger = [...event.changedTouches].find(({ target }) => element.contains(target as Node));
    if (!finger) return;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    element.classList.add("pressed");
    gesture.start?.(finger);
  };
  const move = (event: TouchEvent) => {
    if (isDialogOpen()) return end(event);
    const touch = mine(event);
    if (touch && finger) gesture.move(touch, finger);
    finger = touch ?? finger;
  };
  const end = (event: TouchEvent) => {
    if (!mine(event)) return;
    finger = undefined;
    element.classList.remove("pressed");
    gesture.end?.();
  };
  element.addEventListener("touchstart", start, { passive: false });
  element.addEventListener("touchmove", move, { passive: true });
  element.addEventListener("touchend", end);
  element.addEventListener("touchcancel", end);
}

export function listenToTouch(surface: HTMLElement, intents: Intents): void {
  clickOnSharedTaps(byId("game"));
  const [stick, knob] = [byId("stick"), byId("knob")];
  const lean = ({ clientX, clientY }: Touch) => {
    const { left, top, width } = stick.getBoundingClientRect();
    // It has been hidden under the finger.
    if (width === 0) return rest();
    const radius = width / 2;
    const [x, y] = [(clientX - left) / radius - 1, (clientY - top) / radius - 1];
    const reach = Math.hypot(x, y);
    const gain = reach < DEAD_ZONE ? 0 : 1 / Math.max(reach, FULL_WALK);
    intents.walk(-y * gain, x * gain, reach > RUN);
    const shown = (radius * 0.7) / Math.max(reach, 1);
    knob.style.translate = `${x * shown}px ${y * shown}px`;
  };
  const rest = () => {
    intents.walk(0, 0, false);
    knob.style.translate = "";
  };
  follow(stick, { start: lean, move: lean, end: rest });

  const look = (touch: Touch, before: Touch) =>
    intents.turn(
      (touch.clientX - before.clientX) * RADIANS_PER_PX,
      (before.clientY - touch.clientY) * RADIANS_PER_PX,
    );
  follow(surface, { move: look });

  // The thumb on a button can still aim.
  follow(byId("touch-jump"), { start: () => intents.jump(true), move: look, end: () => intents.jump(false) });
  follow(byId("touch-sink"), { start: () => intents.sink(true), move: look, end: () => intents.sink(false) });
  follow(byId("touch-fly"), { start: intents.switchFlight, move: look });
  follow(byId("touch-reload"), { start: intents.reload, move: look });
  // It stays down until the next press, as both thumbs are needed to move.
  const crouch = byId("touch-crouch");
  follow(crouch, { start: () => intents.sink(crouch.ariaPressed !== "true"), move: look });
  for (const deed of ["strike", "place"] as const) {
    follow(byId(`touch-${deed}`), {
      start: () => intents.hold(deed),
      move: look,
      end: () => intents.hold(undefined),
    });
  }
}
