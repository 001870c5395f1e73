/** A cluster with two games, which give the same ids and names to different things, and a portal between their worlds. */

import { gameFolder, png } from "./art.ts";
import type { Cluster } from "./cluster.ts";

const COMMON_RULES = `
local hexshard = require("@hexshard")
local hex, on, world = hexshard.hex, hexshard.on, hexshard.world

function on.message(player, name, data)
	if name == "go" then
		player:travel({ world = data })
	elseif name == "enlist" then
		player:set_faction(data)
	elseif name == "world" then
		player:notice("The lobby's own command")
	elseif name == "announce" then
		world.broadcast(data)
	elseif name == "score" then
		local board, amount = string.match(data, "(%S+) (%S+)")
		world.score(\`{player.id} {data}\`, board, player, tonumber(amount))
	end
end
`;

/** Shows its game's name over the world, for as long as it runs. */
const moduleOf = (name: string) => `export default function (page) {
  page.addStyle(".module-overlay { padding: 30vh 40vw }");
  page.overlay.append("The ${name} module");
}`;

const LOBBY = {
  "game.toml": `
name = "Lobby"
starting_items = { ticket = 3, brick = 20 }
items.ticket = { id = 200, label = "Ticket", colour = "#f0bf3a" }
blocks.grass = { texture = "floor" }
factions.staff = { id = 1, label = "Staff", colour = "#f0bf3a" }
commands.go = { label = "Go to war" }
commands.world = { label = "About this world" }
theme = { accent = "#ff80c0", tagline = "Wait here" }
`,
  "images/floor.png": png(8, 8, () => [255, 0, 200]),
  "client.js": moduleOf("lobby's"),
  "scripts/main.luau": `${COMMON_RULES}
function on.join(player)
	player:show("sign", "Tickets, please")
end`,
};

const WAR = {
  "game.toml": `
name = "War"
starting_items = { shell = 7, brick = 50 }
items.shell = { id = 200, label = "Shell", colour = "#707880" }
blocks.grass = { texture = "floor" }
factions.red = { id = 1, label = "Red", colour = "#e04030" }
factions.blue = { id = 2, label = "Blue", colour = "#3070e0" }
commands.go = { label = "Retreat" }
commands.enlist = { label = "Enlist" }
commands.score = { label = "Score" }
theme = { accent = "#ff9030", tagline = "Hold the line" }
`,
  "images/floor.png": png(8, 8, () => [0, 60, 255]),
  "client.js": moduleOf("war's"),
  "scripts/main.luau": `${COMMON_RULES}
function on.join(player)
	player:show("orders", "Hold the bridge")
end`,
};

export interface TwoGames {
  cluster: Cluster;
  /** The id of the default world, "Hall", which runs Lobby. */
  hall: string;
  /** That of "Front", which runs War. */
  front: string;
}

/** For a cluster that has just started, and whose first game stays beside these. */
export async function addTwoGames(cluster: Cluster): Promise<TwoGames> {
  await cluster.publish(gameFolder(LOBBY));
  await cluster.publish(gameFolder(WAR));
  const hall = await cluster.flatWorld({ name: "Hall", game: "Lobby", hex_radius: 256 });
  const front = await cluster.flatWorld({ name: "Front", game: "War", hex_radius: 256 });
  await cluster.admin(`/api/admin/worlds/${hall}`, { is_default: true }, "PATCH");
  return { cluster, hall, front };
}
