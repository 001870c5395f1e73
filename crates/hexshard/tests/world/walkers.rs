//! A scripted walker, on real nodes.

use hexshard_client::Event;
use hexshard_protocol::{EntityId, ZoneId};
use hexshard_testbed::{Player, until};
use hexshard_world::Position;
use serde_json::Value;

use crate::games::*;
use crate::scene::*;

const DOG: u16 = 2;

/// The maze's gate is in its west wall, and its goal is east of it.
const KENNEL: &str = r#"local MAZE = {
  "XXXXXXXXX",
  "X...X...X",
  "X.X.X.X.X",
  "X.X...XDX",
  "X.XXXXXXX",
  "..X",
  "XXX",
}
local function dog() return hex.entities("dog")[1] end
function commands.build()
  for z, row in MAZE do
    for x = 1, #row do
      local sign, at = string.sub(row, x, x), { x = 35 + x, y = 32, z = 4 + z }
      if sign == "D" then hex.spawn("dog", { x = at.x + 0.5, y = 32, z = at.z + 0.5 }) end
      if sign == "X" then
        hex.set_block(at, "brick")
        hex.set_block({ x = at.x, y = 33, z = at.z }, "brick")
      end
    end
  end
end
function commands.out() dog():walk_to({ x = 48.5, y = 0, z = 8.5 }, 16) end
function commands.heel(player) dog():walk_to(player, 8) end
function commands.home() dog():walk_to({ x = 43.5, y = 32, z = 8.5 }, 12) end
function commands.is_here() return dog() ~= nil end
function on.arrived(thing)
  local at = thing:position()
  hex.notice(`arrived at {math.floor(at.x)}, {math.floor(at.z)}`)
end
function on.blocked() hex.notice("blocked") end
"#;

fn place_of(player: &Player, thing: EntityId) -> Option<Position> {
    player.view(|session, now| session.entity(now, thing).map(|thing| thing.latest_position))
}

/// Waits until the player's hex holds the dog, and it is beside them.
async fn is_at_heel(player: &Player, dog: EntityId) {
    until("the dog to come to heel", async || {
        place_of(player, dog).is_some_and(|at| at.distance_mm(player.position()) < 2500)
            && run(player, "is_here", Value::Null).await == true
    })
    .await;
}

#[tokio::test]
async fn a_walker_leaves_a_maze_follows_a_player_over_a_border_and_back_and_goes_on_after_a_kill() {
    let setup = lab(KENNEL).with_lease(SHORT_LEASE);
    edit(
        &setup,
        "game/game.toml",
        "[kinds.chest]",
        "[kinds.dog]\nid = 2\nsize = [1, 1, 0.6]\n\n[kinds.chest]",
    );
    let (mut cluster, world, ann) = two_nodes(setup).await;
    let next_door = cluster.admin.server_of(ZoneId::Hex(world, NEXT_DOOR)).await.unwrap();
    assert_eq!(next_door.node.as_deref(), Some("b"));
    ann.teleport(&cluster.admin, 53.5, 0.5).await;
    run(&ann, "build", Value::Null).await;
    let dog = finds(&ann, DOG).await;
    run(&ann, "out", Value::Null).await;
    is_told(&ann, "arrived at 48, 8").await;

    run(&ann, "heel", Value::Null).await;
    for (hex, yaw, node) in [(NEXT_DOOR, EAST, "b"), (HOME, WEST, "a")] {
        ann.walk_into(hex, yaw).await;
        ann.walk_for(yaw, 3).await;
        ann.is_on_node(node).await;
        is_at_heel(&ann, dog).await;
    }

    run(&ann, "home", Value::Null).await;
    cluster.node("a").kill();
    ann.is_on_node("b").await;
    let is_home = async || place_of(&ann, dog) == Some(Position::new(43_500, 32_000, 8500));
    until("the dog to find the middle of the maze", is_home).await;
    is_told(&ann, "arrived at 43, 8").await;
    assert_eq!(ann.count(|event| matches!(event, Event::Notice { text } if text == "blocked")), 0);
}
