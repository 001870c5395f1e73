/** Asks for the admin key, and tries it before anything else is loaded. */

import { createApi } from "@hexshard/sdk";
import type { TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { causeOf, isKeyRefusal, ROOT } from "../data/operator.ts";
import { Problem } from "../ui/states.tsx";
import logo from "../../game/icon.svg";

export function SignIn({ notice, onSignIn }: { notice?: string; onSignIn(key: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState(notice);
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => {
    document.title = "Sign in · Hexshard console";
    input.current?.focus();
  }, []);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (busy || !input.current) return;
    const key = input.current.value.trim();
    setError(undefined);
    setBusy(true);
    try {
      await createApi(ROOT, key).GET("/api/admin/log", { params: { query: { limit: 1 } } });
      onSignIn(key);
    } catch (cause) {
      setError(
        isKeyRefusal(cause)
          ? "That is not this server’s admin key."
          : `Could not sign in: ${causeOf(cause)}.`,
      );
      setBusy(false);
      input.current?.select();
    }
  }

  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src={logo} alt="" width="44" height="44" />
        <h1>Hexshard console</h1>
        <div class="field">
          <label for="admin-key">Admin key</label>
          {/* With no name, no form submission can put it in a URL. */}
          <input ref={input} id="admin-key" type="password" autocomplete="current-password" required />
        </div>
        {error && <Problem>{error}</Problem>}
        <button class="primary" aria-disabled={busy}>
          Sign in
        </button>
        <p class="dim">
          The key is <code>HEXSHARD_ADMIN_KEY</code> if you set that. Otherwise the first start wrote it to
          the server’s data folder:
        </p>
        <pre>cat hexshard-data/admin.key</pre>
        <p class="dim">It is kept in this tab until you close it or sign out.</p>
      </form>
    </main>
  );
}
