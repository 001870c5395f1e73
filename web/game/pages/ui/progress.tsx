/** A bar for a file on its way to the server. */

import type { UploadOptions } from "@hexshard/sdk";
import { useState } from "preact/hooks";

/** `working` says what the server does once it has the whole file. */
export function useProgress(working: string) {
  const [share, setShare] = useState<number>();
  async function track<Reply>(send: (options: UploadOptions) => Promise<Reply>): Promise<Reply> {
    setShare(0);
    try {
      return await send({ onProgress: setShare });
    } finally {
      setShare(undefined);
    }
  }
  const bar = share !== undefined && (
    <label class="wide">
      <span>{share < 1 ? `Sending, ${Math.floor(share * 100)}%` : working}</span>
      {share < 1 ? <progress key="sending" value={share} /> : <progress key="working" />}
    </label>
  );
  return { track, bar };
}
