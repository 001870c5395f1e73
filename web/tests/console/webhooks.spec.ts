import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test.use({ nodes: [] });

test("an operator adds a webhook, sees it fail, clears its queue and deletes it", async ({ desk, page }) => {
  let status = 500;
  const taken: { headers: IncomingHttpHeaders; body: string }[] = [];
  const receiver = createServer(async (request, response) => {
    const body = await text(request);
    if (status === 200) taken.push({ headers: request.headers, body });
    // So that only the operator brings the next try about.
    response.writeHead(status, { "Retry-After": "600" }).end();
  });
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = receiver.address() as AddressInfo;

  await desk.signIn("#/webhooks");
  await page.getByRole("button", { name: "Add webhook" }).click();
  await desk.dialog.getByLabel("URL", { exact: true }).fill(`http://127.0.0.1:${port}/hooks/hidden-token`);
  await expect(desk.dialog.getByRole("button", { name: "Add webhook" })).toBeDisabled();
  await desk.dialog.getByLabel("Sign-ups").check();
  await desk.dialog.getByLabel("Other topics").fill("war.*, peace");
  await desk.confirm("Add webhook");
  const secret = await page.getByRole("textbox", { name: "Secret" }).inputValue();
  await page.getByRole("button", { name: "Done" }).click();
  const card = page.getByRole("region", { name: /^Webhook/ });
  await expect(card).toContainText("player.signed_up");
  await expect(card).toContainText("war.*");
  expect(await page.content()).not.toMatch(/hidden-token|whsec_/);

  await desk.act("Send a test");
  await desk.guest("<b>Ada");
  await expect(card.getByRole("alert")).toContainText("500");
  await expect(desk.fact("Waiting")).toHaveText("2");
  await card.getByRole("link", { name: "Deliveries" }).click();
  await desk.act("Skip one");
  await expect(page.locator("tbody tr")).toHaveText([
    /player.signed_up.*waiting.*500/,
    /webhook.test.*dropped/,
  ]);
  status = 200;
  await desk.act("Retry now");
  await expect(page.locator("tbody tr").first()).toContainText("delivered");
  await page.locator("summary").first().click();
  const [{ headers, body }] = taken;
  await expect(page.locator("pre").first()).toHaveText(body);
  const signature = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);

  await page.getByRole("link", { name: "All webhooks" }).click();
  await desk.act("Delete");
  await expect(page.getByText("No webhooks")).toBeVisible();
  receiver.close();
});
