/** Keeps a player's login: in storage across visits, and fresh while it is in use. */

import { HexshardError } from "../error.js";
import { type Api, type Bearer, type Schemas, unwrap } from "./http.js";

/** Holds secrets: keep it out of logs and URLs. */
export type Login = Schemas["Login"];

/** `localStorage` and `sessionStorage` both fit. */
export interface LoginStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

export class Logins implements Bearer {
  #login: Login | undefined;
  #renewal: Promise<boolean> | undefined;

  /** `anonymous` must not take its token from here. */
  constructor(
    private readonly anonymous: Api,
    private readonly storage: LoginStorage | undefined,
    private readonly storageKey: string,
  ) {
    this.#login = this.#stored();
  }

  get login(): Login | undefined {
    return this.#login;
  }

  set login(login: Login | undefined) {
    this.#login = login;
    if (login) this.storage?.setItem(this.storageKey, JSON.stringify(login));
    else this.storage?.removeItem(this.storageKey);
  }

  current(): string | undefined {
    return this.#login?.token;
  }

  async renew(refused: string): Promise<boolean> {
    if (!this.#login) return false;
    if (this.#login.token !== refused) return true;
    this.#renewal ??= this.#refresh(this.#login).finally(() => (this.#renewal = undefined));
    return this.#renewal;
  }

  async #refresh(login: Login): Promise<boolean> {
    // Another tab may have spent this refresh token, and stored the next.
    const stored = this.#stored();
    const { refresh_token } = stored?.player_id === login.player_id ? stored : login;
    let next: Login | undefined;
    try {
      next = await unwrap(this.anonymous.POST("/api/auth/refresh", { body: { refresh_token } }));
    } catch (error) {
      if (!(error instanceof HexshardError && error.status === 401)) throw error;
    }
    if (this.#login !== login) return false;
    this.login = next;
    return next !== undefined;
  }

  #stored(): Login | undefined {
    try {
      const login = JSON.parse(this.storage?.getItem(this.storageKey) ?? "null");
      return typeof login?.token === "string" && typeof login.refresh_token === "string" ? login : undefined;
    } catch {
      return undefined;
    }
  }
}
