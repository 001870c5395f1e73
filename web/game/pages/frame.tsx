/** The dialog that holds the pages, with the way between them. */

import { render } from "preact";
import { toast } from "../hud/messages.ts";
import { type Game, type Pages, PagesContext, type Route } from "./context.ts";
import { AccountPage } from "./people/account.tsx";
import { FriendsPage } from "./people/friends.tsx";
import { GroupsPage } from "./people/groups.tsx";
import { ScoresPage } from "./scores.tsx";
import { Tabs } from "./ui/parts.tsx";
import { WalletPage } from "./wallet/page.tsx";
import { BuyPage } from "./zones/buy.tsx";
import { DirectoryPage } from "./zones/directory.tsx";
import { ZonePage } from "./zones/page.tsx";

const TABS = {
  Zones: "zones",
  Wallet: "wallet",
  Friends: "friends",
  Groups: "groups",
  Account: "account",
} as const;
const PAGES = {
  zones: DirectoryPage,
  buy: BuyPage,
  wallet: WalletPage,
  friends: FriendsPage,
  groups: GroupsPage,
  account: AccountPage,
  scores: ScoresPage,
};
const NEWS_MS = 6000;

type Tone = "plain" | "warning";

export class Frame {
  private route: Route = { page: "zones" };
  private revision = 0;
  private news: { text: string; tone: Tone } | undefined;
  private newsTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly dialog: HTMLDialogElement,
    private readonly game: Game,
  ) {}

  go(route: Route): void {
    this.route = route;
    this.news = undefined;
    this.revision++;
    this.draw();
    this.dialog.querySelector(".sheet")?.scrollTo(0, 0);
  }

  /** Says how a form's call ended, in the game if the pages have been closed meanwhile. */
  private report(text: string, tone: Tone): void {
    if (!this.dialog.open) toast(text, tone);
    this.news = { text, tone };
    this.revision++;
    clearTimeout(this.newsTimer);
    this.newsTimer = setTimeout(() => {
      this.news = undefined;
      this.draw();
    }, NEWS_MS);
    this.game.changed();
    this.draw();
  }

  private draw(): void {
    const { game, route, revision, dialog } = this;
    const pages: Pages = {
      ...game,
      api: game.client.api,
      playerId: game.client.login?.player_id ?? "",
      revision,
      go: (to) => this.go(to),
      done: (text) => this.report(text, "plain"),
      failed: (text) => this.report(text, "warning"),
    };
    const Page = route.page === "zone" ? undefined : PAGES[route.page];
    const current = Object.entries(TABS).find(([, page]) => page === route.page)?.[0] ?? "Zones";
    const pick = (name: string) => this.go({ page: TABS[name as keyof typeof TABS] });
    dialog.ariaLabel = route.page === "scores" ? "Leaderboards" : "Zones, wallet, friends and account";
    render(
      <PagesContext.Provider value={pages}>
        <header>
          {route.page === "scores" ? (
            <h2>Leaderboards</h2>
          ) : (
            <Tabs label="Pages" names={Object.keys(TABS)} current={current} onPick={pick} />
          )}
          <button type="button" class="close" aria-label="Back to the game" onClick={() => dialog.close()}>
            ×
          </button>
        </header>
        <div class="sheet">
          {Page && <Page />}
          {route.page === "zone" && <ZonePage key={route.id} id={route.id} tab={route.tab} />}
        </div>
        <div class="news" role="status">
          {this.news && <p class={this.news.tone}>{this.news.text}</p>}
        </div>
      </PagesContext.Provider>,
      dialog,
    );
  }
}
