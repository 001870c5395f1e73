/**
 * Held items: each as its model, as its icon, or as a few boxes. The hand is at the origin, a barrel points along +x
 * and a blade along +y.
 */

import type { Game, ItemType } from "@hexshard/sdk";
import { Color, Matrix4, Vector3 } from "three";
import { boxesOf, isRanged, type ItemSort, sortOf } from "../kinds.ts";
import type { Boxes, Triple } from "./boxes.ts";
import type { Models } from "./models/library.ts";
import type { Model } from "./models/model.ts";

/** With no colour it takes the item's. */
type Part = readonly [centre: Triple, size: Triple, colour?: Color];

const [IRON, WOOD] = [new Color(0x3a3f4a), new Color(0x7a5632)];
const BLOCK_M = 0.26;
/** The longest side of a model, and of the icon of an item that is neither a weapon nor a tool. */
const [ITEM_M, PARCEL_M] = [0.8, 0.35];

const STOCK: Record<ItemSort, readonly Part[]> = {
  gun: [
    [
      [0.1, 0.06, 0],
      [0.46, 0.09, 0.06],
    ],
    [
      [-0.2, 0.035, 0],
      [0.16, 0.13, 0.05],
    ],
    [[0, -0.04, 0], [0.06, 0.14, 0.045], IRON],
    [[0.34, 0.095, 0], [0.56, 0.036, 0.036], IRON],
    [[0.58, 0.125, 0], [0.02, 0.03, 0.012], IRON],
  ],
  launcher: [
    [
      [0.15, 0.09, 0],
      [0.74, 0.12, 0.12],
    ],
    [[0.55, 0.09, 0], [0.1, 0.16, 0.16], IRON],
    [[0, -0.03, 0], [0.06, 0.14, 0.045], IRON],
    [[0.2, 0.17, 0], [0.04, 0.05, 0.02], IRON],
  ],
  blade: [
    [[0, 0, 0], [0.045, 0.2, 0.045], WOOD],
    [[0, 0.115, 0], [0.2, 0.035, 0.06], IRON],
    [
      [0, 0.41, 0],
      [0.085, 0.56, 0.022],
    ],
    [
      [0, 0.715, 0],
      [0.04, 0.05, 0.022],
    ],
  ],
  pick: [
    [[0, 0.2, 0], [0.045, 0.64, 0.045], WOOD],
    [
      [0, 0.48, 0],
      [0.3, 0.075, 0.06],
    ],
    [
      [0.19, 0.44, 0],
      [0.1, 0.07, 0.045],
    ],
    [
      [-0.19, 0.44, 0],
      [0.1, 0.07, 0.045],
    ],
  ],
  parcel: [
    [
      [0.02, 0.1, 0],
      [0.17, 0.17, 0.17],
    ],
    [[0.02, 0.2, 0], [0.08, 0.05, 0.08], IRON],
  ],
};

export const MOST_PARTS = Math.max(...Object.values(STOCK).map(({ length }) => length));

function partsOfBlock(block: number, game: Game): Part[] {
  return boxesOf(block, game).map(({ min, max }) => [
    new Vector3(-1, -0.6, -1)
      .add(min)
      .add(max)
      .multiplyScalar(BLOCK_M / 2)
      .toArray(),
    new Vector3().subVectors(max, min).multiplyScalar(BLOCK_M).toArray(),
  ]);
}

/** From a model's space to the hand's. */
function gripOn({ shape: { bounds }, size, longestSide }: Model, length: number, yaw: number): Matrix4 {
  const frame = new Matrix4().makeRotationY(-yaw).scale(new Vector3().setScalar(length / longestSide));
  if (bounds.distanceToPoint(new Vector3()) < longestSide * 0.1) return frame;
  // An origin that is far from the model says nothing of its grip.
  const grip = bounds.getCenter(new Vector3()).setY(bounds.min.y + size.y * 0.15);
  return frame.setPosition(grip.negate().applyMatrix4(frame));
}

/** Says whether the item has a model or an icon, and that has loaded. */
function drawArt(models: Models, hand: Matrix4, item: ItemType, game: Game): boolean {
  const { model: look, icon } = game.presentation.item(item.name);
  const sort = sortOf(item);
  const model = look ? models.get(look) : icon && models.ofIcon(icon, sort === "blade" || sort === "pick");
  if (!model) return false;
  const length = look?.height ?? (look || sort !== "parcel" ? ITEM_M : PARCEL_M);
  // A gun points ahead. Anything else leads with its edge.
  const turn = !isRanged(item) && model.size.z > model.size.x ? Math.PI / 2 : 0;
  model.add(gripOn(model, length, turn + (look?.yaw ?? 0)).premultiply(hand));
  return true;
}

export function drawItem(boxes: Boxes, models: Models, hand: Matrix4, id: number, game: Game): void {
  const [item, block] = [game.item(id), game.block(id)];
  if (!item || (!block && drawArt(models, hand, item, game))) return;
  const own = new Color(item.colour);
  for (const [centre, size, colour] of block ? partsOfBlock(id, game) : STOCK[sortOf(item)]) {
    boxes.add(hand, centre, size, colour ?? own);
  }
}
