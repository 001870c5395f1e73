/** Who is in sight, what is known of them and where they are, across any number of servers. */

import type { Emit } from "../emitter.js";
import type { Game } from "../game/game.js";
import type { KindBody } from "../wire/mechanics.js";
import { Mirror, type Sighting } from "../wire/mirror.js";
import type { Datagram, Describe, PageMessage, Pose, Tick } from "../wire/server.js";
import type { Obstacle } from "../world/obstacle.js";
import { UNITS_PER_RADIAN } from "../world/rotation.js";
import { distance, type Vec3 } from "../world/space.js";
import { TickClock } from "./clock.js";
import { Described, PROPERTY, type Steering, type Surroundings } from "./described.js";
import { type Sample, Track } from "./track.js";
import type { EntityEvents } from "./types.js";

/** Entities that a new server does not list yet stay this long. */
const GRACE_MS = 1000;
/** Beyond this an entity that starts to move may be heard of at key ticks only. */
const NEAR_M = 40;
const KEY_TICKS = 4;
/** Entities are drawn this many ticks further back than the wait between their updates, for jitter. */
const SLACK_TICKS = 1;
const MAX_WAIT_TICKS = 20;
/** Descriptions outlast sight, as a server need not repeat them. The least recent go beyond this many. */
const MAX_DESCRIPTIONS = 20_000;
const PRESENTED = [PROPERTY.model, PROPERTY.label, PROPERTY.animation, PROPERTY.music];

function sampleOf({ x, y, z, yaw }: Pose, at: number): Sample {
  return { at, position: { x: x / 100, y: y / 100, z: z / 100 }, yaw: (yaw * Math.PI) / 128 };
}

export class Roster {
  readonly inSight = new Map<number, Described>();
  readonly #known = new Map<number, Described>();
  #self = -1;
  /** The player's properties that a new server has not repeated. One removed between two servers is never told. */
  readonly #unconfirmed = new Set<number>();
  #isSelfDescribed = false;
  #mirror = new Mirror();
  #clock = new TickClock();
  /** That of the latest frame that had one. Datagrams may be ahead of it. */
  #tick: Tick = { kind: "tick", number: 0, periodMs: 50, keyAge: 0, isKey: false };
  #graceUntil = 0;
  /** This frame's, by entity. */
  readonly #sightings = new Map<number, Sighting[]>();
  #havePagesChanged = false;
  #isKeyFrame = false;
  #hasFrameTick = false;
  #periodMs = 50;
  #steered: Described | undefined;
  readonly #around: Surroundings;

  constructor(
    private readonly now: () => number,
    game: () => Game,
    private readonly emit: Emit<EntityEvents>,
  ) {
    this.#around = { now, game, inSight: (id) => this.inSight.get(id) };
  }

  /** The player's own description. */
  get self(): Described {
    return this.#entity(this.#self);
  }

  /** Another server takes over. */
  restart(self: number): void {
    this.#self = self;
    this.#isSelfDescribed = false;
    for (const key of PRESENTED) this.#unconfirmed.add(key);
    this.#mirror = new Mirror();
    this.#clock = new TickClock();
    this.#sightings.clear();
    this.#graceUntil = this.now() + GRACE_MS;
  }

  /** In another space nobody carries over, and the player may have another faction and other properties. */
  clear(): void {
    const { self } = this;
    this.#dropAllBut(new Set());
    this.#known.clear();
    this.#known.set(self.id, self);
    for (const key of self.properties.keys()) if (key >= PROPERTY.faction) this.#unconfirmed.add(key);
  }

  /** In another game their numbers would mean something else, so they cannot wait to be confirmed. */
  forgetOwnProperties(): void {
    this.self.loseSight();
  }

  /** Takes a frame's or a datagram's tick, and says whether it is later than all before it. */
  hear(tick: Tick): boolean {
    const isNews = this.#clock.ageOf(tick) < 0;
    if (!isNews) return false;
    this.#clock.observe(tick, this.now());
    this.#periodMs = tick.periodMs;
    return true;
  }

  /** A frame that comes between ticks has no such beginning. */
  beginFrame(tick: Tick): void {
    this.#tick = tick;
    this.#hasFrameTick = true;
    this.#isKeyFrame = tick.isKey;
    this.#mirror.begin(tick);
  }

  /** A datagram only moves those in sight, and only if no later tick has been heard. */
  glimpse({ tick, motions }: Datagram): void {
    if (this.#clock.ageOf(tick) > 0) return;
    for (const { entity, pose } of motions.flatMap((motion) => this.#mirror.glimpse(motion, tick))) {
      const track = this.inSight.get(entity)?.track;
      // They are sent every tick, so a longer wait was a loss and says nothing of the next.
      track?.aimDelay((1 + SLACK_TICKS) * tick.periodMs, this.now());
      track?.add(sampleOf(pose, this.#clock.at));
    }
  }

  /** The tick at which near entities are being drawn. */
  drawnTick(): number {
    return this.#clock.tickAt(this.now()) - 1 - SLACK_TICKS;
  }

  /** An input's `seen` for those near, as they are drawn at a local time. */
  seenAt(time: number): number {
    return Math.round(this.#clock.shownAt(time - (1 + SLACK_TICKS) * this.#periodMs) * 256) & 65_535;
  }

  /** When the messages of this frame were true, in local time. */
  frameTime(): number {
    if (!this.#hasFrameTick) return this.now();
    return this.#clock.at - this.#clock.ageOf(this.#tick) * this.#tick.periodMs;
  }

  /** The solid things in sight, at their latest poses. */
  obstacles(kinds: ReadonlyMap<number, KindBody>, except: number | undefined): Obstacle[] {
    const obstacles: Obstacle[] = [];
    if (kinds.size === 0) return obstacles;
    for (const { id, kind, track } of this.inSight.values()) {
      const body = kinds.get(kind);
      if (!track || !body?.isSolid || id === except) continue;
      const { position, yaw } = track.latest;
      const [x, y, z] = [position.x, position.y, position.z].map((metres) => Math.round(metres * 1000));
      obstacles.push({ position: { x, y, z }, yaw: Math.round(yaw * UNITS_PER_RADIAN), sizeMm: body.sizeMm });
    }
    return obstacles;
  }

  /** Has the thing that the player drives, if any, drawn where it is predicted. */
  steer(driven: { entity: number; steering: Steering } | undefined): void {
    this.#steered?.steer(undefined);
    this.#steered = driven && this.#entity(driven.entity);
    this.#steered?.steer(driven?.steering);
  }

  describe(news: Describe): void {
    const entity = this.#entity(news.entity);
    const isInSight = this.inSight.has(entity.id);
    const timing = { at: this.frameTime(), longestWaitMs: KEY_TICKS * this.#periodMs };
    entity.learn(news, isInSight ? timing : undefined);
    if (entity.id === this.#self) this.#confirm(news);
    if (isInSight) this.emit("describe", entity);
  }

  apply(message: PageMessage): void {
    if (message.kind !== "motion") this.#havePagesChanged = true;
    for (const sighting of this.#mirror.apply(message, this.#tick)) {
      this.#sightings.set(sighting.entity, [...(this.#sightings.get(sighting.entity) ?? []), sighting]);
    }
  }

  /** Sight is judged here, as within a frame an entity that changes page may be in two or in none. */
  endFrame(viewer: Vec3): void {
    if (this.#isSelfDescribed) this.#dropUnconfirmed();
    const listed = this.#havePagesChanged || this.#isKeyFrame ? this.#mirror.entries() : undefined;
    const keyed = (this.#isKeyFrame && listed) || [];
    this.#havePagesChanged = this.#isKeyFrame = this.#hasFrameTick = false;
    for (const { entity, pose } of keyed) {
      // A page with no Key is at rest, which is a sample too: without it the next move would start early.
      if (!this.#sightings.has(entity)) this.#sightings.set(entity, [{ entity, pose, age: 0 }]);
    }
    this.#sightings.delete(this.#self);
    const entered = [...this.#sightings.keys()].filter((id) => !this.inSight.has(id));
    for (const sightings of this.#sightings.values()) sightings.forEach((seen) => this.#record(seen, viewer));
    this.#sightings.clear();
    entered.forEach((id) => this.emit("enter", this.#entity(id)));
    if (listed && this.now() >= this.#graceUntil)
      this.#dropAllBut(new Set(listed.map(({ entity }) => entity)));
  }

  /** Only a whole description repeats the name. */
  #confirm({ properties }: Describe): void {
    for (const [key] of properties) {
      this.#unconfirmed.delete(key);
      if (key === PROPERTY.name) this.#isSelfDescribed = true;
    }
  }

  #dropUnconfirmed(): void {
    for (const key of this.#unconfirmed) this.self.properties.delete(key);
    this.#unconfirmed.clear();
  }

  #record({ entity: id, pose, age: ageInFrame }: Sighting, viewer: Vec3): void {
    const { periodMs } = this.#tick;
    const age = ageInFrame + this.#clock.ageOf(this.#tick);
    const sample = sampleOf(pose, this.#clock.at - age * periodMs);
    const { position } = sample;
    const isNear = distance(position, viewer) <= NEAR_M;
    const expectedTicks = isNear ? 1 : KEY_TICKS;
    const track = this.inSight.get(id)?.track;
    if (!track) {
      const entity = this.#entity(id);
      entity.track = new Track(sample, (expectedTicks + SLACK_TICKS) * periodMs);
      this.inSight.set(id, entity);
      return;
    }
    // A snapshot looks back to its key tick, and the last server or a datagram may have told of later ones.
    if (age > 0 && sample.at <= track.latest.at) return;
    const hasMoved = distance(position, track.latest.position) > 0;
    // This tick's datagram has said the same.
    if (!hasMoved && sample.at === track.latest.at) return;
    // The wait before a near one's first move says nothing of the next, and lag compensation counts on its delay.
    const isWaitTelling = hasMoved && (!isNear || track.isMoving);
    const waitTicks = isWaitTelling ? Math.round((sample.at - track.latest.at) / periodMs) : expectedTicks;
    if (waitTicks > 0 && waitTicks <= MAX_WAIT_TICKS) {
      track.aimDelay((waitTicks + SLACK_TICKS) * periodMs, this.now());
    }
    track.add(sample);
  }

  #dropAllBut(listed: Set<number>): void {
    for (const [id, entity] of this.inSight) {
      if (listed.has(id)) continue;
      this.inSight.delete(id);
      this.#known.delete(id);
      this.#known.set(id, entity);
      this.emit("leave", entity);
      entity.loseSight();
    }
    for (const id of this.#known.keys()) {
      if (this.#known.size <= MAX_DESCRIPTIONS) break;
      if (!listed.has(id)) this.#known.delete(id);
    }
  }

  #entity(id: number): Described {
    const entity = this.#known.get(id) ?? new Described(id, this.#around);
    this.#known.set(id, entity);
    return entity;
  }
}
