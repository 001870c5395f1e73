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
  #deviceToken: string | undefined;
  #renewal: Promise<boolean> | undefined;
  readonly #loginKey: string;
  readonly #deviceKey: string;

  /** `anonymous` must not take its token from here. `server` tells this server's items in the storage from others'. */
  constructor(
    private readonly anonymous: Api,
    private readonly storage: LoginStorage | undefined,
    server: string,
  ) {
    this.#loginKey = `hexshard:login:${server}`;
    this.#deviceKey = `hexshard:device:${server}`;
    this.#login = this.#stored();
  }

  get login(): Login | undefined {
    return this.#login;
  }

  set login(login: Login | undefined) {
    this.#login = login;
    if (login) this.storage?.setItem(this.#loginKey, JSON.stringify(login));
    else this.storage?.removeItem(this.#loginKey);
    if (login?.device_token) {
      this.#deviceToken = login.device_token;
      this.storage?.setItem(this.#deviceKey, login.device_token);
    }
  }

  /** From the latest login with a password, which may have ended since. */
  get deviceToken(): string | undefined {
    return this.storage?.getItem(this.#deviceKey) ?? this.#deviceToken;
  }

  async logOut(): Promise<void> {
    const login = this.#login;
    if (!login) return;
    for (const refresh_token of new Set([login.refresh_token, this.#latest(login).refresh_token])) {
      await this.anonymous.POST("/api/auth/logout", { body: { refresh_token } });
    }
    this.#replace(login, undefined);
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
    const { refresh_token } = this.#latest(login);
    let next: Login | undefined;
    try {
      next = await unwrap(this.anonymous.POST("/api/auth/refresh", { body: { refresh_token } }));
    } catch (error) {
      if (!(error instanceof HexshardError && error.status === 401)) throw error;
    }
    if (this.#login !== login) return false;
    this.#replace(login, next);
    return next !== undefined;
  }

  /** Another tab may have stored a newer login of the same player. */
  #latest(login: Login): Login {
    const stored = this.#stored();
    return stored?.player_id === login.player_id ? stored : login;
  }

  /** Leaves the storage alone if another tab has put someone else there, who may be a guest with no other login. */
  #replace(old: Login, next: Login | undefined): void {
    if (this.#stored()?.player_id === old.player_id) this.login = next;
    else this.#login = next;
  }

  #stored(): Login | undefined {
    try {
      const login = JSON.parse(this.storage?.getItem(this.#loginKey) ?? "null");
      return typeof login?.token === "string" && typeof login.refresh_token === "string" ? login : undefined;
    } catch {
      return undefined;
    }
  }
}
