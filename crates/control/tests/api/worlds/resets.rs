//! Resets that a game asks for, and the places that a reset takes or leaves.

use super::*;

fn ask(part: WorldPart) -> Action {
    action_of([Operation::ResetWorld { parts: [part].into() }])
}

#[tokio::test]
async fn what_a_game_asks_to_have_cleared_adds_up_and_waits_while_its_world_is_closed() {
    let (cluster, _) = two_games().await;
    let (mut home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let held = home.admit(&ann).await;
    home.act(place(held, above_ground(1))).await.unwrap();
    let ask_while_closing = async {
        until("it closes", async || cluster.anyone.read("/api/worlds/w1").await["status"] == "closed").await;
        home.act(ask(WorldPart::Blocks)).await.unwrap();
        home.act(ask(WorldPart::Players)).await.unwrap();
        makes_way(&home).await;
    };
    tokio::join!(change(&cluster, "w1", json!({"closed": true})), ask_while_closing).0.unwrap();
    assert_eq!(change(&cluster, "w1", json!({"closed": false})).await.unwrap().resets, 0);
    until("the reset", async || cluster.anyone.read("/api/worlds/w1").await["resets"] == 1).await;
    let blocks = cluster.server(HOME).await.load().await.block_count;
    assert_eq!((blocks, cluster.carried(ann.id, Block::BRICK).await), (0, 200));
}

#[tokio::test]
async fn a_reset_takes_a_players_place_in_its_world_and_leaves_those_in_others() {
    let (cluster, hall) = two_games().await;
    let far_in_hall = ZoneId::Hex(hall.world().unwrap(), Hex::new(1, 0));
    let (mut east, mut lobby) = (cluster.server(EAST).await, cluster.server(far_in_hall).await);
    let (ann, bob) = (cluster.guest().await, cluster.guest().await);
    let held = lobby.admit(&ann).await;
    lobby.act(action(held, [save(held, far_in_hall, 400_000)])).await.unwrap();
    for player in [&ann, &bob] {
        let held = east.admit(player).await;
        east.act(action(held, [save(held, EAST, 400_000)])).await.unwrap();
    }
    crate::land::give(&cluster, &bob, 100).await;
    let order = json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "game": "Lobby"});
    bob.api.send("/api/zones", order).await.unwrap();
    cluster.server("z1".parse().unwrap()).await.admit(&bob).await;
    east.deregister(false).await.unwrap();
    reset(&cluster, "w1", json!({})).await.unwrap();

    let _home = cluster.server(HOME).await;
    assert_eq!(ann.api.get::<Join>("/api/join").await.unwrap().zone_id, HOME);
    assert_eq!(bob.join_world().await.unwrap().zone_id, HOME);
    assert_eq!(ann.api.get::<Join>("/api/worlds/w2/join").await.unwrap().zone_id, far_in_hall);
    assert_eq!(lobby.receive(&ann).await.state, Some(state(far_in_hall, 400_000)));
}
