/** The screen before the world: who plays, and where. */

import type { Client, Destination } from "@hexshard/sdk";
import { inAddress, setInAddress } from "../address.ts";
import { byId, make, showText } from "../dom.ts";
import { explainError } from "../explain.ts";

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
  private readonly world = byId<HTMLSelectElement>("world");
  private readonly button = byId<HTMLButtonElement>("play");
  private readonly problem = byId("entry-problem");
  private readonly askedWorld = inAddress("world");
  private mode: Mode = "guest";

  /** `enter` joins the world as the client's player, and rejects if it cannot. */
  constructor(
    private readonly client: Client,
    private readonly enter: (destination: Destination) => Promise<void>,
  ) {}

  async open(): Promise<void> {
    byId("entry-form").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.submit();
    });
    this.show(this.client.login ? "returning" : "guest");
    try {
      await Promise.all([this.listWorlds(), this.greet()]);
    } catch (error) {
      this.complain(error);
    }
    this.button.disabled = false;
    if (this.mode === "returning") this.button.focus();
  }

  private async greet(): Promise<void> {
    if (this.client.login) byId("returning-name").textContent = (await this.client.me()).name;
  }

  private async listWorlds(): Promise<void> {
    const worlds = (await this.client.worlds()).filter(({ hosting }) => hosting === "nodes");
    const options = worlds.map(({ id, name }) => new Option(name, id));
    const asked = this.askedWorld;
    if (asked && !worlds.some(({ id }) => id === asked)) options.push(new Option(asked, asked));
    this.world.replaceChildren(...options);
    if (asked) this.world.value = asked;
    byId("world-row").hidden = options.length < 2;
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
    const others = (Object.keys(MODES) as Mode[]).filter((other) => other !== mode);
    const offered = others.filter((other) => other !== "returning" || this.client.login);
    byId("entry-modes").replaceChildren(...offered.map((other) => this.linkTo(other)));
    // On a phone, focus would raise the keyboard over the Play button.
    if (matchMedia("(pointer: fine)").matches) this.name.focus();
  }

  private linkTo(mode: Mode): HTMLElement {
    const link = make("button", "", MODES[mode].link);
    link.type = "button";
    link.addEventListener("click", () => this.show(mode));
    return link;
  }

  private async submit(): Promise<void> {
    this.button.disabled = true;
    this.button.textContent = "Joining…";
    this.problem.hidden = true;
    try {
      await this.logIn();
      await this.goIn();
      byId("entry").remove();
    } catch (error) {
      this.complain(error);
      this.button.disabled = false;
    }
  }

  private async goIn(): Promise<void> {
    const [world, zone] = [this.world.value || this.askedWorld, inAddress("zone")];
    try {
      await this.enter({ world, zone });
    } catch (error) {
      if (zone === undefined) throw error;
      setInAddress("zone", undefined);
      throw new Error(`${explainError(error)} Play again to start in the world.`, { cause: error });
    }
  }

  private async logIn(): Promise<void> {
    if (this.mode === "returning") return;
    const name = this.name.value.trim();
    if (this.mode === "guest") await this.client.guest(name || undefined);
    else if (this.mode === "login") await this.client.logIn(name, this.password.value);
    else await this.client.register(name, this.password.value);
    // Should the join fail, the next try must not make the account again.
    this.mode = "returning";
    this.password.value = "";
    await this.greet();
  }

  private complain(error: unknown): void {
    const hasExpired = this.mode === "returning" && !this.client.login;
    this.show(hasExpired ? "guest" : this.mode);
    const expired = "The server no longer knows your saved login. Play as a guest, or log in again.";
    showText(this.problem, hasExpired ? expired : explainError(error));
  }
}
