import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test("a wrong admin key gets nothing, and the right one lasts until signing out", async ({ desk, page }) => {
  desk.expectedErrors.push(/status of 401/);
  const answered: number[] = [];
  page.on("response", (response) => response.url().includes("/api/") && answered.push(response.status()));
  const stored = () => page.evaluate(() => [Object.values(sessionStorage), Object.values(localStorage)]);

  await page.goto(`${desk.url}/console/#/nodes`);
  await expect(page.getByText("hexshard-data/admin.key")).toBeVisible();
  await desk.tryKey("not the key");
  await expect(page.getByRole("alert")).toHaveText("That is not this server’s admin key.");
  await expect(desk.menu).toBeHidden();
  expect(answered).toEqual([401]);
  expect(await stored()).toEqual([[], []]);

  await desk.tryKey(desk.cluster.adminKey);
  await expect(page.getByRole("region", { name: "alpha" })).toBeVisible();
  await page.reload();
  await expect(page.getByRole("region", { name: "alpha" })).toBeVisible();
  expect(await stored()).toEqual([[desk.cluster.adminKey], []]);

  // As after a change of key on the server.
  await page.evaluate(() => sessionStorage.setItem(Object.keys(sessionStorage)[0], "an old key"));
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("no longer accepts");
  await expect(page.getByText("alpha")).toBeHidden();

  await desk.tryKey(desk.cluster.adminKey);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByLabel("Admin key")).toBeVisible();
  expect(await stored()).toEqual([[], []]);
});

test("every page fits a phone and works under a proxy's path prefix", async ({ desk, page }) => {
  const proxy = createServer((incoming, reply) => {
    const { method, headers, url = "" } = incoming;
    if (!url.startsWith("/ops/one/")) return void reply.writeHead(404).end();
    const onward = request(desk.cluster.url + url.slice("/ops/one".length), { method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward).on("error", () => reply.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  desk.url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/ops/one`;
  await desk.cluster.flatWorld({ name: "W".repeat(64) });
  await desk.guest("M".repeat(32));
  await page.setViewportSize({ width: 360, height: 700 });
  await desk.signIn();

  const shown = {
    Nodes: "Commit lag",
    Players: "MMMM",
    Worlds: "WWWW",
    Log: "WWWW",
    API: "/api/me",
    Map: "Busiest",
  };
  for (const [name, text] of Object.entries(shown)) {
    await desk.open(name);
    await expect(page.getByText(text).first()).toBeVisible();
    await expect
      .poll(() => page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth), name)
      .toBe(0);
  }
  await page.close();
  proxy.close();
});

test("while control is away the console says so, and then carries on", async ({ desk, page }) => {
  desk.expectedErrors.push(/net::ERR_/);
  await desk.guest("Ada");
  await desk.signIn("#/players");
  await expect(page.getByRole("link", { name: "Ada" })).toBeVisible();

  await desk.cluster.control.kill();
  await expect(page.getByRole("alert")).toContainText("This is out of date: no answer");
  await expect(page.getByRole("link", { name: "Ada" })).toBeVisible();

  await desk.cluster.control.start();
  await desk.guest("Bo");
  await expect(page.getByRole("link", { name: "Bo", exact: true })).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});
