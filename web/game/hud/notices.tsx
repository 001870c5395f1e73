/** Keeps the server's and the game's notices, apart from the chat that would push them out, to be read again. */

import type { Session } from "@hexshard/sdk";
import { useChanges } from "./screen.tsx";

const MOST_KEPT = 200;
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

interface Notice {
  text: string;
  at: Date;
}

/** Returns a list that it keeps up to date, newest first. */
export function keepNotices(session: Session): readonly Notice[] {
  const notices: Notice[] = [];
  session.on("notice", (text) => {
    notices.unshift({ text, at: new Date() });
    notices.splice(MOST_KEPT);
  });
  return notices;
}

export function Notices({ session, notices }: { session: Session; notices: readonly Notice[] }) {
  useChanges((changed) => session.on("notice", changed));
  return (
    <div class="reading" tabIndex={0}>
      {notices.length === 0 && <p class="faint">There has been no notice since you joined.</p>}
      <ol class="notices">
        {notices.map((notice) => (
          <li key={notice}>
            <time class="faint">{TIME.format(notice.at)}</time> <span>{notice.text}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}
