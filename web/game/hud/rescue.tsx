/** The question before a player who is stuck is taken back to a spawn. */

import type { Session } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { ignoreDoubleClick } from "../../common/presses.ts";
import { explainError } from "../explain.ts";

export function Rescue({ session, close }: { session: Session; close(): void }) {
  const [isAsking, setAsking] = useState(false);
  const [refusal, setRefusal] = useState<string>();

  async function rescue(event: Event): Promise<void> {
    event.preventDefault();
    setAsking(true);
    setRefusal(undefined);
    try {
      await session.rescue();
      close();
    } catch (error) {
      setRefusal(explainError(error));
    }
    setAsking(false);
  }

  return (
    <form class="reading" onSubmit={(event) => void rescue(event)}>
      <p>Go back to a spawn? The game may count it as being knocked out, take a price for it, or refuse.</p>
      {refusal && (
        <p class="problem" role="alert">
          {refusal}
        </p>
      )}
      <div class="buttons">
        <button class="main" disabled={isAsking} onClick={ignoreDoubleClick}>
          Yes, take me back
        </button>
        <button class="plain" type="button" tabIndex={0} onClick={close}>
          Cancel
        </button>
      </div>
    </form>
  );
}
