import { rmSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect } from "@playwright/test";
import { gameFolder, png, writeFiles } from "../../../testing/art.ts";
import { exampleIn } from "../manual.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

const MANIFEST = { "game.toml": 'name = "Beacons"' };
const SCRIPT = { "scripts/main.luau": exampleIn("client-module.md", "luau") };

/** Nothing else in the world is this pink. */
async function seesGem(player: Player): Promise<boolean> {
  const [red, green, blue] = await player.colourAhead();
  return red > green + 50 && blue > green + 30;
}

test("the manual's module draws in the world and over it, and goes when it is replaced @main", async ({
  host,
  join,
}) => {
  const game = gameFolder({ ...MANIFEST, ...SCRIPT, "client.js": exampleIn("client-module.md", "js") });
  const { url, cluster, world } = await host({ game, world: { hex_radius: 256 } });
  const ada = await join(url, "Ada");
  const { page } = ada;
  await expect(page.getByText("Beacon, 5 m")).toBeVisible();
  const [x, y, z] = await ada.read("Position");
  await ada.face([x + 5, y + 1.6, z]);
  await expect.poll(() => seesGem(ada)).toBe(true);

  // This far from the spawn, the scene has another origin.
  const { players } = await cluster.admin<{ players: { player_id: string }[] }>("/api/admin/players");
  await cluster.admin(`/api/admin/players/${players[0].player_id}/teleport`, {
    world_id: world,
    x: -100,
    y: 32,
    z: 20,
  });
  await expect(page.getByText("Beacon, 5 m")).toBeHidden();
  await expect.poll(() => seesGem(ada)).toBe(false);
  await page.keyboard.press("p");
  await expect(page.getByText("Beacon, 12 m")).toBeVisible();
  await expect.poll(() => seesGem(ada)).toBe(true);

  writeFiles(game, {
    "images/coin.png": png(8, 8, () => [255, 200, 0]),
    "client.js": `export default function (page) {
      const coin = Object.assign(new Image(), { src: page.file("images/coin.png"), alt: "A coin" });
      const button = Object.assign(document.createElement("button"), { textContent: "Wave" });
      const field = Object.assign(document.createElement("input"), { ariaLabel: "Words" });
      button.onclick = () => page.session.say(field.value);
      page.addStyle(".module-overlay { padding: 30vh 40vw }");
      page.overlay.append(coin, field, button);
      page.session.on("chat", ({ text }) => (button.textContent = "Heard " + text));
      return () => page.session.say("Cleaned up");
    }`,
  });
  await expect(page.getByAltText("A coin")).toHaveJSProperty("naturalWidth", 8);
  await expect(page.locator(".beacon")).toHaveCount(0);
  await expect.poll(() => seesGem(ada)).toBe(false);
  // The game has a use for each of these keys.
  await page.getByLabel("Words").pressSequentially("wait");
  await page.getByRole("button", { name: "Wave" }).click();
  await expect(page.getByRole("button", { name: "Heard wait" })).toBeVisible();

  // A sheet has one side, so it shows only if it has been turned to the camera.
  writeFiles(game, {
    "client.js": `export default function ({ three, world, camera, onFrame, toScene }) {
      const sheet = new three.Mesh(new three.PlaneGeometry(3, 3), new three.MeshBasicMaterial({ color: 0xff30c0 }));
      sheet.position.set(-110, 45, 20);
      world.add(sheet);
      onFrame(() => {
        const eye = { x: -115, y: 45, z: 20 };
        sheet.lookAt(toScene(eye));
        camera.lookFrom(eye, sheet.position);
      });
    }`,
  });
  await expect(ada.chat).toContainText("Cleaned up");
  await expect.poll(() => seesGem(ada)).toBe(true);

  rmSync(joinPath(game, "client.js"));
  await expect(page.locator("#overlay")).toBeEmpty();
  await expect.poll(() => seesGem(ada)).toBe(false);
  expect(await page.evaluate(() => document.adoptedStyleSheets.length)).toBe(0);
  expect(ada.loads).toBe(1);
});

test("each fault of a module is shown once with its line, and the game goes on @main", async ({
  host,
  join,
}) => {
  const game = gameFolder({
    ...MANIFEST,
    ...SCRIPT,
    "client.js": "export default function () {\n\n  let = = 1;\n}",
  });
  const ada = await join((await host({ game })).url, "Ada");
  ada.expectedErrors.push(/^client\.js/);
  const faults = ada.page.getByRole("alert").filter({ hasText: "client module" }).getByRole("listitem");
  const save = (...lines: string[]) =>
    writeFiles(game, { "client.js": ["export default (page) => {", ...lines, "};"].join("\n") });
  await expect(faults).toHaveText([/^client\.js:3 SyntaxError/]);

  save('page.overlay.append("Half made");', 'page.file("<b>coin</b>");');
  await expect(faults).toHaveText([/^client\.js:3 Error: the game has no file "<b>coin<\/b>"/]);
  await expect(ada.page.locator("#overlay")).toBeEmpty();

  save('page.session.on("chatt", () => {});');
  await expect(faults).toHaveText([/^client\.js:2 Error: there is no event "chatt": choose from tick/]);
  save('page.onKey("p", () => {});');
  await expect(faults).toHaveText([/^client\.js:2 Error: "p" is no key's code/]);
  writeFiles(game, { "client.js": 'import * as three from "three";' });
  await expect(faults).toHaveText([/imports nothing.*page\.three/]);

  save(
    "let frames = 0;",
    "page.onFrame(() => { page.overlay.textContent = ++frames; throw new Error(`frame ${frames}`); });",
    'page.session.on("chat", async () => { await null; throw new Error("later"); });',
    'page.session.on("chat", () => { setTimeout(() => page.nothing.here, 100); });',
  );
  await expect(faults).toHaveText(["client.js:3 Error: frame 1"]);
  await ada.say("Hello");
  await expect(faults).toHaveText([/frame 1$/, "client.js:4 Error: later", /^client\.js:5 TypeError/]);
  await expect.poll(async () => Number(await ada.page.locator("#overlay").innerText())).toBeGreaterThan(5);
  expect(ada.errors.filter((error) => error.startsWith("client.js:3"))).toHaveLength(3);

  // Were this left in the scene, no frame would be drawn to its end.
  save("page.world.add(Object.assign(new page.three.Mesh(), { geometry: null }));");
  await expect(faults).toHaveText([/^client\.js TypeError/]);
  await ada.page.getByRole("button", { name: "Dismiss" }).click();
  await expect(faults).toHaveCount(0);
  const [x, y, z] = await ada.read("Position");
  await ada.face([x + 1, y + 9, z]);
  await expect.poll(() => ada.colourAhead().then(([red, , blue]) => blue - red)).toBeGreaterThan(100);
});
