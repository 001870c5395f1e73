/** The entry screen's choice of world. Until the player makes one, it is the address's, their last or the default. */

import { type Client, type GameChoice, type JoinOptions, type Schemas, worldOf } from "@hexshard/sdk";
import { inAddress, setInAddress } from "../address.ts";
import { byId, showText } from "../dom.ts";

type World = Schemas["World"];

/** The option for the owned zone that the player left. */
const LAST_ZONE = "";

const isJoinable = ({ status }: World) => status === "open" || status === "resetting";

export class WorldChoice {
  private readonly select = byId<HTMLSelectElement>("world");
  private worlds: World[] = [];
  /** By the address or by the player. */
  private chosen = inAddress("world");
  private lastZone: string | undefined;

  /** `changed` is told which game the choice runs. */
  constructor(
    private readonly client: Client,
    private readonly changed: (game: GameChoice) => void,
  ) {
    this.select.addEventListener("change", () => {
      this.chosen = this.select.value || undefined;
      setInAddress("zone", undefined);
      changed(this.game);
    });
  }

  /** With no choice made the server decides, as it knows where even a player who has only now logged in was. */
  get destination(): JoinOptions {
    const [world, zone] = [this.chosen, inAddress("zone")];
    return { world, zone, resume: world === undefined && zone === undefined };
  }

  async load(): Promise<void> {
    this.worlds = (await this.client.worlds()).filter(({ hosting }) => hosting === "nodes");
    const shut = this.worlds.find((world) => world.id === this.chosen && !isJoinable(world));
    if (shut) this.chosen = undefined;
    showText(byId("world-note"), shut && `${shut.name} is closed.`);
  }

  /** `lastZone` is where the player is or left, if that is known. */
  show(lastZone: string | undefined): void {
    this.lastZone = lastZone;
    const lastWorld = lastZone && worldOf(lastZone);
    // The address may name one that only portals lead to, for a player who has yet to log in.
    const isOffered = ({ id, portals_only }: World) =>
      !portals_only || id === lastWorld || id === this.chosen;
    const open = this.worlds.filter(isJoinable).filter(isOffered);
    const options = open.map(({ id, name }) => new Option(name, id));
    const { chosen } = this;
    if (chosen && !open.some(({ id }) => id === chosen)) options.push(new Option(chosen, chosen));
    const wasInOwnedZone = lastZone !== undefined && lastWorld === undefined;
    if (wasInOwnedZone) options.unshift(new Option("The zone that you left", LAST_ZONE));
    const usual =
      open.find(({ id }) => id === lastWorld) ?? open.find(({ is_default }) => is_default) ?? open.at(0);
    this.select.replaceChildren(...options);
    this.select.value = chosen ?? (wasInOwnedZone ? LAST_ZONE : (usual?.id ?? ""));
    byId("world-row").hidden = options.length < 2;
    this.changed(this.game);
  }

  private get game(): GameChoice {
    const { value, selectedIndex } = this.select;
    const zone = inAddress("zone") ?? (selectedIndex >= 0 && value === LAST_ZONE ? this.lastZone : undefined);
    return zone ? { zone } : { game: this.worlds.find(({ id }) => id === value)?.game_id };
  }
}
