/** Puts refusals and lost connections into plain words. */

import type { Border, Refusal, Status } from "@hexshard/sdk";

/** Codes that are not here have a message with details worth showing, such as a limit or a name. */
const SENTENCES = new Map(
  Object.entries({
    network: "The server cannot be reached.",
    bad_reply: "The server gave an answer that makes no sense. It may be restarting.",
    no_world: "This server has no world yet. Its operator can create one in the console.",
    unavailable: "The server cannot save right now. Try again in a moment.",
    zone_full: "That {place} is full.",
    zone_starting: "That {place} is waking up.",
    zone_draining: "That {place} is moving to another server.",
    no_server: "No server is free to run that {place} yet.",
    server_gone: "The server of this {place} has stopped.",
    node_gone: "The server of this {place} has stopped.",
    moved: "You are being moved to another server.",
    silent: "The connection went quiet.",
    too_slow: "Your connection could not keep up.",
    replaced: "You joined from another tab or device, so this one was disconnected.",
    left: "You have left the world.",
    unsupported_version: "The server runs another version of the game. Reload the page.",
    no_build_right: "You may not build here.",
    too_far: "That is too far away.",
    block_limit: "This {place} holds as many changes as it can.",
    cell_occupied: "There is already a block there.",
    cell_empty: "That block has already gone.",
    someone_in_the_way: "Someone is standing there.",
    not_enough_items: "You do not have enough of that.",
    neighbour_asleep: "That spot is in a hex that is still asleep. Walk closer to wake it.",
    too_many_pending: "The server is still saving your last changes. Wait a moment.",
    dead: "You cannot do that until you respawn.",
    insufficient_credits: "You do not have enough credits.",
    occupied: "Another zone has that spot on the map. Pick another x or y.",
    offer_changed: "The rent has just changed. Open the list again to see the new price.",
    script_failed: "The game's rules ran into an error, so nothing was done.",
    world_rim: "This is the edge of the world.",
  }),
);

/** `place` is the word for what is full, waking or stopped. */
export function explain({ code, message }: Refusal, place = "place"): string {
  const text = message.trim() || `refused (${code})`;
  const sentence = text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
  // These are the game's own words.
  if (code === "refused" && message.trim()) return text;
  // A kick's message may be no more than the operator's reason.
  if (code === "kicked") return `You were removed from the world. ${sentence}`;
  // The message names the limit, and the bag may be another player's.
  if (code === "bag_full") return `There is no room. ${sentence}`;
  return SENTENCES.get(code)?.replace("{place}", place) ?? sentence;
}

/** For anything thrown, which need not be a refusal. */
export function explainError(error: unknown): string {
  const { code = "error", message = String(error) } = Object(error) as Partial<Refusal>;
  return explain({ code, message });
}

/** For a request that failed. If the session gave up waiting, it may well have been carried out. */
export function explainFailure(error: unknown): string {
  const { code } = Object(error) as Partial<Refusal>;
  return `${code === "closed" ? "Not confirmed" : "Not sent"}. ${explainError(error)}`;
}

/** Undefined during the first try after `moved`, as only that try tells a move from a server that has stopped. */
export function explainReconnect(status: Status & { state: "reconnecting" }): string | undefined {
  if (status.reason.code === "moved" && status.attempt <= 1) return undefined;
  const cause = status.reason.code === "network" ? "The connection was lost." : explain(status.reason);
  const attempt = status.attempt > 1 ? ` (try ${status.attempt})` : "";
  const { reason, lastError } = status;
  const isNews = lastError && !(reason.code === "server_gone" && lastError.code === "no_server");
  return `${cause} Reconnecting${attempt}… ${isNews ? explain(lastError) : ""}`.trim();
}

export function explainShutBorder({ reason, place }: Border & { state: "shut" }): string {
  if (reason.code === "world_rim") return explain(reason);
  const queue = place === 1 ? " You are next in the queue." : ` You are number ${place} in the queue.`;
  return `The border is shut. ${explain(reason, "hex")}${place > 0 ? queue : ""}`;
}
