/** A session's requests, each as a method. `Session` says what they do. */

import type { InputValues, Shown } from "../interface/widgets.js";
import type { Request } from "../wire/client.js";
import type { Vec3 } from "../world/space.js";

export abstract class Requester {
  protected abstract request(request: Request): Promise<void>;

  placeBlock({ x, y, z }: Vec3, block: number): Promise<void> {
    return this.request({ kind: "place", cell: { x, y, z }, block });
  }

  removeBlock({ x, y, z }: Vec3): Promise<void> {
    return this.request({ kind: "remove", cell: { x, y, z } });
  }

  give(entity: number, item: number, count: number): Promise<void> {
    return this.request({ kind: "give", entity, item, count });
  }

  giveUnique(entity: number, id: number): Promise<void> {
    return this.request({ kind: "giveUnique", entity, id });
  }

  open({ x, y, z }: Vec3, open: boolean): Promise<void> {
    return this.request({ kind: "open", cell: { x, y, z }, open });
  }

  say(text: string): Promise<void> {
    return this.request({ kind: "say", text });
  }

  whisper(name: string, text: string): Promise<void> {
    return this.request({ kind: "whisper", name, text });
  }

  speak(channel: string, text: string): Promise<void> {
    return this.request({ kind: "speak", channel, text });
  }

  joinGroup(group: number): Promise<void> {
    return this.request({ kind: "group", number: group });
  }

  interact(entity: number): Promise<void> {
    return this.request({ kind: "interact", entity });
  }

  dismount(): Promise<void> {
    return this.request({ kind: "dismount" });
  }

  send(name: string, data?: unknown): Promise<void> {
    return this.request({ kind: "game", name, json: JSON.stringify(data) ?? "" });
  }

  answer(
    { id, shared }: Pick<Shown, "id" | "shared">,
    action: string,
    values: InputValues = {},
  ): Promise<void> {
    return this.request({ kind: "answer", id, action, json: JSON.stringify(values), shared });
  }

  closeWindow({ id }: Pick<Shown, "id">): Promise<void> {
    return this.request({ kind: "close", id });
  }

  moveItems(
    { id }: Pick<Shown, "id">,
    grid: number,
    item: number,
    count: number,
    unique?: number,
  ): Promise<void> {
    return this.request({ kind: "moveItems", id, grid, item, count, unique });
  }

  rescue(): Promise<void> {
    return this.request({ kind: "rescue" });
  }
}
