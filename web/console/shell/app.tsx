/** Holds the admin key, and shows the sign-in form or the console. */

import "./shell.css";
import { createApi } from "@hexshard/sdk";
import { CircleCheck, TriangleAlert, X } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { causeOf, isKeyRefusal, type Operator, OperatorContext, ROOT } from "../data/operator.ts";
import { IconButton } from "../ui/parts.tsx";
import { Frame } from "./frame.tsx";
import { SignIn } from "./sign-in.tsx";

/** Named for the prefix too, as two clusters may share an origin. */
const STORED_KEY = `hexshard:admin-key:${ROOT.pathname}`;
const TOAST_MS = 5000;

export function App() {
  const [adminKey, setAdminKey] = useState(() => sessionStorage.getItem(STORED_KEY));
  const [notice, setNotice] = useState<string>();

  function signIn(key: string) {
    sessionStorage.setItem(STORED_KEY, key);
    setAdminKey(key);
  }

  function signOut(why?: string) {
    sessionStorage.removeItem(STORED_KEY);
    setAdminKey(null);
    setNotice(why);
  }

  if (adminKey === null) return <SignIn notice={notice} onSignIn={signIn} />;
  return <SignedIn adminKey={adminKey} onSignOut={signOut} />;
}

function SignedIn({ adminKey, onSignOut }: { adminKey: string; onSignOut(why?: string): void }) {
  const api = useMemo(() => createApi(ROOT, adminKey), [adminKey]);
  const [revision, setRevision] = useState(0);
  const [toast, setToast] = useState<{ message: string; isWarning?: true }>();

  useEffect(() => {
    if (!toast || toast.isWarning) return;
    const timer = setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  const operator: Operator = {
    api,
    revision,
    done(message) {
      setToast({ message });
      setRevision((last) => last + 1);
    },
    warn: (message) => setToast({ message, isWarning: true }),
    failed(error) {
      if (isKeyRefusal(error)) onSignOut("The server no longer accepts the key that you signed in with.");
      return causeOf(error);
    },
  };

  return (
    <OperatorContext.Provider value={operator}>
      <Frame onSignOut={() => onSignOut()} />
      <div class="toasts" role="status">
        {toast && (
          <p key={revision} class={toast.isWarning && "warning"}>
            {toast.isWarning ? <TriangleAlert /> : <CircleCheck />}
            <span>{toast.message}</span>
            {toast.isWarning && <IconButton icon={X} label="Dismiss" onClick={() => setToast(undefined)} />}
          </p>
        )}
      </div>
    </OperatorContext.Provider>
  );
}
