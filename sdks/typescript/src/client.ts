/** A player's way in: logging in, finding a world and joining it. */

import { BlockList, ChatGroups } from "./api/chat.js";
import { Failover, type Urls } from "./api/failover.js";
import { type Api, connectApi, type Schemas, unwrap } from "./api/http.js";
import { Leaderboards } from "./api/leaderboards.js";
import { type Login, Logins, type LoginStorage } from "./api/logins.js";
import { fileBody, fileTransport, type UploadOptions } from "./api/upload.js";
import type { HorizonTile } from "./blocks/horizon.js";
import { fetchGame, type GameChoice } from "./game/fetch.js";
import type { Game } from "./game/game.js";
import { type JoinOptions, startSession } from "./session/start.js";
import type { Session } from "./session/types.js";
import type { Vec3 } from "./world/space.js";

export interface ClientOptions {
  /** Keeps the login, and restores it in the next `Client` for the same first URL. */
  storage?: LoginStorage;
}

export class Client {
  /** Every route, called as the player. An expired token is renewed on the way. */
  readonly api: Api;
  readonly chatGroups: ChatGroups;
  readonly blockList: BlockList;
  readonly leaderboards: Leaderboards;
  readonly #anonymous: Api;
  readonly #logins: Logins;
  readonly #failover: Failover;

  constructor(urls: Urls, options: ClientOptions = {}) {
    this.#failover = new Failover(urls);
    this.#anonymous = connectApi(this.#failover, { current: () => undefined });
    this.#logins = new Logins(this.#anonymous, options.storage, this.#failover.base);
    this.api = connectApi(this.#failover, this.#logins);
    this.chatGroups = new ChatGroups(this.api);
    this.blockList = new BlockList(this.api);
    this.leaderboards = new Leaderboards(this.#anonymous);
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

  /** Makes a new account. To keep a guest and all that they have, use {@link upgrade}. */
  async register(name: string, password: string): Promise<Login> {
    const body = { name, password };
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/register", { body })));
  }

  async logIn(name: string, password: string): Promise<Login> {
    const body = { name, password, device_token: this.#logins.deviceToken };
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/login", { body })));
  }

  /** Revokes this login and forgets it. A guest could never come back, and is refused with `guest_account`. */
  logOut(): Promise<void> {
    return this.#logins.logOut();
  }

  /** With a JWT from the server's OIDC issuer. A subject's first login makes their account. */
  async logInWithOidc(token: string): Promise<Login> {
    return (this.login = await unwrap(this.#anonymous.POST("/api/auth/oidc", { body: { token } })));
  }

  /** Gives a guest a password, and a new name if there is one. The account keeps all that it has. */
  async upgrade(password: string, name?: string): Promise<Login> {
    return (this.login = await unwrap(this.api.POST("/api/me/upgrade", { body: { name, password } })));
  }

  /** Ends every other login of the account, and puts it out of the game. */
  async changePassword(current: string, next: string): Promise<Login> {
    const body = { current_password: current, new_password: next };
    return (this.login = await unwrap(this.api.POST("/api/me/password", { body })));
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

  /** The cluster's games. */
  async games(): Promise<Schemas["GameList"]["games"]> {
    return (await unwrap(this.#anonymous.GET("/api/games"))).games;
  }

  /** A game as it is now. It needs no login, so a title screen can show it. */
  game(which?: GameChoice): Promise<Game> {
    return fetchGame(this.#anonymous, which);
  }

  /** Distant land, sampled every `2 ** level` metres, for a level from 2 to 8. Outside the world it is `not_found`. */
  async horizon(world: string, level: number, x: number, z: number): Promise<HorizonTile> {
    const params = { path: { id: world, level, x, z } };
    const call = this.#anonymous.GET("/api/worlds/{id}/horizon/{level}/{x}/{z}", { params });
    const { step, heights, blocks } = await unwrap(call);
    return { step, heights: Uint8Array.from(heights), blocks: Uint16Array.from(blocks) };
  }

  /** A kind's voxels, each as `[x, y, z, 0xRRGGBB]`. */
  model(name: string, { game, zone }: GameChoice = {}): Promise<Schemas["Model"]> {
    const params = { path: { name }, query: { game, zone } };
    return unwrap(this.#anonymous.GET("/api/game/models/{name}", { params }));
  }

  /** Adds a file to an owned zone's assets. */
  uploadAsset(
    zone: string,
    file: Blob,
    options: UploadOptions & { name?: string } = {},
  ): Promise<Schemas["Asset"]> {
    const params = { path: { id: zone }, query: { name: options.name } };
    return unwrap(this.#sending(file, options).POST("/api/zones/{id}/assets", { params, ...fileBody(file) }));
  }

  /**
   * Puts a `.vox`, `.schem`, `.schematic`, `.litematic` or `.nbt` file into a zone, whole or not at all, with its lowest
   * corner `at` a cell.
   */
  importBuild(
    zone: string,
    file: Blob,
    options: UploadOptions & { at?: Vec3 } = {},
  ): Promise<Schemas["Imported"]> {
    const { at } = options;
    const params = { path: { id: zone }, query: { at: at && `${at.x},${at.y},${at.z}` } };
    return unwrap(this.#sending(file, options).POST("/api/zones/{id}/import", { params, ...fileBody(file) }));
  }

  /**
   * Resolves once the player is in the world or zone, before any chunk has loaded. It rides out a starting server
   * or a broken connection for a few seconds, and rejects at once on any other refusal.
   */
  join(options: JoinOptions = {}): Promise<Session> {
    return startSession(this.api, options);
  }

  #sending(file: Blob, options: UploadOptions): Api {
    return connectApi(this.#failover, this.#logins, fileTransport(file, options));
  }
}
