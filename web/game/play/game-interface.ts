/** Draws the interface that the game's scripts show: windows, HUD parts and labels in the world. */

import type { Session } from "@hexshard/sdk";
import type { View } from "../scene/view.ts";

export interface InterfaceParts {
  session: Session;
  view: View;
  /** The player is back at the controls. */
  resumed(): void;
}

export function attachGameInterface(parts: InterfaceParts): void {
  void parts;
}
