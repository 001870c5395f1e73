/** Importing a build through the page. */

import { gzipSync } from "node:zlib";
import { Client, unwrap } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

/** An MCEdit file of one row, from Minecraft's old numbers for its blocks. */
function schematic(numbers: number[]): Buffer {
  const tag = (kind: number, name: string, ...payload: number[]) =>
    Buffer.from([kind, 0, name.length, ...Buffer.from(name), ...payload]);
  const { length } = numbers;
  const tags = [
    tag(10, "Schematic"),
    tag(2, "Width", 0, length),
    tag(2, "Height", 0, 1),
    tag(2, "Length", 0, 1),
    tag(7, "Blocks", 0, 0, 0, length, ...numbers),
    tag(7, "Data", 0, 0, 0, length, ...numbers.map(() => 0)),
  ];
  return gzipSync(Buffer.concat([...tags, Buffer.of(0)]));
}

test("an import tells what it replaced, left out and did not know", async ({ host, join }) => {
  const { cluster, url } = await host();
  const { page } = await join(url, "Ada", { viewport: { width: 560, height: 360 } });
  const bo = new Client(cluster.url);
  const { player_id } = await bo.guest("Bo");
  await cluster.admin("/api/admin/credits/grant", { player_id, amount: 1000 });
  const body = { name: "Meadow", size_tier: "plot", coord_x: 9000, coord_y: 0 };
  const { id } = await unwrap(bo.api.POST("/api/zones", { body }));
  const ada = await unwrap(bo.api.GET("/api/players", { params: { query: { name: "Ada" } } }));
  const params = { path: { id, player: ada.player_id } };
  await unwrap(bo.api.PUT("/api/zones/{id}/members/{player}", { params, body: { roles: ["admin"] } }));

  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await page.keyboard.press("z");
  await press("Details");
  await press("Builds");
  const [glass, poppy, unused] = [20, 38, 253];
  const buffer = schematic([glass, glass, poppy, unused]);
  await page.getByLabel("File").setInputFiles({ name: "row.schematic", mimeType: "", buffer });
  await press("Import");
  await expect(page.locator(".news")).toContainText("3 blocks imported");
  await expect(page.getByText("The file has 4 blocks in all.")).toBeVisible();
  for (const [title, firstRow] of [
    ["Replaced: 3 blocks", /glass → clear_glass\s*2/],
    ["Left out: 1 block", /poppy\s*1/],
    ["Unknown, so guessed: 1 block", /number:253\s*1/],
  ] as const) {
    await page.getByText(title).click();
    await expect(page.locator("details", { hasText: title }).getByRole("listitem").first()).toHaveText(
      firstRow,
    );
  }
});
