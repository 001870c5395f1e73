/** Shows the game's name, tagline, logo and backdrop on the entry screen. */

import type { ArtFile, Client, Game, GameChoice } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { applyTheme, STOCK_ICON } from "../theme.ts";
import { paintBackdrop } from "./backdrop.ts";
import "./title.css";

export class Title {
  private readonly screen = byId("entry");
  private readonly heading = find(this.screen, "h1");
  private readonly tagline = find(this.screen, ".tagline");
  private readonly stockTagline = this.tagline.textContent;
  private readonly picture = make("img", "title-picture");
  private readonly closed = new AbortController();
  private which: GameChoice | undefined;
  private revision: number | undefined;
  private hasLandscape = false;

  constructor(private readonly client: Client) {}

  open(): void {
    Object.assign(this.picture, { alt: "", hidden: true, fetchPriority: "low" });
    this.picture.addEventListener("load", () => (this.picture.hidden = false));
    this.picture.addEventListener("error", () => this.showLandscape());
    byId("backdrop").after(this.picture);
    // An author who has saved a change comes back from their editor.
    addEventListener("focus", () => void this.refresh(), { signal: this.closed.signal });
    this.screen.classList.add("untitled");
  }

  /** Shows the game that the player is about to join. */
  async choose(which: GameChoice): Promise<void> {
    this.which = which;
    await this.refresh();
    this.screen.classList.remove("untitled");
  }

  /** A backdrop that is still on its way must not hold up the land. */
  close(): void {
    this.closed.abort();
    if (!this.picture.complete) this.picture.removeAttribute("src");
  }

  private async refresh(): Promise<void> {
    const { which } = this;
    if (!which) return;
    // The entry form says so if the server is away, or if the address names no zone.
    const game = await this.client.game(which).catch(() => undefined);
    if (this.closed.signal.aborted || which !== this.which) return;
    if (game && game.revision !== this.revision) this.show(game);
    if (this.revision === undefined) this.showLandscape();
  }

  private show(game: Game): void {
    const { tagline, logo, backdrop } = game.presentation.theme;
    this.revision = game.revision;
    applyTheme(game);
    this.heading.replaceChildren(logoOf(logo), make("span", "", game.name));
    this.heading.style.setProperty("--letters", String(game.name.length));
    this.tagline.textContent = tagline ?? this.stockTagline;
    if (backdrop) this.picture.src = backdrop.url;
    else this.showLandscape();
  }

  private showLandscape(): void {
    this.picture.hidden = true;
    if (!this.hasLandscape) paintBackdrop(byId("backdrop"));
    this.hasLandscape = true;
  }
}

function find(screen: HTMLElement, selector: string): HTMLElement {
  const found = screen.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`the entry screen has no ${selector}`);
  return found;
}

function logoOf(file: ArtFile | undefined): HTMLImageElement {
  return Object.assign(make("img", file ? "logo" : ""), { alt: "", src: file?.url ?? STOCK_ICON });
}
