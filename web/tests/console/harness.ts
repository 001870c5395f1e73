/**
 * Gives a test a real cluster, players on it and an operator's browser. The test fails on any console error
 * that it has not declared, on any request to another origin, and if the admin key is ever in a URL.
 */

import { Client, type Session } from "@hexshard/sdk";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Cluster } from "../../../testing/cluster.ts";

/** An operator at the console, and the players whom a test has let in. */
export class Desk {
  readonly expectedErrors: RegExp[] = [];
  readonly sessions: Session[] = [];
  /** Where the browser finds control. */
  url: string;

  constructor(
    readonly page: Page,
    readonly cluster: Cluster,
  ) {
    this.url = cluster.url;
  }

  async tryKey(key: string): Promise<void> {
    await this.page.getByLabel("Admin key").fill(key);
    await this.page.keyboard.press("Enter");
  }

  async signIn(route = ""): Promise<void> {
    await this.page.goto(`${this.url}/console/${route}`);
    await this.tryKey(this.cluster.adminKey);
    await expect(this.menu).toBeVisible();
  }

  get menu(): Locator {
    return this.page.getByRole("navigation", { name: "Console" });
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  async open(name: string): Promise<void> {
    await this.menu.getByRole("link", { name }).click();
    await expect(this.page.getByRole("heading", { name, level: 1 })).toBeVisible();
  }

  /** Presses a button, fills the fields of its dialog by label, and submits it. */
  async submit(label: string, fields: Record<string, string> = {}, within?: Locator): Promise<void> {
    await (within ?? this.page).getByRole("button", { name: label, exact: true }).click();
    for (const [name, value] of Object.entries(fields)) {
      await this.dialog.getByLabel(name, { exact: true }).fill(value);
    }
    await this.confirm(label);
  }

  async confirm(label: string): Promise<void> {
    await this.dialog.getByRole("button", { name: label, exact: true }).click();
  }

  /** As `submit`, and waits until the server has accepted. */
  async act(label: string, fields?: Record<string, string>, within?: Locator): Promise<void> {
    await this.submit(label, fields, within);
    await expect(this.dialog).toBeHidden();
  }

  /** The value of a named fact or figure. */
  fact(name: string, within?: Locator): Locator {
    return (within ?? this.page).locator(`dt:text-is("${name}") + dd`);
  }

  async guest(name: string): Promise<Client> {
    const client = new Client(this.cluster.url);
    await client.guest(name);
    return client;
  }

  async join(client: Client, world: string): Promise<Session> {
    const session = await client.join({ world, viewDistance: 16 });
    this.sessions.push(session);
    return session;
  }
}

export const test = base.extend<{ nodes: string[]; desk: Desk }>({
  nodes: [["alpha"], { option: true }],

  desk: async ({ page, nodes }, use) => {
    const cluster = await Cluster.withNodes(nodes);
    const desk = new Desk(page, cluster);
    const errors: string[] = [];
    const urls: string[] = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => {
      errors.push(`a script opened a dialog: ${dialog.message()}`);
      void dialog.dismiss();
    });
    page.on("request", (request) => urls.push(request.url()));
    page.on("framenavigated", (frame) => urls.push(frame.url()));

    await use(desk);

    await page.close();
    for (const session of desk.sessions) session.close();
    await cluster.stop();
    expect(errors.filter((error) => !desk.expectedErrors.some((known) => known.test(error)))).toEqual([]);
    expect(urls.filter((url) => !url.startsWith(`${desk.url}/`) || url.includes(cluster.adminKey))).toEqual(
      [],
    );
  },
});
