import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test.use({ nodes: [] });

test("the API docs list every route of the server, down to nested fields", async ({ desk, page }) => {
  const { paths } = await desk.cluster.admin<{ paths: Record<string, object> }>("/openapi.json");
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes).toContain("POST /api/admin/worlds");

  await desk.signIn("#/api");
  const lines = page.locator(".endpoint > details > summary");
  await expect(lines).toHaveCount(routes.length);
  const listed = await lines.evaluateAll((all) =>
    all.map(({ children: [method, path] }) => `${method.textContent} ${path.textContent}`),
  );
  expect(listed.sort()).toEqual(routes.sort());

  await page.getByLabel("Search routes").fill("get /api/admin/nodes");
  await expect(lines).toHaveCount(1);
  await lines.press("Enter");
  await page.getByText("NodeInfo[]").click();
  await page.getByText("NodeLoad").click();
  await expect(page.getByText("commit_lag_ms")).toBeVisible();

  await page.getByLabel("Search routes").fill("no such words");
  await expect(page.getByText("No route matches")).toBeVisible();
  await desk.open("Nodes");
  await expect(page.getByText("No node is online")).toBeVisible();
});
