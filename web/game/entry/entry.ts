/** The screen before the world: who plays, and where. */

import { type Client, type GameChoice, HexshardError, type JoinOptions, type Schemas } from "@hexshard/sdk";
import { setInAddress } from "../address.ts";
import { byId, make, showText } from "../dom.ts";
import { explainError } from "../explain.ts";
import { type Guest, guestsBesides, keepGuest } from "./guests.ts";
import { askToLeaveGuest } from "./question.ts";
import { WorldChoice } from "./worlds.ts";

const MODES = {
  returning: { link: "Back", button: "Play" },
  guest: { link: "Play as a new guest", button: "Play" },
  login: { link: "Log in", button: "Log in and play" },
  register: { link: "Create an account", button: "Create account and play" },
};
type Mode = keyof typeof MODES;

export class Entry {
  private readonly name = byId<HTMLInputElement>("name");
  private readonly password = byId<HTMLInputElement>("password");
  private readonly world: WorldChoice;
  private readonly button = byId<HTMLButtonElement>("play");
  private readonly problem = byId("entry-problem");
  private readonly note = make("p", "tagline");
  private mode: Mode = "guest";
  /** Whose login the client has, once the server has said. */
  private me: Schemas["Me"] | undefined;
  private otherGuests: Guest[] = [];

  /** `enter` joins the world as the client's player, and rejects if it cannot. `preview` is told which game that would be. */
  constructor(
    private readonly client: Client,
    private readonly enter: (destination: JoinOptions) => Promise<void>,
    preview: (game: GameChoice) => void,
  ) {
    this.world = new WorldChoice(client, preview);
  }

  async open(): Promise<void> {
    byId("entry-form").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.submit();
    });
    byId("returning").after(this.note);
    this.show(this.client.login ? "returning" : "guest");
    await this.prepare(this.world.load());
  }

  /** Holds the Play button back until it is known who would play. */
  private async prepare(alongside?: Promise<void>): Promise<void> {
    this.button.disabled = true;
    const listing = guestsBesides(this.client.login?.player_id).then((guests) => (this.otherGuests = guests));
    const outcomes = await Promise.allSettled([alongside, this.greet()]);
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (failure) this.complain(failure.reason);
    this.world.show(this.me?.zone_id ?? undefined);
    await listing;
    this.showChoices();
    this.button.disabled = false;
    if (this.mode === "returning") this.button.focus();
  }

  private async greet(): Promise<void> {
    this.me = undefined;
    if (!this.client.login) return;
    this.me = await this.client.me();
    if (this.me.guest) keepGuest(this.client.login);
    byId("returning-name").textContent = this.me.name;
  }

  private show(mode: Mode): void {
    this.mode = mode;
    const hasPassword = mode === "login" || mode === "register";
    byId("returning").hidden = mode !== "returning";
    byId("name-row").hidden = mode === "returning";
    byId("name-label").textContent = hasPassword ? "Name" : "Your name (optional)";
    byId("password-row").hidden = !hasPassword;
    this.name.required = this.password.required = hasPassword;
    this.password.autocomplete = mode === "register" ? "new-password" : "current-password";
    this.button.textContent = MODES[mode].button;
    this.problem.hidden = true;
    this.showChoices();
    // On a phone, focus would raise the keyboard over the Play button.
    if (matchMedia("(pointer: fine)").matches) this.name.focus();
  }

  private showChoices(): void {
    const upgraded = this.mode === "register" && this.me?.guest ? this.me.name : undefined;
    showText(this.note, upgraded && `The account keeps all that ${upgraded} has.`);
    this.name.placeholder = upgraded ?? "";
    if (upgraded) this.name.required = false;
    const others = (Object.keys(MODES) as Mode[]).filter((other) => other !== this.mode);
    const offered = others.filter((other) => other !== "returning" || this.client.login);
    const guests = this.otherGuests.filter(({ login }) => login.player_id !== this.client.login?.player_id);
    byId("entry-modes").replaceChildren(
      ...offered.map((other) => link(MODES[other].link, () => this.show(other))),
      ...guests.map((guest) => link(`Continue as ${guest.name}`, () => this.switchTo(guest))),
    );
  }

  private switchTo({ name, login }: Guest): void {
    if (this.button.disabled) return;
    this.client.login = login;
    byId("returning-name").textContent = name;
    this.show("returning");
    void this.prepare();
  }

  private async submit(): Promise<void> {
    this.button.disabled = true;
    this.problem.hidden = true;
    try {
      if (await this.mayGoOn()) {
        this.button.textContent = "Joining…";
        await this.logIn();
        await this.goIn();
        byId("entry").remove();
      }
    } catch (error) {
      this.complain(error);
    }
    this.button.disabled = false;
  }

  private async mayGoOn(): Promise<boolean> {
    if (this.mode === "returning") return true;
    // The server may have been away when the screen opened, and the login may be a guest's.
    if (!this.me) await this.greet().catch((error: unknown) => this.passOverBan(error));
    return this.me?.guest && this.mode !== "register" ? askToLeaveGuest(this.me.name) : true;
  }

  /** A banned player's login must not keep others from this browser. It may be a guest's, and the ban may end. */
  private passOverBan(error: unknown): void {
    if (!(error instanceof HexshardError && error.code === "banned")) throw error;
    if (this.client.login) keepGuest(this.client.login);
  }

  private async goIn(): Promise<void> {
    const { destination } = this.world;
    try {
      await this.enter(destination);
    } catch (error) {
      if (destination.zone === undefined) throw error;
      setInAddress("zone", undefined);
      throw new Error(`${explainError(error)} Play again to start in the world.`, { cause: error });
    }
  }

  private async logIn(): Promise<void> {
    if (this.mode === "returning") return;
    const name = this.name.value.trim();
    const [before, login] = [this.me, this.client.login];
    if (this.mode === "guest") keepGuest(await this.client.guest(name || undefined));
    else if (this.mode === "login") await this.client.logIn(name, this.password.value);
    else if (before?.guest) await this.client.upgrade(this.password.value, name || undefined);
    else await this.client.register(name, this.password.value);
    if (before?.guest && login) this.otherGuests.unshift({ name: before.name, login });
    // Should the join fail, the next try must not make the account again.
    this.mode = "returning";
    this.password.value = "";
    await this.greet();
  }

  private complain(error: unknown): void {
    const hasEnded = this.mode === "returning" && !this.client.login;
    if (!this.client.login) this.me = undefined;
    this.show(hasEnded ? "login" : this.mode);
    const ended = "The server no longer knows your saved login. Log in again, or play as a new guest.";
    showText(this.problem, hasEnded ? ended : explainError(error));
  }
}

function link(label: string, follow: () => void): HTMLElement {
  const button = make("button", "", label);
  button.type = "button";
  button.addEventListener("click", follow);
  return button;
}
