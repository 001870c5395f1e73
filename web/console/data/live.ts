/** Data that keeps itself fresh while it is on screen. */

import type { Api } from "@hexshard/sdk";
import { useEffect, useState } from "preact/hooks";
import { useOperator } from "./operator.ts";

/** `data` is the last good reply. It stays through an error, and while new inputs load. */
export interface Live<Data> {
  readonly data?: Data;
  readonly error?: string;
}

const RETRY_MS = 2000;

/**
 * Loads at once, when an input changes, after each of the operator's actions and `everyMs` after each
 * reply, so that a slow server is never asked twice at a time. A hidden tab asks for nothing.
 */
export function useLive<Data>(
  load: (api: Api) => Promise<Data>,
  inputs: unknown[],
  everyMs?: number,
): Live<Data> {
  const { api, revision, failed } = useOperator();
  const [live, setLive] = useState<Live<Data>>({});

  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    let timer: number | undefined;

    async function poll(): Promise<void> {
      if (document.hidden) {
        document.addEventListener("visibilitychange", poll, { once: true, signal });
        return;
      }
      try {
        const data = await load(api);
        if (signal.aborted) return;
        setLive({ data });
        if (everyMs !== undefined) timer = window.setTimeout(poll, everyMs);
      } catch (cause) {
        if (signal.aborted) return;
        const error = failed(cause);
        setLive(({ data }) => ({ data, error }));
        timer = window.setTimeout(poll, RETRY_MS);
      }
    }

    void poll();
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [api, revision, everyMs, ...inputs]);

  return live;
}
