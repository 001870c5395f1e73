/**
 * Decides which connection is the player's. It joins, keeps standbys at open borders, switches at a
 * Welcome, notices silence and reconnects, so that the session above it sees one stream of frames.
 */

import { backoffMs } from "../backoff.js";
import { asHexshardError, HexshardError, type Refusal } from "../error.js";
import type { ClientMessage } from "../wire/client.js";
import type { BorderState, Datagram, ServerMessage, Welcome } from "../wire/server.js";
import { Link, type Sockets, type Ticket, type Transport } from "./link.js";
import {
  endsFirstJoin,
  endsSession,
  INTERRUPTED,
  NO_WELCOME,
  revisedReason,
  SILENCE,
  STALE_WELCOME,
  type Status,
  TRAVELLING,
} from "./status.js";

const SUSPECT_AFTER_MS = 2000;
const ABANDON_AFTER_MS = 6000;
const ASK_EVERY_MS = 1000;
/** A Doubt comes once. It is settled when control has named the same server for this long. */
const DOUBT_LASTS_MS = 10_000;
const CROSSING_WAIT_MS = 2000;
const WELCOME_WAIT_MS = 10_000;
/** How long a replaced connection is read for its last messages. */
const RETIRED_WAIT_MS = 5000;
/** A connection that has lasted this long clears the backoff. */
const STABLE_AFTER_MS = 5000;
/** A longer wait between polls may have been this program's own freeze, and counts for no more. */
const LONGEST_POLL_GAP_MS = 1000;
/** What still counts from a connection that has been replaced. */
const LASTING: readonly ServerMessage["kind"][] = ["chat", "notice", "accepted", "adjust"];

export interface Network extends Sockets {
  now(): number;
  /** Asks control where the player belongs. */
  join(isFirst: boolean): Promise<Ticket>;
}

/** How a Welcome came about. */
export interface Arrival {
  readonly isOnStandby: boolean;
  /** Also when the player has had to join again beyond the border. */
  readonly isCrossing: boolean;
}

export interface SwitchboardEvents {
  /** From the active connection. `arrival` counts if it starts with a Welcome. */
  frame(messages: ServerMessage[], arrival: Arrival): void;
  /** From the active connection, in any order. */
  datagram(datagram: Datagram): void;
  /** What still counts from a connection that has been replaced. */
  afterword(messages: ServerMessage[]): void;
  status(status: Status): void;
  /** Something has happened that may call for a poll sooner than planned. */
  stirred(): void;
}

interface Active {
  readonly link: Link;
  readonly since: number;
  heardAt: number;
  doubtUntil: number;
  hasDatagrams: boolean;
}

/** Settles a caller's travel. */
interface Trip {
  arrived(): void;
  failed(reason: Refusal): void;
}

export class Switchboard {
  status: Status = { state: "connecting" };
  readonly #session = crypto.getRandomValues(new Uint32Array(1))[0];
  #active: Active | undefined;
  /** Has a token from a join, and awaits its Welcome. */
  #joining: { link: Link; until: number; trip?: Trip } | undefined;
  /** By direction. */
  readonly #standbys = new Map<number, Link>();
  readonly #retired = new Map<Link, number>();
  /** The old server has let go, and a standby is expected to take over. */
  #crossing: { reason: Refusal; until: number } | undefined;
  #epoch: number | undefined;
  #zoneId: string | undefined;
  #isAsking = false;
  #askAt = 0;
  #failures = 0;
  #polledAt: number;
  /** Time less this program's freezes. Every wait for the server goes by it. */
  #awake = 0;

  constructor(
    private readonly network: Network,
    private readonly events: SwitchboardEvents,
  ) {
    this.#polledAt = network.now();
  }

  get transport(): Transport | undefined {
    return this.#active?.link.transport;
  }

  /** Whether a connection that has been replaced may have more to say. */
  get isReadingReplaced(): boolean {
    return this.#retired.size > 0;
  }

  send(messages: readonly ClientMessage[]): void {
    this.#active?.link.send(messages);
  }

  /** A datagram holds all that the server has not confirmed, so that any one that arrives is enough. */
  sendInputs(fresh: readonly ClientMessage[], unacknowledged: readonly ClientMessage[]): void {
    if (this.#active?.hasDatagrams) this.#active.link.sendDatagram(unacknowledged);
    else this.send(fresh);
  }

  /** Sends on each standby whose neighbour the player `isIn`. */
  sendAhead(messages: readonly ClientMessage[], isIn: (direction: number) => boolean): void {
    for (const [direction, link] of this.#standbys) {
      if (isIn(direction)) link.send(messages);
    }
  }

  poll(): void {
    if (this.status.state === "closed") return;
    const now = this.network.now();
    this.#awake += Math.min(now - this.#polledAt, LONGEST_POLL_GAP_MS);
    this.#polledAt = now;
    for (const [link, until] of this.#retired) {
      if (this.#awake > until) link.end(SILENCE);
    }
    if (this.#joining && this.#awake > this.#joining.until) this.#joining.link.end(NO_WELCOME);
    if (this.#crossing && (this.#awake > this.#crossing.until || this.#standbys.size === 0)) {
      const { reason } = this.#crossing;
      this.#crossing = undefined;
      this.#reconnect(reason, 0);
    }
    if (this.status.state === "playing" && this.#silentMs() > SUSPECT_AFTER_MS) {
      this.#setStatus({ state: "reconnecting", reason: SILENCE, attempt: 1 });
    }
    if (this.#needsJoin() && !this.#isAsking && now >= this.#askAt) void this.#ask();
  }

  /** Takes a seat elsewhere, and keeps the active connection until its Welcome. */
  travel(ticket: Ticket): Promise<void> {
    return new Promise((arrived, reject) => {
      const failed = (reason: Refusal) => reject(new HexshardError(reason));
      if (this.status.state === "closed") return failed(this.status.reason);
      this.#giveUpJoining(INTERRUPTED);
      const until = this.#awake + WELCOME_WAIT_MS;
      this.#joining = { link: this.#connect(ticket), until, trip: { arrived, failed } };
    });
  }

  /** Skips what is left of a backoff. */
  hurry(): void {
    if (!this.#active) this.#askAt = 0;
  }

  stop(reason: Refusal): void {
    if (this.status.state === "closed") return;
    this.#giveUpJoining(reason);
    const links = [this.#active?.link, ...this.#standbys.values(), ...this.#retired.keys()];
    links.forEach((link) => link?.close());
    this.#active = this.#crossing = undefined;
    this.#setStatus({ state: "closed", reason });
  }

  #giveUpJoining(reason: Refusal): void {
    this.#joining?.link.close();
    this.#joining?.trip?.failed(reason);
    this.#joining = undefined;
  }

  #silentMs(): number {
    return this.#active ? this.#awake - this.#active.heardAt : 0;
  }

  #needsJoin(): boolean {
    if (this.status.state === "closed" || this.#joining || this.#crossing) return false;
    return !this.#active || this.#silentMs() > SUSPECT_AFTER_MS || this.#awake < this.#active.doubtUntil;
  }

  async #ask(): Promise<void> {
    const epoch = this.#epoch;
    this.#isAsking = true;
    this.#askAt = this.network.now() + ASK_EVERY_MS;
    try {
      const ticket = await this.network.join(epoch === undefined);
      const isElsewhere = ticket.serverId !== this.#active?.link.serverId;
      // After a Welcome in the meantime, the answer is out of date.
      if (
        epoch === this.#epoch &&
        this.#needsJoin() &&
        (isElsewhere || this.#silentMs() > ABANDON_AFTER_MS)
      ) {
        this.#joining = { link: this.#connect(ticket), until: this.#awake + WELCOME_WAIT_MS };
      }
    } catch (error) {
      if (epoch === this.#epoch && this.#needsJoin()) this.#attemptFailed(asHexshardError(error));
    }
    this.#isAsking = false;
    this.events.stirred();
  }

  #connect(ticket: Ticket): Link {
    return new Link(this.network, ticket, this.#session, {
      messages: (link, messages) => this.#receive(link, messages),
      datagram: (link, datagram) => this.#receiveDatagram(link, datagram),
      ended: (link, reason) => {
        this.#ended(link, reason);
        this.events.stirred();
      },
    });
  }

  #receive(link: Link, messages: ServerMessage[]): void {
    if (this.#retired.has(link)) {
      return this.events.afterword(messages.filter(({ kind }) => LASTING.includes(kind)));
    }
    const [first] = messages;
    const isOnStandby = [...this.#standbys.values()].includes(link);
    const isCrossing =
      first.kind === "welcome" &&
      (isOnStandby || (this.status.state === "reconnecting" && this.status.reason.code === "crossed"));
    if (first.kind === "welcome") this.#welcome(link, first);
    const active = this.#active;
    if (link !== active?.link) return;
    for (const message of messages) {
      if (message.kind === "border") this.#border(message.direction, message.border);
      if (message.kind === "doubt") active.doubtUntil = this.#awake + DOUBT_LASTS_MS;
    }
    this.#hear(active, () => this.events.frame(messages, { isOnStandby, isCrossing }));
  }

  #receiveDatagram(link: Link, datagram: Datagram): void {
    const active = this.#active;
    if (link !== active?.link) return;
    active.hasDatagrams = true;
    this.#hear(active, () => this.events.datagram(datagram));
  }

  #hear(active: Active, deliver: () => void): void {
    active.heardAt = this.#awake;
    if (this.#awake - active.since > STABLE_AFTER_MS) this.#failures = 0;
    deliver();
    if (this.#active === active && this.status.state !== "playing") this.#setStatus({ state: "playing" });
    this.events.stirred();
  }

  #welcome(link: Link, { epoch, zoneId }: Welcome): void {
    if (epoch < (this.#epoch ?? 0)) return link.end(STALE_WELCOME);
    // A move that led somewhere was no failure, so one portal after another is not slowed by the backoff.
    if (zoneId !== this.#zoneId && link === this.#joining?.link) this.#failures = 0;
    [this.#epoch, this.#zoneId] = [epoch, zoneId];
    const old = this.#active?.link;
    if (old && old !== link) this.#retired.set(old, this.#awake + RETIRED_WAIT_MS);
    if (link === this.#joining?.link) this.#joining.trip?.arrived();
    else this.#giveUpJoining(INTERRUPTED);
    for (const other of this.#standbys.values()) {
      if (other !== link) other?.close();
    }
    this.#standbys.clear();
    this.#joining = this.#crossing = undefined;
    this.#active = { link, since: this.#awake, heardAt: this.#awake, doubtUntil: 0, hasDatagrams: false };
  }

  #border(direction: number, border: BorderState): void {
    const standby = this.#standbys.get(direction);
    if (border.state === "open" && border.serverId === standby?.serverId) return;
    standby?.close();
    if (border.state === "open") this.#standbys.set(direction, this.#connect(border));
    else this.#standbys.delete(direction);
  }

  #ended(link: Link, reason: Refusal): void {
    this.#retired.delete(link);
    for (const [direction, standby] of this.#standbys) {
      if (standby === link) this.#standbys.delete(direction);
    }
    if (link === this.#joining?.link) {
      const { trip } = this.#joining;
      this.#joining = undefined;
      if (trip) trip.failed(reason);
      else this.#attemptFailed(reason);
    } else if (link === this.#active?.link) {
      this.#active = undefined;
      this.#lost(reason);
    }
  }

  #lost(reason: Refusal): void {
    if (reason.code === "crossed") {
      this.#crossing = { reason, until: this.#awake + CROSSING_WAIT_MS };
    } else if (reason.code === "replaced" && this.#joining) {
      // By this session's own new connection, whose Welcome is on its way.
      this.#reconnect(this.#joining.trip ? TRAVELLING : SILENCE, 0);
    } else if (endsSession(reason)) {
      this.stop(reason);
    } else {
      const isAtOnce = reason.code === "moved" && this.#failures < 2;
      this.#reconnect(reason, isAtOnce ? 0 : backoffMs(this.#failures));
      this.#failures++;
    }
  }

  #reconnect(reason: Refusal, waitMs: number): void {
    this.#askAt = this.network.now() + waitMs;
    this.#setStatus({ state: "reconnecting", reason, attempt: 1 });
  }

  #attemptFailed(error: Refusal): void {
    const { status } = this;
    this.#failures++;
    const isFinal = status.state === "connecting" ? endsFirstJoin(error, this.#failures) : endsSession(error);
    if (isFinal) return this.stop(error);
    const active = this.#active;
    if (!active) this.#askAt = this.network.now() + backoffMs(this.#failures);
    else if (this.#awake < active.doubtUntil) active.doubtUntil = this.#awake + DOUBT_LASTS_MS;
    if (status.state === "reconnecting") {
      const reason = revisedReason(status.reason, error);
      this.#setStatus({ ...status, reason, attempt: status.attempt + 1, lastError: error });
    }
  }

  #setStatus(status: Status): void {
    this.status = status;
    this.events.status(status);
  }
}
