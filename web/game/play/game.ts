/** Joins a session to the view, the HUD and the input devices. */

import type { Client, Session } from "@hexshard/sdk";
import { byId, isDialogOpen, usesTouch } from "../dom.ts";
import { Boards } from "../hud/boards.ts";
import { Channels } from "../hud/channels.ts";
import { Chat } from "../hud/chat.ts";
import { ConnectionBanner } from "../hud/connection.ts";
import { Details } from "../hud/details.ts";
import { firstHudControl, watchLayout } from "../hud/layout.ts";
import { Atlas } from "../hud/map/atlas.ts";
import { LargeMap } from "../hud/map/large.ts";
import { showMinimap } from "../hud/map/minimap.ts";
import { Menu } from "../hud/menu.ts";
import { reportEvents, showEnd, toast } from "../hud/messages.ts";
import { Orders } from "../hud/orders.ts";
import { Palette } from "../hud/palette.ts";
import { showProgress } from "../hud/progress.ts";
import { Prompt } from "../hud/prompt.ts";
import { showStanding } from "../hud/standing.ts";
import { showTouchCommands } from "../hud/touch-commands.ts";
import { showVitals } from "../hud/vitals.ts";
import { showWeapon } from "../hud/weapon.ts";
import { Dispatcher } from "../input/dispatcher.ts";
import type { Intents } from "../input/intents.ts";
import { listenToKeyboard } from "../input/keyboard.ts";
import { bindings, showKeyHints } from "../input/keys.ts";
import { Mouse } from "../input/mouse.ts";
import { listenToTouch } from "../input/touch.ts";
import { showHotbar } from "../items/hotbar.tsx";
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
import { attachScreens } from "./screens.tsx";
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
  const resumed = () => void (map.isOpen || mouse.capture());
  const palette = new Palette(session, client.login?.player_id ?? "");
  const openScreen = attachScreens(session, palette, resumed);
  const channels = new Channels(client, session);
  const boards = new Boards(client, session);
  const chat = new Chat(client, session, channels, {
    order: (command, typed) => orders.run(command, typed),
    help: () => openScreen("help"),
    rescue: () => openScreen("rescue"),
    page: (page) => void openPage({ page }),
  });
  const details = new Details(session, view.gaze, quality);
  const atlas = new Atlas(client, session);
  const map: LargeMap = new LargeMap(session, atlas, (isOpen) => (isOpen ? mouse.free() : resumed()));
  const menu = new Menu(preferences, resumed, () => void boards.check());
  const orders = new Orders(session, resumed, view.gaze);
  const prompt = new Prompt(session, view.gaze);
  const sounds = new Sounds(preferences);
  const steering = new Steering(session, view.gaze);
  const trigger = new Trigger(session, steering, view.crowd.own, sounds);
  const deeds = new Deeds(session, view, palette, trigger, sounds);
  const flight = new Flight(session);
  const corners = new Corners(session, view);
  const refreshZone = attachOwnedZones(client, session, view, (route) => void openPage(route));
  const changed = () => {
    refreshZone();
    void channels.refresh();
  };
  const openPage = attachPages({ client, session, corners, changed, resumed });

  async function openScores(): Promise<void> {
    if ((await boards.check()) && !isDialogOpen()) await openPage({ page: "scores" });
  }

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
    switchMap: () => map.toggle(),
    openChat: (text) => chat.open(text),
    openMenu: () => (chat.isOpen ? chat.close() : map.isOpen ? map.toggle() : menu.open()),
    openZones: () => void openPage({ page: "zones" }),
    openScores: () => void openScores(),
    openOrders: () => orders.open(),
    openInventory: () => openScreen("inventory"),
    openHelp: () => openScreen("help"),
    focusHud() {
      mouse.free();
      firstHudControl().focus();
    },
    resume: resumed,
    run: (command) => void orders.run(command),
  };
  const dispatcher = new Dispatcher(intents);
  const mouse: Mouse = new Mouse(canvas, dispatcher, intents);
  bindings.useCommands(session.game.commands);
  session.on("game", ({ commands }) => bindings.useCommands(commands));
  listenToKeyboard(dispatcher, intents);
  listenToTouch(canvas, intents);
  listenToTools(intents, () => menu.open());
  watchLayout();
  showKeyHints();
  showHotbar(session, palette);
  showMinimap(session, atlas);
  showTouchCommands(session, intents.run);
  reportEvents(session);
  new ConnectionBanner(client, session);
  showVitals(session);
  showStanding(session);
  showWeapon(session, palette);
  showProgress(session);
  followRides(session);
  attachClientModule({ session, view });
  attachGameInterface({ session, view, resumed });
  sounds.follow(session);
  void channels.refresh();
  addEventListener("pagehide", () => session.close());

  chat.tell(`Welcome, ${session.player.name}. Chat /help for the controls.`);
  void mouse.capture().then((isCaptured) => {
    if (isCaptured || usesTouch()) return;
    toast("Click the world to steer with the mouse, or drag to look around.");
  });
  drawFrames(session, view, palette);
}

function listenToTools(intents: Intents, openMenu: () => void): void {
  byId("open-menu").addEventListener("click", openMenu);
  byId("open-bag").addEventListener("click", intents.openInventory);
  byId("open-chat").addEventListener("click", () => intents.openChat(""));
  byId("switch-view").addEventListener("click", intents.switchView);
  byId("switch-details").addEventListener("click", intents.switchDetails);
  byId("open-orders").addEventListener("click", intents.openOrders);
  byId("use").addEventListener("click", intents.use);
  // A button that kept the focus would take Enter away from the chat.
  for (const id of ["tools", "palette", "open-bag", "corner", "sub-zone", "use", "touch-commands"])
    byId(id).addEventListener("mousedown", (event) => event.preventDefault());
}
