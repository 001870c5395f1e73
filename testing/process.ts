/** One `hexshard` process that a test starts, kills and starts again. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

const START_TIMEOUT_MS = 60_000;
const LOG_CHARACTERS = 200_000;

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export class HexshardProcess {
  /** As it printed when it was ready. */
  url = "";
  /** The end of what it has written to both streams, over all its runs. */
  log = "";
  #child: ChildProcess | undefined;

  constructor(
    private readonly binary: string,
    private readonly args: string[],
    private readonly options: { cwd: string; env: NodeJS.ProcessEnv },
  ) {}

  /** On a free loopback port the first time, and on the same one after that. */
  async start(): Promise<this> {
    const listen = `127.0.0.1:${this.url ? new URL(this.url).port : 0}`;
    const child = spawn(this.binary, [...this.args, "--listen", listen], this.options);
    this.#child = child;
    running.add(child);
    child.on("exit", () => running.delete(child));
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => (this.log = (this.log + text).slice(-LOG_CHARACTERS)));
    }
    this.url = await new Promise((resolve, reject) => {
      const fail = (why: string) => reject(new Error(`hexshard ${this.args[0]} ${why}:\n${this.log}`));
      setTimeout(fail, START_TIMEOUT_MS, "did not get ready").unref();
      child.on("error", reject).on("close", () => fail("ended before it was ready"));
      let printed = "";
      child.stdout.on("data", (text) => {
        const url = /listening on (\S+)\s/.exec((printed += text))?.[1];
        if (url) resolve(url.replace(/\/$/, ""));
      });
    });
    return this;
  }

  /** Sends a signal and waits for nothing: for SIGSTOP and SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  /** Resolves once the process has ended. */
  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const child = this.#child;
    if (!child || !running.has(child)) return;
    child.kill(signal);
    await once(child, "exit");
  }

  /** A crash and a new start, with the same data and port. */
  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }
}
