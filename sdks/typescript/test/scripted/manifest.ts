/** The game that scripted servers run. */

import { Game } from "../../src/game/game.js";
import { DEFAULT_MECHANICS, type Mechanics } from "../../src/wire/mechanics.js";
import { formOfShape } from "../../src/world/form.js";

export const [TRUCK_KIND, STATUS, SUPPLIES, BLUE] = [2, 16, 200, 1];
export const [SLAB, STAIRS, LADDER, DOOR, ORE] = [20, 22, 26, 30, 40];
export const [MUSKET, PICK, SHELL] = [201, 202, 1];

const PRESENTATION = {
  files: {
    "images/ore.png": { id: "0e", bytes: 1 },
    "models/knight.gltf": { id: "c1", bytes: 1 },
    "models/skin a.png": { id: "c2", bytes: 1 },
    "models/walker.glb": { id: "c3", bytes: 1 },
    "sounds/boom.ogg": { id: "b00", bytes: 1 },
  },
  blocks: { ore: { faces: [null, null, "images/ore.png", "images/ore.png", null, null] } },
  items: { supplies: { label: "Rations" } },
  projectiles: { shell: { sound: "boom", particles: "smoke" } },
  kinds: { truck: "lorry" },
  factions: { blue: "knight" },
  player: "walker",
  models: {
    knight: { file: "models/knight.gltf", links: { "skin%20a.png": "models/skin a.png" } },
    lorry: { file: "models/lorry.vox", height_mm: 2000, yaw_deg: 90 },
    walker: { file: "models/walker.glb" },
  },
  sounds: {
    boom: { file: "sounds/boom.ogg", volume_percent: 50, range_mm: 64_000, pitch_spread_percent: 10 },
  },
  particles: {
    smoke: {
      count: 20,
      colour: "#888888",
      end_colour: "#222222",
      size_mm: 200,
      end_size_mm: 600,
      speed_mm_s: 2000,
      rise_mm_s: 1000,
      gravity_mm_s2: -1000,
      lifetime_ms: 1500,
      radius_mm: 300,
      glow: false,
    },
  },
  sky: { day_length_ms: 240_000 },
};

/** Its truck is labelled with the revision. */
export function gameAt(revision: number, id = "g1"): Game {
  const truck = {
    id: TRUCK_KIND,
    name: "truck",
    label: `Truck ${revision}`,
    size_mm: [4000, 2000, 2000],
    colour: "#808080",
    health: 400,
    cargo: 200,
    mass_kg: 2000,
    seats_mm: [
      [1000, 500, -500],
      [1000, 500, 500],
    ],
    speed_mm_s: 12_000,
  };
  const colour = "#6b4a2b";
  return new Game({
    id,
    revision,
    name: "Scripted",
    version: 1,
    blocks: [
      { id: 1, name: "stone", colour: "#8d9197", solid: true },
      { id: SLAB, name: "slab", colour, solid: true, shape: "slab" },
      { id: STAIRS, name: "stairs", colour, solid: true, shape: "stairs" },
      { id: LADDER, name: "ladder", colour, solid: true, shape: "panel", nature: "climbable" },
      { id: DOOR, name: "door", colour, solid: true, shape: "door" },
      {
        id: ORE,
        name: "ore",
        colour,
        solid: true,
        digging: { time_ms: 1500, tool: "pick", drops: { [SUPPLIES]: 2 } },
      },
    ],
    items: [
      { id: SUPPLIES, name: "supplies", colour: "#d8c15a" },
      {
        id: MUSKET,
        name: "musket",
        colour,
        cooldown_ticks: 4,
        weapon: {
          attack: { projectile: SHELL },
          spread_mdeg: 1800,
          magazine: 5,
          reload_ticks: 30,
          ammo: SUPPLIES,
        },
      },
      {
        id: PICK,
        name: "pick",
        colour,
        bulk: { stack: 1, weight_g: 2500 },
        tool: { sort: "pick", speed_percent: 400 },
      },
    ],
    projectiles: [
      {
        id: SHELL,
        name: "shell",
        colour,
        size_mm: 200,
        speed_mm_s: 40_000,
        gravity_mm_s2: 10_000,
        lifetime_ms: 5000,
        harm: { damage: 30 },
        blast: { radius_mm: 3000, harm: { knockback_mm_s: 8000 } },
      },
    ],
    starting_items: {},
    factions: [{ id: BLUE, name: "blue", label: "Blue", colour: "#0000ff" }],
    properties: [{ id: STATUS, name: "status", audience: "faction", label: "Status" }],
    kinds: [truck],
    commands: [],
    presentation: PRESENTATION,
    movement: {},
    combat: {
      max_health: 100,
      damage: 20,
      reach_mm: 3000,
      cooldown_ticks: 10,
      respawn_ms: 3000,
      friendly_fire: false,
    },
  });
}

/** Of the same game. A scripted server has them only once it adopts them. */
export const MECHANICS: Mechanics = {
  ...DEFAULT_MECHANICS,
  modes: { crouchSpeed: 90, swimSpeed: 130, climbSpeed: 150 },
  forms: new Map(
    gameAt(1).blocks.flatMap(({ id, shape, nature, variants }) =>
      variants.map((_, variant) => [id + variant, formOfShape(shape, variant, nature)] as const),
    ),
  ),
  slowBlocks: new Set([ORE]),
  kinds: new Map([
    [
      TRUCK_KIND,
      {
        sizeMm: { x: 4000, y: 2000, z: 2000 },
        isSolid: true,
        drive: { kind: "vehicle", speed: 600 },
        seatMm: { x: 1000, y: 500, z: -500 },
      },
    ],
  ]),
};
