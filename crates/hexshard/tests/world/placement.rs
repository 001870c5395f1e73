//! Bodies and things are put where they can stand, and leave.

use std::collections::BTreeSet;

use hexshard_protocol::Code;
use hexshard_testbed::{Cluster, Player, eventually};
use hexshard_world::{Block, BlockPos, Position};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

/// The height of feet on the flat ground.
const GROUND_MM: i64 = 32_000;

/// Ann has enlisted in Frontier, and faces east in the middle of an island.
async fn soldier() -> (Cluster, Player) {
    let cluster = Cluster::serve(setup()).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    ann.teleport(&cluster.admin, 0.5, 0.5).await;
    enlist(&ann, "red").await;
    (cluster, ann)
}

async fn fill(cluster: &Cluster, witness: &Player, (low, high): ([i32; 3], [i32; 3]), block: Block) {
    paste_near(cluster, witness, &cells(low.into(), high.into()), block).await;
}

async fn comes_to_rest(player: &Player) -> Position {
    player.is_playing().await;
    player.until("the ground", |session| session.confirmed().is_some_and(|you| you.body.grounded)).await;
    player.position()
}

#[tokio::test]
async fn newcomers_spread_over_open_ground_beside_a_shaft_or_a_pen_at_the_spawn() {
    let cluster = Cluster::serve(lab("")).await;
    let world = island(&cluster).await;
    let digger = cluster.player("Digger", world).await;
    let BlockPos { x, z, .. } = digger.position().block();
    fill(&cluster, &digger, ([x, 20, z], [x, 31, z]), Block::AIR).await;
    let mut newcomers = Vec::new();
    for name in ["Ann", "Bob", "Cat"] {
        newcomers.push(cluster.player(name, world).await);
    }
    let mut places = BTreeSet::new();
    for newcomer in &newcomers {
        let at = comes_to_rest(newcomer).await;
        assert_eq!(at.y, GROUND_MM);
        places.insert(at.block());
    }
    assert_eq!(places.len(), 3);

    for (low, high) in [([-5, -5], [5, -5]), ([-5, 5], [5, 5]), ([-5, -5], [-5, 5]), ([5, -5], [5, 5])] {
        let wall = ([x + low[0], 32, z + low[1]], [x + high[0], 37, z + high[1]]);
        fill(&cluster, &digger, wall, Block::STONE).await;
    }
    let at = comes_to_rest(&cluster.player("Dan", world).await).await.block();
    assert_eq!(((at.x - x).abs().max((at.z - z).abs()), at.y), (6, 32));
}

#[tokio::test]
async fn whoever_is_teleported_or_logs_in_inside_a_wall_stands_beside_it() {
    let script = "function commands.blink(player) player:teleport({ x = 6.5, y = 32, z = 0.5 }) end";
    let cluster = Cluster::serve(lab(script)).await;
    let world = island(&cluster).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 6.5, 2.5));
    bob.leave().await;
    fill(&cluster, &ann, ([6, 32, -8], [6, 62, 8]), Block::STONE).await;
    run(&ann, "blink", Value::Null).await;
    for player in [&ann, &Player::join(&bob.account, world).await] {
        let at = comes_to_rest(player).await;
        assert_eq!(((at.x - 6500).abs(), at.y), (1000, GROUND_MM));
    }
}

#[tokio::test]
async fn a_rider_gets_out_on_the_trucks_side_of_a_wall() {
    let (cluster, ann) = soldier().await;
    command(&ann, "truck").await;
    let truck = finds(&ann, TRUCK).await;
    // The truck's left side is at z = -0.7, and the wall's face at -1.
    fill(&cluster, &ann, ([0, 32, -2], [12, 61, -2]), Block::STONE).await;
    accepted(ann.interact(truck)).await;
    ann.until("a seat", |session| session.ride().is_some()).await;
    accepted(ann.dismount()).await;
    ann.until("the ground", |session| session.ride().is_none()).await;
    let at = comes_to_rest(&ann).await;
    assert!(at.y == GROUND_MM && at.z > -1000, "{at:?}");
}

#[tokio::test]
async fn a_rider_who_is_walled_in_can_dig_and_one_whose_vehicle_is_inside_blocks_gets_out() {
    let setup =
        lab(r#"function commands.ride(player) player:board(hex.spawn("chest", hex.ground(0.5, 0.5))) end"#);
    edit(&setup, "game/game.toml", "cargo = 100", "seats = [[0, 0, 0]]");
    let cluster = Cluster::serve(setup).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "ride", Value::Null).await;
    ann.until("a seat", |session| session.ride().is_some()).await;
    let (vehicle, roof) = (BlockPos::new(0, 32, 0), BlockPos::new(0, 33, 0));
    let mut tomb = cells([-2, 32, -2].into(), [2, 35, 2].into());
    tomb.retain(|&cell| cell != vehicle);
    paste_near(&cluster, &ann, &tomb, Block::STONE).await;
    assert_eq!(answer(ann.dismount()).await, Err(Code::Refused));
    accepted(ann.remove(roof)).await;
    assert_eq!(answer(ann.remove(BlockPos::new(0, 34, 0))).await, Err(Code::Seated));

    fill(&cluster, &ann, ([0, 32, 0], [0, 33, 0]), Block::STONE).await;
    accepted(ann.dismount()).await;
    ann.until("the ground", |session| session.ride().is_none()).await;
    assert_eq!(comes_to_rest(&ann).await.y, GROUND_MM);
}

#[tokio::test]
async fn a_truck_is_built_beside_a_tree_and_costs_nothing_where_there_is_no_room() {
    let (cluster, ann) = soldier().await;
    fill(&cluster, &ann, ([5, 32, 0], [5, 37, 0]), Block::WOOD).await;
    fill(&cluster, &ann, ([2, 37, -3], [8, 39, 3]), Block::LEAVES).await;
    command(&ann, "truck").await;
    let truck = finds(&ann, TRUCK).await;
    for _ in 0..20 {
        ann.is_playing().await;
    }
    let at =
        eventually("the truck", async || ann.view(|session, now| Some(session.entity(now, truck)?.position)))
            .await;
    assert!((at.y - GROUND_MM).abs() < 500, "{at:?}");

    ann.face(WEST).await;
    fill(&cluster, &ann, ([-12, 32, -8], [-1, 40, 8]), Block::STONE).await;
    let planks = ann.carries(Block::PLANKS);
    assert_eq!(answer(ann.send("truck", &json!(null))).await, Err(Code::Refused));
    assert_eq!(cluster.admin.stored(ann.id(), Block::PLANKS).await, planks);
}
