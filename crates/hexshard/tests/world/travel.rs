//! Nobody gets round the road: joins, journeys, gifts and logging out of a fight.

use std::time::Duration;

use hexshard_client::{Client, Destination, Ending, Event, Status};
use hexshard_protocol::api::World;
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, Refusal, WorldId, ZoneId};
use hexshard_testbed::{ADMIN_KEY, Admin, Cluster, Player, Wire, in_time, until};
use hexshard_world::{Block, ChunkPos, Hex};
use reqwest::Method;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const FAR: Hex = Hex::new(2, 0);

fn why_not(journey: Result<Client, Ending>) -> String {
    match journey {
        Err(Ending::Refused(Refusal { code: Code::Forbidden, message })) => message,
        Err(ending) => panic!("{ending}"),
        Ok(_) => panic!("the journey was not refused"),
    }
}

async fn try_travel(player: &Player, to: impl Into<Destination>) -> Result<Client, Ending> {
    in_time("a journey", player.travel(to)).await
}

/// Has an operator move the player to the middle of a hex.
async fn move_to(cluster: &Cluster, player: &Player, world: WorldId, hex: Hex) {
    let centre = cluster.api.world(world).await.unwrap().grid().centre(hex).block();
    cluster
        .admin
        .order(player.id(), "teleport", json!({ "world_id": world, "x": centre.x, "z": centre.z }))
        .await;
    player.until("a teleport", |session| session.hex() == Some(hex)).await;
    player.is_playing().await;
}

async fn plot(cluster: &Cluster) -> ZoneId {
    ZoneId::Owned(owned_zone(cluster, json!({ "visibility": "public" })).await.1)
}

async fn strikes_again(player: &Player) {
    until("a second blow to land", async || {
        player.swing();
        player.count(|event| matches!(event, Event::Swing { damage: 1.., .. })) >= 2
    })
    .await;
}

fn supplies_for(taker: &Player, count: u32) -> Request {
    Request::Give { to: taker.entity(), item: SUPPLIES, count }
}

#[tokio::test]
async fn by_default_no_join_leads_to_another_hex_and_no_far_chunk_is_served_until_an_operator_allows_it() {
    let cluster = Cluster::serve(setup()).await;
    let first = cluster.api.worlds().await.unwrap().remove(0);
    let (ann, far) = (cluster.account("Ann").await, ZoneId::Hex(first.id, Hex::new(3, 0)));
    let far_chunk: ChunkPos = first.grid().centre(far.part()).block().chunk();
    for hex in [ZoneId::Hex(first.id, NEXT_DOOR), far] {
        assert_eq!(refusal(ann.join(hex).await), Code::Forbidden);
    }
    assert_eq!(refusal(ann.chunks(far, &[far_chunk]).await), Code::Forbidden);
    let second = walkers_world(&cluster).await;
    assert_eq!(refusal(ann.join(ZoneId::Hex(second, NEXT_DOOR)).await), Code::Forbidden);

    let change = cluster.admin.request(Method::PATCH, &format!("/api/admin/worlds/{}", first.id));
    let changed: World =
        Admin::answer(change.bearer_auth(ADMIN_KEY).json(&json!({ "free_travel": true }))).await.unwrap();
    assert_eq!((changed.free_travel, &changed), (true, &cluster.api.world(first.id).await.unwrap()));
    assert_eq!(ann.join(far).await.unwrap().zone_id, far);
    assert_eq!(ann.chunks(far, &[far_chunk]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_token_that_was_fetched_before_a_crossing_does_not_lead_back() {
    let cluster = Cluster::serve(lab("")).await;
    let world = walkers_world(&cluster).await;
    let ann = cluster.player("Ann", world).await;
    ann.teleport(&cluster.admin, 52.5, 0.5).await;
    let kept = ann.account.join(world).await.unwrap();
    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_eq!(Wire::open(&kept.url).await.hello(&kept.visit_token).await.map(drop), Err(Code::Moved));
    ann.is_playing().await;
    assert_eq!(ann.welcome().zone_id, ZoneId::Hex(world, NEXT_DOOR));
}

#[tokio::test]
async fn whoever_visits_other_worlds_and_zones_comes_back_to_where_they_left() {
    let cluster = Cluster::serve(lab("")).await;
    let (world, other, yard) =
        (walkers_world(&cluster).await, walkers_world(&cluster).await, plot(&cluster).await);
    let ann = cluster.player("Ann", world).await;
    move_to(&cluster, &ann, world, FAR).await;
    let left = ann.position();

    let ann = ann.travel_to(yard).await.travel_to(other).await;
    ann.walk_for(WEST, 3).await;
    let left_other = ann.position();
    assert_eq!(refusal(ann.account.join(home(world)).await), Code::Forbidden);
    let ann = ann.travel_to(yard).await.travel_to(world).await;
    assert_eq!((ann.welcome().zone_id, ann.position()), (ZoneId::Hex(world, FAR), left));
    assert_eq!(ann.travel_to(other).await.position(), left_other);
}

#[tokio::test]
async fn whoever_joins_a_hex_and_at_once_visits_a_zone_returns_to_that_hex() {
    let (cluster, world) = one_process(lab("").with_time("checkpoint", Duration::from_secs(3600))).await;
    let (yard, ann) = (plot(&cluster).await, cluster.player("Ann", world).await);
    let (account, next_door) = (ann.account.clone(), ZoneId::Hex(world, NEXT_DOOR));
    ann.leave().await;
    let in_hex = Player::join(&account, next_door).await;
    let left = in_hex.position();
    let _in_yard = Player::enter(&account, yard).await;
    let back = Player::join(&account, world).await;
    assert_eq!((back.welcome().zone_id, back.position()), (next_door, left));
}

const CUSTOMS: &str = r#"function on.travel(player, to)
  if player:count("gem") > 0 then hexshard.refuse(`no gems to {to.zone or to.world} {if to.hex then to.hex.q else ""}`) end
  player:take("brick", 1)
end
function on.join(player) player:set("joins", (player:get("joins") or 0) + 1) end
function commands.gems(player, change) if change > 0 then player:give("gem", change) else player:take("gem", -change) end end
function commands.joins(player) return player:get("joins") end
function commands.portal(player) player:take("brick", 1); player:teleport(hex.spawn_point({ q = -1, r = 0 })) end
function commands.storm() hex.after(0, "storm") end
function on.timer() hex.players()[1]:teleport(hex.spawn_point({ q = -1, r = 0 })) end
"#;

#[tokio::test]
async fn the_game_judges_every_journey_of_a_player_who_is_online_or_has_logged_out() {
    let (cluster, world) = one_process(lab(CUSTOMS).with_time("idle_after", Duration::from_secs(1))).await;
    let (yard, ann) = (plot(&cluster).await, cluster.player("Ann", world).await);
    run(&ann, "gems", json!(1)).await;
    assert_eq!(why_not(try_travel(&ann, yard).await), format!("no gems to {yard} "));
    assert_eq!(
        why_not(try_travel(&ann, ZoneId::Hex(world, NEXT_DOOR)).await),
        format!("no gems to {world} 1")
    );
    assert_eq!(answer(ann.send("portal", &Value::Null)).await, Err(Code::Refused));
    run(&ann, "storm", Value::Null).await;
    is_told(&ann, &format!("no gems to {world} -1")).await;
    ann.is_playing().await;
    assert_eq!((ann.welcome().zone_id, ann.reconnections()), (home(world), 0));

    let (account, left) = (ann.account.clone(), ann.position());
    ann.leave().await;
    until("her hex to sleep", async || cluster.admin.server_of(home(world)).await.is_none()).await;
    assert!(why_not(in_time("a join", Client::join(&account, yard)).await).contains("no gems"));
    cluster.admin.online(0).await;

    let ann = Player::join(&account, world).await;
    assert_eq!((ann.position(), run(&ann, "joins", Value::Null).await), (left, json!(2)));
    run(&ann, "gems", json!(-1)).await;
    ann.leave().await;
    let ann = Player::join(&account, yard).await.travel_to(world).await;
    assert_eq!(ann.carries(Block::BRICK), 8, "one toll each way");
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_journey_whose_hook_the_store_refuses_is_refused() {
    let script = r#"local far = { q = -2, r = 0 }
        function commands.flood() for _ = 1, 1000 do hex.send(far, "flood") end end
        function commands.portal(player) player:teleport(hex.spawn_point({ q = -1, r = 0 })) end
        function on.shipment() hexshard.refuse("nobody is in") end
        function on.travel() hex.send(far, "one more") end"#;
    let cluster = Cluster::serve(lab(script).with_time("script_time", Duration::from_secs(5))).await;
    let (world, yard) = (walkers_world(&cluster).await, plot(&cluster).await);
    let ann = cluster.player("Ann", world).await;
    run(&ann, "flood", Value::Null).await;
    let reason = why_not(try_travel(&ann, yard).await);
    assert!(reason.contains("waiting"), "{reason}");
    run(&ann, "portal", Value::Null).await;
    is_told(&ann, &reason).await;
    assert_eq!((ann.welcome().zone_id, ann.reconnections()), (home(world), 0));
}

#[tokio::test]
async fn frontiers_supplies_stay_on_the_road_even_in_a_world_with_free_travel() {
    let (cluster, world) = one_process(setup()).await;
    let (yard, other) = (plot(&cluster).await, island(&cluster).await);
    let ann = cluster.player("Ann", world).await;
    enlist(&ann, "red").await;
    buy_supplies(&cluster, &ann).await;
    for elsewhere in [ZoneId::Hex(world, NEXT_DOOR), yard, home(other)] {
        assert!(why_not(try_travel(&ann, elsewhere).await).contains("supplies travel by road"));
    }
    assert_eq!(ann.view(|session, _| session.status()), Status::Playing);

    // Supplies that are in an owned zone all the same go to nobody there.
    let (bob, cat) = (cluster.player("Bob", yard).await, cluster.player("Cat", yard).await);
    cluster.admin.order(bob.id(), "grant", json!({ "item": SUPPLIES, "count": 1 })).await;
    bob.until("supplies", |session| session.inventory().contains_key(&SUPPLIES)).await;
    assert_eq!(answer(bob.request(supplies_for(&cat, 1))).await, Err(Code::Refused));
}

#[tokio::test]
async fn in_frontier_nobody_carries_more_than_five_supplies_by_gifts_or_by_orders() {
    let (cluster, _, ann, bob) = neighbours(setup()).await;
    for player in [&ann, &bob] {
        enlist(player, "red").await;
    }
    buy_supplies(&cluster, &ann).await;
    accepted(ann.request(supplies_for(&bob, 3))).await;
    accepted(ann.request(supplies_for(&bob, 2))).await;

    cluster.admin.grant_credits(ann.id(), 50).await;
    let orders =
        futures_util::future::join_all((0..5).map(|_| answer(ann.send("requisition", &Value::Null)))).await;
    assert_eq!(orders.iter().filter(|order| order.is_ok()).count(), 1);
    until("the supplies", async || stored(&cluster, &ann, SUPPLIES).await > 0).await;
    assert_eq!(answer(ann.request(supplies_for(&bob, 1))).await, Err(Code::Refused));
    assert_eq!([stored(&cluster, &ann, SUPPLIES).await, stored(&cluster, &bob, SUPPLIES).await], [5, 5]);
}

#[tokio::test]
async fn in_frontier_the_dead_leave_their_supplies_however_much_ore_they_carry() {
    let (cluster, _, ann, bob) = neighbours(setup()).await;
    tokio::join!(enlist(&ann, "red"), enlist(&bob, "blue"));
    buy_supplies(&cluster, &bob).await;
    cluster.admin.order(bob.id(), "grant", json!({ "item": ORE, "count": 1000 })).await;
    bob.until("ore", |session| session.inventory().contains_key(&ORE)).await;
    ann.hit(&bob).await;
    until("Bob to drop his load", async || {
        ann.swing();
        stored(&cluster, &bob, ORE).await < 1000
    })
    .await;
    assert_eq!(stored(&cluster, &bob, SUPPLIES).await, 0);
}

#[tokio::test]
async fn in_frontier_nobody_goes_home_out_of_a_fight() {
    let (_cluster, _, ann, bob) = neighbours(setup()).await;
    tokio::join!(enlist(&ann, "red"), enlist(&bob, "blue"));
    ann.hit(&bob).await;
    for fighter in [&ann, &bob] {
        assert_eq!(answer(fighter.send("home", &Value::Null)).await, Err(Code::Refused));
    }
}

#[tokio::test]
async fn a_body_that_has_just_fought_stays_though_its_player_logs_out_or_would_travel() {
    let cluster = Cluster::serve(lab("")).await;
    let (world, yard) = (island(&cluster).await, plot(&cluster).await);
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 2.5, 0.5));
    ann.hit(&bob).await;
    bob.leave().await;

    strikes_again(&ann).await;
    assert!(why_not(try_travel(&ann, yard).await).contains("in a fight"));
    cluster.admin.online(1).await;
    let health =
        cluster.admin.get::<Value>(&format!("/api/admin/players/{}", bob.id())).await["health"].take();
    assert!(health.as_u64().unwrap() <= 60, "{health}");
}

#[tokio::test]
async fn a_kick_ends_a_fighters_session_and_leaves_their_body() {
    let cluster = Cluster::serve(lab("")).await;
    let world = island(&cluster).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 2.5, 0.5));
    ann.hit(&bob).await;
    bob.account.upgrade(None, PASSWORD).await.unwrap();
    bob.account.log_out_everywhere().await.unwrap();
    assert!(matches!(bob.closed().await, Ending::Refused(Refusal { code: Code::Kicked, .. })));
    strikes_again(&ann).await;
    cluster.admin.online(1).await;
}

#[tokio::test]
async fn hunger_is_no_fight() {
    let cluster = Cluster::serve(lab("function commands.starve(player) player:hurt(1) end")).await;
    let (world, yard) = (island(&cluster).await, plot(&cluster).await);
    let ann = cluster.player("Ann", world).await;
    run(&ann, "starve", Value::Null).await;
    assert_eq!(ann.travel_to(yard).await.you().health, 99);
}

#[tokio::test]
async fn a_game_can_let_fighters_leave_at_once() {
    let setup = lab("");
    edit(&setup, "game/game.toml", "[starting_items]", "[combat]\nlinger = 0\n[starting_items]");
    let cluster = Cluster::serve(setup).await;
    let (world, yard) = (island(&cluster).await, plot(&cluster).await);
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 2.5, 0.5));
    ann.hit(&bob).await;
    assert_eq!(bob.travel_to(yard).await.you().health, 80);
}

#[tokio::test]
async fn bots_fill_a_default_world_past_its_spawn_hex() {
    let cluster = Cluster::serve(setup().with("world_max_players", 4).with("bots", 6)).await;
    cluster.admin.online(6).await;
    let world = cluster.api.worlds().await.unwrap()[0].id;
    let bots = cluster.bots("war", world, 6);
    bots.gathered().await;
    let report = bots.stop().await;
    assert_eq!((report.joined, report.refused), (6, 0));
}
