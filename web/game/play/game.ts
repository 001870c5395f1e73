/** Joins a session to the view, the HUD and the input devices. */

import type { Client, Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import { Atlas } from "../hud/atlas.ts";
import { Chat } from "../hud/chat.ts";
import { Details } from "../hud/details.ts";
import { Menu } from "../hud/menu.ts";
import { reportEvents, showEnd, toast } from "../hud/messages.ts";
import { Minimap } from "../hud/minimap.ts";
import { Orders } from "../hud/orders.ts";
import { Palette } from "../hud/palette.ts";
import { showProgress } from "../hud/progress.ts";
import { Prompt } from "../hud/prompt.ts";
import { showStanding } from "../hud/standing.ts";
import { showVitals } from "../hud/vitals.ts";
import { showWeapon } from "../hud/weapon.ts";
import type { Intents } from "../input/intents.ts";
import { listenToKeyboard } from "../input/keyboard.ts";
import { Mouse } from "../input/mouse.ts";
import { listenToTouch } from "../input/touch.ts";
import type { Preferences } from "../preferences.ts";
import type { Quality } from "../scene/quality.ts";
import { View } from "../scene/view.ts";
import { Corners } from "../zone/corners.ts";
import { attachClientModule } from "./client-module.ts";
import { Deeds } from "./deeds.ts";
import { Flight } from "./flight.ts";
import { drawFrames } from "./frames.ts";
import { attachGameInterface } from "./game-interface.ts";
import { attachOwnedZones } from "./owned.ts";
import { attachPages } from "./pages.ts";
import { followRides } from "./riding.ts";
import { Sounds } from "./sounds.ts";
import { Steering } from "./steering.ts";
import { Trigger } from "./trigger.ts";

export interface Visit {
  client: Client;
  session: Session;
  preferences: Preferences;
  quality: Quality;
}

export function play({ client, session, preferences, quality }: Visit): void {
  const canvas = byId<HTMLCanvasElement>("view");
  const view = new View({ canvas, tagLayer: byId("tags"), client, session, quality, onFailure: showEnd });
  byId("game").hidden = false;
  const palette = new Palette(session);
  const chat = new Chat(session);
  const details = new Details(session, view.gaze, quality);
  const minimap = new Minimap(session, new Atlas(client, session));
  const menu = new Menu(session, preferences, () => void mouse.capture());
  const orders = new Orders(session, () => void mouse.capture());
  const prompt = new Prompt(session, view.gaze);
  const sounds = new Sounds(preferences);
  const steering = new Steering(session, view.gaze);
  const trigger = new Trigger(session, steering, view.crowd.own, sounds);
  const deeds = new Deeds(session, view, palette, trigger, sounds);
  const flight = new Flight(session);
  const corners = new Corners(session, view);
  const changed = attachOwnedZones(client, session, view, (route) => void openPage(route));
  const openPage = attachPages({
    client,
    session,
    corners,
    changed,
    resumed: () => void mouse.capture(),
  });

  const intents: Intents = {
    walk: (forward, right, run) => steering.walk(forward, right, run),
    jump: (isHeld) => flight.rise(isHeld),
    sink: (isHeld) => flight.sink(isHeld),
    switchFlight: () => flight.toggle(),
    turn: (right, up) => view.gaze.turn(right * preferences.lookSpeed, up * preferences.lookSpeed),
    hold: (deed) => (deed && corners.isDrawing ? corners.act(deed) : deeds.hold(deed)),
    click: (deed) => (corners.isDrawing ? corners.act(deed) : deeds.click(deed)),
    reload: () => trigger.reload(),
    use: () => prompt.use(),
    isRiding: () => session.player.ride !== undefined,
    choose: (slot) => palette.choose(slot),
    chooseNext: (step) => palette.chooseNext(step),
    chooseOther: () => palette.chooseOther(),
    chooseTarget: () => palette.chooseBlock(view.gaze.block()?.block),
    switchView: () => (view.gaze.isThirdPerson = !view.gaze.isThirdPerson),
    switchDetails: () => details.toggle(),
    switchMap: () => minimap.toggle(),
    openChat: (text) => chat.open(text),
    openMenu: () => (chat.isOpen ? chat.close() : menu.open()),
    openZones: () => void openPage({ page: "zones" }),
    openOrders: () => orders.open(),
  };
  const mouse = new Mouse(canvas, intents);
  listenToKeyboard(intents);
  listenToTouch(canvas, intents);
  listenToTools(intents);
  reportEvents(session);
  showVitals(session);
  showStanding(session);
  showWeapon(session, palette);
  showProgress(session);
  followRides(session);
  attachGameInterface({ session, view, resumed: () => void mouse.capture() });
  attachClientModule({ session, view });
  sounds.follow(session);
  addEventListener("pagehide", () => session.close());

  chat.tell(`Welcome, ${session.player.name}. Chat /help for commands.`);
  void mouse.capture().then((isCaptured) => {
    if (isCaptured || document.body.classList.contains("touch")) return;
    toast("Click the world to steer with the mouse, or drag to look around.");
  });
  drawFrames(session, view, palette);
}

function listenToTools(intents: Intents): void {
  byId("open-menu").addEventListener("click", intents.openMenu);
  byId("open-chat").addEventListener("click", () => intents.openChat(""));
  byId("switch-view").addEventListener("click", intents.switchView);
  byId("switch-details").addEventListener("click", intents.switchDetails);
  byId("open-orders").addEventListener("click", intents.openOrders);
  byId("use").addEventListener("click", intents.use);
  // A button that kept the focus would take Enter away from the chat.
  for (const id of ["tools", "palette", "bag", "plate", "map", "prompt"])
    byId(id).addEventListener("mousedown", (event) => event.preventDefault());
}
