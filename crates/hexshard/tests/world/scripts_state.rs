//! What scripts keep and send, through crashes, idle hexes and new versions.

use std::time::Duration;

use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, UniqueId, ZoneId};
use hexshard_testbed::{Cluster, eventually, until};
use hexshard_world::Hex;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const FAR: Hex = Hex::new(-1, 0);

const SHIPPER: &str = r#"function commands.ship(player, to)
  player:give("gem", 7)
  hex.send(to, { note = "gems" }, player, { gem = 7 })
end
function on.shipment(shipment)
  hex.unload(hex.entities("chest")[1] or hex.spawn("chest", hex.spawn_point()))
  hex.set("arrivals", `{hex.get("arrivals") or ""}{shipment.data.note} from {shipment.hex.q};`)
end
function commands.arrivals() return hex.get("arrivals") end
"#;

#[tokio::test]
async fn a_shipment_to_an_idle_hex_arrives_once_though_both_ends_are_killed() {
    let (mut cluster, world, ann) = two_nodes(lab(SHIPPER).with_lease(SHORT_LEASE)).await;
    let far = ZoneId::Hex(world, FAR);
    assert!(cluster.admin.server_of(far).await.is_none());
    accepted(ann.send("ship", &json!(FAR))).await;
    cluster.node("a").kill();
    until("the mail to wake the hex on b", async || {
        cluster.admin.server_of(far).await.is_some_and(|server| server.node.as_deref() == Some("b"))
    })
    .await;
    cluster.node("b").kill();
    cluster.start_node("c").await;

    let bob = cluster.player("Bob", far).await;
    let chest = finds(&bob, CHEST).await;
    assert_eq!(run(&bob, "arrivals", Value::Null).await, "gems from 0;");
    assert_eq!(cargo(&bob, chest).unwrap(), [(GEM, 7)]);
    items_balance(&cluster).await;
}

const CLERK: &str = r#"function commands.later(_, seconds) hex.after(seconds, "ring", { by = 3 }) end
function on.timer(name, data) world.add(`{name}/{hexshard.now()}`, "rings", data.by) end
function on.sleep() hex.set("slept", true) end
function commands.slept() return hex.get("slept") end
function commands.buy(player, key) player:charge(key, 30, "gem") end
function commands.earn(player, key) world.pay(key, player.id, 50, "wage") end
function commands.claim(player) world.replace(`a{player.id}`, "king", "first", "a"); world.replace(`b{player.id}`, "king", "second", "b") end
function on.result(result)
  if result.ok and result.note == "gem" then result.player:give("gem", 1) end
  hex.notice(`{result.note}: {result.error or "ok"} {result.value}`)
end
function on.world_changed(name) hex.notice(`{name} is {world.get(name)}`) end
"#;

#[tokio::test]
async fn a_timer_outlives_its_process_and_wakes_its_hex() {
    let mut cluster = Cluster::serve(lab(CLERK).with_time("idle_after", Duration::from_millis(300))).await;
    let world = island(&cluster).await;
    let ann = cluster.player("Ann", world).await;
    run(&ann, "later", json!(3)).await;
    ann.leave().await;
    until("the hex to go idle", async || cluster.admin.servers().await.is_empty()).await;
    cluster.restart_control().await;

    let path = format!("/api/admin/worlds/{world}/values");
    let rings =
        eventually("the timer", async || cluster.admin.get::<Value>(&path).await["values"].get(0).cloned())
            .await;
    assert_eq!(rings["saved"]["data"], 3);
    assert_eq!(run(&cluster.player("Bob", world).await, "slept", Value::Null).await, true);
}

#[tokio::test]
async fn credits_and_the_worlds_values_change_once_for_each_key_and_are_answered() {
    let (cluster, _, ann, bob) = neighbours(lab(CLERK)).await;
    for (command, key, told) in [
        ("buy", "first", "gem: insufficient_credits"),
        ("earn", "wage", "wage: ok"),
        ("earn", "wage", "wage: key_reused"),
        ("buy", "first", "gem: ok"),
        ("buy", "first", "gem: key_reused"),
    ] {
        run(&ann, command, key.into()).await;
        is_told(&ann, told).await;
    }
    assert_eq!(ann.account.me().await.unwrap().credits, 20);
    assert_eq!(ann.view(|session, _| session.inventory()[&GEM]), 1);

    run(&ann, "claim", Value::Null).await;
    is_told(&ann, "b: changed first").await;
    is_told(&bob, "king is first").await;
    items_balance(&cluster).await;
}

const FIRST_VERSION: &str = r#"function commands.save(player)
  player:set("metres", 2)
  hex.set("wall", { metres = 3 })
  hex.spawn("chest", player:position()):set("metres", 4)
end
"#;

const SECOND_VERSION: &str = r#"function on.migrate(what, name, data, from)
  assert(what ~= "thing", "not yet")
  return { cm = data.metres * 100, from = from }
end
function commands.load(player) return { player:get("cm"), hex.get("wall").cm, player:get("from") } end
function commands.chest() return hex.entities("chest")[1]:get("cm") end
"#;

#[tokio::test]
async fn older_state_is_migrated_and_what_a_migration_fails_on_is_kept_for_the_mended_one() {
    let mut cluster = Cluster::serve(lab(FIRST_VERSION)).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "save", Value::Null).await;
    cluster.control.kill();
    save_script(&cluster.setup, SECOND_VERSION);
    edit(&cluster.setup, "game/game.toml", "version = 1", "version = 2");
    cluster.restart_control().await;
    until("Ann to be back", async || ann.count(|it| matches!(it, hexshard_client::Event::Reconnected)) > 0)
        .await;

    assert_eq!(run(&ann, "load", Value::Null).await, json!([200, 300, 1]));
    assert_eq!(fault(&cluster, "not yet").await.1, 6);
    assert!(answer(ann.send("chest", &Value::Null)).await.is_err());
    edit(&cluster.setup, "game/scripts/main.luau", "what ~= \"thing\"", "true");
    until("the reload", async || answer(ann.send("chest", &Value::Null)).await.is_ok()).await;
    assert_eq!(run(&ann, "chest", Value::Null).await, 400);
    assert_eq!(run(&ann, "load", Value::Null).await, json!([200, 300, 1]));
}

const JEWELLER: &str = r#"local function chest() return hex.entities("chest")[1] or hex.spawn("chest", hex.spawn_point()) end
local function list(holder)
  local data = { holder:count("gem") }
  for _, gem in holder:uniques("gem") do table.insert(data, gem.data) end
  return data
end
function commands.cut(player, data) return player:give("gem", 1, data) end
function commands.list(player) return { list(player), list(chest()) } end
function commands.carve(player, to) player:set_item_data(to.id, { name = to.name, was = player:item_data(to.id).name }) end
function commands.stow(player, id) player:move_unique(chest(), id) end
function commands.fetch(player, count) chest():move("gem", count, player) end
function commands.crush(player, id) player:take_unique(id) end
function commands.hoard(player) player:give("gem", 129, {}) end
function commands.room() return chest():room("gem") end
function on.give(from, to, item, count, id) if id and id == hex.get("cursed") then hexshard.refuse("cursed") end end
function commands.curse(_, id) hex.set("cursed", id) end
"#;

#[tokio::test]
async fn a_script_names_a_gem_and_the_name_goes_with_it_to_another_node() {
    let (cluster, _, ann, bob) = neighbours(lab(JEWELLER)).await;
    let star = run(&ann, "cut", json!({"name": "Star"})).await;
    let curse = run(&ann, "cut", json!({"name": "Curse"})).await;
    assert_eq!(run(&ann, "cut", Value::Null).await, Value::Null);
    run(&ann, "carve", json!({"id": star, "name": "Dawn"})).await;
    run(&bob, "curse", curse.clone()).await;

    let gift = |id: &Value| Request::GiveUnique { to: bob.entity(), id: UniqueId(id.as_u64().unwrap()) };
    assert_eq!(answer(ann.request(gift(&curse))).await, Err(Code::Refused));
    accepted(ann.request(gift(&star))).await;
    assert_eq!(answer(ann.request(gift(&star))).await, Err(Code::NotEnoughItems));
    let dawn = json!({"name": "Dawn", "was": "Star"});
    run(&bob, "stow", star.clone()).await;
    assert_eq!(run(&bob, "list", Value::Null).await, json!([[0], [1, dawn]]));
    assert_eq!(run(&bob, "room", Value::Null).await, 99);
    run(&bob, "fetch", json!(1)).await;
    assert_eq!(run(&bob, "list", Value::Null).await, json!([[1, dawn], [0]]));

    run(&ann, "crush", curse.clone()).await;
    assert_eq!(run(&ann, "list", Value::Null).await, json!([[1], [0]]));
    assert_eq!(answer(ann.send("crush", &curse)).await, Err(Code::NotEnoughItems));
    assert_eq!(answer(ann.send("hoard", &Value::Null)).await, Err(Code::BagFull));
    assert_eq!(answer(ann.send("cut", &json!("x".repeat(2000)))).await, Err(Code::ScriptFailed));
    assert_eq!(fault(&cluster, "at most 1024 bytes").await.1, 11);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_new_version_migrates_the_data_of_items_in_bags_and_in_cargo() {
    let mut cluster = Cluster::serve(lab(JEWELLER)).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "cut", json!(1)).await;
    run(&ann, "stow", run(&ann, "cut", json!(2)).await).await;
    cluster.control.kill();
    let migrate = "function on.migrate(what, name, data, from) return `{what} {name} {data} from {from}` end";
    save_script(&cluster.setup, &format!("{JEWELLER}{migrate}"));
    edit(&cluster.setup, "game/game.toml", "version = 1", "version = 2");
    cluster.restart_control().await;

    until("the bag to be migrated in the store", async || {
        cluster.admin.player(ann.id()).await.inventory.uniques.iter().all(|gem| gem.version == 2)
    })
    .await;
    ann.is_playing().await;
    assert_eq!(
        run(&ann, "list", Value::Null).await,
        json!([[1, "item gem 1 from 1"], [1, "item gem 2 from 1"]])
    );
    items_balance(&cluster).await;
}
