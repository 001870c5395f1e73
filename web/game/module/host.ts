/** Loads, starts and ends each version of a game's module, and finds out which faults are its own. */

import type { ArtFile } from "@hexshard/sdk";
import type { Start } from "../../../crates/rules/client/client.d.ts";
import { Faults, lineIn } from "./faults.ts";
import { Lifetime } from "./lifetime.ts";
import "./module.css";
import { type PageParts, pageFor } from "./page.ts";

export class ModuleHost {
  private readonly faults = new Faults();
  /** The id of the latest file that was asked for. */
  private wanted: string | undefined;
  private hasFailed = false;
  private loads = 0;
  private running: Lifetime | undefined;

  constructor(private readonly parts: PageParts) {}

  /** The last version runs on until this one has come, so that no event falls between them. */
  async run(file: ArtFile | undefined): Promise<void> {
    // A failure may have been the network's, or another file's, so each reload of the game tries again.
    if (file?.id === this.wanted && !this.hasFailed) return;
    [this.wanted, this.hasFailed] = [file?.id, false];
    const load = ++this.loads;
    if (!file) return this.end();
    // The fragment has an earlier version evaluated afresh if it returns, and still lets it come from the cache.
    const url = `${file.url}#${load}`;
    try {
      const exports = await importModule(url);
      if (load === this.loads) await this.start(exports.default, url);
    } catch (fault) {
      const line =
        lineIn(fault, url) ?? (fault instanceof SyntaxError ? await syntaxErrorLine(url) : undefined);
      if (load !== this.loads) return;
      this.end();
      this.faults.report(fault, line);
      this.hasFailed = true;
    }
  }

  private async start(start: unknown, url: string): Promise<void> {
    if (typeof start !== "function") throw new TypeError("its default export must be a function");
    this.end();
    const lifetime = new Lifetime((fault) => this.faults.report(fault, lineIn(fault, url)));
    this.running = lifetime;
    this.watchStrays(url, lifetime.signal);
    const cleanUp = await (start as Start)(pageFor(this.parts, lifetime));
    if (typeof cleanUp === "function") lifetime.defer(cleanUp as () => unknown);
  }

  /** The old version's faults go first, so that one in its clean-up stays to be seen. */
  private end(): void {
    this.faults.clear();
    this.running?.end();
    this.running = undefined;
  }

  /** Faults in the module's own timers, DOM listeners and promises reach only the window. */
  private watchStrays(url: string, signal: AbortSignal): void {
    const claim = (event: Event, fault: unknown, line = lineIn(fault, url)) => {
      if (line === undefined) return;
      event.preventDefault();
      this.faults.report(fault, line);
    };
    addEventListener("error", (event) => claim(event, event.error, lineOf(event, url)), { signal });
    addEventListener("unhandledrejection", (event) => claim(event, event.reason), { signal });
  }
}

/** A browser's own words for an import that fails name neither the import nor a remedy that works here. */
async function importModule(url: string): Promise<{ default?: unknown }> {
  try {
    return await import(/* @vite-ignore */ url);
  } catch (cause) {
    if (!(cause instanceof TypeError) || lineIn(cause, url) !== undefined) throw cause;
    const advice = "It must be one file that imports nothing: bundle it, and use page.three for three.js";
    throw new Error(`it could not be loaded. ${advice}`, { cause });
  }
}

/** Browsers differ in whether a file's name keeps its fragment. */
function lineOf({ filename, lineno }: ErrorEvent, url: string): number | undefined {
  return filename.split("#")[0] === url.split("#")[0] ? lineno : undefined;
}

/** `import()` does not say where a syntax error is. A script element for the same module does, to the window. */
function syntaxErrorLine(url: string): Promise<number | undefined> {
  const script = Object.assign(document.createElement("script"), { type: "module", src: url });
  const done = new AbortController();
  return new Promise<number | undefined>((resolve) => {
    const hear = (event: ErrorEvent) => {
      const line = lineOf(event, url);
      if (line === undefined) return;
      event.preventDefault();
      resolve(line);
    };
    addEventListener("error", hear, { signal: done.signal });
    script.onload = script.onerror = () => resolve(undefined);
    document.head.append(script);
  }).finally(() => {
    done.abort();
    script.remove();
  });
}
