/** A player's way in: logging in, finding a world and joining it. */

import { type Api, connectApi, createApi, type Schemas, unwrap } from "./api/http.js";
import { type Login, Logins, type LoginStorage } from "./api/logins.js";
import { type JoinOptions, startSession } from "./session/start.js";
import type { Session } from "./session/types.js";

export interface ClientOptions {
  /** Keeps the login, and restores it in the next `Client` for the same URL. */
  storage?: LoginStorage;
}

export class Client {
  /** Every route, called as the player. An expired token is renewed on the way. */
  readonly api: Api;
  readonly #anonymous: Api;
  readonly #logins: Logins;

  /** `url` may have a path prefix and, in a browser, may be relative to the page. */
  constructor(url: string | URL, options: ClientOptions = {}) {
    const { origin, pathname } = new URL(url, globalThis.location?.href);
    const storageKey = `hexshard:login:${origin}${pathname.replace(/\/$/, "")}`;
    this.#anonymous = createApi(url);
    this.#logins = new Logins(this.#anonymous, options.storage, storageKey);
    this.api = connectApi(url, this.#logins);
  }

  /** Undefined before logging in, and once the server has refused to renew it. Assign to restore or forget. */
  get login(): Login | undefined {
    return this.#logins.login;
  }

  set login(login: Login | undefined) {
    this.#logins.login = login;
  }

  /** Makes a guest account. Without a name the server makes one up. */
  async guest(name?: string): Promise<Login> {
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/guest", { body: { name } })));
  }

  async register(name: string, password: string): Promise<Login> {
    const body = { name, password };
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/register", { body })));
  }

  async logIn(name: string, password: string): Promise<Login> {
    const body = { name, password };
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/login", { body })));
  }

  me(): Promise<Schemas["Me"]> {
    return unwrap(this.api.GET("/api/me"));
  }

  /** The first page of worlds, oldest first. */
  async worlds(): Promise<Schemas["World"][]> {
    return (await unwrap(this.#anonymous.GET("/api/worlds"))).worlds;
  }

  /** The first page of a world's hexes, from the origin outwards. */
  async hexes(world: string): Promise<Schemas["HexSummary"][]> {
    const params = { path: { id: world } };
    return (await unwrap(this.#anonymous.GET("/api/worlds/{id}/hexes", { params }))).hexes;
  }

  /**
   * Resolves once the player is in the world or zone, before any chunk has loaded. It rides out a starting server
   * or a broken connection for a few seconds, and rejects at once on any other refusal.
   */
  join(options: JoinOptions = {}): Promise<Session> {
    return startSession(this.api, options);
  }
}
