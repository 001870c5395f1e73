/** A page does what its user asked for and no more, whatever others change meanwhile or the network loses. */

import { Client, createApi, type Schemas, unwrap } from "@hexshard/sdk";
import { expect, type Locator } from "@playwright/test";
import { holdRequest, loseReply } from "../network.ts";
import { test as base } from "./harness.ts";
import type { Player } from "./player.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const STALL: Schemas["NewSubZone"] = {
  name: "Stall",
  min: [0, 0, 0],
  max: [3, 3, 3],
  rent: 10,
  period: "weekly",
};

/** Bo owns a zone, and acts through the API. Ada is its admin, and has its page open in her browser. */
interface Meadow {
  ada: Player;
  bo: Client;
  /** The zone's. */
  id: string;
  /** Presses a button. */
  press(name: string, within?: Locator): Promise<void>;
  /** Presses a button, and waits for the page's word that it is done. */
  act(name: string, news: string, within?: Locator): Promise<void>;
  /** Makes a guest, and returns their id. */
  guest(name: string): Promise<string>;
  setRoles(player: string, roles: string[]): Promise<unknown>;
  zone(): Promise<Schemas["Zone"]>;
  rolesOf(name: string): Promise<string[] | undefined>;
}

const test = base.extend<{ meadow: Meadow }>({
  meadow: async ({ host, join }, use) => {
    const { cluster, url } = await host();
    const ada = await join(url, "Ada", { viewport: { width: 560, height: 360 } });
    const bo = new Client(cluster.url);
    await bo.guest("Bo");
    const adaId = (await unwrap(bo.api.GET("/api/players", { params: { query: { name: "Ada" } } })))
      .player_id;
    for (const player_id of [adaId, bo.login!.player_id]) {
      await cluster.admin("/api/admin/credits/grant", { player_id, amount: 1000 });
    }
    const body = { name: "Meadow", size_tier: "plot", coord_x: 9000, coord_y: 0, description: "Two\nlines" };
    const { id } = await unwrap(bo.api.POST("/api/zones", { body }));
    const params = { path: { id } };
    const meadow: Meadow = {
      ada,
      bo,
      id,
      press: (name, within) => (within ?? ada.page).getByRole("button", { name, exact: true }).click(),
      async act(name, news, within) {
        await meadow.press(name, within);
        await expect(ada.page.locator(".news")).toContainText(news);
      },
      guest: async (name) => (await new Client(cluster.url).guest(name)).player_id,
      setRoles: (player, roles) =>
        bo.api.PUT("/api/zones/{id}/members/{player}", { params: { path: { id, player } }, body: { roles } }),
      zone: () => unwrap(bo.api.GET("/api/zones/{id}", { params })),
      async rolesOf(name) {
        const { players } = await unwrap(bo.api.GET("/api/zones/{id}/members", { params }));
        return players.find((member) => member.name === name)?.roles.toSorted();
      },
    };
    await meadow.setRoles(adaId, ["admin"]);
    await ada.page.keyboard.press("z");
    await meadow.press("Details");
    await use(meadow);
  },
});

/** Opens the fold of a list's row, and returns the row. */
async function unfold({ page }: Player, title: string): Promise<Locator> {
  const row = page.locator(".rows > li").filter({ has: page.locator(`.title:text-is("${title}")`) });
  await row.locator("summary").click();
  return row;
}

test("no key or click reaches the game while a page is open", async ({ meadow }) => {
  const { ada, press, zone } = meadow;
  const { page } = ada;
  const blocks = async () => (await zone()).block_count;
  await press("Visit");
  await expect(ada.detail("Position")).toHaveText(/, 0\.0, /);
  await expect(page.getByText("Loading the land")).toBeHidden();
  await ada.face([29.5, 0, 32.5]);
  await ada.click("right");
  await expect.poll(blocks).toBe(1);

  await page.locator("#zone-name").click();
  await press("Members");
  await press("Remove");
  await press("Cancel");
  for (const key of "eqqi") await page.keyboard.press(key);
  await expect(ada.detail("Position")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.locator("#pages")).toBeHidden();

  // A button that goes down in the game and comes up over a page.
  await page.mouse.move(280, 180);
  await page.mouse.down();
  await page.keyboard.press("z");
  await expect(page.locator("#pages")).toBeVisible();
  await page.mouse.up();
  await page.keyboard.press("Escape");
  await expect(page.locator("#pages")).toBeHidden();

  // The second half of a double click falls on the world.
  await press("Menu");
  await page.locator("#resume").dblclick();

  await ada.face([35.5, 0, 32.5]);
  await ada.click("right");
  await expect.poll(blocks).toBe(2);
});

test("saving a zone's settings sends only what was changed", async ({ meadow }) => {
  const { ada, bo, id, press, act, zone } = meadow;
  const edit = (body: Schemas["ZoneEdit"]) =>
    bo.api.PATCH("/api/zones/{id}", { params: { path: { id } }, body });
  await press("Settings");
  await ada.page.getByLabel("Fight").check();
  await edit({ visibility: "private", settings: { flight: false } });
  await act("Save", "saved");
  const settings = { pvp: true, flight: false };
  expect(await zone()).toMatchObject({ visibility: "private", description: "Two\nlines", settings });

  // What she saved before is no change of hers now.
  await expect(ada.page.getByLabel("Who may enter")).toHaveValue("private");
  await edit({ visibility: "invite_only", settings: { pvp: false } });
  await ada.page.getByLabel("Description").fill("Quiet");
  await press("Save");
  await expect
    .poll(zone)
    .toMatchObject({ visibility: "invite_only", description: "Quiet", settings: { pvp: false } });
});

test("adding a member who is one already keeps their roles", async ({ meadow }) => {
  const { ada, press, act, guest, setRoles, rolesOf } = meadow;
  const form = ada.page.locator("form").filter({ hasText: "Add member" });
  await press("Members");
  await expect(form).toBeVisible();
  await setRoles(await guest("Cy"), ["moderator"]);
  await form.getByLabel("Player's name").fill("cy");
  await press("Add member");
  await expect(ada.page.locator("#pages")).toContainText(/Cy('s| is)/);
  expect(await rolesOf("Cy")).toEqual(["moderator"]);
  await expect(ada.page.locator("#pages")).toContainText("Cy is a member already");

  await guest("Di");
  await form.getByLabel("Player's name").fill("Di");
  await act("Add member", "Di");
  expect(await rolesOf("Di")).toEqual(["builder"]);
});

test("saving a member, role, texture or sub-zone keeps what another changed meanwhile", async ({
  meadow,
}) => {
  const { ada, bo, id, press, act, guest, setRoles, rolesOf, zone } = meadow;
  const params = { path: { id } };
  const cy = await guest("Cy");
  await setRoles(cy, ["moderator"]);
  const greeter: Schemas["NewRole"] = { name: "Greeter", permissions: ["moderate"] };
  const role = (await unwrap(bo.api.POST("/api/zones/{id}/roles", { params, body: greeter }))).id;
  const image = await bo.uploadAsset(id, new Blob([Buffer.from(PIXEL, "base64")]), { name: "dot.png" });
  const stall = await unwrap(bo.api.POST("/api/zones/{id}/sub-zones", { params, body: STALL }));

  await press("Members");
  let row = await unfold(ada, "Cy");
  await setRoles(cy, ["visitor"]);
  await row.getByLabel("Builder").check();
  await act("Save", "saved", row);
  expect.soft(await rolesOf("Cy")).toEqual(["builder", "visitor"]);

  await press("Roles");
  row = await unfold(ada, "Greeter");
  const renamed: Schemas["RoleEdit"] = { name: "Host", permissions: [] };
  await bo.api.PATCH("/api/zones/{id}/roles/{role}", { params: { path: { id, role } }, body: renamed });
  await row.getByLabel("Invite").check();
  await act("Save", "saved", row);
  const { roles } = await unwrap(bo.api.GET("/api/zones/{id}/roles", { params }));
  expect.soft(roles.find((one) => one.id === role)).toMatchObject({ name: "Host", permissions: ["invite"] });

  await press("Textures");
  row = await unfold(ada, "dot.png");
  await bo.api.PATCH("/api/zones/{id}", { params, body: { textures: { 2: image.id } } });
  await row.getByLabel("Stone", { exact: true }).check();
  await act("Save", "saved", row);
  expect.soft((await zone()).textures).toEqual({ 1: image.id, 2: image.id });

  await press("Land");
  row = await unfold(ada, "Stall");
  const ofStall = { params: { path: { id: stall.id } } };
  await bo.api.PATCH("/api/sub-zones/{id}", { ...ofStall, body: { rent: 70, max: [5, 5, 5] } });
  await row.getByLabel("Name").fill("Shop");
  await act("Save", "saved", row);
  const shop = await unwrap(bo.api.GET("/api/sub-zones/{id}", ofStall));
  expect.soft(shop).toMatchObject({ name: "Shop", rent: 70, max: [5, 5, 5] });
});

test("a tenant pays the rent that they agreed to, and hears of a refusal after closing the page", async ({
  meadow,
}) => {
  const { ada, bo, id, press } = meadow;
  ada.expectedErrors.push(/status of 409/);
  const stall = await unwrap(
    bo.api.POST("/api/zones/{id}/sub-zones", { params: { path: { id } }, body: STALL }),
  );
  await press("Land");
  await press("Rent");
  await bo.api.PATCH("/api/sub-zones/{id}", { params: { path: { id: stall.id } }, body: { rent: 900 } });
  await press("Land");
  await expect(ada.page.getByText("900 credits a week")).toBeVisible();
  await expect(ada.page.getByText("Pay 10 credits now")).toBeVisible();

  // The second half of a double click, where the button has come to lie under it.
  await ada.page.getByRole("button", { name: "Yes, rent" }).hover();
  await ada.page.mouse.down({ clickCount: 2 });
  await ada.page.mouse.up({ clickCount: 2 });

  const release = await holdRequest(ada.page, "**/lease");
  await press("Yes, rent");
  await press("Back to the game");
  release();
  await expect(ada.page.locator("#toasts")).toContainText("The rent has just changed");
  expect((await bo.me()).credits).toBe(900);
});

test("naming a builder keeps those named in another tab", async ({ meadow }) => {
  const { ada, bo, id, press, act, guest } = meadow;
  const stall = await unwrap(
    bo.api.POST("/api/zones/{id}/sub-zones", { params: { path: { id } }, body: STALL }),
  );
  const params = { path: { id: stall.id } };
  const [cy, di] = [await guest("Cy"), await guest("Di")];
  await press("Land");
  await press("Rent");
  const renting = ada.page.waitForRequest("**/lease");
  await act("Yes, rent", "You now rent");
  const token = (await renting).headers().authorization.replace("Bearer ", "");
  const otherTab = createApi(new URL(ada.page.url()).origin, token);

  await ada.page.getByText("Who else may build (0)").click();
  await otherTab.PATCH("/api/sub-zones/{id}/lease", { params, body: { builders: [cy] } });
  await ada.page.getByLabel("Player's name").fill("Di");
  await act("Let them build", "Di may build");
  const { lease } = await unwrap(otherTab.GET("/api/sub-zones/{id}", { params }));
  expect(lease?.builders).toEqual([cy, di]);
});

test("credits are sent and a zone is bought once, and only on a second, separate press", async ({
  meadow,
}) => {
  const { ada, bo, press, act } = meadow;
  const { page } = ada;
  ada.expectedErrors.push(/net::ERR_FAILED|status of 409/);
  await press("Account");
  await page.getByLabel("Password").fill("a long password");
  await act("Set a password", "password");

  const fillTransfer = async () => {
    await press("Wallet");
    await press("Send");
    await page.getByLabel("To (a player's name)").fill("Bo");
    await page.getByLabel("Amount").fill("30");
  };
  await fillTransfer();
  await loseReply(page, "**/credits/transfer");
  await page.keyboard.down("Enter");
  await expect(page.getByText("Send 30 credits to Bo?")).toBeVisible();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect.soft(page.getByText("Send 30 credits to Bo?")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByText("It is safe to try again")).toBeVisible();
  await press("Friends");
  await fillTransfer();
  await press("Send credits");
  await act("Yes, send credits", "You sent 30 credits");
  expect.soft((await bo.me()).credits).toBe(930);

  const buy = async () => {
    await press("Zones");
    await press("Buy a zone");
    await page.getByRole("textbox", { name: "Name", exact: true }).fill("Orchard");
    await press("Buy");
    await press("Yes, buy");
  };
  await loseReply(page, "**/api/zones");
  await buy();
  await expect(page.getByText("It is safe to try again")).toBeVisible();
  await buy();
  await expect(page.getByText("earlier try went through")).toBeVisible();
  const { zones } = await unwrap(bo.api.GET("/api/zones", { params: { query: { search: "Orchard" } } }));
  expect(zones).toHaveLength(1);
});
