/** The chat's lines, each with its channel. */

import { type Channel, cssColour, type Session } from "@hexshard/sdk";
import { byId, coloured, isDialogOpen, make } from "../dom.ts";
import { type Channels, FACTION, WORLD } from "./channels.ts";

const MOST_LINES = 100;
const FRESH_MS = 15_000;

export class ChatLog {
  private readonly lines = byId("chat-lines");

  constructor(
    private readonly session: Session,
    private readonly channels: Channels,
  ) {
    session.on("chat", ({ name, text, whisper, channel }) => {
      const parts = [...this.tag(channel), make("bdi", "", name), whisper ? " whispers: " : ": ", text];
      this.add(whisper ? "whisper" : "speech", ...parts);
    });
    session.on("announcement", ({ text, channel }) => this.add("notice", ...this.tag(channel), text));
    // The log is given more or less room as other parts come and go.
    new ResizeObserver(() => this.scrollToEnd()).observe(this.lines);
    // Scrolling back through the log must not take the focus, which would close it.
    this.lines.addEventListener("mousedown", (event) => event.preventDefault());
  }

  add(className: string, ...parts: (Node | string)[]): void {
    const line = make("li", `${className} fresh`, ...parts);
    this.fade(line);
    this.lines.append(line);
    if (this.lines.children.length > MOST_LINES) this.lines.firstElementChild?.remove();
    this.scrollToEnd();
  }

  scrollToEnd(): void {
    this.lines.scrollTop = this.lines.scrollHeight;
  }

  /** Colours an element for a channel. A group's colour is its own, so one that is called "World" cannot pass for that. */
  paint(element: HTMLElement, channel: Channel | undefined): void {
    const { faction } = this.session.player;
    const isGroup = channel !== undefined && channel !== WORLD.id && channel !== FACTION.id;
    element.dataset.channel = isGroup ? "group" : (channel ?? "nearby");
    coloured(element, channel === FACTION.id && faction ? cssColour(faction.colour) : "");
  }

  private tag(channel: Channel | undefined): (Node | string)[] {
    if (channel === undefined) return [];
    const name = this.channels.nameOf(channel);
    const tag = make("bdi", "channel", name ?? "Group");
    this.paint(tag, channel);
    if (!name) void this.channels.lookUp(channel).then((found) => found && (tag.textContent = found));
    return [tag, " "];
  }

  /** A line that came while the player could not see it stays for longer. */
  private fade(line: HTMLElement): void {
    const isUnseen = document.hidden || isDialogOpen();
    setTimeout(
      () => (isUnseen && line.isConnected ? this.fade(line) : line.classList.remove("fresh")),
      FRESH_MS,
    );
  }
}
