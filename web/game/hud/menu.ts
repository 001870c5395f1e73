/** The menu: the controls, the player's preferences, and the way out. The world goes on behind it. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import { listControls } from "../input/legend.ts";
import { type Graphics, type Preferences, savePreferences } from "../preferences.ts";

export class Menu {
  private readonly dialog = byId<HTMLDialogElement>("menu");

  constructor(
    private readonly session: Session,
    preferences: Preferences,
    onResume: () => void,
  ) {
    const bind = (id: string, value: string | number, change: (value: string) => void) => {
      const field = byId<HTMLInputElement>(id);
      field.value = String(value);
      field.addEventListener("change", () => {
        change(field.value);
        savePreferences(preferences);
      });
    };
    bind("graphics", preferences.graphics, (value) => (preferences.graphics = value as Graphics));
    bind("look-speed", preferences.lookSpeed, (value) => (preferences.lookSpeed = Number(value)));
    bind("volume", preferences.volume, (value) => (preferences.volume = Number(value)));
    bind("music", preferences.music, (value) => (preferences.music = Number(value)));
    byId("resume").addEventListener("click", () => {
      this.dialog.close();
      onResume();
    });
    byId("leave").addEventListener("click", () => location.reload());
  }

  open(): void {
    if (document.querySelector("dialog[open]")) return;
    listControls(byId("menu-controls"), this.session);
    this.dialog.showModal();
    document.exitPointerLock?.();
  }
}
