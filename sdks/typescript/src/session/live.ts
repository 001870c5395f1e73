/** A session: hands each message to the part that it concerns. It has no IO or timer of its own. */

import { ChunkStore } from "../blocks/store.js";
import { Streamer } from "../blocks/streamer.js";
import { BlockView } from "../blocks/view.js";
import { Emitter } from "../emitter.js";
import { PROPERTY } from "../entities/described.js";
import { Projectiles } from "../entities/projectiles.js";
import { Roster } from "../entities/roster.js";
import { errorOf, type Refusal } from "../error.js";
import { GameFollower } from "../game/follower.js";
import { Display } from "../interface/display.js";
import type { Status } from "../links/status.js";
import { type Arrival, type Network, Switchboard } from "../links/switchboard.js";
import type { Held, ItemAction, Request } from "../wire/client.js";
import { DEFAULT_MECHANICS } from "../wire/mechanics.js";
import type { Datagram, ServerMessage, Tick, Welcome, You } from "../wire/server.js";
import { isSameHex, neighbour } from "../world/hex.js";
import { add, type Vec3 } from "../world/space.js";
import { Actions } from "./actions.js";
import { Arrivals, type ArrivalSource, type Landing, type Seat } from "./arrivals.js";
import { Bag } from "./bag.js";
import { ChannelOrder } from "./channel-order.js";
import { Daytime } from "./daytime.js";
import { Holder } from "./holder.js";
import { announce } from "./news.js";
import { type InputMessage, Pilot } from "./pilot.js";
import { Pinger } from "./pinger.js";
import { mayBuildAt } from "./place.js";
import { Requester } from "./requester.js";
import type { Border, Destination, Handoff, Place, Player, Session, SessionEvents } from "./types.js";

export interface Host extends Network, ArrivalSource {
  join(isFirst: boolean): Promise<Seat>;
  seatAt(destination: Destination): Promise<Seat>;
  chunks(zoneId: string, chunks: readonly Vec3[]): Promise<Uint8Array>;
  /** Calls {@link LiveSession.poll} after about this long, in place of any call planned earlier. */
  wakeIn(ms: number): void;
}

/** The player is described by the first key tick. A server that has not done so after this many never will. */
const DESCRIBED_WITHIN_TICKS = 20;
const FAR: Border = { state: "far" };
const LEFT: Refusal = { code: "left", message: "the player has left" };
/** What is only told as an event, and so would be lost before the caller can listen. */
const FLEETING: readonly ServerMessage["kind"][] = [
  "chat",
  "notice",
  "gameEvent",
  "sound",
  "particles",
  "animate",
];

export class LiveSession extends Requester implements Session {
  readonly #events = new Emitter<SessionEvents>();
  readonly #emit = this.#events.emit;
  readonly #store = new ChunkStore(this.#emit);
  readonly #pinger = new Pinger();
  readonly #bag = new Bag(this.#emit);
  readonly #display = new Display(this.#emit);
  readonly #projectiles = new Projectiles(() => this.game);
  readonly #lines = new ChannelOrder((line) => announce(line, this.game, this.#emit));
  readonly #streamer: Streamer;
  readonly #roster: Roster;
  readonly #pilot: Pilot;
  readonly #links: Switchboard;
  readonly #actions: Actions;
  readonly #game: GameFollower;
  readonly #arrivals: Arrivals;
  readonly #daytime: Daytime;
  #server: Holder | undefined;
  #updatedAt = 0;
  /** Fleeting messages that came before the caller could listen, or knew of their game. They are announced with a later frame. */
  #early: ServerMessage[] = [];
  #isJoining = false;

  readonly blocks: BlockView;
  borders: readonly Border[] = Array(6).fill(FAR);
  lastHandoff: Handoff | undefined;

  constructor(private readonly host: Host) {
    super();
    const now = () => host.now();
    const fetch = (chunks: readonly Vec3[]) => host.chunks(this.place.zoneId, chunks);
    this.#streamer = new Streamer(this.#store, { now, fetch }, this.#emit);
    this.blocks = new BlockView(this.#store, this.#streamer, () => this.mechanics().forms);
    this.#game = new GameFollower(host, (game) => this.#emit("game", game));
    this.#arrivals = new Arrivals(host);
    this.#daytime = new Daytime(now());
    this.#roster = new Roster(now, () => this.game, this.#emit);
    this.#pilot = new Pilot({
      now,
      form: (cell) => this.form(cell),
      obstacles: (kinds, except) => this.#roster.obstacles(kinds, except),
      steer: (driven) => this.#roster.steer(driven),
      seenAt: (time) => this.#roster.seenAt(time),
      drawnTick: () => this.#roster.drawnTick(),
      send: (inputs) => this.#sendInputs(inputs),
    });
    const network: Network = {
      now,
      open: (url, events) => host.open(url, events),
      join: async (isFirst) => this.#arrivals.prepare(await host.join(isFirst)),
    };
    this.#links = new Switchboard(network, {
      frame: (messages, arrival) => this.#frame(messages, arrival),
      datagram: (datagram) => this.#datagram(datagram),
      afterword: (messages) => messages.forEach((message) => this.#afterword(message)),
      status: (status) => this.#statusChanged(status),
      stirred: () => this.poll(),
    });
    this.#actions = new Actions(this.#store, this.blocks, this.#pilot, {
      now,
      game: () => this.game,
      mechanics: () => this.mechanics(),
      mayBuildAt: (cell) => mayBuildAt(this.place, cell),
      send: (message) => this.#links.send([message]),
      refused: (refusal) => this.#emit("refused", refusal),
    });
  }

  get status() {
    return this.#links.status;
  }

  get transport() {
    return this.#links.transport;
  }

  get controls() {
    return this.#pilot.controls.exposed;
  }

  get entities(): Session["entities"] {
    return this.#roster.inSight;
  }

  get game() {
    return this.#game.current;
  }

  get inventory() {
    return this.#bag.counts;
  }

  get stats() {
    return this.#pilot.predictor.stats;
  }

  get pingMs() {
    return this.#pinger.roundTripMs;
  }

  get place(): Place {
    if (!this.#server) throw new Error("the session has not begun");
    return this.#server.place;
  }

  get player(): Player {
    const { self } = this.#roster;
    const { id, name, faction, model, label, animation, properties } = self;
    const { position, velocity, predictor } = this.#pilot;
    const group = Number(properties.get(PROPERTY.group) ?? 0);
    return {
      id,
      name,
      position,
      velocity,
      grounded: predictor.body.grounded,
      health: predictor.health,
      group,
      faction,
      model,
      label,
      animation,
      music: self.text(PROPERTY.music),
      properties,
      property: (name) => self.property(name),
      ride: predictor.ride,
    };
  }

  /** Starts the session, and resolves once the player is in the world and has been described. */
  async join(): Promise<void> {
    let ticks = 0;
    const stopCounting = this.on("tick", () => ticks++);
    this.#isJoining = true;
    this.poll();
    await this.until(() => {
      const { state } = this.status;
      const isDescribed = this.#roster.self.name !== "" || ticks >= DESCRIBED_WITHIN_TICKS;
      return state === "reconnecting" || (state === "playing" && isDescribed);
    });
    this.#isJoining = false;
    stopCounting();
  }

  /** Does whatever is due. Frames and replies call it as well as the timer, which a hidden tab slows. */
  poll(): void {
    this.#links.poll();
    if (this.status.state === "closed") return;
    const now = this.host.now();
    if (this.#server) {
      this.#pilot.advance();
      this.#links.send(this.#pinger.takeDue(now));
      this.#store.expire(now);
      this.#projectiles.expire(now);
      this.#lines.poll(now, this.#links.isReadingReplaced);
      void this.#game.poll();
      const own = this.place.kind === "hex" ? this.place : undefined;
      this.#streamer.follow(this.#pilot.position, this.blocks.viewDistance, own);
    }
    this.host.wakeIn(this.#pilot.pacer.untilNextMs(now));
  }

  /** The page or the network is back: tries now whatever was waiting. */
  hurry(): void {
    this.#links.hurry();
    this.poll();
  }

  renderPosition(now = this.host.now()): Vec3 {
    const [own, { ride }] = [this.#pilot.drawnAt(now), this.#pilot.predictor];
    return (ride && this.#roster.inSight.get(ride.vehicle)?.seatAt(ride.seat, now)) ?? own;
  }

  eye(now = this.host.now()): Vec3 {
    return add(this.renderPosition(now), this.#pilot.eyeOffset);
  }

  stance() {
    return this.#pilot.predictor.stance;
  }

  driven() {
    return this.#pilot.driven;
  }

  mechanics() {
    return this.#server?.mechanics ?? DEFAULT_MECHANICS;
  }

  form(point: Vec3) {
    return this.blocks.form(point);
  }

  projectiles(now = this.host.now()) {
    return this.#projectiles.drawnAt(now);
  }

  uniqueItems() {
    return this.#bag.unique;
  }

  shown() {
    return this.#display.shown;
  }

  contents(entity: number) {
    if (entity !== this.#roster.self.id) return this.#display.contents(entity);
    return { items: this.#bag.counts, uniqueItems: this.#bag.unique };
  }

  timeOfDay(now = this.host.now()) {
    return this.#daytime.hourAt(now, this.game.presentation.sky);
  }

  hold(item: number | Held | undefined): void {
    this.#pilot.hold(item);
  }

  held() {
    return this.#pilot.held;
  }

  magazine() {
    return this.#bag.magazineOf(this.held()?.item, this.host.now());
  }

  useItem(action: ItemAction = "primary"): void {
    this.#pilot.useItem(action);
  }

  setTrigger(action: ItemAction | undefined): void {
    this.#pilot.setTrigger(action);
  }

  aimAt(point: Vec3): void {
    this.#pilot.aimAt(point);
  }

  stopDigging(): void {
    this.#actions.stopDigging();
  }

  on<Name extends keyof SessionEvents>(name: Name, listener: (event: SessionEvents[Name]) => void) {
    return this.#events.on(name, listener);
  }

  async until(condition: () => unknown): Promise<void> {
    while (!condition()) {
      if (this.status.state === "closed") throw errorOf(this.status.reason);
      await new Promise<void>((resolve) => {
        const wake = () => {
          stops.forEach((stop) => stop());
          resolve();
        };
        const stops = [this.on("tick", wake), this.on("status", wake)];
      });
    }
  }

  swing(): void {
    this.#pilot.swing();
  }

  async travel(destination: Destination): Promise<void> {
    await this.#links.travel(await this.#arrivals.prepare(await this.host.seatAt(destination)));
  }

  close(): void {
    this.#links.send([{ kind: "bye" }]);
    this.#links.stop(LEFT);
  }

  protected request(request: Request): Promise<void> {
    return this.#actions.request(request);
  }

  #sendInputs(inputs: InputMessage[]): void {
    this.#links.sendInputs(inputs, this.#pilot.unacknowledged());
    if (this.place.kind !== "hex") return;
    const { grid, hex } = this.place;
    const { x, z } = this.#pilot.position;
    // A vehicle may be over the line well before its rider is known to be.
    const { ride } = this.#pilot.predictor;
    this.#links.sendAhead(
      // A standby has not told of its ticks yet.
      inputs.map((input) => ({ ...input, seen: undefined })),
      (direction) => !!ride || isSameHex(grid.locate(x, z), neighbour(hex, direction)),
    );
  }

  #frame(messages: ServerMessage[], { isOnStandby, isCrossing }: Arrival): void {
    const from = this.#server?.place;
    const gapMs = this.host.now() - this.#updatedAt;
    const [first] = messages;
    const gameBefore = from && this.game;
    const space = first.kind === "welcome" ? this.#welcome(first) : "same";
    const isGameNew = this.game !== gameBefore;
    // Wherever they stand in the frame, the replay after its You needs them.
    for (const message of messages) if (message.kind === "mechanics") this.#server?.adopt(message.mechanics);
    const tick = messages.find((message) => message.kind === "tick");
    // None if the frame comes between ticks, or a datagram has overtaken it.
    const newTick = tick && this.#takeTick(tick) ? tick : undefined;
    if (first.kind === "welcome") this.#resume(isOnStandby);
    for (const message of [...this.#early.splice(0), ...messages]) {
      if ((isGameNew || this.#isJoining) && FLEETING.includes(message.kind)) this.#early.push(message);
      else if (message.kind !== "you" || newTick) this.#apply(message);
    }
    if (from && isGameNew) this.#emit("game", this.game);
    this.#roster.endFrame(this.#pilot.position);
    if (this.#bag.endFrame()) this.#emit("contents", this.#roster.self.id);
    this.#display.endFrame();
    const to = this.place;
    if (to !== from) this.#emit("place", to);
    if (from && space === "other") {
      this.#emit("travel", { from, to });
    } else if (space === "reset") {
      this.#emit("reset", to);
    } else if (isCrossing && from?.kind === "hex" && to.kind === "hex") {
      this.lastHandoff = { from, to, gapMs };
      this.#emit("handoff", this.lastHandoff);
    }
    if (newTick) this.#emit("tick", newTick.number);
  }

  #datagram(datagram: Datagram): void {
    const { tick, you } = datagram;
    const isNews = this.#takeTick(tick);
    if (isNews && you) this.#follow(you);
    this.#roster.glimpse(datagram);
    if (isNews) this.#emit("tick", tick.number);
  }

  /** Says whether it is later than all before it. */
  #takeTick(tick: Tick): boolean {
    if (!this.#roster.hear(tick)) return false;
    this.#pilot.pacer.periodMs = Math.max(tick.periodMs, 1);
    this.#updatedAt = this.host.now();
    return true;
  }

  #afterword(message: ServerMessage): void {
    if (message.kind === "adjust") this.#pilot.adjustments.hear(message, "replaced");
    else if (message.kind === "chat" || message.kind === "notice") announce(message, this.game, this.#emit);
    else this.#apply(message);
  }

  #apply(message: ServerMessage): void {
    switch (message.kind) {
      case "tick":
        return this.#roster.beginFrame(message);
      case "you":
        return this.#follow(message);
      case "describe":
        return this.#roster.describe(message);
      case "snapshot":
      case "key":
      case "motion":
      case "forget":
        return this.#roster.apply(message);
      case "edits":
      case "version":
        return this.#streamer.apply(message);
      case "accepted":
        return this.#actions.requests.answer(message.id);
      case "refused":
        return this.#actions.requests.answer(message.id, message.refusal);
      case "inventory":
      case "uniqueItems":
      case "magazine":
        return this.#bag.apply(message, this.host.now());
      case "show":
      case "hide":
      case "contents":
        return this.#display.apply(message);
      case "chat":
      case "notice":
        return this.#lines.hear(message);
      case "clock":
        return this.#daytime.hear(message.unixMs + (this.pingMs ?? 0) / 2, this.host.now());
      case "adjust":
        return this.#pilot.adjustments.hear(message, "active");
      case "projectile":
        return this.#projectiles.hear(message, this.#roster.frameTime(), this.host.now());
      case "impact":
        if (this.#projectiles.end(message.id, this.host.now())) announce(message, this.game, this.#emit);
        return;
      case "border":
        // The token stays with the switchboard.
        return this.#setBorder(
          message.direction,
          message.border.state === "open" ? { state: "open" } : message.border,
        );
      case "pong":
        return this.#pinger.pong(message.nonce, this.host.now());
      case "terms":
        return this.#server?.amend(message);
      case "gameChanged":
        this.#server?.revise(message);
        return this.#game.doubt();
      default:
        return announce(message, this.game, this.#emit);
    }
  }

  #welcome(welcome: Welcome): Landing["space"] {
    const { game, space } = this.#arrivals.land(welcome);
    this.#server = new Holder(welcome);
    // While the old game is still the session's, for those who hear of what goes.
    if (space === "other" || space === "reset") this.#leaveSpace();
    if (space !== "first" && game && game.id !== this.game.id) this.#leaveGame();
    this.#game.enter(welcome.zoneId, game);
    // Word of a new revision may have fallen between two servers.
    if (space !== "first") this.#game.doubt();
    this.#roster.restart(welcome.entity);
    this.#display.restart();
    if (this.#links.isReadingReplaced) this.#lines.hold(this.host.now());
    return space;
  }

  #leaveSpace(): void {
    this.#pilot.restart();
    this.#actions.restart();
    this.#streamer.restart();
    this.#roster.clear();
    this.#projectiles.clear();
  }

  /** Drops whatever goes by the old game's numbers and names. */
  #leaveGame(): void {
    this.#pilot.setTrigger(undefined);
    this.#pilot.hold(undefined);
    this.#bag.clear();
    this.#roster.forgetOwnProperties();
    this.#display.clear();
  }

  /** Sends a new server what the old one has not confirmed. */
  #resume(isOnStandby: boolean): void {
    this.#pilot.welcome(isOnStandby);
    // Before any listener runs, so that nothing new gets ahead of these.
    this.#links.send([...this.#pilot.unacknowledged(), ...this.#actions.again()]);
    this.borders.forEach((border, direction) => border.state !== "far" && this.#setBorder(direction, FAR));
  }

  #follow(you: You): void {
    if (!this.#server) return;
    const { health: previous, ride } = this.#pilot.predictor;
    if (this.#pilot.follow(you, this.#server, this.pingMs ?? 0)) this.#emit("warp", this.#pilot.position);
    if (you.health !== previous) this.#emit("health", { health: you.health, previous });
    if (you.ride?.vehicle !== ride?.vehicle || you.ride?.seat !== ride?.seat) this.#emit("ride", you.ride);
  }

  #setBorder(direction: number, border: Border): void {
    this.borders = this.borders.with(direction, border);
    this.#emit("border", { direction, border });
  }

  #statusChanged(status: Status): void {
    if (status.state === "closed") {
      this.#lines.release();
      this.#pilot.stop();
      this.#streamer.stop();
      this.#actions.stop();
      this.#display.clear();
    }
    this.#emit("status", status);
  }
}
