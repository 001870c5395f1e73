/** The chat log and its input line. */

import { type Entity, HexshardError, type Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { explainError } from "../explain.ts";
import { ownName, solidBlocks } from "../kinds.ts";
import { type Command, parseLine } from "./commands.ts";

const MOST_LINES = 100;
const FRESH_MS = 15_000;

export class Chat {
  private readonly lines = byId("chat-lines");
  private readonly form = byId("chat-form");
  private readonly input = byId<HTMLInputElement>("chat-input");
  private lastSent = "";

  constructor(private readonly session: Session) {
    session.on("chat", ({ name, text, whisper }) =>
      this.add(whisper ? "whisper" : "speech", make("bdi", "", name), whisper ? " whispers: " : ": ", text),
    );
    session.on("notice", (text) => this.add("notice", text));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.send(this.input.value.trim());
      this.close();
    });
    this.input.addEventListener("blur", () => this.close());
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.close();
      if (key === "ArrowUp") this.input.value = this.lastSent;
    });
    // Scrolling back through the log must not take the focus, which would close it.
    this.lines.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get isOpen(): boolean {
    return !this.form.hidden;
  }

  open(text: string): void {
    this.form.hidden = false;
    this.input.value = text;
    this.input.focus();
    this.scrollToEnd();
  }

  close(): void {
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
    setTimeout(() => line.classList.remove("fresh"), FRESH_MS);
    this.lines.append(line);
    if (this.lines.children.length > MOST_LINES) this.lines.firstElementChild?.remove();
    this.scrollToEnd();
  }

  private scrollToEnd(): void {
    this.lines.scrollTop = this.lines.scrollHeight;
  }

  private async send(line: string): Promise<void> {
    if (!line) return;
    this.lastSent = line;
    const { game } = this.session;
    const [names, items] = [this.players.map(({ name }) => name), [...solidBlocks(game), ...game.items]];
    const singles = this.session.uniqueItems().map((unique) => ({
      id: unique.id,
      name: ownName(unique) ?? game.item(unique.item)?.name ?? "",
      isHeld: unique.id === this.session.held()?.unique,
    }));
    try {
      await this.run(parseLine(line, { names, items, singles, commands: game.commands }));
    } catch (error) {
      // The session gave up waiting, so a gift may well have been made.
      const isUnanswered = error instanceof HexshardError && error.code === "closed";
      this.tell(`${isUnanswered ? "Not confirmed" : "Not sent"}. ${explainError(error)}`);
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
        return this.tell(`You gave ${command.count} ${command.kind.name} to ${taker.name}.`);
      }
    }
  }
}
