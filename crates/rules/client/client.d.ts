/**
 * What the game's page gives to `client.js`. Start that file like this:
 *
 *     // @ts-check
 *     /** @param {import("./types/client").Page} page *\/
 *     export default function start(page) {}
 *
 * Positions are world metres with y up, a yaw is radians from +x towards +z, and colours are `0xRRGGBB`.
 */

/* eslint-disable @typescript-eslint/ban-ts-comment, @typescript-eslint/no-explicit-any */

// These three are `any` unless `@types/three` is installed.
// @ts-ignore
export type Three = typeof import("three");
// @ts-ignore
export type Group = import("three").Group;
// @ts-ignore
export type Vector3 = import("three").Vector3;

/** The default export. A function that it returns is called when the module is replaced. */
export type Start = (page: Page) => unknown;

/** Ends a subscription before the module ends. */
export type Stop = () => void;

/** All that a module adds through this is removed when the module is replaced. */
export interface Page {
  readonly session: Session;
  /** The page's own three.js. */
  readonly three: Three;
  /** Add objects here, at their world positions. Lit materials get the sun's and the sky's light. */
  readonly world: Group;
  readonly camera: Camera;
  /** Covers the window, under the HUD. Only its links, buttons and inputs take the pointer. */
  readonly overlay: HTMLElement;
  /** Aborts when the module is replaced. Pass it to `addEventListener` and `fetch`. */
  readonly signal: AbortSignal;
  /** Hears a script's `player:emit` and `hex.emit`. The first to listen also get those that came before. */
  onEmit(listener: (event: any) => unknown): Stop;
  /** Runs before each frame is drawn. `seconds` have passed since the last, and `now` is by `performance.now()`. */
  onFrame(callback: (seconds: number, now: number) => unknown): Stop;
  /** Hears presses of a key, by its `KeyboardEvent.code`, except while the player types or a dialog is open. */
  onKey(code: string, listener: () => unknown): Stop;
  /** The URL of a file in the game's folder, such as `images/coin.png`. Throws if there is none. */
  file(path: string): string;
  /** Adds a style sheet. The page allows no `<style>` element and no `style` attribute in markup. */
  addStyle(css: string): void;
  /** A world position as three.js sees it, for `Object3D.lookAt`. It holds for this frame: the origin moves. */
  toScene(point: Vec3): Vector3;
}

export interface Camera {
  readonly position: Vec3;
  /** Of length 1. */
  readonly direction: Vec3;
  /** What is added here moves with the camera: +x is to the right, +y up and -z ahead. */
  readonly group: Group;
  /** Where a point is seen, in CSS pixels from the top left corner. Undefined if it is behind the camera. */
  project(point: Vec3): { x: number; y: number; distance: number } | undefined;
  /** In a frame callback: draws that frame from elsewhere. The player's aim stays as it is. */
  lookFrom(position: Vec3, target: Vec3): void;
}

/** A request resolves once the server has committed it. It rejects with a {@link Refusal}, which the page shows. */
export interface Session {
  readonly player: Player;
  /** Other players and things in sight, by id. */
  readonly entities: ReadonlyMap<number, Entity>;
  /** Counts by item id. */
  readonly inventory: ReadonlyMap<number, number>;
  readonly game: Game;
  readonly blocks: Blocks;
  /** Where the player's feet are drawn. */
  renderPosition(): Vec3;
  /** In hours from midnight. Undefined if the game sets neither a day's length nor an hour. */
  timeOfDay(): number | undefined;
  /** For the script's `on.message`. `data` goes as JSON. */
  send(name: string, data?: unknown): Promise<void>;
  interact(entity: number): Promise<void>;
  say(text: string): Promise<void>;
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => unknown): Stop;
}

/** Names and chat lines are players' own text: show them by `textContent`, never as markup. */
export interface Events {
  /** A server's update, 20 times a second. */
  tick: number;
  /** An entity has come into sight, has changed, or has left it. */
  enter: Entity;
  describe: Entity;
  leave: Entity;
  health: { readonly health: number; readonly previous: number };
  inventory: ReadonlyMap<number, number>;
  /** The player has been teleported or has respawned. */
  warp: Vec3;
  /** The player is in another world or owned zone. */
  travel: { readonly from: Zone; readonly to: Zone };
  /** The player has crossed a border. */
  handoff: { readonly from: Zone; readonly to: Zone };
  chat: {
    readonly entity: number;
    readonly name: string;
    readonly text: string;
    readonly whisper: boolean;
    /** "world", "faction" or a chat group's id. A whisper or a line said aloud has none. */
    readonly channel?: string | undefined;
  };
  notice: string;
  /** A bare-handed blow, which has no `target` if it missed. */
  swing: { readonly attacker: number; readonly target?: number; readonly damage: number };
  /** `ends` has where each ray of a hitscan shot stopped. */
  used: { readonly entity: number; readonly item: number; readonly ends: readonly Vec3[] };
  hurt: { readonly victim: number; readonly by: number | undefined; readonly damage: number };
  /** The end of a projectile. */
  impact: { readonly id: number; readonly kind: number; readonly position: Vec3 };
  refused: Refusal;
  /** The game has been reloaded. */
  game: Game;
}

export interface Vec3 {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Refusal {
  readonly code: string;
  readonly message: string;
}

export interface Zone {
  readonly kind: "hex" | "owned";
  readonly zoneId: string;
}

export interface Character {
  readonly id: number;
  readonly name: string;
  readonly health: number;
  readonly faction: (Definition & { readonly label: string }) | undefined;
  /** One of the game's own, if this player is sent it. A map holds counts by item id. */
  property(name: string): number | string | boolean | ReadonlyMap<number, number> | undefined;
}

export interface Player extends Character {
  /** Of the feet, as of the latest step. */
  readonly position: Vec3;
  /** Metres a second. */
  readonly velocity: Vec3;
  readonly grounded: boolean;
}

export interface Entity extends Character {
  readonly isPlayer: boolean;
  /** A thing's kind. */
  readonly type: (Definition & { readonly label: string; readonly size: Vec3 }) | undefined;
  /** The id of the item in a player's hand. */
  readonly held: number | undefined;
  /** Where its feet are drawn. */
  pose(): { position: Vec3; yaw: number; pitch: number };
}

/** An entry of `game.toml`. */
export interface Definition {
  readonly id: number;
  readonly name: string;
  readonly colour: number;
}

export interface Game {
  readonly name: string;
  /** These take an id or a name. */
  item(key: number | string): Definition | undefined;
  block(key: number | string): Definition | undefined;
  kind(key: number | string): Definition | undefined;
}

export interface Blocks {
  /** The id of the block at a point, or undefined if its chunk has not loaded. */
  get(point: Vec3): number | undefined;
  /** The first block along a ray, within `reach` metres. `normal` points out of the face that was hit. */
  raycast(
    origin: Vec3,
    direction: Vec3,
    reach: number,
  ): { readonly cell: Vec3; readonly block: number; readonly normal: Vec3 } | undefined;
}
