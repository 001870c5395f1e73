/** A button that asks before it changes anything, and shows the server's refusal in place. */

import { type Api, HexshardError } from "@hexshard/sdk";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, TargetedSubmitEvent } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useOperator } from "../data/operator.ts";
import { Answers } from "./fields.tsx";
import { Problem } from "./states.tsx";

interface Question {
  /** The verb on both buttons. */
  label: string;
  title: string;
  tone?: "primary" | "danger";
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

function Dialog({ question, onClose }: { question: Question; onClose(): void }) {
  const { api, done, failed } = useOperator();
  const dialog = useRef<HTMLDialogElement>(null);
  // The verb is fixed on opening: a reload must not turn a pending Ban into an Unban.
  const [{ label, title, tone, run }] = useState(question);
  // A second try after a lost reply carries the same key, so that it takes effect once.
  const retryKey = useRef(newKey());
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const titleId = useId();
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (busy) return;
    const answers = new Answers(event.currentTarget);
    setBusy(true);
    try {
      done(await run({ api, answers, headers: { "Idempotency-Key": retryKey.current } }));
      close();
    } catch (cause) {
      const refused = cause instanceof HexshardError && cause.status >= 400 && cause.status < 500;
      if (refused) retryKey.current = newKey();
      setError(
        refused ? `Refused: ${failed(cause)}.` : `Not confirmed: ${failed(cause)}. It is safe to try again.`,
      );
    } finally {
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form onSubmit={submit} onInput={() => (retryKey.current = newKey())}>
        <h2 id={titleId}>{title}</h2>
        {question.children}
        {error && <Problem>{error}</Problem>}
        <footer>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button class={tone === "danger" ? "danger solid" : "primary"} aria-disabled={busy}>
            {label}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
