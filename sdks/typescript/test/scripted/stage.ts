/** A session on a virtual clock, with servers, control and a flat world that a test scripts. */

import { setImmediate } from "node:timers/promises";
import { expect } from "vitest";
import { HexshardError } from "../../src/error.js";
import type { Game } from "../../src/game/game.js";
import type { SocketEvents, Transport } from "../../src/links/link.js";
import type { Seat } from "../../src/session/arrivals.js";
import { type Host, LiveSession } from "../../src/session/live.js";
import type { SessionEvents } from "../../src/session/types.js";
import { type Adjust, DEFAULT_MECHANICS, type Mechanics } from "../../src/wire/mechanics.js";
import type { Ride, You } from "../../src/wire/server.js";
import { stepDriven } from "../../src/world/drive.js";
import { Fence } from "../../src/world/fence.js";
import { usualForm } from "../../src/world/form.js";
import { type Hex, HexGrid } from "../../src/world/hex.js";
import { addImpulse, type Body, seat } from "../../src/world/movement.js";
import { Mover } from "../../src/world/mover.js";
import type { Obstacle } from "../../src/world/obstacle.js";
import { applyOverrides, type MovementOverrides } from "../../src/world/settings.js";
import { cellIndex, CHUNK_CELLS, chunkKey, chunkOf, type Vec3 } from "../../src/world/space.js";
import * as say from "./frames.js";
import { gameAt } from "./manifest.js";

export const ORIGIN: Hex = { q: 0, r: 0 };
export const EAST: Hex = { q: 1, r: 0 };
export const STONE = 1;

type Received = ReturnType<typeof say.readClientFrame>[number];

/** One socket, and the server behind it. Once it holds the player it ticks by itself. */
export class Server {
  /** From frames and datagrams alike. */
  readonly received: Received[] = [];
  /** Every datagram that the client has sent, the lost ones too. */
  readonly datagrams: Received[][] = [];
  losesDatagrams = false;
  isClosed = false;
  isTicking = false;
  number = 0;
  periodMs = 50;
  body: Body = {
    position: { x: 500, y: 32_000, z: 500 },
    velocity: { x: 0, y: 0, z: 0 },
    yaw: 0,
    grounded: true,
  };
  lastInput = 0;
  /** The most inputs that it applies in a tick. */
  pace = 4;
  openEdges = 0;
  health = 100;
  warps = 0;
  ride: Ride | undefined;
  driven: You["driven"];
  hex = ORIGIN;
  mechanics = DEFAULT_MECHANICS;
  obstacles: Obstacle[] = [];
  /** It leaves each input unread for this many ticks, as a long way there would. */
  lagTicks = 0;
  /** What to add to each tick's frame. */
  script: (tick: number) => say.Bytes[] = () => [];
  #answered = 0;
  #overrides: MovementOverrides = {};
  #adjustNumber = 0;
  /** Those that no input has named yet. */
  #adjusts: Omit<Adjust, "kind">[] = [];

  constructor(
    readonly id: string,
    readonly events: SocketEvents,
    private readonly blockAt: (cell: Vec3) => number,
  ) {}

  got<Kind extends Received["kind"]>(kind: Kind) {
    return this.received.filter(
      (message): message is Extract<Received, { kind: Kind }> => message.kind === kind,
    );
  }

  send(...messages: say.Bytes[]): void {
    if (!this.isClosed) this.events.frame(Uint8Array.from(messages.flat()));
  }

  sendDatagram(...messages: say.Bytes[]): void {
    if (!this.isClosed) this.events.datagram(Uint8Array.from(messages.flat()));
  }

  takeDatagram(messages: Received[]): void {
    this.datagrams.push(messages);
    if (!this.losesDatagrams) this.received.push(...messages);
  }

  /** Takes the player, as `from` left them if it is given. */
  welcome(
    epoch: number,
    {
      hex = ORIGIN,
      zone,
      from,
      also = [],
    }: { hex?: Hex; zone?: string; from?: Server; also?: say.Bytes[] } = {},
  ): void {
    if (from) {
      const { body, lastInput, ride, driven, mechanics } = from;
      Object.assign(this, { body, lastInput, ride, driven, mechanics });
      [this.#overrides, this.#adjustNumber, this.#adjusts] = [
        from.#overrides,
        from.#adjustNumber,
        from.#adjusts,
      ];
    }
    Object.assign(this, { hex, isTicking: true });
    const mechanics = this.mechanics === DEFAULT_MECHANICS ? [] : [say.mechanics(this.mechanics)];
    this.send(say.welcome(this.id, epoch, zone ?? hex), ...this.nextFrame(), ...mechanics, ...also);
  }

  adopt(mechanics: Partial<Mechanics>): void {
    this.mechanics = { ...this.mechanics, ...mechanics };
    this.send(say.mechanics(this.mechanics));
  }

  /** Gives the message, which is for the test to send. */
  adjust(overrides: MovementOverrides, impulse: Vec3 = { x: 0, y: 0, z: 0 }): say.Bytes {
    const adjust = { number: ++this.#adjustNumber, overrides, impulse };
    this.#adjusts.push(adjust);
    return say.adjust(adjust);
  }

  nextFrame(): say.Bytes[] {
    const inputs = this.got("input");
    const newest = Math.max(...inputs.map(({ number }) => number)) - this.lagTicks;
    for (let left = this.pace; left > 0; left--) {
      const input = inputs.find(({ number }) => number > this.lastInput && number <= newest);
      if (!input) break;
      if (this.health > 0) this.#step(input);
      this.lastInput = input.number;
    }
    const pongs = this.got("ping")
      .slice(this.#answered)
      .map(({ nonce }) => say.pong(nonce));
    this.#answered += pongs.length;
    const own = say.you(
      this.lastInput,
      this.body,
      this.openEdges,
      this.health,
      this.warps,
      this.ride,
      this.driven,
    );
    return [say.tick(++this.number, this.periodMs), own, ...pongs, ...this.script(this.number)];
  }

  break(): void {
    this.isTicking = false;
    this.events.closed();
  }

  #step({ controls, adjusted }: Extract<Received, { kind: "input" }>): void {
    const { modes, forms, kinds } = this.mechanics;
    const fence = new Fence(new HexGrid(32), this.hex, this.openEdges);
    const formAt = (cell: Vec3) => forms.get(this.blockAt(cell)) ?? usualForm(this.blockAt(cell));
    const named = this.#adjusts.findIndex(({ number }) => number === adjusted);
    for (const { overrides, impulse } of this.#adjusts.splice(0, named + 1)) {
      [this.#overrides, this.body] = [overrides, addImpulse(this.body, impulse)];
    }
    if (this.driven) {
      const { drive, sizeMm, seatMm } = kinds.get(this.driven.kind)!;
      const body = stepDriven(
        drive!,
        sizeMm,
        say.MOVEMENT,
        modes,
        this.driven.body,
        controls,
        fence,
        formAt,
        this.obstacles,
      );
      this.driven = { ...this.driven, body };
      this.body = { ...this.body, position: seat(body, seatMm) };
    } else if (!this.ride) {
      const mover = Mover.player(applyOverrides(this.#overrides, say.MOVEMENT), modes);
      this.body = mover.step(this.body, controls, fence, formAt, this.obstacles).body;
    }
  }
}

export class Stage implements Host {
  readonly session: LiveSession;
  readonly servers: Server[] = [];
  /** Control's answer to a join: a server's id, or an error. */
  control: string | HexshardError = "s1";
  /** The zone in that answer. */
  zone = "w1_0_0";
  /** How often control says that the world has been reset. */
  timesReset = 0;
  /** The games of the zones that do not run the usual one. */
  readonly games = new Map<string, Game>();
  /** Control's answer to a request for the game: its revision, or an error. */
  revision: number | HexshardError = 1;
  /** What the next connection opens as. */
  transport: Transport = "websocket";
  /** When each join was asked for. */
  readonly joins: number[] = [];
  /** Each request for chunks. */
  readonly fetches: (readonly Vec3[])[] = [];
  /** While set, replies with chunks wait for it. They show the world as it was when they were asked for. */
  chunkGate: Promise<unknown> | undefined;
  /** The least that a timer waits, as in a hidden tab. */
  timerFloorMs = 0;
  readonly #stored = new Map<string, say.StoredChunk>();
  #time = 1000;
  #wakeAt = Infinity;

  constructor() {
    this.session = new LiveSession(this);
    this.session.blocks.viewDistance = 20;
  }

  /** In the world, with its chunks loaded unless `prepare` holds them up. */
  static async playing(prepare?: (stage: Stage) => void): Promise<Stage> {
    const stage = new Stage();
    prepare?.(stage);
    stage.session.poll();
    await stage.settle();
    stage.latest.welcome(1);
    await stage.settle();
    return stage;
  }

  get latest(): Server {
    return this.servers.at(-1)!;
  }

  now(): number {
    return this.#time;
  }

  wakeIn(ms: number): void {
    // A throttled timer fires on the browser's own beat, however often it is set.
    const beat = this.timerFloorMs || 1;
    this.#wakeAt = Math.ceil((this.#time + ms) / beat) * beat;
  }

  open(url: string, events: SocketEvents) {
    const server = new Server(url, events, (cell) => this.stored(chunkOf(cell)).blocks[cellIndex(cell)]);
    this.servers.push(server);
    queueMicrotask(() => events.opened(this.transport));
    return {
      send: (frame: Uint8Array) => void server.received.push(...say.readClientFrame(frame)),
      sendDatagram: (datagram: Uint8Array) => server.takeDatagram(say.readClientFrame(datagram)),
      close: () => void (server.isClosed = true),
    };
  }

  async join(): Promise<Seat> {
    this.joins.push(this.#time);
    if (this.control instanceof HexshardError) throw this.control;
    return {
      serverId: this.control,
      url: this.control,
      token: `visit ${this.joins.length}`,
      zoneId: this.zone,
    };
  }

  async game(zoneId: string): Promise<Game> {
    if (this.revision instanceof HexshardError) throw this.revision;
    return this.games.get(zoneId) ?? gameAt(this.revision);
  }

  async resets(): Promise<number> {
    return this.timesReset;
  }

  seatAt(): Promise<Seat> {
    return this.join();
  }

  async chunks(_zone: string, positions: readonly Vec3[]): Promise<Uint8Array> {
    this.fetches.push(positions);
    const reply = say.servedChunks(positions.map((position) => this.stored(position)));
    await this.chunkGate;
    return reply;
  }

  /** Control's copy of a chunk, which a test may change. The world is stone below height 32. */
  stored(position: Vec3): say.StoredChunk {
    const chunk = this.#stored.get(chunkKey(position)) ?? {
      position,
      versions: [],
      blocks: new Uint16Array(CHUNK_CELLS).fill(position.y < 1 ? STONE : 0),
    };
    this.#stored.set(chunkKey(position), chunk);
    return chunk;
  }

  /** Before the chunk is fetched. */
  build(cell: Vec3, block: number): void {
    this.stored(chunkOf(cell)).blocks[cellIndex(cell)] = block;
  }

  /** Holds up chunks until the function that it returns is called. */
  holdChunks(): () => Promise<void> {
    let release: (value?: unknown) => void;
    this.chunkGate = new Promise((resolve) => (release = resolve));
    return () => {
      release();
      return this.settle();
    };
  }

  record<Name extends keyof SessionEvents>(name: Name): SessionEvents[Name][] {
    const events: SessionEvents[Name][] = [];
    this.session.on(name, (event) => events.push(event));
    return events;
  }

  /** Lets every promise that can resolve do so. */
  settle(): Promise<void> {
    return setImmediate();
  }

  /** Lets time pass, 10 ms at a time, calling `draw` after each. */
  async run(ms: number, draw?: () => void): Promise<void> {
    for (const end = this.#time + ms; this.#time < end;) {
      this.#time += 10;
      if (this.#time >= this.#wakeAt) this.#fireTimer();
      for (const server of this.#due()) server.send(...server.nextFrame());
      await this.settle();
      draw?.();
    }
  }

  /** Lets time pass with the client's thread stopped. Its timer then fires before the queued frames. */
  async freeze(ms: number, onWaking?: () => void): Promise<void> {
    const queued: [Server, say.Bytes[]][] = [];
    for (const end = this.#time + ms; this.#time < end;) {
      this.#time += 10;
      for (const server of this.#due()) queued.push([server, server.nextFrame()]);
    }
    onWaking?.();
    this.#fireTimer();
    await this.settle();
    for (const [server, frame] of queued) server.send(...frame);
    await this.settle();
  }

  #due(): Server[] {
    return this.servers.filter((server) => server.isTicking && this.#time % server.periodMs === 0);
  }

  #fireTimer(): void {
    this.#wakeAt = Infinity;
    this.session.poll();
  }
}

export function refusal(code: string, status = 503): HexshardError {
  return new HexshardError({ code, message: `because of ${code}` }, status);
}

/** To within a few millimetres. */
export function near(x: number, y: number, z: number) {
  return { x: expect.closeTo(x), y: expect.closeTo(y), z: expect.closeTo(z) };
}

/** The least and the greatest change from one value to the next. */
export function strides(values: number[]): { least: number; most: number } {
  const changes = values.slice(1).map((value, index) => value - values[index]);
  return { least: Math.min(...changes), most: Math.max(...changes) };
}
