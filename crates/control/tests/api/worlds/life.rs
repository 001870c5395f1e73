//! Renaming, closing, resetting and deleting.

use hexshard_protocol::GameState;

use super::*;
use crate::game::{dead_letter, issue, post, put_value, shipment};

fn set_world_value(key: &str) -> Operation {
    let saved = Saved { version: 1, data: GameState(json!("red")) };
    let petition = Petition::Set { name: "winner".into(), saved: saved.clone(), if_revision: None };
    Operation::Petition { key: key.into(), petition, note: saved }
}

/// Ann has built, dug and been granted gold, and the game has stored one of everything.
async fn play(cluster: &Cluster) -> (Server, Player) {
    let (mut home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let held = home.admit(&ann).await;
    dead_letter(&mut home, HOME).await;
    let truck = json!({"id": 7, "kind": 1, "crossings": 0, "body": state(HOME, 0).body, "health": 1, "cargo": {"200": 6}, "character": {}, "game": null});
    let truck = Operation::PutThing { thing: serde_json::from_value(truck).unwrap() };
    let stored = action_of([
        issue(8),
        truck,
        post(EAST, shipment(HOME, 2)),
        put_value("flag", json!(1)),
        set_world_value("won"),
    ]);
    let ground = hexshard_world::BlockPos::new(40, GROUND - 1, 0);
    for step in [
        place(held, above_ground(1)),
        dig(held, ground, Block::GRASS),
        action(held, [save(held, HOME, 9)]),
        stored,
    ] {
        home.act(step).await.unwrap();
    }
    cluster.order(ann.id, "grant", json!({"item": Block::GOLD, "count": 5})).await.unwrap();
    (home, ann)
}

/// Edits, things, values of the hex and of the world, shipments and dead letters, and Ann's bricks.
async fn contents(cluster: &Cluster, ann: &Player) -> [usize; 7] {
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let Loaded { block_count, records, .. } = home.load().await;
    let dead = cluster.admin.read("/api/admin/game/dead-letters").await["letters"].as_array().unwrap().len();
    let (shipments, bricks) =
        (east.sync(&[], 0).await.mail.len(), cluster.carried(ann.id, Block::BRICK).await);
    for server in [home, east] {
        server.deregister(false).await.unwrap();
    }
    cluster.assert_sound().await;
    [
        block_count as usize,
        records.things.len(),
        records.values.len(),
        records.world.len(),
        shipments,
        dead,
        bricks as usize,
    ]
}

#[tokio::test]
async fn names_are_unique_and_one_world_is_the_default() {
    let (cluster, hall) = two_games().await;
    assert_eq!(code(cluster.admin.send("/api/admin/worlds", json!({"name": "HALL"})).await), Code::NameTaken);
    assert_eq!(code(change(&cluster, "w1", json!({"name": "hall"})).await), Code::NameTaken);
    assert_eq!(code(change(&cluster, "w1", json!({"name": "w2"})).await), Code::BadRequest);
    assert_eq!(change(&cluster, "w2", json!({"name": "HALL"})).await.unwrap().name, "HALL");
    assert_eq!(code(change(&cluster, "w1", json!({"is_default": false})).await), Code::BadRequest);
    assert_eq!(code(delete(&cluster, "w1").await), Code::Forbidden);

    change(&cluster, "w2", json!({"is_default": true})).await.unwrap();
    let cluster = cluster.restart().await;
    let worlds = cluster.anyone.read("/api/worlds").await["worlds"].take();
    assert_eq!(json!([worlds[0]["is_default"], worlds[1]["is_default"]]), json!([false, true]));
    assert_eq!(cluster.anyone.read("/api/game").await["name"], "Lobby");
    let (_lobby, ann) = (cluster.server(hall).await, cluster.guest().await);
    assert_eq!(ann.api.get::<Join>("/api/join").await.unwrap().zone_id, hall);
    assert_eq!(ann.api.read("/api/me/export").await["inventory"]["items"], json!({"200": 3}));
}

#[tokio::test]
async fn a_closed_world_takes_no_player_or_server_and_reopens_as_it_was() {
    let (cluster, hall) = two_games().await;
    let ((home, ann), _lobby) = (play(&cluster).await, cluster.server(hall).await);
    let (closed, ()) = tokio::join!(change(&cluster, "w1", json!({"closed": true})), makes_way(&home));
    assert_eq!(closed.unwrap().status, WorldStatus::Closed);
    let refusal = ann.join_world().await.map(drop).unwrap_err();
    assert_eq!((refusal.code, refusal.message.as_str()), (Code::Forbidden, "the world Hexshard is closed"));
    assert_eq!(code(ann.join(EAST).await), Code::Forbidden);
    assert_eq!(code(register(&cluster.servers, HOME, json!({})).await), Code::Forbidden);
    assert_eq!(ann.api.get::<Join>("/api/join").await.unwrap().zone_id, hall);

    change(&cluster, "w1", json!({"closed": false})).await.unwrap();
    assert_eq!(contents(&cluster, &ann).await, [2, 1, 1, 1, 1, 1, 199]);
}

#[tokio::test]
async fn a_reset_clears_the_parts_that_it_names_and_no_others() {
    let (cluster, _) = two_games().await;
    let (home, ann) = play(&cluster).await;
    let chunk = async || ann.api.read("/api/zones/w1_0_0/blocks?chunk_x=0&chunk_y=1&chunk_z=0").await;
    let before = chunk().await;
    home.deregister(false).await.unwrap();
    let no_body = cluster.admin.request(Method::POST, "/api/admin/worlds/w1/reset");
    assert_eq!(code(answer::<World>(no_body).await), Code::BadRequest);
    assert_eq!(code(reset(&cluster, "w1", json!({"parts": null})).await), Code::BadRequest);
    assert_eq!(code(reset(&cluster, "w1", json!({"parts": []})).await), Code::BadRequest);
    assert_eq!(code(reset(&cluster, "w1", json!({"parts": ["trees"]})).await), Code::BadRequest);
    for (part, left) in [
        ("values", [2, 1, 0, 0, 1, 1, 199]),
        ("blocks", [0, 1, 0, 0, 1, 1, 199]),
        ("things", [0, 0, 0, 0, 0, 0, 199]),
        ("players", [0, 0, 0, 0, 0, 0, 200]),
    ] {
        reset(&cluster, "w1", json!({"parts": [part]})).await.unwrap();
        assert_eq!(contents(&cluster, &ann).await, left, "{part}");
    }
    let after = chunk().await;
    assert!(
        after["blocks"] == json!([]) && after["version"].as_u64() > before["version"].as_u64(),
        "{after}"
    );

    let mut home = cluster.server(HOME).await;
    let newcomer = home.receive(&ann).await;
    assert_eq!((&newcomer.state, newcomer.mail.len()), (&None, 0));
    // The key that the last war used up works again.
    home.act(action_of([set_world_value("won")])).await.unwrap();
    let Loaded { space: Space::Hex { world }, records, .. } = home.load().await else {
        panic!("it is no hex")
    };
    assert_eq!((world.resets, records.world.len()), (4, 1));
}

#[tokio::test]
async fn a_reset_fences_servers_refuses_a_second_and_outlasts_a_restart() {
    let (cluster, hall) = two_games().await;
    let ((home, ann), mut lobby) = (play(&cluster).await, cluster.server(hall).await);
    let bob = lobby.admit(&cluster.guest().await).await;
    let request = cluster.admin.request(Method::POST, "/api/admin/worlds/w1/reset").json(&json!({}));
    let first = tokio::spawn(request.timeout(std::time::Duration::from_secs(1)).send());
    until("the reset begins", async || cluster.anyone.read("/api/worlds/w1").await["status"] == "resetting")
        .await;
    assert_eq!(code(reset(&cluster, "w1", json!({})).await), Code::WorldBusy);
    assert_eq!(code(change(&cluster, "w1", json!({"closed": true})).await), Code::WorldBusy);
    assert_eq!(code(register(&cluster.servers, EAST, json!({})).await), Code::NoServer);
    lobby.act(action(bob, [save(bob, hall, 1)])).await.unwrap();
    assert!(first.await.unwrap().is_err(), "the server has not made way, so the reset is still waiting");

    let cluster = cluster.restart().await;
    until("the reset ends", async || cluster.anyone.read("/api/worlds/w1").await["status"] == "open").await;
    assert_eq!(home.at(&cluster).act(action_of([put_value("late", json!(1))])).await, Err(Code::ServerGone));
    assert_eq!(contents(&cluster, &ann).await, [0, 0, 0, 0, 0, 0, 200]);
}

#[tokio::test]
async fn a_reset_takes_the_bags_of_those_who_last_played_there_wherever_they_are_now() {
    let (cluster, hall) = two_games().await;
    let other = middle(new_world(&cluster, "Other", "g1").await.id);
    let (mut home, lobby, elsewhere) =
        (cluster.server(HOME).await, cluster.server(hall).await, cluster.server(other).await);
    let [in_lobby, in_zone, moved_on] = [cluster.guest().await, cluster.guest().await, cluster.guest().await];
    for (player, x) in [(&in_lobby, 1), (&in_zone, 2), (&moved_on, 3)] {
        let held = home.admit(player).await;
        home.act(place(held, above_ground(x))).await.unwrap();
        home.act(action(held, [save(held, HOME, 9)])).await.unwrap();
    }
    crate::land::give(&cluster, &in_zone, 100).await;
    in_zone
        .api
        .send("/api/zones", json!({"name": "Den", "size_tier": "plot", "coord_x": 0, "coord_y": 0}))
        .await
        .unwrap();
    let den = cluster.server("z1".parse().unwrap()).await;
    for (server, player) in [(&lobby, &in_lobby), (&den, &in_zone), (&elsewhere, &moved_on)] {
        server.admit(player).await;
    }
    home.deregister(false).await.unwrap();
    reset(&cluster, "w1", json!({})).await.unwrap();

    assert_eq!(code(den.report(1, "active").await), Code::ServerGone);
    assert!(lobby.report(1, "active").await.is_ok() && elsewhere.report(1, "active").await.is_ok());
    let home = cluster.server(HOME).await;
    for (player, bricks, has_state) in
        [(&in_lobby, 200, false), (&in_zone, 200, false), (&moved_on, 199, true)]
    {
        let held = home.receive(player).await;
        assert_eq!(
            (count(&held, Block::BRICK), held.state.is_some_and(|it| !it.game.0.is_null())),
            (bricks, has_state)
        );
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_deleted_world_is_gone_and_its_players_play_on_with_the_bag_of_its_game() {
    let (cluster, hall) = two_games().await;
    let other = new_world(&cluster, "Other", "g1").await;
    change(&cluster, "w3", json!({"is_default": true})).await.unwrap();
    let (home, ann) = play(&cluster).await;
    let (deleted, ()) = tokio::join!(delete(&cluster, "w1"), makes_way(&home));
    deleted.unwrap();
    assert_eq!(code(cluster.anyone.get::<World>("/api/worlds/w1").await), Code::NotFound);
    for again in [
        code(delete(&cluster, "w1").await),
        code(ann.join(HOME).await),
        code(reset(&cluster, "w1", json!({})).await),
    ] {
        assert_eq!(again, Code::NotFound);
    }
    assert_eq!(cluster.anyone.read("/api/worlds").await["pagination"]["total"], 2);
    assert_eq!(
        change(&cluster, &hall.world().unwrap().to_string(), json!({"name": "Hexshard"})).await.unwrap().name,
        "Hexshard"
    );

    let mut next = cluster.server(middle(other.id)).await;
    let join: Join = ann.api.get("/api/join").await.unwrap();
    assert_eq!(count(&next.redeem(&join.visit_token, "socket").await.unwrap(), Block::BRICK), 199);
    assert_eq!(
        next.act(action_of([issue(1), post(HOME, shipment(next.zone, 1))])).await,
        Err(Code::Forbidden)
    );
    let report = hexshard_control::audit(cluster.stores()).await.unwrap();
    assert_eq!((report.is_clean(), report.chunks, report.things), (true, 0, 0), "{report}");
}
