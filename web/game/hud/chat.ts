/** The chat's input line, and what comes of a line that is typed in it. */

import type { Client, Entity, Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { explainFailure } from "../explain.ts";
import { labelOf } from "../kinds.ts";
import { findPlayer } from "../pages/people/names.ts";
import { type Channels, type NamedChannel, NEARBY } from "./channels.ts";
import { ChatLog } from "./chat-log.ts";
import { type Command, parseLine, vocabularyOf } from "./commands.ts";
import type { Orders } from "./orders.ts";

/** What a chat line can open. */
interface Openers {
  order: Orders["run"];
  help(): void;
  rescue(): void;
  page(name: "groups" | "scores"): void;
}

export class Chat {
  private readonly log: ChatLog;
  private readonly form = byId("chat-form");
  private readonly input = byId<HTMLInputElement>("chat-input");
  private readonly switcher = byId("chat-channel");
  /** Where a line that is no command goes. */
  private channel = NEARBY;
  private lastSent = "";

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly channels: Channels,
    private readonly openers: Openers,
  ) {
    this.log = new ChatLog(session, channels);
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const line = this.input.value.trim();
      this.close();
      void this.send(line);
    });
    // A line that is half typed waits, in sight, for the player to come back to it.
    this.input.addEventListener("blur", () => this.input.value.trim() || this.close());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.close();
      if (event.key === "ArrowUp") this.input.value = this.lastSent;
      if (event.key !== "Tab") return;
      event.preventDefault();
      this.switchChannel(event.shiftKey ? -1 : 1);
    });
    // The input keeps the focus, and so a phone its keyboard.
    this.switcher.addEventListener("mousedown", (event) => event.preventDefault());
    this.switcher.addEventListener("click", () => {
      this.switchChannel(1);
      this.input.focus();
    });
  }

  get isOpen(): boolean {
    return document.activeElement === this.input;
  }

  open(text: string): void {
    // The choice stands even if its channel has gone: a line is better refused than said aloud by surprise.
    this.choose(this.channel);
    this.form.hidden = false;
    this.input.value ||= text;
    this.input.focus();
    this.log.scrollToEnd();
  }

  close(): void {
    this.input.value = "";
    this.form.hidden = true;
    this.input.blur();
    this.log.scrollToEnd();
  }

  tell(text: string): void {
    this.log.add("aside", text);
  }

  private get players(): Entity[] {
    return [...this.session.entities.values()].filter(({ isPlayer }) => isPlayer);
  }

  private switchChannel(step: number): void {
    const { open } = this.channels;
    const now = open.findIndex(({ id }) => id === this.channel.id);
    this.choose(open.at((now + step) % open.length) ?? NEARBY);
  }

  private choose(channel: NamedChannel): void {
    this.channel = channel;
    this.switcher.textContent = channel.name;
    this.switcher.ariaLabel = `Channel: ${channel.name}`;
    this.log.paint(this.switcher, channel.id);
  }

  private async send(line: string): Promise<void> {
    if (!line) return;
    this.lastSent = line;
    try {
      await this.run(parseLine(line, vocabularyOf(this.session, this.channels.groups)));
    } catch (error) {
      this.tell(explainFailure(error));
    }
  }

  private async speak({ id }: NamedChannel, text: string): Promise<void> {
    if (id === undefined) return this.session.say(text);
    try {
      await this.session.speak(id, text);
    } catch (error) {
      // The player may have been taken out of the group.
      void this.channels.refresh();
      throw error;
    }
  }

  private async run(command: Command): Promise<void> {
    const { session } = this;
    switch (command.do) {
      case "say":
        return this.speak(this.channel, command.text);
      case "speak":
        return this.speak(command.channel, command.text);
      case "switch": {
        const { id, name } = command.channel;
        if (!this.channels.open.some((open) => open.id === id))
          return this.tell(`You have no ${name} channel here.`);
        this.choose(command.channel);
        return this.open("");
      }
      case "send":
        // A refusal is shown like that of the command's button.
        return void session.send(command.name, command.text);
      case "order":
        return this.openers.order(command.command, command.typed);
      case "help":
        return this.openers.help();
      case "rescue":
        return this.openers.rescue();
      case "page":
        return this.openers.page(command.page);
      case "block": {
        const { player_id, name } = await findPlayer(this.client.api, command.name);
        await this.client.blockList.add(player_id);
        return this.tell(`You no longer hear ${name}. /unblock takes that back.`);
      }
      case "unblock": {
        const { player_id, name } = await findPlayer(this.client.api, command.name);
        await this.client.blockList.remove(player_id);
        return this.tell(`You hear ${name} again.`);
      }
      case "tell":
        return command.lines.forEach((line) => this.tell(line));
      case "whisper":
        await session.whisper(command.name, command.text);
        return this.log.add("whisper", "To ", make("bdi", "", command.name), ": ", command.text);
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
