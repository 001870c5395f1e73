import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { writeFiles } from "../../../testing/art.ts";
import { characterGlb } from "../../../testing/glb.ts";
import { test } from "./harness.ts";
import { HUES, joinOwl, theatre, VIOLET, watch, WHITE } from "./theatre.ts";

test("players, things and held items are drawn as the game's models @main", async ({ host, join }) => {
  const site = await host({ game: theatre(), world: { hex_radius: 128 } });
  const owl = await joinOwl(site);
  try {
    const fox = await join(site.url, "Fox");
    const { poll, sees, misses, stands } = watch(fox);

    await test.step("a player stands upright at 1.8 m, and faces their yaw", async () => {
      await stands(1.8);
      await sees(HUES.face);
      owl.controls.yaw = 0;
      await misses(HUES.face);
      owl.controls.yaw = Math.PI;
    });
    await test.step("only that model was fetched, and only once Fox stood", async () => {
      const [stoodAt, fetches] = await fox.page.evaluate(
        () =>
          [
            performance.getEntriesByName("standing on terrain")[0].startTime,
            performance.getEntriesByType("resource").map(({ name, startTime }) => ({ name, startTime })),
          ] as const,
      );
      const models = [...owl.game.presentation.files.values()].filter(({ path }) =>
        path.startsWith("models/"),
      );
      const fetchOf = (id: string) => fetches.find(({ name }) => name.endsWith(id));
      const others = models.filter(({ id, path }) => fetchOf(id) && path !== "models/sword.glb");
      expect(others.map(({ path }) => path)).toEqual(["models/hero.glb"]);
      expect(fetchOf(others[0].id)?.startTime).toBeGreaterThan(stoodAt);
    });
    await test.step("a held item takes the place of the model's own dagger", async () => {
      await fox.page.getByRole("radio", { name: /empty hand/i }).click();
      await sees(HUES.dagger);
      await misses(HUES.blade);
      owl.hold(200);
      await sees(HUES.blade);
      await misses(HUES.dagger);
      owl.hold(201);
      await sees(HUES.violet);
      owl.hold(undefined);
      await sees(HUES.dagger);
    });
    await test.step("a swing plays the attack, which lifts the hand over the head", async () => {
      const swinging = setInterval(() => owl.swing(), 700);
      await poll(HUES.dagger, "top")
        .toBeGreaterThan(1.7)
        .finally(() => clearInterval(swinging));
    });
    await test.step("walking plays the clip that the manifest names for it", async () => {
      await owl.send("model", "stooper");
      await stands(1.8);
      const stopTurning = owl.on("tick", () => (owl.controls.yaw += 0.6));
      owl.controls.forward = 1;
      await poll(HUES.shirt, "top").toBeLessThan(1.15);
      owl.controls.forward = 0;
      stopTurning();
    });
    await test.step("a thing is as tall as its kind, and plays what a script asks", async () => {
      await owl.send("keeper");
      await stands(3);
      const waving = setInterval(() => void owl.send("play", "Wave"), 900);
      await poll(HUES.shirt, "top")
        .toBeGreaterThan(3)
        .finally(() => clearInterval(waving));
      await stands(3);
      await owl.send("loop", "Bow");
      await poll(HUES.shirt, "top").toBeLessThan(1.6);
    });
    await test.step("its label is text", async () => {
      await owl.send("label", "<b>Shop</b>");
      await expect(fox.tag("<b>Shop</b>")).toBeVisible();
      await owl.send("label");
      await expect(fox.tag("<b>Shop</b>")).toBeHidden();
    });
    await test.step("Fox sees their own sword, and in third person their own model", async () => {
      await fox.face([-1, 33.6, 10]);
      await misses(HUES.shirt);
      await fox.page.getByRole("radio", { name: /^sword/i }).click();
      await sees(HUES.blade);
      await fox.page.keyboard.press("v");
      await sees(HUES.shirt);
    });
  } finally {
    owl.close();
  }
});

test("a saved model replaces the old one, and none can fetch from another host", async ({ host, visit }) => {
  const game = theatre();
  const site = await host({ game, world: { hex_radius: 128 } });
  const owl = await joinOwl(site);
  const strayRequests: unknown[] = [];
  const elsewhere = createServer((request, response) => {
    strayRequests.push(request.url);
    response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(WHITE);
  });
  try {
    await once(elsewhere.listen(0, "127.0.0.1"), "listening");
    const fox = await visit(site.url);
    const { page } = fox;
    const { sees, misses, stands } = watch(fox);
    // A model keeps its poses and instances in rows of 1,024 vectors, and the hero has an image of 2 x 2.
    const textures = await page.evaluateHandle(() => {
      const alive = new Set<WebGLTexture | null>();
      const { prototype } = WebGL2RenderingContext;
      const { texStorage2D, deleteTexture } = prototype;
      prototype.texStorage2D = function (target, levels, format, width, height) {
        const isModels = (format === this.RGBA32F && width === 1024) || (width === 2 && height === 2);
        if (isModels) alive.add(this.getParameter(this.TEXTURE_BINDING_2D));
        texStorage2D.call(this, target, levels, format, width, height);
      };
      prototype.deleteTexture = function (texture) {
        alive.delete(texture);
        deleteTexture.call(this, texture);
      };
      return alive;
    });
    await page.getByLabel("Your name").fill("Fox");
    await fox.play();

    await test.step("the new one is drawn, and the old one's textures are freed", async () => {
      await stands(1.8);
      const before = await textures.evaluateHandle((alive) => [...alive]);
      writeFiles(game, { "models/hero.glb": characterGlb({ texture: WHITE, colour: VIOLET }) });
      await misses(HUES.shirt);
      await sees(HUES.violet);
      const freed = await textures.evaluate(
        (alive, old) => old.filter((each) => !alive.has(each)).length,
        before,
      );
      // Its image, its baked poses, its blended poses and its instances.
      expect(freed).toBe(4);
    });

    await test.step("a model that names another host is not drawn, and that is said once", async () => {
      // The server would refuse such a file, so it is swapped on its way to the page.
      const texture = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}/skin.png`;
      const warnings: string[] = [];
      page.on("console", (line) => line.text().includes("cannot be drawn") && warnings.push(line.text()));
      let served = 0;
      await page.route(owl.game.presentation.file("models/spare.glb")!.url, (route) => {
        served++;
        return route.fulfill({ body: characterGlb({ texture }) });
      });
      fox.expectedErrors.push(/Couldn't load texture/);
      await owl.send("model", "spare.glb");
      await misses(HUES.dagger);
      await expect.poll(() => served).toBe(2);
      await expect(fox.tag("Owl")).toBeVisible();
      expect(warnings).toEqual([
        `The model spare.glb cannot be drawn: it names ${texture}, which is not one of the game's files`,
      ]);
      expect(strayRequests).toEqual([]);
    });
  } finally {
    owl.close();
    elsewhere.close();
  }
});
