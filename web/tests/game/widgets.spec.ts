import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect, type Locator, type WebSocketRoute } from "@playwright/test";
import { writeFiles } from "../../../testing/art.ts";
import { test } from "./harness.ts";
import { layoutFaults, SCREENS } from "./layout.ts";
import { marketFolder, windowOf } from "./market.ts";
import type { Player } from "./player.ts";

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';
const ANSWERS = "send: age=30 local=true name=Fox route= stall=cloth trade=Smith wish=nail";

const button = (within: Locator, name: string) => within.getByRole("button", { name, exact: true });
const grid = (within: Locator, name: string) => within.getByRole("group", { name });
const slots = (within: Locator) =>
  within.locator(".w-slot").evaluateAll((all) => all.map((slot) => slot.ariaLabel));

async function open(player: Player, command: string, title: string): Promise<Locator> {
  await player.say(`/${command}`);
  await expect(windowOf(player, title)).toBeVisible();
  return windowOf(player, title);
}

async function openChest(player: Player): Promise<[chest: Locator, bag: Locator]> {
  await expect(player.page.getByLabel("In front of you")).toContainText("Chest");
  await player.page.keyboard.press("x");
  await expect(windowOf(player, "Chest")).toBeVisible();
  return [grid(windowOf(player, "Chest"), "In the chest"), grid(windowOf(player, "Chest"), "In your bag")];
}

async function press({ page }: Player, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

for (const [device, act] of [
  ["mouse", "click"],
  ["touch", "tap"],
] as const) {
  test(`every widget works by ${device}${device === "mouse" ? " @main" : ""}`, async ({ host, join }) => {
    const { url } = await host({ game: marketFolder() });
    const fox = await join(
      url,
      "Fox",
      device === "touch" ? { viewport: { width: 360, height: 640 }, hasTouch: true } : {},
    );
    await fox.page.getByRole("button", { name: "Ring the bell" })[act]();
    await expect(fox.chat).toContainText("Fox rings the bell.");

    // The chat opens, so the button has not kept the keys.
    const survey = await open(fox, "survey", "Survey");
    await expect(survey.getByRole("meter", { name: "Progress" })).toHaveAttribute("aria-valuenow", "1");
    await expect(survey.getByRole("img", { name: "The market's banner" }).locator("img")).toHaveJSProperty(
      "naturalWidth",
      48,
    );
    await expect(button(survey, "Skip")).toBeDisabled();
    await survey.getByLabel("Name")[act]();
    await fox.page.keyboard.type("Fox");
    await survey.getByLabel("Age").fill("300");
    await survey.getByText("I live here")[act]();
    await survey.getByLabel("Trade").selectOption("Smith");
    await survey.getByRole("tab", { name: "Goods" })[act]();
    await survey.getByRole("option", { name: "Cloth" })[act]();
    await survey.getByRole("option", { name: "Arms" })[act]({ force: true });
    await survey.getByRole("option", { name: "Nail, 12000" })[act]();
    await button(survey, "Send")[act]();
    await expect(survey.getByRole("alert")).toHaveText("Age must be a whole number from 1 to 120.");
    await expect(survey.getByLabel("Age")).toBeFocused();
    await survey.getByLabel("Age").fill("30");
    await button(survey, "Send")[act]();
    await expect(survey.getByRole("status")).toHaveText(ANSWERS);
    await survey.getByLabel("Age").fill("old");
    await button(survey, "Cancel")[act]();
    await expect(fox.chat).toContainText("Closed the survey.");

    const counter = await open(fox, "counter", "Counter");
    await counter.getByLabel("Gift wrap")[act]();
    await expect(counter).toContainText("wrap: size=S wrap=true");
    await counter.getByLabel("Size").selectOption("M");
    await expect(counter).toContainText("size: size=M wrap=true");
    await counter.getByRole("option", { name: "Any" })[act]();
    await expect(counter.getByRole("option", { name: "Tin", selected: true })).toBeVisible();
    await counter.getByRole("option", { name: "Gold", exact: true })[act]();
    await expect(counter.getByRole("alert")).toHaveText("We are out of gold.");
    await counter.getByRole("option", { name: "Gold coin, 20" })[act]();
    await expect(counter).toContainText("sell: metal=Tin sell=coin");
    await expect(fox.chat, "a value that the game sets is not sent back as a pick").not.toContainText(
      "metal: ",
    );
    await button(counter, "Close")[act]();

    const [chest, bag] = await openChest(fox);
    await button(bag, "Planks, 9")[act]();
    await chest.getByLabel("Amount to move").selectOption("Move one");
    await button(chest, "Planks, 9")[act]();
    await bag.getByLabel("Amount to move").selectOption("Move some…");
    await bag.getByLabel("How many").fill("7");
    await expect(button(bag, "Planks, 1")).toBeVisible();
    await button(bag, "Gold coin, 20")[act]();
    await expect.poll(() => slots(chest)).toEqual(["Planks, 8", "Gold coin, 7"]);
    await expect.poll(() => slots(bag)).toEqual(["Planks, 1", "Gold coin, 13", "Nail, 4"]);
  });
}

test("every widget works by keyboard, and no window bars the way to the menu @main", async ({
  host,
  join,
}) => {
  const { url } = await host({ game: marketFolder() });
  const fox = await join(url, "Fox");
  const survey = await open(fox, "survey", "Survey");
  await press(fox, "Tab", "Tab", ..."Fox", "Tab", ..."30", "Tab", "Space", "Tab", "S");
  await press(fox, ...Array<string>(4).fill("Shift+Tab"), "ArrowRight");
  await expect(survey.getByRole("tab", { name: "Goods" })).toBeFocused();
  await press(
    fox,
    "Tab",
    "ArrowDown",
    "ArrowDown",
    "Tab",
    "ArrowRight",
    "ArrowLeft",
    "Tab",
    "Tab",
    "Enter",
    "Tab",
    "Enter",
  );
  await expect(survey.getByRole("status")).toHaveText(ANSWERS);
  await expect(survey.getByRole("heading", { name: "Thank you" })).toBeAttached();
  await expect(button(survey, "Send")).toBeFocused();
  await press(fox, "Escape");
  await expect(fox.chat).toContainText("Closed the survey.");

  // Where a pick is sent, arrows only move the focus.
  const counter = await open(fox, "counter", "Counter");
  await press(fox, "Tab", "Space", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowUp", "Enter");
  await expect(counter).toContainText("metal: metal=Tin size=M wrap=true");
  await press(fox, "Tab", "n", "Space");
  await expect(counter).toContainText("sell: metal=Tin sell=nail");
  await press(fox, "Escape");

  const [chest, bag] = await openChest(fox);
  await press(fox, "Tab", "Tab", "Tab", "Enter");
  await expect(button(bag, "Gold coin, 20")).toBeFocused();
  await press(fox, "Shift+Tab", "ArrowDown", "ArrowDown", "Tab", "Enter");
  await expect(button(bag, "Gold coin, 19")).toBeFocused();
  await press(fox, "Shift+Tab", "ArrowDown", "Tab", "5", "Tab", "Enter");
  await expect.poll(() => slots(chest)).toEqual(["Planks, 9", "Gold coin, 6"]);
  await press(fox, "Escape");

  const terms = await open(fox, "terms", "Terms");
  await expect(button(terms, "Close")).toBeHidden();
  await press(fox, "Tab", "Enter");
  const odd = windowOf(fox, MARKUP);
  await expect(odd.getByText(MARKUP, { exact: true })).toHaveCount(11);
  await expect(odd.locator("img, b")).toHaveCount(0);
  await press(fox, "Escape");
  await expect(button(terms, "Small print")).toBeFocused();
  await press(fox, "Escape");
  await expect(fox.page.getByRole("button", { name: "Leave the world" })).toBeVisible();
  await press(fox, "Escape");
  await expect(button(terms, "Small print")).toBeFocused();
  await press(fox, "Tab", "Enter");
  await expect(fox.page.getByRole("dialog")).toHaveCount(0);
  await fox.walk("s", 1);
});

test("two players shop, craft and share a chest, in a game with no client code @main", async ({
  host,
  join,
}) => {
  const { cluster, url } = await host({ game: marketFolder() });
  const fox = await join(url, "Fox");
  const shop = await open(fox, "shop", "Shop");
  // However often it is pressed, a button sends once until it is answered.
  cluster.control.signal("SIGSTOP");
  await button(shop, "Apple for 8").click({ clickCount: 3 });
  await expect(button(shop, "Apple for 8")).toHaveAttribute("aria-busy", "true");
  cluster.control.signal("SIGCONT");
  await expect(button(shop, "Apple for 8")).toHaveAttribute("aria-busy", "false");
  await expect(shop).toContainText("You have 12 coins.");
  await expect(shop.getByRole("alert")).toBeHidden();
  await button(shop, "Apple for 8").click();
  await expect(shop).toContainText("You have 4 coins.");
  await button(shop, "Apple for 8").click();
  await expect(shop.getByRole("alert")).toHaveText("Come back with 8 coins.");
  await expect(shop.getByRole("listitem", { name: "Apple, 2" })).toBeVisible();
  await press(fox, "Escape");
  await expect(fox.page.getByText("Purse: 4")).toBeVisible();

  const bench = await open(fox, "craft", "Workbench");
  await bench.getByLabel("Engraving").fill("<b>Sting</b>");
  await button(bench, "Make it").click();
  await expect(button(bench, "Make it")).toBeDisabled();
  await expect(bench.getByLabel("Engraving")).toHaveValue("");
  await press(fox, "Escape");

  const [chest, bag] = await openChest(fox);
  const owl = await join(url, "Owl");
  const [owlsChest, owlsBag] = await openChest(owl);
  await button(bag, "Nail, 1").click();
  await expect(windowOf(fox, "Chest").getByRole("alert")).toHaveText("Nails would scratch the chest.");
  await button(bag, "Apple, 2").click({ button: "right" });
  await button(bag, "<b>Sting</b>").click();
  await expect.poll(() => slots(owlsChest)).toEqual(["Apple, 1", "<b>Sting</b>"]);
  await button(owlsChest, "<b>Sting</b>").click();
  await expect(button(owlsBag, "<b>Sting</b>")).toBeVisible();
  await expect.poll(() => slots(chest)).toEqual(["Apple, 1"]);
});

test("an image that the server fails to send is asked for again", async ({ host, join }) => {
  const fox = await join((await host({ game: marketFolder() })).url, "Fox");
  fox.expectedErrors.push(/status of 503/);
  await fox.page.route("**/api/game/files/*", (route) => route.fulfill({ status: 503 }));
  const failed = fox.page.waitForResponse((response) => response.status() === 503);
  const survey = await open(fox, "survey", "Survey");
  await failed;
  await fox.page.unrouteAll();
  const banner = survey.getByRole("img", { name: "The market's banner" }).locator("img");
  await expect(banner).toHaveJSProperty("naturalWidth", 48);
});

test("a window frees the mouse, and the last to close gives it back", async ({ host, join }) => {
  const { url } = await host({ game: marketFolder() });
  const fox = await join(url, "Fox", { canCaptureMouse: true });
  const isCaptured = () => fox.page.evaluate(() => document.pointerLockElement !== null);
  await expect.poll(isCaptured).toBe(true);
  const terms = await open(fox, "terms", "Terms");
  await expect.poll(isCaptured).toBe(false);
  await button(terms, "Small print").click();
  await button(windowOf(fox, MARKUP), "Close").click();
  await button(terms, "Menu").click();
  await fox.page.getByRole("button", { name: "Back to the game" }).click();
  await expect(terms).toBeVisible();
  expect(await isCaptured()).toBe(false);
  await button(terms, "I agree").click();
  await expect.poll(isCaptured).toBe(true);
  await expect(fox.page.getByRole("dialog")).toHaveCount(0);
});

test("a half-filled window is the same after a crossing and a reconnect", async ({ host, visit }) => {
  const { url } = await host({ game: marketFolder(), nodes: ["north", "south"] });
  const fox = await visit(url);
  const sockets: WebSocketRoute[] = [];
  await fox.page.addInitScript(() => Reflect.deleteProperty(window, "WebTransport"));
  await fox.page.routeWebSocket(/./, (socket) => void sockets.push(socket.connectToServer()));
  // The page goes on sending until the closing has reached it through the route.
  fox.expectedErrors.push(/WebSocket is already in CLOSING or CLOSED state/);
  await fox.page.reload();
  await fox.play();
  const survey = await open(fox, "survey", "Survey");
  await survey.getByLabel("Name").fill("Fo");
  await survey.getByRole("tab", { name: "Goods" }).click();
  await survey.getByRole("option", { name: "Cloth" }).click();
  await survey.getByLabel("Ferry to").fill("the est");
  await press(fox, "ArrowLeft", "ArrowLeft");
  const scrolled = () => survey.locator(".w-body").evaluate((body) => body.scrollTop);
  const before = await scrolled();
  expect(before).toBeGreaterThan(0);

  await press(fox, "Enter");
  await expect(fox.detail("Hex")).toHaveText("1, 0");
  await expect(fox.detail("Last handoff")).toContainText("ms");
  await press(fox, "a");
  await Promise.all(sockets.splice(0).map((socket) => socket.close({ code: 3000 })));
  await expect(fox.page.getByText("Connected again.")).toBeAttached();
  await press(fox, "End", "!");
  expect(await scrolled()).toBe(before);
  await button(survey, "Send").click();
  await expect(survey.getByRole("status")).toHaveText(
    "send: local=false name=Fo route=the east! stall=cloth",
  );
});

test("labels follow what they are over, and a saved script changes the HUD", async ({ host, join }) => {
  const game = marketFolder();
  const { url } = await host({ game });
  const fox = await join(url, "Fox");
  const [owner, gate] = ["<i>Lost</i> and found", "West gate"].map((text) => fox.page.getByText(text));
  const offCentre = async (label: Locator) => {
    const { x, width } = (await label.boundingBox())!;
    return x + width / 2 - fox.page.viewportSize()!.width / 2;
  };
  await expect(owner).toBeVisible();
  expect(Math.abs(await offCentre(owner))).toBeLessThan(10);
  await expect(gate, "it is behind the camera").toBeHidden();
  await fox.command("Move the chest");
  await expect.poll(() => offCentre(owner)).toBeGreaterThan(100);
  await fox.face([-6, 34, 0.5]);
  await expect(gate).toBeVisible();
  await expect(owner).toBeHidden();
  await fox.holdUntil("s", () => expect(gate, "it is out of range").toBeHidden());
  expect((await fox.read("Position"))[0]).toBeGreaterThan(12);

  const script = readFileSync(joinPath(game, "scripts/main.luau"), "utf8");
  writeFiles(game, { "scripts/main.luau": script.replace("Purse:", "Savings:").replace('"top"', '"right"') });
  await expect(fox.page.locator("#hud-right")).toContainText("Savings: 20");
  await expect(fox.page.getByText("Purse")).toBeHidden();

  // The key that frees the mouse leads to the HUD's first control.
  await press(fox, "u");
  await expect(fox.page.getByRole("button", { name: "Ring the bell" })).toBeFocused();
  await press(fox, "Space", "Escape");
  await expect(fox.chat).toContainText("Fox rings the bell.");
  await fox.walk("w", 1);
  expect(fox.loads).toBe(1);
});

test("no control of a window is covered or out of reach, at six screen sizes", async ({ host, join }) => {
  const { url } = await host({ game: marketFolder() });
  const fox = await join(url, "Fox", { hasTouch: true });
  async function check(window: Locator): Promise<void> {
    for (const screen of SCREENS) {
      await fox.page.setViewportSize(screen);
      const where = `at ${screen.width} by ${screen.height}`;
      expect(await layoutFaults(fox.page), where).toEqual([]);
      const overflow = await window
        .locator(".w-body")
        .evaluate((body) => body.scrollWidth - body.clientWidth);
      expect(overflow, `nothing sticks out sideways ${where}`).toBe(0);
    }
    await fox.page.setViewportSize({ width: 640, height: 400 });
  }

  const survey = await open(fox, "survey", "Survey");
  await button(survey, "Send").tap();
  await expect(fox.page.locator("body")).toHaveClass(/touch/);
  await survey.getByLabel("Age").fill("old");
  await button(survey, "Send").tap();
  await check(survey);
  await survey.getByRole("tab", { name: "Goods" }).tap();
  await check(survey);
  await press(fox, "Escape");
  await check(await open(fox, "odd", MARKUP));
  await press(fox, "Escape");
  const [, bag] = await openChest(fox);
  await bag.getByLabel("Amount to move").selectOption("Move some…");
  await check(windowOf(fox, "Chest"));
});
