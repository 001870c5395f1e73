import { fileURLToPath } from "node:url";
import { Client } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";
import type { Player, Point } from "./player.ts";

const RANGE = { game: fileURLToPath(new URL("range", import.meta.url)), world: { hex_radius: 128 } };
const GROUND = 32;

/** Returns the z of the lane's middle. */
async function goTo(player: Player, lane: string): Promise<number> {
  const [, , before] = await player.read("Position");
  await player.say(`/lane ${lane}`);
  await expect(player.chat).toContainText(`at the ${lane}`);
  await expect.poll(async () => (await player.read("Position"))[2], { intervals: [50] }).not.toBe(before);
  return (await player.read("Position"))[2];
}

const reaches = (player: Player, x: number, up: number) => () =>
  expect(player.detail("Position")).toContainText(`${x.toFixed(1)}, ${(GROUND + up).toFixed(1)},`);

test("every way of moving is predicted with no correction", async ({ host, join }) => {
  const fox = await join((await host(RANGE)).url, "Fox");
  const moves = (how: string) => () => expect(fox.detail("Motion")).toContainText(how);
  const mode = (name: string, play: () => Promise<void>) =>
    test.step(name, async () => {
      await play();
      await expect(fox.detail("Corrections")).toHaveText("none", { timeout: 1 });
    });

  await mode("a script's speeds", async () => {
    await goTo(fox, "stroll");
    await fox.holdUntil("w", async () => {
      await moves("standing, 1.2 m/s")();
      await fox.holdUntil("Shift", moves("standing, 1.7 m/s"));
    });
  });
  await mode("a script's jump and gravity", async () => {
    await goTo(fox, "leap");
    await fox.holdUntil("w", async () => {
      await fox.page.keyboard.press("Space");
      await reaches(fox, 2.7, 4)();
    });
  });
  await mode("crouching", async () => {
    await goTo(fox, "tunnel");
    await fox.holdUntil("w", async () => {
      await reaches(fox, 0.7, 0)();
      await fox.holdUntil("c", reaches(fox, 2.7, 0));
    });
    await moves("crouching")();
  });
  await mode("swimming", async () => {
    await goTo(fox, "pool");
    await fox.holdUntil("c", reaches(fox, 0.5, -3));
    await moves("swimming")();
    await fox.holdUntil("Space", () =>
      fox.holdUntil("w", () => expect(fox.detail("Position")).toContainText(/^4\.7/)),
    );
  });
  await mode("climbing", async () => {
    await goTo(fox, "ladder");
    await fox.holdUntil("w", reaches(fox, 1.7, 3.2));
    await moves("climbing")();
  });
  await mode("slabs and stairs", async () => {
    await goTo(fox, "steps");
    await fox.holdUntil("w", reaches(fox, 3.2, 1.5));
    await fox.holdUntil("s", reaches(fox, -0.7, 0.5));
  });
  await mode("standing on a thing", async () => {
    await goTo(fox, "crate");
    await fox.holdUntil("w", reaches(fox, 3.7, 0.8));
  });
  for (const [kind, board, leave] of [
    ["horse", "Ride", "Get off"],
    ["cart", "Drive", "Get out"],
  ]) {
    await mode(`driving a ${kind}`, async () => {
      await goTo(fox, kind);
      await fox.page.getByRole("button", { name: board }).click();
      await moves("riding")();
      await fox.walk("w", 3);
      await fox.holdUntil("d", () => fox.walk("w", 3));
      await fox.page.getByRole("button", { name: leave }).click();
      await moves("standing, 0.0 m/s")();
    });
  }
  await mode("knockback", async () => {
    const z = await goTo(fox, "dummy");
    await fox.say("/lane gust");
    await expect.poll(async () => (await fox.read("Position"))[2]).toBeGreaterThan(z + 2);
    await moves("standing, 0.0 m/s")();
  });
});

test("a player shoots, opens a door, digs, builds, gives away a named sword and waits to be raised", async ({
  host,
  join,
}) => {
  const { cluster, url, world } = await host(RANGE);
  const fox = await join(url, "Fox");
  const { keyboard } = fox.page;
  const [ahead, ammo] = [fox.page.getByLabel("In front of you"), fox.page.getByLabel("Ammunition")];
  const take = (name: string | RegExp) => fox.page.getByRole("radio", { name }).click();

  await test.step("shots go where the crosshair is, from the eye and from over the shoulder", async () => {
    const z = await goTo(fox, "dummy");
    await expect(ammo).toHaveText("3 / 3 Bullet × 20");
    await keyboard.press("q");
    await expect(ahead).toContainText("Health: 90 of 100");
    await expect(ammo).toHaveText("2 / 3 Bullet × 19");
    await keyboard.press("r");
    await expect(ammo).toHaveText("3 / 3 Bullet × 19");
    await keyboard.press("e");
    await expect(fox.chat).toContainText("the other use of the rifle");
    // The camera is 0.66 m to the right of the eye, so a shot that went parallel to its view would miss.
    await keyboard.press("v");
    await fox.face([4.5, GROUND + 1, z - 0.66]);
    await expect(async () => {
      await keyboard.press("q");
      await expect(ahead).not.toContainText("Health: 90", { timeout: 1000 });
    }).toPass();
    await keyboard.press("v");
  });

  const z = await goTo(fox, "door");
  await test.step("a door lets the player through once it is open", async () => {
    await fox.face([100, GROUND + 1.6, z]);
    await expect.poll(() => fox.colourAhead().then(([red, , blue]) => blue - red)).toBeGreaterThan(80);
    await fox.holdUntil("w", reaches(fox, 2.6, 0));
    await expect(ahead).toContainText("Open");
    await keyboard.press("x");
    await fox.holdUntil("w", reaches(fox, 3.7, 0));
  });

  await test.step("ore takes a pick and time, and a bag holds only so much", async () => {
    const [digging, target] = [fox.page.getByRole("progressbar", { name: "Digging" }), fox.detail("Target")];
    await take("empty hand");
    await keyboard.press("q");
    await expect(fox.page.locator(".toast")).toContainText(/pick/);
    await take("pick");
    await fox.holdUntil("q", () => expect(digging).toBeVisible());
    await expect(digging).toBeHidden();
    await expect(target).toContainText("ore at 4,");
    await fox.holdUntil("q", async () => {
      await expect(fox.page.getByRole("radio", { name: "Nugget", exact: true })).toBeVisible();
      await expect(fox.page.getByText(/There is no room.*50 kg/)).toBeVisible();
    });
    await expect(target).toContainText("ore at 5,");
  });

  const client = new Client(cluster.url);
  await client.guest("Owl");
  const owl = await client.join({ world, viewDistance: 16 });
  try {
    await owl.send("lane", "door");
    await test.step("stairs are placed rising away from the builder", async () => {
      const cell: Point = [3, GROUND, z + 2.5];
      await take(/^Step/);
      await fox.face([3.5, GROUND, z + 3]);
      await keyboard.press("e");
      const placed = () => owl.blocks.get({ x: cell[0], y: cell[1], z: cell[2] });
      await expect.poll(placed).toBe(owl.game.block("step")!.id + 1);
    });

    await test.step("an item's own name stays text, and goes with it", async () => {
      await fox.say("/lane heirloom");
      await take("<b>Thorn</b>");
      await expect(fox.page.locator("#held-name")).toHaveText("<b>Thorn</b>");
      await owl.until(() =>
        [...owl.entities.values()].some(({ held }) => held === owl.game.item("sword")!.id),
      );
      await fox.say("/give Owl <b>thorn</b>");
      await expect.poll(() => owl.uniqueItems()).toMatchObject([{ data: { name: "<b>Thorn</b>" } }]);
      await expect(fox.page.getByRole("radio", { name: "empty hand" })).toBeChecked();
    });
  } finally {
    owl.close();
  }

  await test.step("the dead are promised nothing where the game raises them", async () => {
    await fox.say("/lane doom");
    await expect(fox.page.getByRole("alert")).toContainText("The game decides when you come back.");
    await fox.command("Get up");
    await expect(fox.page.getByRole("alert")).toBeHidden();
  });
});
