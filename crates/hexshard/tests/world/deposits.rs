//! Concealed deposits, as a player meets them.

use std::fs;

use hexshard_protocol::Code;
use hexshard_testbed::Cluster;
use hexshard_world::Block;
use serde_json::json;

use crate::games::*;
use crate::scene::*;

/// Sixteen of these leave no gap between them, in all but one world of ten billion.
const GOLD: &str = "[[terrain.deposits]]
block = 'gold'
concealed = true
radius = 32
spacing = 65
depth = 1
thickness = 8
";

#[tokio::test]
async fn a_player_is_sent_a_deposit_only_as_they_dig_their_way_to_it() {
    let setup = lab("");
    fs::write(setup.path("game/game.toml"), GOLD.repeat(16)).unwrap();
    let cluster = Cluster::serve(setup).await;
    let world = cluster.admin.world(json!({ "name": "Mine", "hex_radius": 64, "rings": 0 })).await;
    let ann = cluster.player("Ann", world).await;
    let (turf, below) = (ann.cell(3, -1, 0), ann.cell(3, -2, 0));
    let gold_known = || {
        let around = cells(ann.cell(-8, -9, -8), ann.cell(8, 0, 8));
        ann.view(|session, _| {
            around.iter().filter(|&&cell| session.block(cell).unwrap() == Block::GOLD).count()
        })
    };
    assert_eq!(answer(ann.remove(below)).await, Err(Code::TooFar));
    assert_eq!(gold_known(), 0);

    accepted(ann.remove(turf)).await;
    ann.sees_block(below, Block::GOLD).await;
    assert_eq!(gold_known(), 1);
    let carried = ann.carries(Block::GOLD);
    accepted(ann.remove(below)).await;
    assert_eq!((ann.carries(Block::GOLD), gold_known()), (carried + 1, 5));
    cluster.clean_audit().await;
}
