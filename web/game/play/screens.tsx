/** Opens the page's own screens, from the menu, by a key or from the chat. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import { Help } from "../hud/help.tsx";
import { keepNotices, Notices } from "../hud/notices.tsx";
import type { Palette } from "../hud/palette.ts";
import { Rebinding } from "../hud/rebinding.tsx";
import { Rescue } from "../hud/rescue.tsx";
import { Screen, type Sheet } from "../hud/screen.tsx";
import { Inventory } from "../items/inventory.tsx";

export type ScreenName = "inventory" | "help" | "keys" | "notices" | "rescue";

/** Returns the function that opens one. */
export function attachScreens(
  session: Session,
  palette: Palette,
  resumed: () => void,
): (name: ScreenName) => void {
  const screen = new Screen(resumed);
  const notices = keepNotices(session);
  const close = () => screen.close();
  const open = (name: ScreenName) => screen.open(sheets[name]());
  const sheets: Record<ScreenName, () => Sheet> = {
    inventory: () => ({
      title: "Inventory",
      action: "inventory",
      content: <Inventory session={session} palette={palette} close={close} />,
    }),
    help: () => ({
      title: "Help",
      action: "help",
      content: <Help session={session} openKeys={() => open("keys")} />,
    }),
    keys: () => ({ title: "Keys", content: <Rebinding /> }),
    notices: () => ({ title: "Notices", content: <Notices session={session} notices={notices} /> }),
    rescue: () => ({
      title: "I am stuck",
      isSmall: true,
      content: <Rescue session={session} close={close} />,
    }),
  };
  for (const name of Object.keys(sheets) as ScreenName[]) {
    byId(`open-${name}`).addEventListener("click", () => open(name));
  }
  return open;
}
