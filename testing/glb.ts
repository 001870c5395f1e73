/** Makes small glTF models for tests: a blocky character with clips, skinned or not, and a sword. */

type Triple = [x: number, y: number, z: number];
/** The `0xRRGGBB` of a box, and its middle and size in its node's space. */
type Block = [colour: number, centre: Triple, size: Triple];

interface Part {
  name: string;
  parent?: string;
  at: Triple;
  blocks: Block[];
}

/** Evenly spaced keys for one node: turns about its x axis in radians, or places. */
type Track = { node: string; turns: number[] } | { node: string; places: Triple[] };

export interface ModelOptions {
  /** Of the shirt or the blade, as `0xRRGGBB`. */
  colour?: number;
  /** Multiplies every colour: a PNG's bytes to embed, or a URI to name. */
  texture?: Uint8Array | string;
  /** Its `KHR_texture_transform`. */
  textureTransform?: { offset?: number[]; scale?: number[]; rotation?: number };
  /** Merged into the glTF material, such as `{ alphaMode: "MASK" }`. */
  material?: object;
}

export interface CharacterOptions extends ModelOptions {
  /** With `false` each limb is a mesh of its own, and the clips move their nodes. */
  skinned?: boolean;
  /** By default all. */
  clips?: readonly ClipName[];
}

/** The face is on the +z side, and the dagger is a mesh under the node `hand.r`. */
export const COLOURS = { shirt: 0xd020d0, face: 0xf0e020, hair: 0x402010, legs: 0x203040, dagger: 0x10e0e0 };

const BLADE = 0xff6000;
const pose = (node: string, turn: number): Track => ({ node, turns: [turn, turn] });
const swing = (node: string, turn: number): Track => ({ node, turns: [0, turn, 0, -turn, 0] });
const stride = (turn: number) => [
  swing("leg.l", turn),
  swing("leg.r", -turn),
  swing("arm.l", -turn),
  swing("arm.r", turn),
];
const hips = (...places: Triple[]): Track => ({ node: "hips", places });

/** Each lasts a second. `Walk` carries root motion, and `Bow` bends the trunk level for all of its length. */
const CLIPS = {
  Idle: [swing("arm.l", 0.08), swing("arm.r", -0.08)],
  Walk: [...stride(0.6), hips([0, 4, 0], [0, 4, 12])],
  Run: stride(1.1),
  Jump: [pose("arm.l", -2.8), pose("arm.r", -2.8)],
  Attack: [{ node: "arm.r", turns: [0, -2.6, -1.2, 0] }],
  Death: [{ node: "hips", turns: [0, -Math.PI / 2] }, hips([0, 4, 0], [0, 1, 0])],
  Sit: [pose("leg.l", -Math.PI / 2), pose("leg.r", -Math.PI / 2)],
  Wave: [{ node: "arm.l", turns: [-2.4, -3, -2.4, -3, -2.4] }],
  Bow: [pose("trunk", Math.PI / 2)],
} satisfies Record<string, Track[]>;

export type ClipName = keyof typeof CLIPS;

/** It is 10 units tall, so a page that does not scale it is found out. */
export function characterGlb(options: CharacterOptions = {}): Buffer {
  const { colour = COLOURS.shirt, skinned = true, clips = Object.keys(CLIPS) as ClipName[] } = options;
  const part = (name: string, parent: string, at: Triple, ...blocks: Block[]) => ({
    name,
    parent,
    at,
    blocks,
  });
  const limb = (name: string, parent: string, at: Triple, paint: number) =>
    part(name, parent, at, [paint, [0, -2, 0], [1.2, 4, 1.2]]);
  const parts: Part[] = [
    { name: "hips", at: [0, 4, 0], blocks: [] },
    part("trunk", "hips", [0, 0, 0], [colour, [0, 2, 0], [3, 4, 1.6]]),
    part("head", "trunk", [0, 4, 0], [COLOURS.hair, [0, 1, 0], [2, 2, 2]]),
    part("face", "head", [0, 0.9, 1], [COLOURS.face, [0, 0, 0], [1.7, 1.5, 0.2]]),
    limb("arm.l", "trunk", [2.1, 4, 0], colour),
    limb("arm.r", "trunk", [-2.1, 4, 0], colour),
    limb("leg.l", "hips", [0.8, 0, 0], COLOURS.legs),
    limb("leg.r", "hips", [-0.8, 0, 0], COLOURS.legs),
    part("hand.r", "arm.r", [0, -3.6, 1]),
    part("dagger", "hand.r", [0, 0, 0], [COLOURS.dagger, [0, 0.8, 0], [0.8, 2, 0.3]]),
  ];
  const file = new GlbWriter(options);
  const indexOf = (name: string) => parts.findIndex((each) => each.name === name);
  const placeOf = ({ at, parent }: Part): Triple => (parent ? sum(at, placeOf(parts[indexOf(parent)])) : at);
  const isRigid = ({ name }: Part) => !skinned || name === "dagger";
  const nodes: object[] = parts.map((each) => {
    const children = parts.flatMap(({ parent }, n) => (parent === each.name ? [n] : []));
    return {
      name: each.name,
      translation: each.at,
      ...(children.length > 0 && { children }),
      ...(isRigid(each) && each.blocks.length > 0 && { mesh: file.mesh(each.blocks) }),
    };
  });
  const animations = clips.map((name) => ({ name, ...file.clip(CLIPS[name], indexOf) }));
  const common = { nodes, ...(animations.length > 0 && { animations }) };
  if (!skinned) return file.finish({ ...common, scenes: [{ nodes: [0] }] });

  const joints = parts.filter((each) => !isRigid(each));
  const blocks = joints.flatMap((each) =>
    each.blocks.map(([paint, centre, size]): Block => [paint, sum(centre, placeOf(each)), size]),
  );
  const jointOfBlock = joints.flatMap((each, n) => each.blocks.map(() => n));
  nodes.push({ name: "body", mesh: file.mesh(blocks, jointOfBlock), skin: 0 });
  const inverses = joints
    .map(placeOf)
    .flatMap(([x, y, z]) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1]);
  const skin = { joints: joints.map((_, n) => n), inverseBindMatrices: file.accessor("MAT4", inverses) };
  return file.finish({ ...common, skins: [skin], scenes: [{ nodes: [0, nodes.length - 1] }] });
}

/** Its grip is at the origin, and its blade points along +y. It has no clips. */
export function swordGlb(options: ModelOptions = {}): Buffer {
  const file = new GlbWriter(options);
  const mesh = file.mesh([
    [COLOURS.hair, [0, 0, 0], [0.2, 1, 0.2]],
    [options.colour ?? BLADE, [0, 2, 0], [0.7, 3, 0.4]],
  ]);
  return file.finish({ nodes: [{ name: "sword", mesh }], scenes: [{ nodes: [0] }] });
}

function sum(a: Triple, b: Triple): Triple {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

function linear(colour: number): number[] {
  return [16, 8, 0].map((shift) => (((colour >> shift) & 255) / 255) ** 2.2);
}

const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
const [UNSIGNED_SHORT, FLOAT] = [5123, 5126];

class GlbWriter {
  private readonly chunks: Buffer[] = [];
  private readonly bufferViews: object[] = [];
  private readonly accessors: object[] = [];
  private readonly meshes: object[] = [];
  private length = 0;

  constructor(private readonly options: ModelOptions) {}

  accessor(type: keyof typeof WIDTHS, numbers: number[], componentType = FLOAT): number {
    const values = componentType === FLOAT ? new Float32Array(numbers) : new Uint16Array(numbers);
    const width = WIDTHS[type];
    const columns = Array.from({ length: width }, (_, column) =>
      values.filter((_, n) => n % width === column),
    );
    const [min, max] = [Math.min, Math.max].map((pick) => columns.map((column) => pick(...column)));
    const bufferView = this.view(new Uint8Array(values.buffer));
    return (
      this.accessors.push({ bufferView, componentType, type, count: values.length / width, min, max }) - 1
    );
  }

  /** With `joints`, each block follows the joint at its own index there. */
  mesh(blocks: Block[], joints?: number[]): number {
    const corners = blocks.flatMap(([colour, centre, size], block) =>
      Array.from({ length: 24 }, (_, n) => {
        const [axis, side] = [n >> 3, n & 4 ? -1 : 1];
        const [u, v] = [Number(n % 4 === 1 || n % 4 === 2), (n >> 1) & 1];
        const unit = [0, 1, 2].map((each) => [side, side * (2 * u - 1), 2 * v - 1][(each + 3 - axis) % 3]);
        return {
          position: unit.map((sign, each) => centre[each] + (sign * size[each]) / 2),
          normal: unit.map((sign, each) => (each === axis ? sign : 0)),
          uv: [u, v],
          colour: linear(colour),
          joints: [joints?.[block] ?? 0, 0, 0, 0],
          weights: [1, 0, 0, 0],
        };
      }),
    );
    const all = (name: keyof (typeof corners)[number]) => corners.flatMap((corner) => corner[name]);
    const attributes = {
      POSITION: this.accessor("VEC3", all("position")),
      NORMAL: this.accessor("VEC3", all("normal")),
      TEXCOORD_0: this.accessor("VEC2", all("uv")),
      COLOR_0: this.accessor("VEC3", all("colour")),
      ...(joints && {
        JOINTS_0: this.accessor("VEC4", all("joints"), UNSIGNED_SHORT),
        WEIGHTS_0: this.accessor("VEC4", all("weights")),
      }),
    };
    const order = corners.flatMap((_, n) => (n % 4 ? [] : [n, n + 1, n + 2, n, n + 2, n + 3]));
    const indices = this.accessor("SCALAR", order, UNSIGNED_SHORT);
    return this.meshes.push({ primitives: [{ attributes, indices, material: 0 }] }) - 1;
  }

  clip(tracks: Track[], indexOf: (node: string) => number): object {
    const quaternion = (turn: number) => [Math.sin(turn / 2), 0, 0, Math.cos(turn / 2)];
    const samplers = tracks.map((track) => {
      const keys = "turns" in track ? track.turns.map(quaternion) : track.places;
      const times = keys.map((_, n) => n / (keys.length - 1));
      const output = this.accessor("turns" in track ? "VEC4" : "VEC3", keys.flat());
      return { input: this.accessor("SCALAR", times), output };
    });
    const channels = tracks.map((track, sampler) => ({
      sampler,
      target: { node: indexOf(track.node), path: "turns" in track ? "rotation" : "translation" },
    }));
    return { samplers, channels };
  }

  finish(parts: object): Buffer {
    const { texture, textureTransform, material } = this.options;
    const image =
      typeof texture === "object"
        ? { bufferView: this.view(texture), mimeType: "image/png" }
        : { uri: texture };
    const baseColorTexture = {
      index: 0,
      ...(textureTransform && { extensions: { KHR_texture_transform: textureTransform } }),
    };
    const pbrMetallicRoughness = { metallicFactor: 0, ...(texture && { baseColorTexture }) };
    const document = {
      asset: { version: "2.0" },
      ...(textureTransform && { extensionsUsed: ["KHR_texture_transform"] }),
      scene: 0,
      ...parts,
      meshes: this.meshes,
      materials: [{ pbrMetallicRoughness, ...material }],
      ...(texture && { images: [image], textures: [{ source: 0 }] }),
      accessors: this.accessors,
      bufferViews: this.bufferViews,
      buffers: [{ byteLength: this.length }],
    };
    const json = padded(Buffer.from(JSON.stringify(document)), 0x20);
    const word = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
    return Buffer.concat([
      ...[Buffer.from("glTF"), word(2), word(28 + json.length + this.length)],
      ...[word(json.length), Buffer.from("JSON"), json],
      ...[word(this.length), Buffer.from("BIN\0"), ...this.chunks],
    ]);
  }

  private view(bytes: Uint8Array): number {
    const chunk = padded(bytes, 0);
    this.bufferViews.push({ buffer: 0, byteOffset: this.length, byteLength: bytes.length });
    this.length += chunk.length;
    return this.chunks.push(chunk) - 1;
  }
}

/** To a whole number of 32-bit words. */
function padded(bytes: Uint8Array, fill: number): Buffer {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}
