/** What a module is given. The types are those that game authors get, so the compiler holds the page to them. */

import type { Session } from "@hexshard/sdk";
import * as three from "three";
import type * as Api from "../../../crates/rules/client/client.d.ts";
import { byId, isDialogOpen, make } from "../dom.ts";
import type { View } from "../scene/view.ts";
import type { Emits } from "./emits.ts";
import type { Lifetime } from "./lifetime.ts";
import { sceneFor } from "./scene.ts";

const EVENTS: Record<keyof Api.Events, true> = {
  tick: true,
  enter: true,
  describe: true,
  leave: true,
  health: true,
  inventory: true,
  warp: true,
  travel: true,
  handoff: true,
  chat: true,
  notice: true,
  swing: true,
  used: true,
  hurt: true,
  impact: true,
  refused: true,
  game: true,
};

export interface PageParts {
  session: Session;
  view: View;
  emits: Emits;
}

export function pageFor({ session, view, emits }: PageParts, lifetime: Lifetime): Api.Page {
  return {
    three,
    ...sceneFor(view, lifetime),
    session: sessionFor(session, lifetime),
    overlay: overlayFor(lifetime),
    signal: lifetime.signal,
    onEmit: (listener) => lifetime.defer(emits.listen(lifetime.guard(listener))),
    onFrame(callback) {
      const guarded = lifetime.guard(callback);
      return lifetime.defer(view.onFrame((now, seconds) => guarded(seconds, now)));
    },
    onKey(code, listener) {
      if (!/^[A-Z]\w+$/.test(code))
        throw new Error(`"${code}" is no key's code: give one such as "KeyP" or "Digit1"`);
      const guarded = lifetime.guard(listener);
      const hear = (event: KeyboardEvent) => {
        const isPlain = !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey;
        if (event.code === code && isPlain && !isTyped(event) && !isDialogOpen()) guarded();
      };
      addEventListener("keydown", hear);
      return lifetime.defer(() => removeEventListener("keydown", hear));
    },
    file(path) {
      const file = session.game.presentation.file(path);
      if (!file)
        throw new Error(`the game has no file "${path}": give a whole path, such as "images/coin.png"`);
      return file.url;
    },
    addStyle(css) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
      lifetime.defer(() => {
        document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
      });
    },
  };
}

function sessionFor(session: Session, lifetime: Lifetime): Api.Session {
  return {
    get player() {
      return session.player;
    },
    get inventory() {
      return session.inventory;
    },
    get game() {
      return session.game;
    },
    entities: session.entities,
    blocks: session.blocks,
    renderPosition: () => session.renderPosition(),
    timeOfDay: () => session.timeOfDay(),
    send: (name, data) => session.send(name, data),
    interact: (entity) => session.interact(entity),
    say: (text) => session.say(text),
    on(name, listener) {
      if (!Object.hasOwn(EVENTS, name)) {
        throw new Error(`there is no event "${name}": choose from ${Object.keys(EVENTS).join(", ")}`);
      }
      return lifetime.defer(session.on(name, lifetime.guard(listener)));
    },
  };
}

function isTyped({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches(":read-write, select");
}

function overlayFor(lifetime: Lifetime): HTMLElement {
  const overlay = make("div", "module-overlay");
  // What is typed into the module's inputs is not for the game.
  overlay.addEventListener("keydown", (event) => {
    if (isTyped(event) && event.key !== "Escape") event.stopPropagation();
  });
  // A button that kept the focus would be pressed again by every jump.
  overlay.addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
  });
  byId("overlay").append(overlay);
  lifetime.defer(() => overlay.remove());
  return overlay;
}
