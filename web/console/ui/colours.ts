/** The colours that carry a meaning, for canvases and markup alike. */

import type { Status } from "../data/types.ts";

export const STATUS_COLOURS: Record<Status, string> = {
  idle: "#66758c",
  starting: "#6cb2ff",
  active: "#3ed6a5",
  full: "#ff7b7b",
  draining: "#f6bd54",
};

const NODE_COLOURS = ["#3ed6b5", "#8f9dff", "#f7a65c", "#f283c0", "#5cc4f7", "#bfdc5a", "#c792f5", "#e8d5a8"];
const OUTSIDE_COLOUR = "#aab6c8";
const nodeOrder = new Map<string, number>();

/** A node keeps its colour while others come and go. An outside engine's server has no node. */
export function nodeColour(name: string | null | undefined): string {
  if (!name) return OUTSIDE_COLOUR;
  const order = nodeOrder.get(name) ?? nodeOrder.size;
  nodeOrder.set(name, order);
  return NODE_COLOURS[order % NODE_COLOURS.length];
}
