import { expect } from "@playwright/test";
import { writeFiles } from "../../../testing/art.ts";
import { pixelsOf } from "../canvas.ts";
import { bazaar, MANIFEST } from "./bazaar.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

const button = ({ page }: Player, name: string) => page.getByRole("button", { name, exact: true });

test("keys follow the game and the player, the help lists them, and a stuck player gets out @main", async ({
  host,
  join,
}) => {
  const game = bazaar();
  const fox = await join((await host({ game })).url, "Fox");
  const { page } = fox;
  const [screen, waves] = [page.getByRole("dialog"), fox.chat.getByText("You wave.")];
  const keysOf = (action: string) => screen.getByRole("listitem").filter({ hasText: action }).locator("kbd");

  await test.step("a command's key and mouse button come before the stock ones", async () => {
    await page.keyboard.press("v");
    await page.mouse.click(320, 200, { button: "middle" });
    await expect(waves).toHaveCount(2);
    await fox.say("/help");
    await expect(keysOf("Wave")).toHaveText(["V", "Middle click"]);
    await expect(keysOf("third person")).toHaveCount(0);
    await expect(keysOf("Dig, hit or fire")).toHaveText(["Left click", "Q"]);
    await expect(keysOf("Look down")).toHaveText(["F", "Page Down"]);
    await expect(screen.getByRole("term")).toContainText(["/loot", "/give", "/group"]);
  });

  await test.step("a key is taken from another action, which is said, and is remembered", async () => {
    await button(fox, "Change keys").click();
    await button(fox, "Walk or drive forward: W").click();
    await page.keyboard.press("Control");
    await expect(screen).toContainText("The browser keeps that key");
    await page.keyboard.press("b");
    await expect(screen.getByRole("status")).toContainText(
      "taken from “The game's commands”, which has no key now",
    );
    await button(fox, "The game's commands: add a key").click();
    await page.keyboard.press("p");
    await button(fox, "Help: add a key").click();
    await screen.getByText("Press a key").click({ button: "right" });
    await page.reload();
    await fox.play();
    await expect(page.locator("#open-orders kbd")).toHaveText("P");
    await fox.walk("b", 1);
    await fox.click("right");
    await expect(keysOf("Walk or drive forward")).toHaveText(["B", "↑"]);
  });

  await test.step("bindings follow a reload of the game, and can be reset", async () => {
    writeFiles(game, { "game.toml": MANIFEST.replace('key = "V"', 'key = "J"') });
    await expect(keysOf("Wave")).toHaveText(["J", "Middle click"]);
    await expect(keysOf("third person")).toHaveText(["V"]);
    await button(fox, "Change keys").click();
    await button(fox, "Reset to defaults").click();
    await expect(page.locator("#open-orders kbd")).toHaveText("B");
    await button(fox, "Back to the game").click();
    await page.keyboard.press("j");
    await expect(waves).toHaveCount(1);
  });

  await test.step("a key reaches the game's own buttons", async () => {
    await fox.say("/crowd");
    await expect(button(fox, "Press top_left")).toBeVisible();
    await page.keyboard.press("u");
    await page.keyboard.press("Enter");
    await expect(fox.chat).toContainText("Pressed top_left");
    await page.keyboard.press("Escape");
  });

  await test.step("a rescue is asked for, refused in the game's words, and then granted", async () => {
    const askForRescue = async () => {
      await button(fox, "Menu").click();
      await button(fox, "I am stuck").click();
      await button(fox, "Yes, take me back").click();
    };
    await askForRescue();
    await expect(screen.getByRole("alert")).toHaveText("Only knights are rescued");
    await button(fox, "Cancel").click();
    await fox.say("/loot");
    await askForRescue();
    await expect(fox.detail("Position")).toHaveText(/^-1[12]\.\d, 32\.0, 7\./);
    await expect(screen).toBeHidden();
  });
});

test("the large map pans, zooms and shows the whole of a large world @main", async ({ host, join }) => {
  const fox = await join((await host({ game: bazaar(), world: { rings: 200 } })).url, "Fox");
  const map = fox.page.getByRole("application", { name: "Hexes of the world" });
  const awake = () => pixelsOf(map, 0x3f9d58);
  /** Whether the world lies wholly within the map, and takes up much of it. */
  const extent = () =>
    map.evaluate((canvas: HTMLCanvasElement) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext("2d")!.getImageData(0, 0, width, height);
      const drawn = Array.from({ length: width * height }, (_, n) => n).filter((n) => data[4 * n + 3] > 0);
      const isOnEdge = (n: number) => n < width || n >= width * (height - 1) || (n + 1) % width < 2;
      return { isWhole: !drawn.some(isOnEdge), fills: drawn.length > 0.4 * width * height };
    });

  await fox.page.keyboard.press("m");
  await expect.poll(awake).toBeGreaterThan(4000);
  expect(await extent()).toEqual({ isWhole: false, fills: true });
  const { x, y, width, height } = (await map.boundingBox())!;
  for (let drag = 0; drag < 2; drag++) {
    await fox.page.mouse.move(x + width - 5, y + height / 2);
    await fox.page.mouse.down();
    await fox.page.mouse.move(x + 5, y + height / 2);
    await fox.page.mouse.up();
  }
  await expect.poll(awake).toBe(0);
  await button(fox, "Whole world").click();
  await expect.poll(extent).toEqual({ isWhole: true, fills: true });
  await map.hover();
  await fox.page.mouse.wheel(0, -600);
  await expect.poll(extent).toMatchObject({ isWhole: false });
  await button(fox, "Find me").click();
  await expect.poll(awake).toBeGreaterThan(4000);
  await fox.walk("w", 1);
  await fox.page.keyboard.press("Escape");
  await expect(map).toBeHidden();
});

test("on a phone, taps work beside a walking thumb, a typed line is kept, and a stopped server is named", async ({
  host,
  join,
}) => {
  const { cluster, url } = await host({ game: bazaar(), world: { hex_radius: 128 } });
  const fox = await join(url, "Fox", {
    viewport: { width: 667, height: 375 },
    hasTouch: true,
    isMobile: true,
  });
  const { page } = fox;
  const x = async () => (await fox.read("Position"))[0];

  await test.step("one finger walks while another gives a command, and opens and drags the map", async () => {
    const thumb = await fox.pushStick();
    await fox.tapBeside(thumb, button(fox, "Wave"));
    await expect(fox.chat.getByText("You wave.")).toHaveCount(1);
    await fox.tapBeside(thumb, button(fox, "Large map"));
    const map = page.getByRole("application", { name: "Hexes of the world" });
    const awake = () => pixelsOf(map, 0x3f9d58);
    await expect.poll(awake).toBeGreaterThan(2000);
    const [start, before] = [await x(), await awake()];
    await fox.touchBeside(thumb, [440, 200], [440, 350]);
    await expect.poll(awake).toBeLessThan(0.8 * before);
    await expect.poll(x).toBeGreaterThan(start + 2);
    await fox.touch("touchEnd");
    await button(fox, "Close the map").tap();
  });

  await test.step("a half-typed line survives touching the world", async () => {
    await button(fox, "Chat").tap();
    await page.keyboard.type("meet me at");
    await page.touchscreen.tap(333, 187);
    await expect(page.getByLabel("Message")).not.toBeFocused();
    await button(fox, "Chat").tap();
    await page.keyboard.type(" the well");
    await page.keyboard.press("Enter");
    await expect(fox.chat).toContainText("Fox: meet me at the well");
  });

  await test.step("the hotbar is arranged by taps", async () => {
    await button(fox, "Inventory").tap();
    await page.getByRole("option", { name: "Gold coin" }).tap();
    await page.getByRole("button", { name: "Slot 2:" }).tap();
    await button(fox, "Back to the game").tap();
    await page.getByRole("radio").nth(1).tap();
    await expect(page.locator("#held-name")).toHaveText("Gold coin × 30");
  });

  fox.expectFailedConnectionsTo(cluster.url);
  fox.expectedErrors.push(/status of 503/);
  await cluster.control.kill("SIGTERM");
  await expect(page.getByRole("alert")).toContainText("has stopped");
});
