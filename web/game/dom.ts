/** Finds and makes elements. Strings only ever become text nodes, so players' words cannot become markup. */

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

/** Whether a page or a menu is open. The game behind one takes no input. */
export function isDialogOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

/** Whether the touch controls are shown. */
export function usesTouch(): boolean {
  return document.body.classList.contains("touch");
}

/** Whether an element with the focus has its own use for letter keys. */
export function isTypedIn(element: Element): boolean {
  return element.closest("input, select, textarea") !== null;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Shows the text, or hides the element if there is none. Unchanged text is not announced again. */
export function showText(element: HTMLElement, text: string | undefined): void {
  element.hidden = text === undefined;
  if (text !== undefined && element.textContent !== text) element.textContent = text;
}

/** Fills an element, or hides it if there is nothing to show. What would look the same is left alone. */
export function showChildren(element: HTMLElement, children: readonly HTMLElement[]): void {
  element.hidden = children.length === 0;
  const old = element.children;
  if (old.length === children.length && children.every((child, n) => child.isEqualNode(old[n]))) return;
  element.replaceChildren(...children);
}

/** Gives the element's styles a `--colour`. */
export function coloured<Made extends HTMLElement>(element: Made, colour: string): Made {
  element.style.setProperty("--colour", colour);
  return element;
}

export function painterOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const painter = canvas.getContext("2d");
  if (!painter) throw new Error("this browser cannot draw on a canvas");
  return painter;
}

export function outline(painter: CanvasRenderingContext2D, points: [number, number][]): void {
  painter.beginPath();
  for (const point of points) painter.lineTo(...point);
  painter.closePath();
}
