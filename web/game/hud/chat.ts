/** The chat log and its input line. */

import type { Entity, Session } from "@hexshard/sdk";
import { byId, isDialogOpen, make } from "../dom.ts";
import { explainFailure } from "../explain.ts";
import { labelOf } from "../kinds.ts";
import { type Command, parseLine, vocabularyOf } from "./commands.ts";
import type { Orders } from "./orders.ts";

const MOST_LINES = 100;
const FRESH_MS = 15_000;

/** What a chat line can open. */
interface Openers {
  order: Orders["run"];
  help(): void;
  rescue(): void;
}

export class Chat {
  private readonly lines = byId("chat-lines");
  private readonly form = byId("chat-form");
  private readonly input = byId<HTMLInputElement>("chat-input");
  private lastSent = "";

  constructor(
    private readonly session: Session,
    private readonly openers: Openers,
  ) {
    session.on("chat", ({ name, text, whisper }) =>
      this.add(whisper ? "whisper" : "speech", make("bdi", "", name), whisper ? " whispers: " : ": ", text),
    );
    session.on("notice", (text) => this.add("notice", text));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const line = this.input.value.trim();
      this.close();
      void this.send(line);
    });
    // A line that is half typed waits, in sight, for the player to come back to it.
    this.input.addEventListener("blur", () => this.input.value.trim() || this.close());
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.close();
      if (key === "ArrowUp") this.input.value = this.lastSent;
    });
    // The log is given more or less room as other parts come and go.
    new ResizeObserver(() => this.scrollToEnd()).observe(this.lines);
    // Scrolling back through the log must not take the focus, which would close it.
    this.lines.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get isOpen(): boolean {
    return document.activeElement === this.input;
  }

  open(text: string): void {
    this.form.hidden = false;
    this.input.value ||= text;
    this.input.focus();
    this.scrollToEnd();
  }

  close(): void {
    this.input.value = "";
    this.form.hidden = true;
    this.input.blur();
    this.scrollToEnd();
  }

  tell(text: string): void {
    this.add("aside", text);
  }

  private get players(): Entity[] {
    return [...this.session.entities.values()].filter(({ isPlayer }) => isPlayer);
  }

  private add(className: string, ...parts: (Node | string)[]): void {
    const line = make("li", `${className} fresh`, ...parts);
    this.fade(line);
    this.lines.append(line);
    if (this.lines.children.length > MOST_LINES) this.lines.firstElementChild?.remove();
    this.scrollToEnd();
  }

  /** A line that came while the player could not see it stays for longer. */
  private fade(line: HTMLElement): void {
    const isUnseen = document.hidden || isDialogOpen();
    setTimeout(
      () => (isUnseen && line.isConnected ? this.fade(line) : line.classList.remove("fresh")),
      FRESH_MS,
    );
  }

  private scrollToEnd(): void {
    this.lines.scrollTop = this.lines.scrollHeight;
  }

  private async send(line: string): Promise<void> {
    if (!line) return;
    this.lastSent = line;
    try {
      await this.run(parseLine(line, vocabularyOf(this.session)));
    } catch (error) {
      this.tell(explainFailure(error));
    }
  }

  private async run(command: Command): Promise<void> {
    const { session } = this;
    switch (command.do) {
      case "say":
        return session.say(command.text);
      case "send":
        // A refusal is shown like that of the command's button.
        return void session.send(command.name, command.text);
      case "order":
        return this.openers.order(command.command, command.typed);
      case "help":
        return this.openers.help();
      case "rescue":
        return this.openers.rescue();
      case "tell":
        return command.lines.forEach((line) => this.tell(line));
      case "whisper":
        await session.whisper(command.name, command.text);
        return this.add("whisper", "To ", make("bdi", "", command.name), ": ", command.text);
      case "group":
        await session.joinGroup(command.group);
        return this.tell(command.group ? `You are in group ${command.group}.` : "You are in no group.");
      case "give":
      case "giveUnique": {
        const wanted = command.name.toLowerCase();
        const taker = this.players.find(({ name }) => name.toLowerCase() === wanted);
        if (!taker) return this.tell(`Nobody called ${command.name} is in sight.`);
        if (command.do === "giveUnique") {
          await session.giveUnique(taker.id, command.single.id);
          return this.tell(`You gave ${command.single.name} to ${taker.name}.`);
        }
        await session.give(taker.id, command.kind.id, command.count);
        return this.tell(
          `You gave ${command.count} ${labelOf(session.game, command.kind)} to ${taker.name}.`,
        );
      }
    }
  }
}
