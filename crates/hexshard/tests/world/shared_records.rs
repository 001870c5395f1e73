//! An owned zone's values, timers and things: kept when it stops, and shared by its instances.

use std::time::Duration;

use futures_util::future::join_all;
use hexshard_client::{Account, Event};
use hexshard_protocol::api::{LeaseRequest, NewSubZone, Period, SubZone};
use hexshard_protocol::wire::Pose;
use hexshard_protocol::{Code, EntityId, OwnedZoneId, ZoneId};
use hexshard_testbed::{Cluster, Player, Setup, eventually, in_time, until};
use hexshard_world::{Block, BlockPos, Controls, Position};
use serde_json::{Value, json};
use tokio::time::interval;

use crate::games::*;
use crate::scene::*;

const STOCK: u32 = 100;
const CART: u16 = 2;
const DUMMY: u16 = 3;

const KINDS: &str = r#"[kinds.cart]
id = 2
size = [2, 1, 1.5]
mass = 300
speed = 6
seats = [[0, 1, 0]]

[kinds.dummy]
id = 3
size = [0.6, 1.8, 0.6]
health = 100

[kinds.chest]"#;

const MARKET: &str = r#"function on.wake()
  if #hex.entities("chest") == 0 then hex.spawn("chest", { x = 30.5, y = 0, z = 30.5 }):give("gem", 100) end
end
function commands.add() hex.set("count", (hex.get("count") or 0) + 1) end
function commands.buy(player) hex.entities("chest")[1]:move("gem", 1, player) end
function commands.get(player, name) return hex.get(name) end
function commands.stock() return hex.entities("chest")[1]:count("gem") end
function commands.things(player, kind) return #hex.entities(kind) end
function commands.later(player, seconds) hex.after(seconds, "bell", player.id) end
function on.timer(name, player)
  hex.set("rings", (hex.get("rings") or 0) + 1)
  hex.notice("the bell rings")
  world.pay(`bell/{hex.get("rings")}`, player, 1)
end
function commands.make(player, kind) hex.spawn(kind, { x = 10.5, y = 0, z = 32.5 }) end
function commands.drive(player) player:board(hex.entities("cart")[1]) end
function commands.strike(player) hex.entities("dummy")[1]:hurt(10, player) end
function commands.health() return hex.entities("dummy")[1]:health() end
function on.death(victim, by) by:give("gem", 1) end
"#;

fn market() -> Setup {
    market_with(MARKET)
}

fn market_with(script: &str) -> Setup {
    let setup = lab(script).with("game_overdraft", 100);
    edit(&setup, "game/game.toml", "[kinds.chest]", KINDS);
    setup
}

/// Ann and Bob fill the instance on one node, and Cat and Dan the one on the other.
async fn two_instances(setup: Setup) -> (Cluster, OwnedZoneId, [Player; 4]) {
    let cluster = Cluster::with_nodes(setup, &["a", "b"]).await;
    let (_, zone) = owned_zone(&cluster, json!({ "max_players": 2 })).await;
    let join = |name| cluster.player(name, zone);
    let players = [join("Ann").await, join("Bob").await, join("Cat").await, join("Dan").await];
    assert_ne!(players[0].welcome().node, players[2].welcome().node);
    (cluster, zone, players)
}

async fn reads(player: &Player, command: &str, argument: &str, expected: impl Into<Value>) {
    let (expected, mut pace) = (expected.into(), interval(Duration::from_millis(100)));
    until(&format!("`{command} {argument}` to give {expected}"), async || {
        pace.tick().await;
        run(player, command, argument.into()).await == expected
    })
    .await;
}

/// Adds 500 times, and tries to buy after every tenth, four requests at a time. Gives what they bought.
async fn shop(player: &Player) -> u32 {
    let names: Vec<_> = (0..550).map(|n| if n % 11 == 10 { "buy" } else { "add" }).collect();
    let (mut bought, mut pace) = (0, interval(Duration::from_millis(210)));
    pace.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    for burst in names.chunks(4) {
        pace.tick().await;
        let answers = join_all(burst.iter().map(|name| answer(player.send(name, &Value::Null)))).await;
        for (&name, answer) in burst.iter().zip(answers) {
            match (name, answer) {
                ("buy", Ok(())) => bought += 1,
                ("add", Ok(())) | ("buy", Err(Code::NotEnoughItems)) => {}
                refused => panic!("{refused:?}"),
            }
        }
    }
    bought
}

#[tokio::test]
async fn a_count_is_exact_and_a_vendor_sells_each_item_once_while_a_node_is_killed() {
    let (mut cluster, _, players) = two_instances(market()).await;
    let doomed = players[0].welcome().node;
    let kill = async {
        // While the vendor still has stock.
        players[0].until("some purchases", |session| session.inventory().get(&GEM) >= Some(&8)).await;
        cluster.node(&doomed).kill();
    };
    let (bought, ()) = tokio::join!(join_all(players.iter().map(shop)), kill);

    assert_ne!(players[0].welcome().node, doomed);
    assert_eq!(bought.iter().sum::<u32>(), STOCK);
    for (player, bought) in players.iter().zip(bought) {
        reads(player, "get", "count", 2000).await;
        reads(player, "stock", "", 0).await;
        reads(player, "things", "chest", 1).await;
        assert_eq!(stored(&cluster, player, GEM).await, bought);
    }
    items_balance(&cluster).await;
}

fn bells_heard(player: &Player) -> usize {
    player.count(|event| matches!(event, Event::Notice { text } if text == "the bell rings"))
}

#[tokio::test]
async fn a_timer_fires_once_for_all_instances_and_outlives_the_one_that_leads() {
    let setup = market().with_time("node_offline", Duration::from_secs(120));
    let (mut cluster, _, [ann, _bob, cat, _dan]) = two_instances(setup).await;
    for (rings, setter) in [(1, &ann), (2, &cat)] {
        run(setter, "later", json!(0.2)).await;
        until("both to hear it", async || [&ann, &cat].map(bells_heard) == [rings; 2]).await;
    }

    run(&cat, "later", json!(1)).await;
    let leader = ann.welcome().node;
    cluster.node(&leader).pause();
    until("the other instance to ring it", async || bells_heard(&cat) == 3).await;
    cluster.node(&leader).resume();
    run(&ann, "later", json!(0)).await;
    until("the last bell", async || [&ann, &cat].map(bells_heard) == [4; 2]).await;
    reads(&ann, "get", "rings", 4).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn an_owned_zone_keeps_its_records_while_it_is_idle_and_is_woken_for_a_timer() {
    let cluster = Cluster::serve(market().with_time("idle_after", Duration::from_millis(500))).await;
    let (_, zone) = owned_zone(&cluster, json!({})).await;
    let ann = cluster.player("Ann", zone).await;
    for command in ["add", "add", "buy"] {
        run(&ann, command, Value::Null).await;
    }
    run(&ann, "later", json!(6)).await;
    let (first_server, credits) = (ann.welcome().server_id, ann.account.me().await.unwrap().credits);
    ann.leave().await;
    until("the zone to stop", async || cluster.admin.server_of(ZoneId::Owned(zone)).await.is_none()).await;
    until("the timer's payment", async || ann.account.me().await.unwrap().credits == credits + 1).await;

    let ann = Player::join(&ann.account, zone).await;
    assert_ne!(ann.welcome().server_id, first_server);
    assert_eq!(run(&ann, "get", "count".into()).await, 2);
    assert_eq!(run(&ann, "get", "rings".into()).await, 1);
    assert_eq!(run(&ann, "stock", Value::Null).await, STOCK - 1);
    assert_eq!(run(&ann, "things", "chest".into()).await, 1);
    items_balance(&cluster).await;
}

fn seen_at(player: &Player, thing: EntityId) -> Position {
    player.view(|session, now| session.entity(now, thing).unwrap().position)
}

#[tokio::test]
async fn a_cart_is_driven_from_either_instance_and_seen_on_the_other() {
    let (cluster, _, [ann, _bob, cat, _dan]) = two_instances(market()).await;
    run(&ann, "make", "cart".into()).await;
    let cart = finds(&cat, CART).await;
    for (driver, watcher, goal_mm) in [(&cat, &ann, 18_000), (&ann, &cat, 36_000)] {
        run(driver, "drive", Value::Null).await;
        driver.walk(EAST);
        until("the cart to be seen moving", async || seen_at(watcher, cart).x > goal_mm).await;
        driver.set_controls(Controls { jump: true, ..Controls::default() });
        driver.until("the cart to stop", |session| session.body().velocity == [0; 3]).await;
        // Its driver predicts it to the millimetre, and the wire has centimetres.
        let on_the_wire = |player| Pose::new(seen_at(player, cart), EAST);
        until("both to see it in one place", async || on_the_wire(&ann) == on_the_wire(&cat)).await;
        accepted(driver.dismount()).await;
    }
    cluster.clean_audit().await;
}

#[tokio::test]
async fn blows_from_two_instances_all_count_and_a_death_is_paid_for_once() {
    let (cluster, _, players) = two_instances(market()).await;
    run(&players[0], "make", "dummy".into()).await;
    join_all(players.iter().map(|player| finds(player, DUMMY))).await;
    let strike = |times| {
        let blows = players
            .iter()
            .flat_map(move |player| (0..times).map(move |_| player.send("strike", &Value::Null)));
        join_all(blows.map(accepted))
    };
    strike(2).await;
    for player in &players {
        reads(player, "health", "", 20).await;
    }

    strike(3).await;
    let rewards =
        async || join_all(players.iter().map(|it| stored(&cluster, it, GEM))).await.iter().sum::<u32>();
    until("the reward", async || rewards().await > 0).await;
    for player in &players {
        reads(player, "health", "", 0).await;
        // Whatever this instance had begun has committed once this has.
        run(player, "add", Value::Null).await;
    }
    assert_eq!(rewards().await, 1);
    items_balance(&cluster).await;
}

const BOUNTY: &str = r#"function commands.slay(player)
  local dummy = hex.entities("dummy")[1]
  if dummy:health() == 0 then hexshard.refuse("too late") end
  dummy:hurt(100, player)
  player:give("gem", 1)
end
function on.death() hex.set("deaths", (hex.get("deaths") or 0) + 1) end
function commands.revive() hex.entities("dummy")[1]:heal(100) end
"#;

#[tokio::test]
async fn only_one_instance_lands_the_fatal_blow() {
    let script = MARKET.replace("function on.death", "local function _") + BOUNTY;
    let (cluster, _, players) = two_instances(market_with(&script)).await;
    run(&players[0], "make", "dummy".into()).await;
    join_all(players.iter().map(|player| finds(player, DUMMY))).await;
    for round in 1..=8 {
        for player in &players {
            reads(player, "health", "", 100).await;
        }
        let answers = join_all(players.iter().map(|it| answer(it.send("slay", &Value::Null)))).await;
        assert_eq!(answers.iter().filter(|answer| answer.is_ok()).count(), 1, "{answers:?}");
        reads(&players[0], "get", "deaths", round).await;
        run(&players[0], "revive", Value::Null).await;
    }
    assert_eq!(join_all(players.iter().map(|it| stored(&cluster, it, GEM))).await.iter().sum::<u32>(), 8);
    items_balance(&cluster).await;
}

const DOOR: &str = r#"local door = { x = 20, y = 0, z = 20 }
function commands.shut() hex.set_block(door, "planks", { for_zone = true }) end
function commands.open() hex.set_block(door, "air", { for_zone = true }) end
function commands.toggle() if hex.block(door) == "air" then commands.shut() else commands.open() end end
function commands.note() hex.set("door", hex.block(door)) end
"#;

#[tokio::test]
async fn a_hook_sees_the_block_that_another_instance_has_just_confirmed() {
    let (mut cluster, _, [ann, _bob, cat, _dan]) =
        two_instances(market_with(&format!("{MARKET}{DOOR}"))).await;
    let behind = cat.welcome().node;
    for (command, door) in [("toggle", "air"), ("open", "air"), ("note", "planks")] {
        // Cat's request is waiting when her node resumes, and so runs before it has heard of Ann's.
        cluster.node(&behind).pause();
        let shut = async {
            run(&ann, "shut", Value::Null).await;
            cluster.node(&behind).resume();
        };
        tokio::join!(biased; run(&cat, command, Value::Null), shut);
        if command != "note" {
            run(&cat, "note", Value::Null).await;
        }
        assert_eq!(run(&cat, "get", "door".into()).await, door, "after {command}");
        run(&ann, "note", Value::Null).await;
    }
}

#[tokio::test]
async fn archiving_puts_out_a_player_whose_leave_hook_writes_and_gives_the_owner_the_stock() {
    let script = format!("{MARKET}function on.leave(player) hex.set(\"last_guest\", player:name()) end\n");
    let cluster = Cluster::serve(lab(&script)).await;
    let (owner, zone) = owned_zone(&cluster, json!({})).await;
    let ann = cluster.player("Ann", zone).await;
    run(&ann, "buy", Value::Null).await;
    owner.zone(zone).archive().await.unwrap();
    in_time("Ann to be put out", ann.closed()).await;
    cluster.admin.online(0).await;

    let owner = Player::join(&owner, island(&cluster).await).await;
    owner.until("the stock", |session| session.inventory().get(&GEM) == Some(&(STOCK - 1))).await;
    items_balance(&cluster).await;
}

const LANDLORD: &str = r#"function on.wake() hex.set("first_owner", hex.get("first_owner") or hex.owner()) end
function on.join(player) player:notice(`moderator: {hex.may(player, "moderate")}`) end
function commands.owner() return hex.owner() end
function commands.first_owner() return hex.get("first_owner") end
function commands.may(player, ask) return hex.may(player, ask.permission, ask.cell) end
function commands.sub_zone(player, at) return hex.sub_zone_at(at) end
function commands.open_shop(player, at)
  if not hex.may(player, "build", at) then hexshard.refuse("that is not your land") end
  local chest = hex.spawn("chest", at)
  chest:set_owner(player)
  player:move("brick", 4, chest)
end
function commands.chests() return #hex.entities("chest") end
function on.eviction(sub_zone, tenant) hex.set("evictions", (hex.get("evictions") or 0) + 1) end
function commands.evictions() return hex.get("evictions") end
"#;

fn in_stall() -> Value {
    json!({ "x": 31.5, "y": 0, "z": 35.5 })
}

async fn let_stall(cluster: &Cluster, owner: &Account, zone: OwnedZoneId, tenant: &Player) -> SubZone {
    let (min, max) = (BlockPos::new(30, 0, 34), BlockPos::new(33, 7, 37));
    let new = NewSubZone { name: "Stall".into(), min, max, rent: 20.into(), period: Period::Daily };
    let stall = owner.zone(zone).create_sub_zone(&new).await.unwrap();
    cluster.admin.grant_credits(tenant.id(), 20).await;
    tenant.account.sub_zone(stall.id).lease(&LeaseRequest::default()).await.unwrap();
    tenant.until("the lease to hold", |session| session.may_build(min)).await;
    stall
}

#[tokio::test]
async fn scripts_know_the_owner_the_tenants_and_what_each_player_may_do() {
    let cluster = Cluster::serve(lab(LANDLORD)).await;
    let (owner, zone) = owned_zone(&cluster, json!({})).await;
    let (ann, olga) = (cluster.player("Ann", zone).await, Player::join(&owner, zone).await);
    // These hooks ran before the zone's first sync.
    tokio::join!(is_told(&ann, "moderator: false"), is_told(&olga, "moderator: true"));
    assert_eq!(run(&ann, "first_owner", Value::Null).await, olga.entity().0);

    assert_eq!(run(&ann, "sub_zone", in_stall()).await, Value::Null);
    let stall = let_stall(&cluster, &owner, zone, &ann).await;
    let corners = [json!({ "x": 30, "y": 0, "z": 34 }), json!({ "x": 33, "y": 7, "z": 37 })];
    assert_eq!(
        run(&olga, "sub_zone", in_stall()).await,
        json!({ "id": stall.id, "name": "Stall", "min": corners[0], "max": corners[1], "tenant": ann.entity().0 })
    );
    let (outside, beyond) = (json!({ "x": 5, "y": 0, "z": 5 }), json!({ "x": -5, "y": 0, "z": 5 }));
    for (permission, cell, expected) in [
        ("build", in_stall(), [true, true]),
        ("build", outside, [false, true]),
        ("build", beyond, [false, false]),
        ("build", Value::Null, [false, true]),
        ("edit_zone", Value::Null, [false, true]),
    ] {
        let ask = json!({ "permission": permission, "cell": cell });
        assert_eq!(
            [run(&ann, "may", ask.clone()).await, run(&olga, "may", ask.clone()).await],
            expected,
            "{ask}"
        );
    }
    assert_eq!(answer(ann.send("may", &json!({ "permission": "biuld" }))).await, Err(Code::ScriptFailed));
    fault(&cluster, "no permission named \"biuld\"").await;

    owner.zone(zone).transfer(ann.id()).await.unwrap();
    reads(&olga, "owner", "", ann.entity().0).await;
    // It writes, so the store holds it to the latest terms, whether or not the instance has heard of them.
    assert_eq!(answer(olga.send("open_shop", &in_stall())).await, Err(Code::Refused));

    let bob = cluster.player("Bob", island(&cluster).await).await;
    assert_eq!(
        [run(&bob, "owner", Value::Null).await, run(&bob, "sub_zone", in_stall()).await],
        [Value::Null, Value::Null]
    );
    assert_eq!(run(&bob, "may", json!({ "permission": "build" })).await, true);
    assert_eq!(run(&bob, "may", json!({ "permission": "moderate" })).await, false);
}

#[tokio::test]
async fn an_eviction_takes_the_tenants_chest_from_both_instances_and_gives_its_cargo_back_once() {
    let cluster = Cluster::with_nodes(lab(LANDLORD).shared(), &["a", "b"]).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "max_players": 1 })).await;
    let (ann, olga) = (cluster.player("Ann", zone).await, Player::join(&owner, zone).await);
    assert_ne!(ann.welcome().server_id, olga.welcome().server_id);
    let stall = let_stall(&cluster, &owner, zone, &ann).await;
    run(&ann, "open_shop", in_stall()).await;
    run(&olga, "open_shop", in_stall()).await;
    reads(&ann, "chests", "", 2).await;
    assert_eq!(cluster.admin.stored(ann.id(), Block::BRICK).await, 6);

    // The two minutes more make it a day even for a run at 06:00 sharp.
    let a_day_passes = "LOCK TABLE write_turn; DELETE FROM rent_runs; UPDATE leases SET last_run = 0,
        signed_at = signed_at - 86520000, due_at = due_at - 86520000, notice_at = notice_at - 86520000";
    eventually("the eviction", async || {
        cluster.setup.stores(cluster.data, |stores| stores.database.run(a_day_passes)).unwrap();
        cluster.admin.post::<Value>("/api/admin/rent/run", json!({})).await;
        owner
            .zone(zone)
            .sub_zones()
            .await
            .unwrap()
            .into_iter()
            .find(|it| it.id == stall.id && it.lease.is_none())
    })
    .await;

    ann.until("her bricks", |session| session.inventory().get(&Block::BRICK.into()) == Some(&10)).await;
    for player in [&ann, &olga] {
        reads(player, "chests", "", 1).await;
        reads(player, "evictions", "", 1).await;
    }
    assert_eq!(answer(ann.send("open_shop", &in_stall())).await, Err(Code::Refused));
    assert_eq!(cluster.admin.stored(ann.id(), Block::BRICK).await, 10);
    items_balance(&cluster).await;
}
