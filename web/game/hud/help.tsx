/** The help screen: every control as it is bound now, and what can be typed in the chat. */

import type { Session } from "@hexshard/sdk";
import { usesTouch } from "../dom.ts";
import { type Action, type Group, slotOf } from "../input/actions.ts";
import { bindings, followKeys, inputName, keyName } from "../input/keys.ts";
import { isUsable } from "../kinds.ts";
import { listCommands } from "./commands.ts";
import { useChanges } from "./screen.tsx";

type Row = [meaning: string, keys: readonly string[]];

export const GROUPS: Group[] = ["This game", "Moving", "Acting", "Screens", "Hotbar"];

/** Those that the game has a use for. */
function touchRows(session: Session): Row[] {
  const { blocks, items, commands, name } = session.game;
  const { crouchSpeed, swimSpeed } = session.mechanics().modes;
  const canClimb = blocks.some(({ nature }) => nature === "climbable");
  const rows: (Row | false)[] = [
    ["Walk; run at its rim", ["Stick"]],
    ["Look", ["Drag"]],
    ["Jump", ["Jump"]],
    ["Dig or hit; hold for hard blocks", ["Hit"]],
    ["Build", ["Place"]],
    items.some(isUsable) && ["Use the held item", ["Fire", "Use"]],
    items.some(isUsable) && ["Its other use", ["Alt"]],
    items.some(({ weapon }) => weapon?.magazine) && ["Reload", ["Reload"]],
    crouchSpeed > 0 && ["Crouch, and stand again", ["Crouch"]],
    (swimSpeed > 0 || canClimb) && ["Swim or climb", ["Jump", "Down"]],
    session.place.canFly && ["Fly, rise and sink", ["Fly", "Jump", "Sink"]],
    ["Hold an item", ["Tap its slot"]],
    ["Inventory", ["Tap the bag"]],
    ["Large map", ["Tap the map"]],
    commands.length > 0 && ["The game's commands", [name]],
  ];
  return rows.filter((row) => row !== false);
}

function keyRow({ id, label }: Action): Row {
  const keys = bindings.inputsOf(id).map(inputName);
  return [label, id === "menu" ? ["Esc", ...keys] : keys];
}

/** The slots share a row, and a command with no key is listed only among those of the chat. */
function keyRows(group: Group): Row[] {
  const actions = bindings.actions.filter((action) => action.group === group);
  const slots = actions.filter((action) => slotOf(action) !== undefined);
  const others = actions.filter((one) => !slots.includes(one) && !(one.command && !keyName(one.id)));
  const slotRow: Row = ["Slots, in order", slots.flatMap((slot) => keyRow(slot)[1])];
  return [...(slots.length > 0 ? [slotRow] : []), ...others.map(keyRow)];
}

function Rows({ title, rows }: { title: string; rows: Row[] }) {
  if (rows.length === 0) return null;
  return (
    <section>
      <h3>{title}</h3>
      <ul class="key-rows">
        {rows.map(([meaning, keys], row) => (
          <li key={row}>
            <span>{meaning}</span>{" "}
            <span class="keys">
              {keys.length === 0 ? (
                <i class="faint">no key</i>
              ) : (
                keys.map((key) => <kbd key={key}>{key}</kbd>)
              )}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Help({ session, openKeys }: { session: Session; openKeys(): void }) {
  useChanges(followKeys);
  return (
    <div class="reading" tabIndex={0}>
      <div class="columns">
        {usesTouch() && <Rows title="Touch" rows={touchRows(session)} />}
        {GROUPS.map((group) => (
          <Rows key={group} title={group} rows={keyRows(group)} />
        ))}
      </div>
      <div class="buttons">
        <button class="plain" onClick={openKeys}>
          Change keys
        </button>
      </div>
      <section>
        <h3>Chat commands</h3>
        <dl class="usages">
          {listCommands(session.game.commands).map(({ usage, meaning }) => (
            <div key={usage}>
              <dt>{usage}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </section>
    </div>
  );
}
