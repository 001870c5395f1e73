/** What the player changed in a form. Sending the rest too would undo what others have changed since it loaded. */

/** The fields of `after` that differ from those of `before`. */
export function changedFields<Fields extends object>(before: Fields, after: Fields): Partial<Fields> {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Fields]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<Fields>;
}

/** For a list that the API replaces whole: `current`, with what was ticked added and what was unticked removed. */
export function amended<Item extends string>(current: Item[], before: Item[], after: Item[]): Item[] {
  const kept = current.filter((item) => after.includes(item) || !before.includes(item));
  const added = after.filter((item) => !before.includes(item));
  return [...new Set([...kept, ...added])].sort();
}
