import { expect, type Page } from "@playwright/test";
import { test } from "./harness.ts";

/** Whether the map has drawn anything bright, as only a live hex is, at its middle. */
function middleIsLit(page: Page): Promise<boolean> {
  return page.getByRole("application").evaluate((canvas: HTMLCanvasElement) => {
    const { data } = canvas
      .getContext("2d")!
      .getImageData(canvas.width / 2 - 15, canvas.height / 2 - 15, 30, 30);
    return data.some((value, index) => index % 4 === 1 && value > 150);
  });
}

test("a world made in the console can be played, and the map follows it live", async ({ desk, page }) => {
  desk.expectedErrors.push(/status of 400/);
  await desk.signIn("#/log");
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await desk.open("Worlds");
  await desk.submit("Create world", {
    Name: "x".repeat(65),
    Rings: "1",
    "Hex radius": "64",
    "Players per hex": "20",
    "Terrain seed": "5",
  });
  await expect(desk.dialog).toContainText("7 hexes, 333 m across");
  await expect(desk.dialog.getByRole("alert")).toContainText("name");
  await desk.dialog.getByLabel("Name").fill("Archipelago");
  await desk.confirm("Create world");
  await page
    .getByRole("region", { name: "Archipelago" })
    .getByRole("link", { name: "Show on the map" })
    .click();

  const client = await desk.guest("Ada");
  const world = (await client.worlds()).at(-1)!;
  expect(world).toMatchObject({ name: "Archipelago", rings: 1, hex_radius: 64, max_players: 20, seed: 5 });
  const map = page.getByRole("application");
  await expect(page.getByText("Nobody is in this world")).toBeVisible();
  expect(await middleIsLit(page)).toBe(false);

  await desk.join(client, world.id);
  await expect(desk.fact("Players")).toHaveText("1");
  await expect.poll(() => middleIsLit(page)).toBe(true);
  await map.click();
  await expect(page.getByRole("heading", { name: "Hex 0, 0" })).toBeVisible();
  await expect(desk.fact("Status")).toHaveText("active");
  await expect(desk.fact("Players")).toHaveText("1 of 20");
  await expect(desk.fact("Node")).toHaveText("alpha");

  await map.press("ArrowLeft");
  await expect(page.getByRole("heading", { name: "Hex -1, 0" })).toBeVisible();
  await expect(desk.fact("Status")).toHaveText("idle");
  const hexes = await client.hexes(world.id);
  await expect(desk.fact("Zone")).toHaveText(hexes.find(({ q, r }) => q === -1 && r === 0)!.zone_id);

  // Dragging left by a hex's width brings the eastern neighbour to the middle.
  const { x, y, width, height } = (await map.boundingBox())!;
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 - 180, y + height / 2, { steps: 2 });
  await page.mouse.up();
  await map.click();
  await expect(page.getByRole("heading", { name: "Hex 1, 0" })).toBeVisible();

  await page.getByLabel("World", { exact: true }).selectOption("Hexshard");
  await expect(desk.fact("Players")).toHaveText("0");
  await desk.open("Log");
  await expect(page.locator("tbody tr")).toHaveText([/create world.*Archipelago/]);
});

test("a world of three million hexes shows its live one at every zoom", async ({ desk, page }) => {
  const world = await desk.cluster.flatWorld({ rings: 1000, hex_radius: 256 });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await desk.signIn(`#/map?world=${world}`);
  await expect(page.getByText("3,003,001 hexes")).toBeVisible();
  await desk.join(await desk.guest("Ada"), world);
  await expect.poll(() => middleIsLit(page)).toBe(true);

  await page.getByRole("button", { name: "Show the whole world" }).click();
  await expect(page.locator(".map-scale")).toHaveText(/\d{3} km/);
  await expect.poll(() => middleIsLit(page)).toBe(true);
  await page.getByRole("application").click();
  await expect(desk.fact("Players")).toHaveText("1 of 100");
  await page.getByRole("button", { name: "Show the live hexes" }).click();
  await expect(page.locator(".map-scale")).toHaveText(/\d m/);
  expect(requests.filter((url) => url.includes("/hexes"))).toEqual([]);
});

test("a world has no free travel until an operator allows it", async ({ desk }) => {
  const client = await desk.guest("Ada");
  const hasFreeTravel = async () => (await client.worlds())[0]?.free_travel;
  await desk.signIn("#/worlds");
  expect(await hasFreeTravel()).toBe(false);
  await desk.act("Allow free travel");
  expect(await hasFreeTravel()).toBe(true);
  await desk.act("End free travel");
  expect(await hasFreeTravel()).toBe(false);
});
