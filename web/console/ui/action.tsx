/** A button that asks before it changes anything, and shows the server's refusal in place. */

import type { Api } from "@hexshard/sdk";
import type { LucideIcon } from "lucide-preact";
import { type ComponentChildren, createContext, type TargetedSubmitEvent } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreDoubleClick, ignoreHeldEnter } from "../../common/presses.ts";
import { isUnconfirmed, OVERTAKEN, RetryKey, wasOvertaken } from "../../common/retry.ts";
import { useOperator } from "../data/operator.ts";
import { Answers } from "./fields.tsx";
import { Problem } from "./states.tsx";

interface Question {
  /** The verb on both buttons. */
  label: string;
  title: string;
  tone?: "primary" | "danger";
  /** A name for an action that gives or makes something each time, so that a lost reply cannot make it two. */
  once?: string;
  /** Makes the call, passing on `headers`, and returns a line that says what was done. */
  run(call: { api: Api; answers: Answers; headers: Record<string, string> }): Promise<string>;
  /** What will happen, and any fields. */
  children: ComponentChildren;
}

export function Action(props: Question & { icon: LucideIcon; disabled?: boolean }) {
  const { icon: Icon, disabled, ...question } = props;
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={question.tone} disabled={disabled} onClick={() => setOpen(true)}>
        <Icon />
        {question.label}
      </button>
      {open && <Dialog question={question} onClose={() => setOpen(false)} />}
    </>
  );
}

const IncompleteContext = createContext<((isIncomplete: boolean) => void) | undefined>(undefined);

/** For a field of a dialog: keeps it from being confirmed while `isIncomplete`. */
export function useIncomplete(isIncomplete: boolean): void {
  const report = useContext(IncompleteContext);
  useLayoutEffect(() => report?.(isIncomplete), [report, isIncomplete]);
}

function Dialog({ question, onClose }: { question: Question; onClose(): void }) {
  const { api, done, warn, failed } = useOperator();
  const dialog = useRef<HTMLDialogElement>(null);
  // The verb is fixed on opening: a reload must not turn a pending Ban into an Unban.
  const [{ label, title, tone, once, run }] = useState(question);
  const [retryKey] = useState(() => new RetryKey(once));
  const [incomplete, setIncomplete] = useState(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const awaitsReply = useRef(false);
  const titleId = useId();
  const close = () => dialog.current?.close();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // Cancel, Escape and the browser's Back all end here.
    return () => {
      if (awaitsReply.current)
        warn(`${label} was already sent, and cannot be called off. Waiting for the reply…`);
    };
  }, []);

  function explain(cause: unknown): string {
    if (wasOvertaken(cause)) return OVERTAKEN;
    const why = failed(cause);
    return isUnconfirmed(cause) ? `Not confirmed: ${why}. It is safe to try again.` : `Refused: ${why}.`;
  }

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (awaitsReply.current) return;
    const answers = new Answers(event.currentTarget);
    awaitsReply.current = true;
    setBusy(true);
    setError(undefined);
    try {
      done(await retryKey.send((headers) => run({ api, answers, headers })));
      close();
    } catch (cause) {
      if (dialog.current?.open) setError(explain(cause));
      else warn(`${title} — ${explain(cause)}`);
    } finally {
      awaitsReply.current = false;
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form onSubmit={submit} onInput={() => retryKey.edited()} onKeyDown={ignoreHeldEnter}>
        <h2 id={titleId}>{title}</h2>
        <IncompleteContext.Provider value={setIncomplete}>{question.children}</IncompleteContext.Provider>
        {error && <Problem>{error}</Problem>}
        <footer>
          {busy && <p class="dim">Sent. Waiting for the reply…</p>}
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button
            class={tone === "danger" ? "danger solid" : "primary"}
            disabled={incomplete}
            aria-disabled={busy}
            onClick={ignoreDoubleClick}
          >
            {label}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
