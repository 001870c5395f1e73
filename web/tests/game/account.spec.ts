import { Client } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import type { Cluster } from "../../../testing/cluster.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

const PASSWORD = "a long password";

const press = ({ page }: Player, name: string) => page.getByRole("button", { name, exact: true }).click();

async function fillIn({ page }: Player, name: string): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
}

async function returns({ page }: Player, name: string): Promise<void> {
  await page.reload();
  await expect(page.getByText(`Welcome back, ${name}`)).toBeVisible();
}

async function openAccount(player: Player): Promise<void> {
  await player.page.keyboard.press("Escape");
  await press(player, "Account");
}

/** A client with the login that the page has stored, as someone who copied it would have. */
async function copyLogin({ page }: Player, cluster: Cluster): Promise<Client> {
  const client = new Client(cluster.url);
  client.login = await page.evaluate(() => {
    const [, stored] = Object.entries(localStorage).find(([key]) => key.startsWith("hexshard:login:"))!;
    return JSON.parse(stored);
  });
  return client;
}

test("a returning guest who creates an account keeps their zone, and logging out revokes the login", async ({
  host,
  join,
}) => {
  const { url, cluster } = await host();
  const fox = await join(url, "Fox");
  const guest = await copyLogin(fox, cluster);
  const { player_id } = await guest.me();
  await cluster.admin("/api/admin/credits/grant", { player_id, amount: 1000 });
  await guest.api.POST("/api/zones", { body: { name: "Den", size_tier: "plot", coord_x: 0, coord_y: 0 } });

  await returns(fox, "Fox");
  await press(fox, "Create an account");
  await fillIn(fox, "Vixen");
  await fox.play("Create account and play");
  const elsewhere = new Client(cluster.url);
  await elsewhere.logIn("Vixen", PASSWORD);
  const { data } = await elsewhere.api.GET("/api/zones", { params: { query: { mine: true } } });
  expect(data?.zones.map(({ name }) => name)).toEqual(["Den"]);

  await openAccount(fox);
  await press(fox, "Log out here");
  await expect(fox.page.getByLabel("Your name")).toBeVisible();
  await expect(guest.me()).rejects.toMatchObject({ code: "unauthorized" });
  await expect(fox.page.getByRole("button", { name: "Play", exact: true })).toBeEnabled();
  await expect(fox.page.getByRole("button", { name: /Fox|Vixen/ })).toHaveCount(0);
});

test("a guest is asked before playing as someone else, and can be reached again", async ({ host, join }) => {
  const { url, cluster } = await host();
  await new Client(cluster.url).register("Owl", PASSWORD);
  const fox = await join(url, "Fox");
  const question = fox.page.getByRole("dialog");

  await returns(fox, "Fox");
  await press(fox, "Play as a new guest");
  await fox.page.getByLabel("Your name").fill("Hare");
  await press(fox, "Play");
  await expect(question).toContainText("Fox has no password");
  await press(fox, "Cancel");
  expect((await (await copyLogin(fox, cluster)).me()).name).toBe("Fox");
  await press(fox, "Play");
  await fox.play("Switch player");

  await returns(fox, "Hare");
  await press(fox, "Log in");
  await fillIn(fox, "Owl");
  await press(fox, "Log in and play");
  await expect(question).toContainText("Hare has no password");
  await fox.play("Switch player");

  await returns(fox, "Owl");
  await expect(fox.page.getByRole("button", { name: "Continue as Hare" })).toBeVisible();
  await press(fox, "Continue as Fox");
  await fox.play();
  await expect(fox.chat).toContainText("Welcome, Fox.");
});

test("a password changed elsewhere puts the browser out and offers the login screen", async ({
  host,
  join,
}) => {
  const { url, cluster } = await host();
  const fox = await join(url, "Fox");
  fox.expectedErrors.push(/status of 401 .*\/api\/(me|auth\/refresh)/);
  await openAccount(fox);
  await fox.page.getByLabel("Password").fill(PASSWORD);
  await press(fox, "Set a password");
  await expect(fox.page.getByText("Your account now has a password.")).toBeVisible();

  const elsewhere = new Client(cluster.url);
  await elsewhere.logIn("Fox", PASSWORD);
  await elsewhere.changePassword(PASSWORD, "a better one");
  await expect(fox.page.getByRole("dialog")).toContainText("password was changed");
  await press(fox, "Back to the start");
  await fox.page.getByLabel("Name").fill("Fox");
  await fox.page.getByLabel("Password").fill("a better one");
  await fox.play("Log in and play");

  await openAccount(fox);
  await fox.page.getByLabel("Current password").fill("a better one");
  await fox.page.getByLabel("New password").fill("the best one");
  await press(fox, "Change password");
  await expect(fox.page.getByText("Your password has changed.")).toBeVisible();
  await fox.page.keyboard.press("Escape");
  await press(fox, "Chat");
  await fox.page.getByLabel("Message").fill("still here");
  await fox.page.keyboard.press("Enter");
  await expect(fox.chat).toContainText("still here");
});

test("Log out here revokes the refresh token, and leaves other logins alone", async ({ host, visit }) => {
  const { url, cluster } = await host();
  const elsewhere = new Client(cluster.url);
  await elsewhere.register("Fox", PASSWORD);
  const fox = await visit(url);
  await press(fox, "Log in");
  await fillIn(fox, "Fox");
  await fox.play("Log in and play");
  const { api, login } = await copyLogin(fox, cluster);

  await openAccount(fox);
  await press(fox, "Log out here");
  await expect(fox.page.getByLabel("Your name")).toBeVisible();
  const refresh = api.POST("/api/auth/refresh", { body: { refresh_token: login!.refresh_token } });
  await expect(refresh).rejects.toMatchObject({ code: "unauthorized" });
  expect((await elsewhere.me()).name).toBe("Fox");
});

test("a banned player's saved login keeps nobody else from the entry screen", async ({ host, join }) => {
  const { url, cluster } = await host();
  await new Client(cluster.url).register("Owl", PASSWORD);
  const fox = await join(url, "Fox");
  fox.expectedErrors.push(/status of 40[13] .*\/api\/(me|auth\/refresh)/);
  const { player_id } = await (await copyLogin(fox, cluster)).me();
  await cluster.admin(`/api/admin/players/${player_id}/ban`, {});
  // As if the login token had lapsed.
  await fox.page.evaluate(() => {
    const [key, stored] = Object.entries(localStorage).find(([key]) => key.startsWith("hexshard:login:"))!;
    localStorage.setItem(key, JSON.stringify({ ...JSON.parse(stored), token: "lapsed" }));
  });
  await fox.page.reload();
  await expect(fox.page.getByText("Fox is banned")).toBeVisible();

  await press(fox, "Log in");
  await fillIn(fox, "Owl");
  await press(fox, "Log in and play");
  await expect(fox.page.locator("#entry")).toHaveCount(0);
});
