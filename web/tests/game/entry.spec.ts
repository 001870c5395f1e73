import { expect } from "@playwright/test";
import { test } from "./harness.ts";
import { Player } from "./player.ts";

test("a newcomer plays with one click, and is the same guest after a reload @main", async ({
  host,
  visit,
}) => {
  const { cluster } = await host();
  const guest = await visit(cluster.url, { canCaptureMouse: true });
  await expect(guest.page.locator("#entry").getByText("Right click")).toBeVisible();
  await guest.play();
  await guest.walk("w", 3);
  const name = (await guest.chat.textContent())!.match(/Welcome, (.+?)\. /)![1];

  await guest.page.reload();
  await expect(guest.page.getByText(`Welcome back, ${name}`)).toBeVisible();
  await guest.play();
  await expect(guest.chat).toContainText(`Welcome, ${name}.`);

  const secondTab = new Player(await guest.page.context().newPage());
  await secondTab.page.goto(cluster.url);
  await secondTab.play();
  await expect(guest.page.getByRole("dialog")).toContainText("You joined from another tab");
});

test("an account is made in one browser and used in another", async ({ host, visit }) => {
  const { url } = await host();
  const first = await visit(url);
  await first.page.getByRole("button", { name: "Create an account" }).click();
  await first.page.getByLabel("Name").fill("Fox");
  await first.page.getByLabel("Password").fill("a long password");
  await first.play("Create account and play");
  await first.page.close();

  const second = await visit(url);
  second.expectedErrors.push(/status of 401 .*\/api\/auth\/login/);
  await second.page.getByRole("button", { name: "Log in" }).click();
  await second.page.getByLabel("Name").fill("Fox");
  await second.page.getByLabel("Password").fill("a wrong password");
  await second.page.getByRole("button", { name: "Log in and play" }).click();
  await expect(second.page.getByRole("alert")).toContainText(/password/i);
  await second.page.getByLabel("Password").fill("a long password");
  await second.play("Log in and play");
  await expect(second.chat).toContainText("Welcome, Fox.");
});

test("on a phone, one thumb walks while the other looks, and a button digs", async ({ host, join }) => {
  const { url } = await host();
  const fox = await join(url, "Fox", {
    viewport: { width: 360, height: 640 },
    hasTouch: true,
    isMobile: true,
  });
  const [start] = await fox.read("Position");

  const ahead = await fox.pushStick();
  await expect.poll(async () => (await fox.read("Position"))[0]).toBeGreaterThan(start + 3);
  await fox.touch("touchStart", ahead, [280, 250]);
  await fox.touch("touchMove", ahead, [280, 370]);
  await fox.touch("touchEnd");
  await expect.poll(async () => (await fox.read("Facing"))[1]).toBeLessThan(-35);

  await expect(fox.detail("Target")).toContainText("grass");
  const grass = fox.page.getByRole("radio", { name: /^Grass/ });
  const before = (await grass.getAttribute("aria-label"))!;
  await fox.page.getByRole("button", { name: "Hit" }).tap();
  await expect(grass).not.toHaveAccessibleName(before);
});

test("a captured mouse looks without a button held, and freeing it opens the menu", async ({
  host,
  join,
}) => {
  const { url } = await host();
  const fox = await join(url, "Fox", { canCaptureMouse: true });
  await fox.click("left");
  await fox.page.waitForFunction(() => document.pointerLockElement);
  const facing = await fox.detail("Facing").innerText();
  // Playwright moves the mouse to positions, and a captured mouse has only movement.
  await fox.page.evaluate(() =>
    dispatchEvent(new MouseEvent("mousemove", { movementX: 200, movementY: 400 })),
  );
  await expect(fox.detail("Facing")).not.toHaveText(facing);
  await expect(fox.detail("Target")).toContainText("grass");

  await fox.page.evaluate(() => document.exitPointerLock());
  await expect(fox.page.getByRole("dialog", { name: "Menu" })).toBeVisible();
});

test("the entry card fits a narrow window that has a mouse", async ({ host, visit }) => {
  const { url } = await host();
  const { page } = await visit(url, { canCaptureMouse: true, viewport: { width: 360, height: 640 } });
  const card = page.locator("#entry .card");
  await expect(card.getByText("Right click")).toBeVisible();
  for (let width = 360; width <= 500; width += 10) {
    await page.setViewportSize({ width, height: 640 });
    const overflowing = await card
      .or(card.getByRole("listitem"))
      .evaluateAll((parts) =>
        parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent),
      );
    expect(overflowing, `at ${width} px`).toEqual([]);
  }
});
