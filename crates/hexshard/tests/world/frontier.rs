//! The default game, played to its end.

use std::time::Duration;

use futures_util::future::join_all;
use hexshard_client::Event;
use hexshard_protocol::{Ride, WorldId};
use hexshard_testbed::{Cluster, Player, Setup, eventually, until};
use hexshard_world::Controls;
use serde_json::{Value, json};

use crate::games::*;
use crate::receiver::Receiver;
use crate::scene::*;

const OUTPOST: u16 = 4;

fn short_war() -> Setup {
    let setup = setup().with_frontier_copy();
    for (setting, usual, short) in [("supply", 2, 0.1), ("capture", 60, 2.0), ("victory", 600, 2.0)] {
        edit(
            &setup,
            "game/game.toml",
            &format!("{setting}_seconds = {usual}"),
            &format!("{setting}_seconds = {short}"),
        );
    }
    setup
}

async fn winner(cluster: &Cluster, world: WorldId) -> Option<Value> {
    let values = cluster.admin.get::<Value>(&format!("/api/admin/worlds/{world}/values")).await;
    let war = values["values"].as_array()?.iter().find(|value| value["name"] == "war")?;
    Some(war["saved"]["data"]["winner"].clone())
}

async fn has_no_faults(cluster: &Cluster) {
    assert_eq!(cluster.admin.get::<Value>("/api/admin/game/faults").await["faults"], json!([]));
}

#[tokio::test]
async fn bots_win_a_war_on_three_nodes_with_one_killed_midway_and_all_balances() {
    let mut cluster = Cluster::with_nodes(short_war().with_lease(SHORT_LEASE * 2), &["a", "b", "c"]).await;
    let world = cluster.admin.world(json!({ "name": "War", "hex_radius": 48, "rings": 1, "seed": 7 })).await;
    let bots = cluster.bots("war", world, 8);
    let is_contested =
        async || cluster.api.marks(world).await.unwrap().iter().any(|it| it.mark.contester.is_some());
    until("a hex to be contested", is_contested).await;
    // The one that keeps the score.
    let victim = cluster.admin.server_of(home(world)).await.unwrap().node.unwrap();
    assert_eq!(winner(&cluster, world).await, None);
    cluster.node(&victim).kill();

    let victory = async {
        while winner(&cluster, world).await.is_none() {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(240), victory).await.expect("the war has no end");
    let report = bots.stop().await;
    assert_eq!((winner(&cluster, world).await.unwrap(), report.joined), ("red".into(), 8));
    has_no_faults(&cluster).await;
    // The audit also checks that the ledger sums to nothing and that each balance is the sum of its lines.
    items_balance(&cluster).await;
    let mut earned = 0;
    for player in cluster.admin.player_ids().await {
        let lines = cluster.admin.get::<Value>(&format!("/api/admin/ledger?account={player}")).await;
        earned += 10 * lines["pagination"]["total"].as_u64().unwrap();
    }
    assert_eq!(cluster.admin.get::<Value>("/api/admin/ledger").await["house"]["game"], -(earned as i64));
    assert!(earned >= 30, "three hexes beside its home, at 10 each, and not {earned}");
}

#[tokio::test]
async fn a_war_is_won_in_a_world_of_one_hex_and_the_next_begins() {
    let cluster = Cluster::serve(short_war()).await;
    let world = island(&cluster).await;
    let receiver = Receiver::subscribe(&cluster, &["hex.captured", "war.won"]).await;
    let ann = cluster.player("Ann", world).await;
    accepted(ann.send("enlist", &"Blue".into())).await;
    command(&ann, "outpost").await;
    let outpost = finds(&ann, OUTPOST).await;
    for _ in 0..2 {
        buy_supplies(&cluster, &ann).await;
        accepted(ann.interact(outpost)).await;
    }
    is_told(&ann, "This hex has fallen to blue").await;
    is_told(&ann, "Hex 0,0 has been taken by blue").await;
    is_told(&ann, "War 1 was won by blue").await;
    let news =
        [json!({ "war": 1, "hex": { "q": 0, "r": 0 }, "by": "blue" }), json!({ "war": 1, "winner": "blue" })];
    assert_eq!(Vec::from_iter(receiver.first(2).await.iter().map(|event| event["data"].clone())), news);
    command(&ann, "top").await;
    let is_board = |event: &Event| matches!(event, Event::Shown { json, .. } if json.contains("1. Ann: 1"));
    until("the leaderboard", async || ann.count(is_board) == 1).await;
    until("the map to be cleared", async || cluster.api.marks(world).await.unwrap().is_empty()).await;
    until("the outpost to go", async || cargo(&ann, outpost).is_none()).await;
    assert_eq!(ann.account.me().await.unwrap().credits, 10);
    has_no_faults(&cluster).await;
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_truck_at_full_speed_crosses_between_nodes_with_one_step_for_each_input() {
    let (cluster, _, ann) = two_nodes(setup()).await;
    ann.teleport(&cluster.admin, 25.5, 0.5).await;
    accepted(ann.send("enlist", &"red".into())).await;
    command(&ann, "truck").await;
    accepted(ann.interact(finds(&ann, TRUCK).await)).await;
    ann.until("a seat", |session| session.ride().is_some()).await;

    ann.set_controls(Controls { forward: 127, ..Controls::default() });
    let mut near_the_border = Vec::new();
    ann.until("the truck to be well over the border", |session| {
        let Some((input, truck)) = session.confirmed().and_then(|you| Some((you.last_input, you.driven?.1)))
        else {
            return false;
        };
        if truck.position.x > 50_000 {
            near_the_border.push((truck.velocity, truck.position.x - 600 * i64::from(input)));
        }
        session.hex() == Some(NEXT_DOOR) && truck.position.x > 66_000
    })
    .await;
    near_the_border.dedup();
    assert!(matches!(near_the_border[..], [([600, 0, 0], _)]), "{near_the_border:?}");
}

#[tokio::test]
async fn a_truck_with_four_riders_and_cargo_crosses_between_nodes_a_hundred_times() {
    // Four times the game's speed, or the drive would take five minutes.
    let (cluster, world, ann) = two_nodes(setup().with_time("tick", Duration::from_millis(12))).await;
    let mut riders = vec![ann];
    riders.extend(join_all(["Bob", "Cat", "Dan"].map(|name| cluster.player(name, world))).await);
    for rider in &riders {
        rider.teleport(&cluster.admin, 40.5, 0.5).await;
        accepted(rider.send("enlist", &"red".into())).await;
    }
    let driver = &riders[0];
    command(driver, "truck").await;
    let truck = finds(driver, TRUCK).await;
    for rider in &riders {
        buy_supplies(&cluster, rider).await;
        command(rider, "load").await;
        accepted(rider.interact(truck)).await;
        rider.until("a seat", |session| session.ride().is_some()).await;
    }

    for crossing in 0..100 {
        let (forward, hex, node) = [(127, NEXT_DOOR, "b"), (-127, HOME, "a")][crossing % 2];
        driver.set_controls(Controls { forward, ..Controls::default() });
        driver.until("a crossing", |session| session.hex() == Some(hex)).await;
        driver.set_controls(Controls { jump: true, ..Controls::default() });
        for (rider, seat) in riders.iter().zip(0..) {
            rider.until("a rider's crossing", |session| session.hex() == Some(hex)).await;
            let load = eventually("the truck to be in view", async || cargo(rider, truck)).await;
            let seen = (rider.welcome().node, rider.you().ride, load);
            assert_eq!(
                seen,
                (node.into(), Some(Ride { vehicle: truck, seat }), vec![(SUPPLIES, 20)]),
                "crossing {crossing}"
            );
        }
    }
    assert_eq!(riders.iter().map(Player::reconnections).sum::<usize>(), 0);
    has_no_faults(&cluster).await;
    items_balance(&cluster).await;
}
