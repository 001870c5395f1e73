/** Forms and buttons that change something: each asks first where it must, and shows a refusal in place. */

import type { Api } from "@hexshard/sdk";
import { type ComponentChildren, Fragment, type TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreDoubleClick, ignoreHeldEnter } from "../../../common/presses.ts";
import { isUnconfirmed, OVERTAKEN, RetryKey, wasOvertaken } from "../../../common/retry.ts";
import { explainError } from "../../explain.ts";
import { usePages } from "../context.ts";
import { Filled } from "./fields.tsx";
import { Problem } from "./parts.tsx";

export interface Call {
  api: Api;
  filled: Filled;
  /** The fields before the player changed them. */
  before: Filled;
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
  /** The stored values that the fields start from. When these change, the fields start again. */
  shows?: unknown;
  /** A name for a call that costs something each time, so that a lost reply cannot make it two. */
  once?: string;
  /** Returns a line that says what was done, unless that is plain to see. */
  run(call: Call): Promise<string | undefined>;
  children?: ComponentChildren;
}

interface State {
  /** `run` is fixed with the question, so that a reload cannot change what the player agrees to. */
  question?: { text: string; run: FormProps["run"] };
  isBusy?: true;
  error?: string;
}

function explainFailure(cause: unknown): string {
  if (wasOvertaken(cause)) return OVERTAKEN;
  return explainError(cause) + (isUnconfirmed(cause) ? " It is safe to try again." : "");
}

/** Without fields it is just a button. */
export function Form({ label, tone, ask, clears, shows, once, run, children }: FormProps) {
  const { api, done, failed } = usePages();
  const element = useRef<HTMLFormElement>(null);
  const [retryKey] = useState(() => new RetryKey(once));
  const [{ question, isBusy, error }, setState] = useState<State>({});
  const stored = JSON.stringify(shows);
  const unchanged = useRef<Filled>(undefined);
  useLayoutEffect(() => {
    if (element.current) unchanged.current = new Filled(element.current);
  }, [stored]);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const filled = new Filled(form);
    const before = unchanged.current ?? filled;
    if (isBusy) return;
    if (ask && !question) {
      return setState({ question: { text: typeof ask === "string" ? ask : ask(filled), run } });
    }
    setState({ isBusy: true });
    try {
      const outcome = await retryKey.send((headers) =>
        (question?.run ?? run)({ api, filled, before, headers }),
      );
      setState({});
      if (clears) form.reset();
      else if (unchanged.current === before) unchanged.current = filled;
      if (outcome) done(outcome);
    } catch (cause) {
      setState({ error: explainFailure(cause) });
      if (!form.closest("dialog[open]")) failed(`${label}: ${explainFailure(cause)}`);
    }
  }

  function edited() {
    retryKey.edited();
    if (question) setState({});
  }

  return (
    <form
      ref={element}
      onKeyDown={ignoreHeldEnter}
      class={children ? "fields" : "deed"}
      method="post"
      onSubmit={submit}
      onInput={edited}
    >
      <Fragment key={stored}>{children}</Fragment>
      {error && <Problem>{error}</Problem>}
      {question && (
        <p class="question" role="alert">
          {question.text}
        </p>
      )}
      <div class="deeds">
        <button
          class={tone ?? (children ? "main" : "plain")}
          aria-disabled={isBusy}
          onClick={ignoreDoubleClick}
        >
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
