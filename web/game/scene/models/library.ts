/** The game's models. Each is fetched when it is first drawn, and again when the game changes it. */

import type { ArtFile, Client, Game, ModelLook, Session } from "@hexshard/sdk";
import { onOtherGame } from "../../other-game.ts";
import { standing } from "../../standing.ts";
import type { Stage } from "../stage.ts";
import { Model } from "./model.ts";
import type { Shape } from "./shape.ts";
import { iconShape, voxelShape } from "./voxels.ts";

const FIRST_RETRY_MS = 5000;

interface Source {
  /** Equal for as long as the shape would be. */
  version: string;
  load(): Promise<Shape>;
}

interface Entry {
  name: string;
  /** Undefined once the game has no such model. */
  sourceIn(game: Game): Source | undefined;
  source?: Source;
  model?: Model;
  failures: number;
  retryAt: number;
}

export class Models {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    onOtherGame(session, () => this.forgetAll());
    session.on("game", () => this.entries.forEach((entry) => this.refresh(entry)));
  }

  /** Like the next two, it is undefined until the model has loaded. */
  get({ key }: ModelLook): Model | undefined {
    return this.find(`model ${key}`, (game) => {
      const look = game.presentation.models.get(key);
      if (look?.voxels !== undefined) return this.voxelSource(look.voxels, game);
      if (!look?.file) return undefined;
      const { file, links, hand, hide, clips } = look;
      return {
        version: JSON.stringify([file, [...links], hand, hide, clips]),
        // The glTF code is a download of its own, which games without glTF never make.
        load: async () => (await import("../gltf/load.ts")).loadGltf(file, look),
      };
    });
  }

  /** By a kind's `model`. */
  ofKind(name: string): Model | undefined {
    return this.find(`kind's model ${name}`, (game) =>
      game.kinds.some(({ model }) => model === name) ? this.voxelSource(name, game) : undefined,
    );
  }

  ofIcon({ path }: ArtFile, isTool: boolean): Model | undefined {
    return this.find(`${isTool ? "tool's" : "item's"} icon ${path}`, (game) => {
      const file = game.presentation.file(path);
      return file && { version: file.id, load: () => iconShape(file, isTool) };
    });
  }

  clear(): void {
    for (const { model } of this.entries.values()) model?.clear();
  }

  upload(): void {
    for (const { model } of this.entries.values()) model?.upload();
  }

  private voxelSource(name: string, { id: game, revision }: Game): Source {
    return {
      version: String(revision),
      load: async () => voxelShape(await this.client.model(name, { game })),
    };
  }

  private forgetAll(): void {
    for (const entry of this.entries.values()) {
      entry.source = undefined;
      entry.model?.dispose();
    }
    this.entries.clear();
  }

  private find(name: string, sourceIn: Entry["sourceIn"]): Model | undefined {
    let entry = this.entries.get(name);
    if (!entry) {
      this.entries.set(name, (entry = { name, sourceIn, failures: 0, retryAt: Infinity }));
      this.refresh(entry);
    }
    if (entry.failures > 0 && performance.now() >= entry.retryAt) void this.load(entry);
    return entry.model;
  }

  /** A changed model stays until the new one has come, so that a save makes nothing blink. */
  private refresh(entry: Entry): void {
    const source = entry.sourceIn(this.session.game);
    if (source && source.version === entry.source?.version) return;
    [entry.source, entry.failures] = [source, 0];
    if (source) return void this.load(entry);
    entry.model?.dispose();
    this.entries.delete(entry.name);
  }

  private async load(entry: Entry): Promise<void> {
    const { source } = entry;
    entry.retryAt = Infinity;
    await standing;
    if (!source || source !== entry.source) return;
    try {
      const shape = await source.load();
      if (source === entry.source) this.replace(entry, new Model(shape, this.stage.camera.position));
    } catch (error) {
      if (source !== entry.source) return;
      const reason = error instanceof Error ? error.message : String(error);
      if (entry.failures === 0) console.warn(`The ${entry.name} cannot be drawn: ${reason}`);
      entry.retryAt = performance.now() + FIRST_RETRY_MS * 2 ** entry.failures++;
      this.replace(entry, undefined);
    }
  }

  private replace(entry: Entry, model: Model | undefined): void {
    entry.model?.dispose();
    entry.model = model;
    if (model) this.stage.scene.add(model.group);
  }
}
