//! Scripts that go wrong, and what they cannot reach.

use hexshard_client::Event;
use hexshard_protocol::{Code, EntityId, PlayerId, ZoneId};
use hexshard_testbed::{Cluster, until};
use hexshard_world::{Block, Direction};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const MAIN: &str = "scripts/main.luau";

const WORKER: &str = r#"local function work(player)
  hex.set("count", (hex.get("count") or 0) + 1)
  player:give("gem", 1)
  hex.set_block({ x = 0, y = 40 + hex.get("count"), z = 0 }, "gold")
  hex.spawn("chest", player:position())
end
commands.work = work
function commands.throw(player) work(player); error("midway") end
function commands.loop(player) work(player); while true do pcall(function() while true do end end) end end
function commands.catch(player) work(player); pcall(player.take, player, "gem", 9) end
function commands.slip(player) work(player); hex.spwan("chest") end
function commands.cycle(player) work(player); local t = {}; t.t = t; hex.set("t", t) end
local hoard = {}
function on.interact(player) work(player); while true do table.insert(hoard, buffer.create(300000)) end end
function commands.look(player)
  return { hex.get("count"), player:count("gem"), #hex.entities("chest"), hex.block({ x = 0, y = 42, z = 0 }) }
end
"#;

#[tokio::test]
async fn a_script_that_throws_loops_or_hoards_is_undone_and_shown_and_the_tick_goes_on() {
    let cluster = Cluster::serve(lab(WORKER).with("script_memory_bytes", 2 << 20)).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "work", Value::Null).await;

    assert_eq!(answer(ann.send("catch", &Value::Null)).await, Err(Code::NotEnoughItems));
    for (command, words, line) in [
        ("throw", "midway", 12),
        ("slip", "did you mean spawn?", 15),
        ("cycle", "holds itself", 16),
        ("loop", "endless loop", 13),
    ] {
        assert_eq!(answer(ann.send(command, &Value::Null)).await, Err(Code::ScriptFailed));
        assert_eq!(fault(&cluster, words).await, (MAIN.into(), line));
    }
    assert_eq!(answer(ann.interact(finds(&ann, CHEST).await)).await, Err(Code::ScriptFailed));
    assert_eq!(fault(&cluster, "memory").await, (MAIN.into(), 18));
    let log = cluster.control.log();
    assert!(
        log.lines().any(|line| line.contains(MAIN) && line.contains("12") && line.contains("midway")),
        "{log}"
    );

    assert_eq!(run(&ann, "look", Value::Null).await, json!([1, 1, 1, "air"]));
    assert_eq!(ann.reconnections(), 0);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_broken_save_leaves_the_old_rules_and_a_good_one_reaches_every_node_with_players_online() {
    let (cluster, _, ann, bob) = neighbours(lab("function commands.rule() return 'old' end")).await;
    save_script(&cluster.setup, "function commands.rule()\n return 'broken' +\n end");
    assert_eq!(fault(&cluster, "Expected").await, (MAIN.into(), 7));
    save_script(&cluster.setup, "function commands.rule() return 'broken' end\nfunction on.jion() end");
    assert_eq!(fault(&cluster, "did you mean join?").await, (MAIN.into(), 6));
    assert_eq!(run(&ann, "rule", Value::Null).await, "old");

    save_script(&cluster.setup, "function commands.rule() return 'new' end");
    for player in [&ann, &bob] {
        until("the reload", async || player.count(|event| matches!(event, Event::GameChanged)) == 1).await;
        assert_eq!((run(player, "rule", Value::Null).await, player.reconnections()), ("new".into(), 0));
    }
}

#[tokio::test]
async fn a_save_that_throws_or_loops_as_it_loads_leaves_the_old_rules() {
    let cluster = Cluster::serve(lab("function commands.rule() return 'old' end")).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    for (ending, words) in [("error('no map')", "no map"), ("while true do end", "endless loop")] {
        save_script(&cluster.setup, &format!("function commands.rule() return 'broken' end\n{ending}"));
        assert_eq!(fault(&cluster, words).await, (MAIN.into(), 6));
        assert_eq!(run(&ann, "rule", Value::Null).await, "old");
    }
    assert_eq!((ann.count(|event| matches!(event, Event::GameChanged)), ann.reconnections()), (0, 0));
}

const PARROT: &str = r#"local calls = 0
function commands.count(player, item) calls += 1; return player:count(item) end
function commands.throw(_, text) calls += 1; error(text) end
function commands.calls() return calls end
"#;

#[tokio::test]
async fn a_fault_that_quotes_a_player_is_not_taken_for_a_lack_of_memory() {
    let (cluster, world) = one_process(lab(PARROT)).await;
    let ann = cluster.player("Ann", world).await;
    for command in ["count", "throw"] {
        assert_eq!(answer(ann.send(command, &json!("not enough memory"))).await, Err(Code::ScriptFailed));
    }
    assert_eq!(run(&ann, "calls", Value::Null).await, 2);
}

#[tokio::test]
async fn a_script_can_name_a_player_as_the_api_does() {
    let script = "function commands.who(player)
        return { player:player_id(), player.id, hex.spawn('chest', player:position()):player_id() == nil }
    end";
    let (cluster, world) = one_process(lab(script)).await;
    let ann = cluster.player("Ann", world).await;
    let told = run(&ann, "who", Value::Null).await;
    let player: PlayerId = told[0].as_str().unwrap().parse().unwrap();
    assert_eq!(told, json!([player, EntityId::from(player), true]));
}

const PROWLER: &str = r#"local secret
function commands.hide() secret, shared = "here", "here" end
function commands.seek() return { module = secret, global = shared } end
function commands.names()
  for _, name in { "io", "os", "debug", "package", "loadstring", "load", "dofile", "getfenv", "setfenv", "collectgarbage" } do
    if _G[name] ~= nil then return name end
  end
  return "none"
end
function commands.import(_, path) return (pcall(require, path)) end
function commands.patch() return (pcall(function() string.rep = nil end)) or (pcall(function() hex.get = nil end)) end
"#;

#[tokio::test]
async fn a_script_reaches_no_file_no_socket_and_no_other_zones_memory() {
    let setup = lab(PROWLER);
    std::fs::write(setup.path("game/scripts/own.luau"), "return 1").unwrap();
    std::fs::write(setup.path("outside.luau"), "return 1").unwrap();
    let outside = setup.path("outside").display().to_string();
    let (cluster, world) = one_process(setup).await;
    let ann = cluster.player("Ann", world).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;

    assert_eq!(run(&ann, "names", Value::Null).await, "none");
    assert_eq!(run(&ann, "patch", Value::Null).await, false);
    assert_eq!(run(&ann, "import", "./own".into()).await, true);
    for path in ["../../outside", "./outside", &outside, "../game.toml", "@self/own"] {
        assert_eq!(run(&ann, "import", path.into()).await, false, "{path}");
    }
    run(&ann, "hide", Value::Null).await;
    assert_eq!(run(&ann, "seek", Value::Null).await, json!({ "module": "here", "global": "here" }));
    assert_eq!(run(&bob, "seek", Value::Null).await, json!({}));
}

const GATEKEEPER: &str = r#"function on.chat(player, text)
  if text == "rude" then hexshard.refuse("manners") end
  return string.upper(text)
end
function on.damage(victim, by, amount) return amount * 5 end
function on.death(victim, by) by:give("gem", 1) end
function on.spawn_point(player) return hex.ground(if player:get("has_died") then -20 else 52, 0.5) end
function on.join(player, how) player:set("has_died", player:get("came") ~= nil); player:set("came", how) end
function on.leave(player, how) player:set("went", how) end
function on.crossing(player, to) if player:count("gem") == 0 then hexshard.refuse("bring a gem") end end
function on.build(player, cell, block) if block ~= "brick" or cell.y > 34 then hexshard.refuse("too high") end end
function commands.story(player) return { player:get("came"), player:get("went") } end
function commands.wait(player) player:teleport(hex.ground(54, 0.5)); player:set("has_died", true) end
"#;

#[tokio::test]
async fn hooks_rule_on_chat_building_blows_respawns_and_borders() {
    let (cluster, world) = one_process(lab(GATEKEEPER)).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    assert_eq!(ann.position().x, 52_000);
    assert_eq!(answer(ann.say("rude")).await, Err(Code::Refused));
    accepted(ann.say("hello")).await;
    bob.hears("HELLO").await;
    assert_eq!(answer(ann.place(ann.cell(0, 4, 2), Block::BRICK)).await, Err(Code::Refused));
    accepted(ann.place(ann.cell(0, 0, 2), Block::BRICK)).await;
    let east = Direction::ALL[0];
    ann.until("the border to be shut", |session| {
        format!("{:?}", session.border(east)).contains("bring a gem")
    })
    .await;

    run(&bob, "wait", Value::Null).await;
    bob.until("a teleport", |session| session.confirmed().is_some_and(|you| you.body.position.x == 54_000))
        .await;
    ann.hit(&bob).await;
    bob.until("a respawn", |session| session.confirmed().is_some_and(|you| you.body.position.x == -20_000))
        .await;
    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_eq!(run(&ann, "story", Value::Null).await, json!(["crossing", "crossing"]));
}
