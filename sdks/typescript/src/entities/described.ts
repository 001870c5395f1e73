/** What is known of one entity, read through the game's names. */

import type { EntityType, Faction, Game } from "../game/game.js";
import type { Describe, PropertyValue } from "../wire/server.js";
import { Easing, type Placement } from "../world/easing.js";
import { mixRotations, type Quaternion, unpackRotation, yawed } from "../world/rotation.js";
import { type Stance, STANCES } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";
import { Series } from "./series.js";
import type { Track } from "./track.js";
import type { Entity, Pose } from "./types.js";

export const PROPERTY = {
  name: 0,
  health: 1,
  group: 2,
  faction: 3,
  owner: 4,
  cargo: 5,
  seat: 6,
  held: 7,
  pitch: 8,
  stance: 9,
  rotation: 10,
  model: 11,
  label: 12,
  animation: 13,
  music: 14,
} as const;

const NO_CARGO: ReadonlyMap<number, number> = new Map();
const NOWHERE: Placement = { position: { x: 0, y: 0, z: 0 }, yaw: 0 };
/** A fast vehicle is predicted some metres ahead of its updates, so the change from one to the other takes a while. */
const HANDOVER_MS = 300;

/** Where prediction has a thing at some time. */
export type Steering = (now: number) => Placement;

/** When a Describe was true, and the longest wait between two about something that keeps changing. */
export interface Timing {
  readonly at: number;
  readonly longestWaitMs: number;
}

const mixPitches = (from: number, to: number, share: number) => from + (to - from) * share;

export interface Surroundings {
  now(): number;
  game(): Game;
  inSight(id: number): Described | undefined;
}

export class Described implements Entity {
  kind = 0;
  parent: number | undefined;
  readonly properties = new Map<number, PropertyValue>();
  track: Track | undefined;
  /** These two are undefined until the property changes in sight. */
  #pitches: Series<number> | undefined;
  #rotations: Series<Quaternion> | undefined;
  #steering: Steering | undefined;
  #handover: Easing | undefined;

  constructor(
    readonly id: number,
    private readonly around: Surroundings,
  ) {}

  get isPlayer(): boolean {
    return this.kind === 0;
  }

  get type(): EntityType | undefined {
    return this.around.game().kind(this.kind);
  }

  get name(): string {
    return String(this.properties.get(PROPERTY.name) ?? "");
  }

  get health(): number {
    return this.#number(PROPERTY.health) ?? 0;
  }

  get faction(): Faction | undefined {
    return this.around.game().faction(this.#number(PROPERTY.faction));
  }

  get owner(): number | undefined {
    return this.#number(PROPERTY.owner);
  }

  get seat(): number | undefined {
    return this.parent === undefined ? undefined : this.#number(PROPERTY.seat);
  }

  get cargo(): ReadonlyMap<number, number> {
    const cargo = this.properties.get(PROPERTY.cargo);
    return typeof cargo === "object" ? cargo : NO_CARGO;
  }

  get held(): number | undefined {
    return this.#number(PROPERTY.held);
  }

  get stance(): Stance {
    return STANCES[this.#number(PROPERTY.stance) ?? 0] ?? "standing";
  }

  get pitch(): number {
    return ((this.#number(PROPERTY.pitch) ?? 0) * Math.PI) / 128;
  }

  get rotation(): Quaternion | undefined {
    const bits = this.#number(PROPERTY.rotation);
    return bits === undefined ? undefined : unpackRotation(bits);
  }

  get model(): string | undefined {
    return this.text(PROPERTY.model);
  }

  get label(): string | undefined {
    return this.text(PROPERTY.label);
  }

  get animation(): string | undefined {
    return this.text(PROPERTY.animation);
  }

  text(key: number): string | undefined {
    const value = this.properties.get(key);
    return typeof value === "string" ? value : undefined;
  }

  property(name: string): PropertyValue | undefined {
    return this.properties.get(this.around.game().property(name)?.id ?? -1);
  }

  pose(now = this.around.now()): Pose {
    const { position, yaw } = this.#placement(now);
    const { parent, seat, track } = this;
    const vehicle = parent === undefined ? undefined : this.around.inSight(parent);
    const seated = seat === undefined ? undefined : vehicle?.seatAt(seat, now);
    const time = track?.timeDrawn(now) ?? now;
    const rotation = this.#rotations?.valueAt(time) ?? this.rotation;
    return {
      position: seated ?? position,
      yaw,
      pitch: this.#pitches?.valueAt(time) ?? this.pitch,
      // What the player drives has turned further than its updates say.
      rotation: rotation && track ? yawed(rotation, yaw - track.pose(now).yaw) : rotation,
    };
  }

  /** Has it drawn where prediction puts it, or with undefined by its updates again. */
  steer(steering: Steering | undefined): void {
    const now = this.around.now();
    const drawn = this.#placement(now);
    [this.#steering, this.#handover] = [steering, undefined];
    if (!this.track) return;
    const actual = this.#placement(now);
    this.#handover = new Easing(HANDOVER_MS);
    this.#handover.start(drawn, actual, now);
  }

  /** Where a seat is drawn. A rider's own updates are rounded and may come at another rate, so they would rattle. */
  seatAt(seat: number, now: number): Vec3 | undefined {
    const offset = this.type?.seats.at(seat);
    if (!offset || !this.track) return undefined;
    const { position, yaw } = this.#placement(now);
    const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
    return {
      x: position.x + offset.x * cos - offset.z * sin,
      y: position.y + offset.y,
      z: position.z + offset.x * sin + offset.z * cos,
    };
  }

  /** `timing` is for one that is in sight. */
  learn({ entityKind, parent, properties }: Describe, timing: Timing | undefined): void {
    const { pitch, rotation } = this;
    [this.kind, this.parent] = [entityKind, parent];
    for (const [key, value] of properties) {
      if (value === undefined) this.properties.delete(key);
      else this.properties.set(key, value);
    }
    if (!timing || !this.track) return;
    const when = [timing.at, this.track.timeDrawn(this.around.now()), timing.longestWaitMs] as const;
    if (this.pitch !== pitch) (this.#pitches ??= new Series(pitch, mixPitches)).add(this.pitch, ...when);
    const turned = this.rotation;
    if (!rotation || !turned) {
      this.#rotations = undefined;
    } else if (turned.some((part, index) => part !== rotation[index])) {
      (this.#rotations ??= new Series(rotation, mixRotations)).add(turned, ...when);
    }
  }

  /** No word comes of a property that is removed out of sight. */
  loseSight(): void {
    for (const key of this.properties.keys()) if (key >= PROPERTY.faction) this.properties.delete(key);
    this.#pitches = this.#rotations = undefined;
  }

  #placement(now: number): Placement {
    const actual = this.#steering?.(now) ?? this.track?.pose(now) ?? NOWHERE;
    return this.#handover?.drawn(actual, now) ?? actual;
  }

  #number(key: number): number | undefined {
    const value = this.properties.get(key);
    return typeof value === "number" ? value : undefined;
  }
}
