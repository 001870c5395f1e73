/** Handlers that keep one press from both opening a question and answering it. */

/** For a form: a held Enter submits it once. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
}

/** For a submit button, which may have appeared or changed its meaning under the first click. */
export function ignoreDoubleClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}
