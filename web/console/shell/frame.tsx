/** The menu, around whichever page the address names. */

import { Gamepad2, LogOut } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { ROOT } from "../data/operator.ts";
import { linkTo, useRoute } from "../data/route.ts";
import logo from "../../game/icon.svg";
import { PAGES } from "./pages.ts";

export function Frame({ onSignOut }: { onSignOut(): void }) {
  const route = useRoute();
  const page = PAGES.find(({ path }) => path === route.page) ?? PAGES[0];
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${page.name} · Hexshard console`;
    main.current?.focus();
    // On a phone the menu is wider than the screen.
    document.querySelector(".menu [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [page]);

  return (
    <div class="frame">
      <div class="brand">
        <img src={logo} alt="" width="26" height="26" />
        Hexshard
      </div>
      <nav class="menu" aria-label="Console">
        {PAGES.map(({ path, name, icon: Icon }) => (
          <a key={path} href={linkTo(path)} aria-current={path === page.path ? "page" : undefined}>
            <Icon />
            {name}
          </a>
        ))}
      </nav>
      <div class="exits">
        <a href={ROOT.href} target="_blank" rel="noopener">
          <Gamepad2 />
          Play
        </a>
        <button type="button" onClick={onSignOut}>
          <LogOut />
          Sign out
        </button>
      </div>
      <main key={page.path} ref={main} tabIndex={-1}>
        <page.view route={route} />
      </main>
    </div>
  );
}
