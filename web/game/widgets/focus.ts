/** Moves the keyboard's focus among a widget's parts, and keeps it while widgets are drawn again. */

/** Runs `draw`. If that moves or replaces the focused control, the focus and the caret go to its successor. */
export function keepingFocus(container: HTMLElement, draw: () => void): void {
  const old = document.activeElement;
  if (!(old instanceof HTMLElement) || old === container || !container.contains(old)) return draw();
  const { control } = old.dataset;
  const caret = old instanceof HTMLInputElement ? [old.selectionStart, old.selectionEnd] : [];
  draw();
  if (document.activeElement === old) return;
  const controls = [...container.querySelectorAll<HTMLElement>("[data-control]")];
  const next = controls.find(({ dataset }) => dataset.control === control) ?? container;
  next.focus({ preventScroll: true });
  if (next instanceof HTMLInputElement && next.type === "text") next.setSelectionRange(caret[0], caret[1]);
}

/** The one in the next row up or down that is nearest across. In a single row, up and down go along it. */
function inNextRow(parts: HTMLElement[], from: number, step: 1 | -1): number {
  const boxes = parts.map((part) => part.getBoundingClientRect());
  const { top, left } = boxes[from];
  if (boxes.every((box) => box.top === top)) return from + step;
  const beyond = boxes.filter((box) => (box.top - top) * step > 1);
  beyond.sort((a, b) => (a.top - b.top) * step || Math.abs(a.left - left) - Math.abs(b.left - left));
  return boxes.indexOf(beyond[0]);
}

/** The next after `from` whose text begins with the letter. */
function byInitial(parts: HTMLElement[], from: number, letter: string): number {
  const begins = parts.map((part) => part.textContent.toLowerCase().startsWith(letter.toLowerCase()));
  const later = begins.indexOf(true, from + 1);
  return later >= 0 ? later : begins.indexOf(true);
}

/**
 * For the keys of a list, a tab bar or a grid: arrows, Home, End and perhaps a letter move the focus from one of its
 * children to another. Returns that one's index.
 */
export function moveFocus(event: KeyboardEvent, { takesLetters = true } = {}): number | undefined {
  const part = event.target as HTMLElement;
  const parts = [...(part.parentElement?.children ?? [])] as HTMLElement[];
  const from = parts.indexOf(part);
  if (!part.hasAttribute("tabindex") || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  const moves: Partial<Record<string, () => number>> = {
    ArrowLeft: () => from - 1,
    ArrowRight: () => from + 1,
    ArrowUp: () => inNextRow(parts, from, -1),
    ArrowDown: () => inNextRow(parts, from, 1),
    Home: () => 0,
    End: () => parts.length - 1,
  };
  const to =
    takesLetters && /^\S$/u.test(event.key) ? byInitial(parts, from, event.key) : moves[event.key]?.();
  if (to === undefined) return undefined;
  event.preventDefault();
  if (!parts[to]) return undefined;
  parts[to].focus();
  return to;
}

/** A list, a tab bar or a grid is one stop for the Tab key. These are the attributes of one of its children. */
export function tabStop(key: string, isStop: boolean): { tabIndex: number; "data-control"?: string } {
  return isStop ? { tabIndex: 0, "data-control": key } : { tabIndex: -1 };
}
