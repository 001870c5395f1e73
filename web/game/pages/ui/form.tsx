/** Forms and buttons that change something: each asks first where it must, and shows a refusal in place. */

import { type Api, HexshardError } from "@hexshard/sdk";
import type { ComponentChildren, TargetedSubmitEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import { explainError } from "../../explain.ts";
import { usePages } from "../context.ts";
import { Filled } from "./fields.tsx";
import { Problem } from "./parts.tsx";

export interface Call {
  api: Api;
  filled: Filled;
  /** To pass on, so that another try after a lost reply takes effect once. */
  headers: Record<string, string>;
}

interface FormProps {
  label: string;
  tone?: "main" | "danger";
  /** A question to answer before anything is sent. */
  ask?: string | ((filled: Filled) => string);
  /** Whether the fields empty once it is done. */
  clears?: boolean;
  /** Returns a line that says what was done, unless that is plain to see. */
  run(call: Call): Promise<string | undefined>;
  children?: ComponentChildren;
}

/** Without fields it is just a button. */
export function Form({ label, tone, ask, clears, run, children }: FormProps) {
  const { api, done } = usePages();
  const retryKey = useRef<string>(undefined);
  const [{ question, isBusy, error }, setState] = useState<{
    question?: string;
    isBusy?: true;
    error?: string;
  }>({});

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const filled = new Filled(form);
    if (isBusy) return;
    if (ask && !question) return setState({ question: typeof ask === "string" ? ask : ask(filled) });
    setState({ isBusy: true });
    retryKey.current ??= crypto.getRandomValues(new BigUint64Array(2)).join("-");
    try {
      const outcome = await run({ api, filled, headers: { "Idempotency-Key": retryKey.current } });
      retryKey.current = undefined;
      setState({});
      if (clears) form.reset();
      if (outcome) done(outcome);
    } catch (cause) {
      const isUnknown = cause instanceof HexshardError && (cause.code === "network" || cause.status >= 500);
      if (!isUnknown) retryKey.current = undefined;
      setState({ error: explainError(cause) + (isUnknown ? " It is safe to try again." : "") });
    }
  }

  function edited() {
    retryKey.current = undefined;
    if (question) setState({});
  }

  return (
    <form class={children ? "fields" : "deed"} method="post" onSubmit={submit} onInput={edited}>
      {children}
      {error && <Problem>{error}</Problem>}
      {question && (
        <p class="question" role="alert">
          {question}
        </p>
      )}
      <div class="deeds">
        <button class={tone ?? (children ? "main" : "plain")} aria-disabled={isBusy}>
          {question ? `Yes, ${label.toLowerCase()}` : label}
        </button>
        {question && (
          <button type="button" class="plain" onClick={() => setState({})}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
