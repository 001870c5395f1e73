/**
 * Real servers for the SDK's and the pages' tests, on loopback with a temporary data folder. The binary is
 * `HEXSHARD_BIN`, by default the workspace's debug build.
 */

import { execFile } from "node:child_process";
import { constants, copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { HexshardProcess } from "./process.ts";

export const BINARY =
  process.env.HEXSHARD_BIN ?? fileURLToPath(new URL("../target/debug/hexshard", import.meta.url));

export interface ClusterOptions {
  /** For `serve` or `api`. */
  args?: string[];
  /** For every process. Rate limits are off unless this says otherwise. */
  env?: Record<string, string>;
}

export class Cluster {
  readonly adminKey = crypto.randomUUID();
  /** The `serve` or `api` process. */
  readonly control: HexshardProcess;
  readonly #nodes = new Map<string, HexshardProcess>();
  readonly #env: NodeJS.ProcessEnv;

  private constructor(
    private readonly folder: string,
    command: "serve" | "api",
    options: ClusterOptions,
  ) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("HEXSHARD_"));
    this.#env = {
      ...Object.fromEntries(inherited),
      HEXSHARD_ADMIN_KEY: this.adminKey,
      HEXSHARD_SERVER_KEY: crypto.randomUUID(),
      HEXSHARD_RATE_LIMITS: "off",
      ...options.env,
    };
    this.control = this.#process([command, "--data", join(folder, "data"), ...(options.args ?? [])]);
  }

  /** Control and one node in one process. */
  static serve(options: ClusterOptions = {}): Promise<Cluster> {
    return Cluster.#start("serve", [], options);
  }

  /** `api`, and a `node` process for each name. */
  static withNodes(names: string[], options: ClusterOptions = {}): Promise<Cluster> {
    return Cluster.#start("api", names, options);
  }

  static async #start(command: "serve" | "api", nodes: string[], options: ClusterOptions): Promise<Cluster> {
    const cluster = new Cluster(await mkdtemp(join(tmpdir(), "hexshard-")), command, options);
    try {
      // A copy, so that a restart runs the same program even if Cargo has built another.
      await copyFile(BINARY, join(cluster.folder, "hexshard"), constants.COPYFILE_FICLONE);
      await cluster.control.start();
      for (const name of nodes) await cluster.addNode(name);
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  /** Control's, with no slash at the end. */
  get url(): string {
    return this.control.url;
  }

  node(name: string): HexshardProcess {
    const node = this.#nodes.get(name);
    if (!node) throw new Error(`this cluster has no node named ${name}`);
    return node;
  }

  addNode(name: string, args: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<HexshardProcess> {
    const node = this.#process(["node", "--url", this.url, "--name", name, ...args], env);
    this.#nodes.set(name, node);
    return node.start();
  }

  /** Calls a route with the admin key: by default a POST if there is a body, else a GET. Throws if it is refused. */
  async admin<Reply>(path: string, body?: object, method = body ? "POST" : "GET"): Promise<Reply> {
    const response = await fetch(this.url + path, {
      method,
      headers: { Authorization: `Bearer ${this.adminKey}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Reply;
  }

  /** Makes a level world whose first free cell is at height 32, and returns its id. */
  async flatWorld(settings: object = {}): Promise<string> {
    const terrain = { generator: "flat", height: 32 };
    const world = { name: `Flat ${crypto.randomUUID()}`, hex_radius: 32, rings: 1, terrain, ...settings };
    return (await this.admin<{ id: string }>("/api/admin/worlds", world)).id;
  }

  /** Adds the game in a folder, or replaces the one of its name. */
  async publish(game: string): Promise<void> {
    const args = ["publish", game, "--add", "--url", this.url];
    await promisify(execFile)(join(this.folder, "hexshard"), args, { cwd: this.folder, env: this.#env });
  }

  /** Publishes the game with these lines as its only script, and any parts of its manifest replaced. */
  async rewriteGame(lines: string[], parts: object = {}): Promise<number> {
    const { bundle } = await this.admin<{ bundle: { manifest: object } }>("/api/game/bundle");
    const scripts = { "scripts/main.luau": lines.join("\n") };
    const changed = { ...bundle, scripts, manifest: { ...bundle.manifest, ...parts } };
    return (await this.admin<{ revision: number }>("/api/admin/game", changed, "PUT")).revision;
  }

  /** Changes the database behind control's back, for data that only an earlier release could store. */
  async sql(statement: string): Promise<void> {
    const database = join(this.folder, "data", "hexshard.db");
    await promisify(execFile)("sqlite3", ["-cmd", ".timeout 10000", database, statement]);
  }

  /** Kills every process and removes the data. */
  async stop(): Promise<void> {
    await Promise.all([this.control, ...this.#nodes.values()].map((each) => each.kill()));
    await rm(this.folder, { recursive: true, force: true });
  }

  #process(args: string[], env: NodeJS.ProcessEnv = {}): HexshardProcess {
    const options = { cwd: this.folder, env: { ...this.#env, ...env } };
    return new HexshardProcess(join(this.folder, "hexshard"), args, options);
  }
}
