//! A hook stands or falls with all that it read, and what it does is stored with what paid for it.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Player, in_time, until};
use hexshard_world::{Block, BlockPos, Direction};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const QUESTS: &str = r#"function on.build(player, cell, block)
  if block == "slate" then hex.spawn("chest", { x = cell.x, y = cell.y + 3, z = cell.z }) end
  if block == "wood" then player:give("gold", 1) end
  if block == "snow" then hex.set("has_snowed", true) end
end
function commands.cell(player, at) if hex.block(at) == "gold" then player:give("gem", 1) end end
function commands.bag(player) if player:count("gold") > 0 then player:give("gem", 1) end end
function commands.list(player) if #hex.entities("chest") > 0 then player:give("gem", 1) end end
function commands.praise(player, at) if hex.block(at) == "gold" then player:notice("well done") end end
function commands.snow() hex.set("has_snowed", true) end
function commands.weather() return hex.get("has_snowed") == true end
function on.chat(player, text) if text == "snow!" and not hex.get("has_snowed") then hexshard.refuse("no") end end
"#;

fn at(cell: BlockPos) -> Value {
    json!({ "x": cell.x, "y": cell.y, "z": cell.z })
}

/// Ann, who has only bricks, and a free cell in front of her.
async fn quester() -> (Cluster, Player, BlockPos) {
    let cluster = Cluster::serve(lab(QUESTS)).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    let cell = ann.cell(2, 0, 0);
    (cluster, ann, cell)
}

#[tokio::test]
async fn no_reward_is_kept_for_a_cell_a_bag_or_a_thing_that_the_store_refused() {
    let (cluster, ann, cell) = quester().await;
    for _ in 0..5 {
        let (placed, _) =
            tokio::join!(answer(ann.place(cell, Block::GOLD)), answer(ann.send("cell", &at(cell))));
        assert_eq!(placed, Err(Code::NotEnoughItems));
        let _ = tokio::join!(answer(ann.place(cell, Block::WOOD)), answer(ann.send("bag", &Value::Null)));
        let _ = tokio::join!(answer(ann.place(cell, Block::SLATE)), answer(ann.send("list", &Value::Null)));
    }
    assert_eq!(stored(&cluster, &ann, GEM).await, 0);

    cluster.admin.order(ann.id(), "grant", json!({ "item": Block::GOLD.0, "count": 1 })).await;
    until("the gold", async || ann.carries(Block::GOLD) == 1).await;
    tokio::join!(accepted(ann.place(cell, Block::GOLD)), accepted(ann.send("cell", &at(cell))));
    assert_eq!(stored(&cluster, &ann, GEM).await, 1);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_hook_that_only_tells_or_sets_what_is_set_already_waits_for_what_it_read() {
    let (_cluster, ann, cell) = quester().await;
    for _ in 0..5 {
        let _ = tokio::join!(answer(ann.place(cell, Block::GOLD)), answer(ann.send("praise", &at(cell))));
        let _ = tokio::join!(answer(ann.place(cell, Block::SNOW)), answer(ann.say("snow!")));
    }
    let (_, set) = tokio::join!(answer(ann.place(cell, Block::SNOW)), answer(ann.send("snow", &Value::Null)));
    assert_eq!(run(&ann, "weather", Value::Null).await, set.is_ok());
    assert_eq!((ann.count(|event| matches!(event, Event::Notice { .. })), ann.times_heard("snow!")), (0, 0));
}

const APOTHECARY: &str = r#"function commands.bleed(player) player:give("gem", 2); player:hurt(70) end
function commands.drink(player) player:take("gem", 1); player:heal(50) end
function commands.blink(player) player:take("gem", 1); player:teleport(hex.ground(-20.5, 3.5)) end
"#;

#[tokio::test]
async fn health_and_a_teleport_are_stored_with_what_paid_for_them() {
    let mut cluster =
        Cluster::serve(lab(APOTHECARY).with_time("checkpoint", Duration::from_secs(3600))).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "bleed", Value::Null).await;
    let (drink, blink) = (ann.send("drink", &Value::Null), ann.send("blink", &Value::Null));
    tokio::join!(accepted(drink), accepted(blink));
    cluster.restart_control().await;

    until("Ann to be back", async || ann.count(|event| matches!(event, Event::Reconnected)) == 1).await;
    ann.is_playing().await;
    assert_eq!((stored(&cluster, &ann, GEM).await, ann.you().health, ann.position().x), (0, 80, -20_500));
}

#[tokio::test]
async fn a_crash_cannot_keep_the_reward_for_a_kill_and_bring_back_the_victim() {
    let script = "function on.damage() return 100 end
        function on.death(victim, by) by:give('gem', 1) end";
    let cluster = Cluster::serve(lab(script).with_time("checkpoint", Duration::from_secs(3600))).await;
    let world = island(&cluster).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 2.5, 0.5));
    ann.hit(&bob).await;
    until("the reward", async || stored(&cluster, &ann, GEM).await == 1).await;
    assert_eq!(cluster.admin.get::<Value>(&format!("/api/admin/players/{}", bob.id())).await["health"], 0);
}

#[tokio::test]
async fn a_kill_or_an_arrival_that_waits_for_the_store_is_paid_once() {
    let script = r#"function on.damage(victim, by)
          if victim:health() > 0 then by:give("gem", 1) end
          return 100
        end
        function commands.shrine(player)
          if player:position().x > 0 then player:give("gem", 10); player:teleport(hex.ground(-20.5, 3.5)) end
        end"#;
    let (cluster, world, proxy) = proxied_control(lab(script)).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 2.5, 0.5));
    tokio::join!(ann.sees(&bob), ann.face(EAST));
    proxy.set_round_trip(Duration::from_millis(400));
    until("Bob to fall", async || {
        ann.swing();
        bob.you().health == 0
    })
    .await;
    let prayers = [(); 3].map(|()| accepted(ann.send("shrine", &Value::Null)));
    futures_util::future::join_all(prayers).await;
    assert_eq!(stored(&cluster, &ann, GEM).await, 11);
}

#[tokio::test]
async fn a_burst_of_requests_is_paid_once_if_the_first_moves_or_kills_the_player() {
    let script = r#"local function pay(player) player:give("gem", 1) end
        function commands.goal(player, fate)
          player:teleport(hex.ground(0.5, 0.5)); player:set("fate", fate)
          if #hex.entities("chest") == 0 then hex.spawn("chest", hex.ground(2.5, 0.5)) end
        end
        function commands.near(player)
          if #hex.near(hex.ground(0.5, 0.5), 5, "player") > 0 then pay(player); player:teleport(hex.ground(-40, 0)) end
        end
        function on.interact(player)
          pay(player)
          local fate = player:get("fate")
          if fate == "death" then player:hurt(1000) else player:teleport(hex.ground(fate, 0)) end
        end"#;
    let (cluster, world) = one_process(lab(script)).await;
    for (name, fate) in
        [("Ann", json!(-40)), ("Bob", json!("death")), ("Cat", json!(110)), ("Dan", json!("near"))]
    {
        let player = cluster.player(name, world).await;
        run(&player, "goal", fate.clone()).await;
        player
            .until("the goal", |session| session.confirmed().is_some_and(|you| you.body.position.x == 500))
            .await;
        let entity = finds(&player, CHEST).await;
        let request = match fate == "near" {
            true => Request::Game { name: "near".into(), json: String::new() },
            false => Request::Interact { entity },
        };
        let burst = futures_util::future::join_all([(); 8].map(|()| player.request(request.clone())));
        in_time("the answers", burst).await;
        assert_eq!(stored(&cluster, &player, GEM).await, 1, "{fate}");
        player.leave().await;
        cluster.admin.online(0).await;
    }
}

#[tokio::test]
async fn a_blow_whose_hook_needs_the_state_of_an_attacker_across_the_border_is_reported() {
    let script = "function on.damage(victim, by, amount) return amount * (by:get('strength') or 1) end";
    let (cluster, _, ann, bob) = neighbours(lab(script)).await;
    ann.face(EAST).await;
    until("a blow", async || {
        ann.swing();
        bob.count(|event| matches!(event, Event::Swing { target: Some(_), .. })) > 0
    })
    .await;
    fault(&cluster, "an attacker across the border").await;
}

const LEDGER: &str = r#"local numbers = {}
for i = 1, 300 do numbers[i] = math.sqrt(i) * 10 / 7 end
function commands.save(player) hex.set("n", numbers); player:set("n", numbers); world.set("once", "n", numbers) end
function commands.changed(player)
  local changed = 0
  for _, saved in { hex.get("n"), player:get("n"), world.get("n") } do
    for i, number in numbers do changed += if saved[i] == number then 0 else 1 end
  end
  return { changed, world.get("n") ~= nil }
end
"#;

#[tokio::test]
async fn every_number_comes_back_equal_from_the_store() {
    let mut cluster = Cluster::serve(lab(LEDGER).with_time("script_time", Duration::from_secs(5))).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "save", Value::Null).await;
    cluster.restart_control().await;
    until("Ann to be back", async || ann.count(|event| matches!(event, Event::Reconnected)) == 1).await;
    assert_eq!(run(&ann, "changed", Value::Null).await, json!([0, true]));

    let (admin, numbers) =
        (&cluster.admin, Vec::from_iter((1..=300).map(|i| f64::from(i).sqrt() * 10.0 / 7.0)));
    let outside = admin.world(json!({ "name": "Outside", "hosting": "external" })).await;
    let call = async |name: &str, body: Value| {
        admin.post::<Value>(&format!("/api/zones/servers/{name}"), body).await
    };
    let server =
        call("register", json!({ "zone_id": home(outside), "address": "room", "max_players": 9 })).await;
    let bob = cluster.account("Bob").await;
    let redeem = async |attempt: &str| {
        let token = bob.join(outside).await.unwrap().visit_token;
        call("redeem", json!({ "server_id": server["server_id"], "visit_token": token, "attempt": attempt }))
            .await
    };
    let player = json!({ "player_id": bob.player_id(), "epoch": redeem("first").await["epoch"] });
    let save = json!({ "op": "save_avatar", "player": player, "avatar": { "position": [0, 40, 0], "state": numbers } });
    let (server_id, epoch) = (&server["server_id"], &server["epoch"]);
    call("commit", json!({ "server_id": server_id, "epoch": epoch, "sequence": 1, "actions": [{ "operations": [save] }] }))
        .await;
    assert_eq!(redeem("second").await["arrival"]["avatar"]["state"], json!(numbers));
}

const BROKEN_GUARDS: &str = r#"function on.chat(player, text) while text == "spin" do end; error("no filter") end
function on.crossing() error("no passports") end
function on.damage() error("no armour") end
"#;

#[tokio::test]
async fn a_hook_that_guards_refuses_when_it_fails() {
    let (cluster, world) = one_process(lab(BROKEN_GUARDS)).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    for line in ["hello", "spin"] {
        assert_eq!(answer(ann.say(line)).await, Err(Code::ScriptFailed));
    }

    tokio::join!(ann.teleport(&cluster.admin, 51.5, 0.5), bob.teleport(&cluster.admin, 53.5, 0.5));
    ann.sees(&bob).await;
    ann.swing();
    let is_harmless = |event: &Event| matches!(event, Event::Swing { target: Some(_), damage: 0, .. });
    until("a blow that does nothing", async || ann.count(is_harmless) == 1).await;

    let is_shut = |border: String| border.contains("ScriptFailed");
    bob.until("a shut border", |session| is_shut(format!("{:?}", session.border(Direction::ALL[0])))).await;
    assert_eq!((bob.you().health, bob.times_heard("hello"), bob.times_heard("spin")), (100, 0, 0));
}

const HERALD: &str = r#"function commands.count(_, n) world.set(`count/{n}`, "count", n) end
function on.world_changed(name) hex.notice(`{name} is {world.get(name)}`) end
"#;

#[tokio::test]
async fn a_hex_hears_the_last_of_many_quick_changes_to_the_world_as_the_docs_say() {
    let (cluster, world) = one_process(lab(HERALD)).await;
    let ann = cluster.player("Ann", world).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    futures_util::future::join_all((1..=20).map(|n| accepted(ann.send("count", &json!(n))))).await;
    is_told(&bob, "count is 20").await;

    let heard = bob.events().into_iter().filter_map(|event| match event {
        Event::Notice { text } => text.strip_prefix("count is ")?.parse::<u32>().ok(),
        _ => None,
    });
    let heard: Vec<_> = heard.collect();
    assert!(heard.is_sorted() && heard.len() < 20, "{heard:?}");
    assert!(
        include_str!("../../../../docs/scripts.md")
            .contains("Changes that come close together are heard as one")
    );
}
