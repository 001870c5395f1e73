/** Browsers make no click of a tap while another finger is down, as one is on the stick. This does. */

const TAP_SLOP_PX = 12;

interface Tap {
  button: HTMLElement;
  start: Touch;
  /** Another finger has been down meanwhile. */
  isShared: boolean;
}

export function clickOnSharedTaps(area: HTMLElement): void {
  const taps = new Map<number, Tap>();

  area.addEventListener("touchstart", (event) => {
    for (const start of event.changedTouches) {
      const button = (start.target as Element).closest<HTMLElement>("button, input[type=checkbox]");
      // The touch controls follow their own fingers.
      if (button && !event.defaultPrevented) taps.set(start.identifier, { button, start, isShared: false });
    }
    if (event.touches.length > 1) for (const tap of taps.values()) tap.isShared = true;
  });
  area.addEventListener("touchend", (event) => {
    for (const { identifier, clientX, clientY } of event.changedTouches) {
      const tap = taps.get(identifier);
      taps.delete(identifier);
      if (
        !tap?.isShared ||
        Math.hypot(clientX - tap.start.clientX, clientY - tap.start.clientY) > TAP_SLOP_PX
      )
        continue;
      if (event.cancelable) event.preventDefault();
      tap.button.click();
    }
  });
  area.addEventListener("touchcancel", ({ changedTouches }) => {
    for (const { identifier } of changedTouches) taps.delete(identifier);
  });
}
