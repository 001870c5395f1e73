/** The menu: the ways to the other screens, the player's preferences, and the way out. The world goes on behind it. */

import { byId, isDialogOpen } from "../dom.ts";
import { type Graphics, type Preferences, savePreferences } from "../preferences.ts";

export class Menu {
  private readonly dialog = byId<HTMLDialogElement>("menu");

  constructor(
    preferences: Preferences,
    onResume: () => void,
    private readonly onOpen: () => void,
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
    if (isDialogOpen()) return;
    this.onOpen();
    this.dialog.showModal();
    document.exitPointerLock?.();
  }
}
