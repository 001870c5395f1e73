//! What a player is told in the game, and their way out when they are stuck.

use hexshard_client::Event;
use hexshard_protocol::Code;
use hexshard_protocol::wire::Request;
use hexshard_testbed::{Cluster, Player, until};
use hexshard_world::Block;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

fn notices(player: &Player) -> Vec<String> {
    let texts = player
        .events()
        .into_iter()
        .map(|event| if let Event::Notice { text } = event { Some(text) } else { None });
    texts.flatten().filter(|text| !text.contains("teleported")).collect()
}

#[tokio::test]
async fn gifts_friends_invites_and_zones_are_told_once_and_wait_for_the_absent() {
    let (cluster, world, ann, bob) = neighbours(lab("")).await;
    accepted(ann.request(Request::Give { to: bob.entity(), item: Block::BRICK.into(), count: 3 })).await;
    is_told(&bob, "gave you").await;
    for _ in 0..3 {
        ann.account.befriend(bob.id()).await.unwrap();
        ann.account.unfriend(bob.id()).await.unwrap();
    }
    ann.account.befriend(bob.id()).await.unwrap();
    bob.account.befriend(ann.id()).await.unwrap();
    is_told(&ann, "Bob has accepted your friend request.").await;
    let (owner, zone) = owned_zone(&cluster, json!({ "name": "Mill" })).await;
    owner.zone(zone).invite(bob.id()).await.unwrap();
    is_told(&bob, "invited").await;
    let told =
        ["Ann gave you 3 brick.", "Ann has sent you a friend request.", "You are invited to the zone Mill."];
    assert_eq!(notices(&bob), told);

    ann.leave().await;
    owner.befriend(ann.id()).await.unwrap();
    owner.zone(zone).transfer(ann.id()).await.unwrap();
    let ann = Player::join(&ann.account, world).await;
    is_told(&ann, "yours").await;
    assert_eq!(notices(&ann), ["A player has sent you a friend request.", "The zone Mill is now yours."]);
}

#[tokio::test]
async fn a_rescue_is_a_death_unless_the_game_prices_or_refuses_it_and_no_way_out_of_a_fight() {
    let script = r#"
        function on.death(victim) hex.notice(`{victim:name()} died`) end
        function commands.fare(_, fare) hex.set("fare", fare) end
        function on.rescue(player)
            if not hex.get("fare") then return nil end
            player:take("brick", hex.get("fare"))
            return hex.ground(20, 20)
        end
    "#;
    let cluster = Cluster::serve(lab(script)).await;
    let zone = home(island(&cluster).await);
    let ann = cluster.player("Ann", zone).await;
    let spawn = ann.position();
    ann.teleport(&cluster.admin, -30.5, 0.5).await;
    accepted(ann.request(Request::Rescue)).await;
    is_told(&ann, "Ann died").await;
    until("the respawn", async || ann.you().health > 0 && ann.position().distance_mm(spawn) < 24_000).await;

    run(&ann, "fare", Value::from(6)).await;
    accepted(ann.request(Request::Rescue)).await;
    until("the lift", async || (ann.position().block().x, ann.position().block().z) == (20, 20)).await;
    assert_eq!(answer(ann.request(Request::Rescue)).await, Err(Code::NotEnoughItems));
    assert_eq!((ann.carries(Block::BRICK), notices(&ann).len()), (4, 1));

    run(&ann, "fare", Value::from(0)).await;
    let bob = cluster.player("Bob", zone).await;
    bob.teleport(&cluster.admin, 18.5, 20.0).await;
    bob.face(EAST).await;
    bob.hit(&ann).await;
    assert_eq!(answer(ann.request(Request::Rescue)).await, Err(Code::Refused));
}
