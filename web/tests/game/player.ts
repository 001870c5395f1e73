/** One person at one browser. They see only what the page shows, and act only through its controls. */

import { HexGrid, type Schemas } from "@hexshard/sdk";
import { type CDPSession, expect, type Locator, type Page } from "@playwright/test";
import type { Cluster } from "../../../testing/cluster.ts";

/** How far the view turns for a pixel of dragging. */
const DEGREES_PER_PX = (0.005 * 180) / Math.PI;
const EYE_HEIGHT = 1.62;

export type Point = [x: number, y: number, z: number];

const numbersIn = (text: string) => (text.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);

export class Player {
  /** Console errors and uncaught exceptions. */
  readonly errors: string[] = [];
  /** Errors that the test has caused on purpose. */
  readonly expectedErrors: RegExp[] = [
    // The tests' hexes are so small that the view reaches past their neighbours, until the server has said no.
    /status of 403 .*\/api\/zones\/w[^/]+\/chunks/,
  ];
  loads = 0;
  private screen: CDPSession | undefined;

  constructor(readonly page: Page) {
    page.on("console", (line) => {
      // A shader's or the GPU's complaints come as warnings.
      const isBad = line.type() === "error" || /GL_INVALID|INVALID_(OPERATION|VALUE|ENUM)/.test(line.text());
      if (isBad) this.errors.push(`${line.text()} (${line.location().url})`);
    });
    page.on("pageerror", (error) => this.errors.push(String(error.stack)));
    page.on("load", () => this.loads++);
  }

  get chat(): Locator {
    return this.page.getByRole("log");
  }

  /** The browser itself logs each connection that fails, which no page can prevent. */
  expectFailedConnectionsTo(url: string): void {
    const host = new URL(url).host.replaceAll(".", "\\.");
    this.expectedErrors.push(
      new RegExp(`^WebSocket connection to 'ws://${host}/[^']*' failed`),
      new RegExp(`^Failed to establish a connection to https://${host}/`),
      new RegExp(`^Failed to load resource: net::ERR_(CONNECTION_\\w+|EMPTY_RESPONSE) \\(http://${host}/`),
    );
  }

  /** Presses the entry screen's button, and waits to be in the world with the info panel open. */
  async play(button = "Play"): Promise<void> {
    await this.page.getByRole("button", { name: button, exact: true }).click();
    await expect(this.page.locator("#view")).toBeVisible();
    await expect(this.page.getByText("Loading the land")).toBeHidden();
    await this.page.keyboard.press("i");
  }

  /** A row of the info panel. */
  detail(label: string): Locator {
    return this.page.locator(`#details dt:text-is("${label}") + dd`);
  }

  async read(label: string): Promise<number[]> {
    return numbersIn(await this.detail(label).innerText());
  }

  tag(name: string): Locator {
    return this.page.locator(".tag").getByText(name, { exact: true });
  }

  async say(line: string): Promise<void> {
    await this.page.keyboard.press("Enter");
    await this.page.getByLabel("Message").fill(line);
    await this.page.keyboard.press("Enter");
  }

  /** Holds a key until a check passes. */
  async holdUntil(key: string, check: () => Promise<unknown>): Promise<void> {
    await this.page.keyboard.down(key);
    await check();
    await this.page.keyboard.up(key);
  }

  async walk(key: string, metres: number): Promise<void> {
    const [x, , z] = await this.read("Position");
    const walked = async () => this.read("Position").then((now) => Math.hypot(now[0] - x, now[2] - z));
    await this.holdUntil(key, () => expect.poll(walked, { intervals: [50] }).toBeGreaterThan(metres));
  }

  /** Walks in short steps until a point is near, however slowly the page answers. */
  async creepUpTo([x, y, z]: number[], metres: number): Promise<void> {
    await expect(async () => {
      const here = await this.read("Position");
      if (Math.hypot(x - here[0], z - here[2]) < metres) return;
      await this.face([x, y + EYE_HEIGHT, z]);
      await this.page.keyboard.press("w", { delay: 150 });
      throw new Error("still walking");
    }).toPass({ intervals: [400] });
  }

  /** Turns to a point by dragging. It looks again after each drag, as the body may still be moving. */
  async face(point: Point): Promise<void> {
    await expect(async () => {
      const [[x, y, z], [yaw, pitch]] = [await this.read("Position"), await this.read("Facing")];
      const [dx, dy, dz] = [point[0] - x, point[1] - y - EYE_HEIGHT, point[2] - z];
      const right = (((Math.atan2(dz, dx) * 180) / Math.PI - yaw + 540) % 360) - 180;
      const up = (Math.atan2(dy, Math.hypot(dx, dz)) * 180) / Math.PI - pitch;
      if (Math.hypot(right, up) < 2) return;
      await this.drag(right / DEGREES_PER_PX, -up / DEGREES_PER_PX);
      await expect(this.detail("Facing")).not.toHaveText(`${yaw}°, tilt ${pitch}°`);
      throw new Error("still turning");
    }).toPass({ intervals: [50] });
  }

  /** Turns to a neighbour of the spawn hex that another node runs, and returns its server. */
  async faceAnotherNode(cluster: Cluster, world: string): Promise<Schemas["ServerInfo"]> {
    const node = await this.detail("Node").innerText();
    // The hexes are small, so several neighbours wake, and control shares them out between the nodes.
    let beyond!: Schemas["ServerInfo"];
    await expect(async () => {
      const { servers } = await cluster.admin<Schemas["ServerList"]>(`/api/admin/servers?world_id=${world}`);
      beyond = servers.find((server) => server.node !== node)!;
      expect(beyond).toBeDefined();
    }).toPass();
    const centre = new HexGrid(32).centre({ q: beyond.q!, r: beyond.r! });
    await this.face([centre.x, 33, centre.z + 4]);
    return beyond;
  }

  /** Presses a button in the menu of the game's commands. */
  async command(label: string): Promise<void> {
    await this.page.keyboard.press("b");
    await this.page.getByRole("button", { name: label, exact: true }).click();
  }

  /** Puts fingers on a touch screen or moves them. `touchEnd` lifts them all. */
  async touch(type: "touchStart" | "touchMove" | "touchEnd", ...points: number[][]): Promise<void> {
    this.screen ??= await this.page.context().newCDPSession(this.page);
    const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
    await this.screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  }

  /** Presses with a second finger, drags it if there are two points, and lifts it. The thumb stays down. */
  async touchBeside(thumb: number[], from: number[], to = from): Promise<void> {
    await this.touch("touchStart", thumb, from);
    if (to !== from) await this.touch("touchMove", thumb, to);
    const touchPoints = [{ x: to[0], y: to[1], id: 1 }];
    await this.screen!.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints });
  }

  async tapBeside(thumb: number[], control: Locator): Promise<void> {
    const { x, y, width, height } = (await control.boundingBox())!;
    await this.touchBeside(thumb, [x + width / 2, y + height / 2]);
  }

  /** Holds the stick forward, and returns where the finger is. */
  async pushStick(): Promise<number[]> {
    const { x, y, width, height } = (await this.page.getByLabel("Walk").boundingBox())!;
    const [middle, ahead] = [0.5, 0.2].map((down) => [x + width / 2, y + height * down]);
    await this.touch("touchStart", middle);
    await this.touch("touchMove", ahead);
    return ahead;
  }

  /** Without a captured mouse, a click acts on whatever is under the crosshair. */
  async click(button: "left" | "right"): Promise<void> {
    await this.page.mouse.click(...this.middle(), { button });
  }

  /** The mean red, green and blue of what is drawn around the crosshair. */
  async colourAhead(): Promise<number[]> {
    const [x, y] = this.middle();
    const png = await this.page.screenshot({ clip: { x: x - 16, y: y - 16, width: 32, height: 32 } });
    return this.page.evaluate(
      async (bytes) => {
        const painter = new OffscreenCanvas(32, 32).getContext("2d")!;
        painter.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        const { data } = painter.getImageData(0, 0, 32, 32);
        return [0, 1, 2].map((channel) =>
          data.reduce((sum, value, n) => sum + (n % 4 === channel ? value / 1024 : 0), 0),
        );
      },
      [...png],
    );
  }

  private middle(): [number, number] {
    const { width, height } = this.page.viewportSize()!;
    return [width / 2, height / 2];
  }

  private async drag(dx: number, dy: number): Promise<void> {
    const [x, y] = this.middle();
    const within = (change: number, most: number) => Math.round(Math.max(Math.min(change, most), -most));
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + within(dx, x - 1), y + within(dy, y - 1));
    await this.page.mouse.up();
  }
}
