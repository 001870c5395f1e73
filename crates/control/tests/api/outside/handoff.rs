//! Crossing between outside servers.

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_protocol::api::{Action, Avatar, Hold, Mail, Operation, Passage, Ticket};
use hexshard_world::{Direction, Hex};

use super::*;

/// From a hex's centre to its neighbour's, at the default radius.
const STRIDE: f64 = 443.405;

/// Running and jumping, 2 m past an edge.
fn past(edge: usize) -> Avatar {
    let (sin, cos) = (-60.0 * edge as f64).to_radians().sin_cos();
    let out = STRIDE / 2.0 + 2.0;
    let avatar = json!({
        "position": [out * cos, 33.25, out * sin], "facing": 123.4, "velocity": [6.4, -9.8, 0.5],
        "state": {"quest": [1, "é"]},
    });
    serde_json::from_value(avatar).unwrap()
}

async fn hand_off(server: &Server, direction: usize, group: &[Hold]) -> ApiResult<Passage> {
    let travellers: Vec<_> =
        group.iter().map(|hold| json!({"player": hold, "avatar": past(direction)})).collect();
    server.call("handoff", json!({"direction": direction, "travellers": travellers})).await
}

fn ticket(passage: ApiResult<Passage>) -> Ticket {
    match passage.unwrap() {
        Passage::Granted { mut tickets, .. } => tickets.remove(0),
        waiting => panic!("{waiting:?}"),
    }
}

fn wait(passage: ApiResult<Passage>) -> (Code, Option<u32>) {
    match passage.unwrap() {
        Passage::Waiting { reason, place, .. } => (reason.code, place),
        granted => panic!("{granted:?}"),
    }
}

fn save_avatar(player: Hold, avatar: Avatar) -> Action {
    action(player, [Operation::SaveAvatar { player, avatar }])
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

#[tokio::test]
async fn a_crossing_in_each_direction_keeps_place_facing_speed_and_state() {
    let cluster = external(|_| {}).await;
    let home = cluster.server(HOME).await;
    for direction in Direction::ALL {
        let (Hex { q, r }, edge) = (Hex::default().neighbour(direction), direction.index());
        let (target, [player]) = (cluster.server(hex(q, r)).await, cluster.fill(&home).await);
        let ticket = ticket(hand_off(&home, edge, &[player]).await);
        let arrival = redeem(&target, &ticket.visit_token).await.unwrap().arrival;

        let (sent, [x, y, z]) = (past(edge), past(edge).position);
        let (sin, cos) = (-60.0 * edge as f64).to_radians().sin_cos();
        assert_near(&arrival.avatar.position, &[x - STRIDE * cos, y, z - STRIDE * sin], 0.002);
        assert_near(&[arrival.avatar.facing], &[sent.facing], 0.003);
        assert_near(&arrival.avatar.velocity, &sent.velocity, 0.01);
        assert_eq!(
            (arrival.avatar.state, arrival.direction, arrival.spawned),
            (sent.state, Some(edge as u8), false)
        );
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_commit_is_the_crossing_and_a_repeat_gets_the_same_ticket() {
    let cluster = external(|_| {}).await;
    let (mut home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let [player] = cluster.fill(&home).await;
    let alone = [player];
    let (first, twin) = tokio::join!(hand_off(&home, 0, &alone), hand_off(&home, 0, &alone));
    assert_eq!((&twin, &hand_off(&home, 0, &[player]).await), (&first, &first));
    assert_eq!(home.act(save_avatar(player, Avatar::default())).await, Err(Code::NotHeld));
    assert_eq!(east.sync(&[], 0).await.arrived[0].player_id, player.player_id);

    home.deregister(false).await.unwrap();
    cluster.order(player.player_id, "kick", json!({})).await.unwrap();
    let arrived = redeem(&east, &ticket(first).visit_token).await.unwrap().player;
    assert!(matches!(arrived.mail[0].mail, Mail::Kick { .. }), "a kick on the way still counts");
}

#[tokio::test]
async fn either_the_target_or_the_source_gets_the_player_and_never_both() {
    let cluster = external(|_| {}).await;
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let [goes, stays] = cluster.fill(&home).await;

    let used = ticket(hand_off(&home, 0, &[goes]).await);
    redeem(&east, &used.visit_token).await.unwrap();
    assert_eq!(code(redeem(&home, &used.return_token.unwrap()).await), Code::TokenUsed);

    let failed = ticket(hand_off(&home, 0, &[stays]).await);
    let back = redeem(&home, &failed.return_token.unwrap()).await.unwrap();
    assert_near(&back.arrival.avatar.position, &past(0).position, 0.001);
    assert!(back.player.epoch > stays.epoch && back.arrival.direction.is_none());
    assert_eq!(code(redeem(&east, &failed.visit_token).await), Code::TokenUsed);
    assert_eq!((cluster.occupancy(HOME).await, cluster.occupancy(EAST).await), ((1, 0), (1, 0)));
}

#[tokio::test]
async fn a_player_who_never_arrives_gives_up_their_place_and_keeps_their_position() {
    let cluster = external(|settings| settings.timings.seat = Duration::from_secs(3)).await;
    let (home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let (lost, [punctual]) = (cluster.guest().await, cluster.fill(&home).await);
    redeem(&east, &ticket(hand_off(&home, 0, &[punctual]).await).visit_token).await.unwrap();
    ticket(hand_off(&home, 0, &[home.admit(&lost).await]).await);

    until("the place is free", async || {
        east.report(0, "active").await.unwrap();
        cluster.occupancy(EAST).await.0 < 2
    })
    .await;
    assert_eq!(east.sync(&[], 0).await.arrived[0].player_id, punctual.player_id);
    let arrival = redeem(&east, &lost.join_world().await.unwrap().visit_token).await.unwrap().arrival;
    assert_near(&arrival.avatar.position, &[2.0 - STRIDE / 2.0, 33.25, 0.0], 0.002);
}

#[tokio::test]
async fn a_group_waits_at_a_shut_border_and_then_crosses_whole() {
    let cluster = external(|_| {}).await;
    let home = cluster.server(HOME).await;
    let pair: [Hold; 2] = cluster.fill(&home).await;
    assert_eq!(wait(hand_off(&home, 0, &pair).await), (Code::NoServer, Some(1)));
    claim(&cluster, EAST).await;
    assert_eq!(wait(hand_off(&home, 0, &pair).await).0, Code::ZoneStarting);
    let small = register(&cluster.servers, EAST, json!({"max_players": 1})).await.unwrap();
    assert_eq!(wait(hand_off(&home, 0, &pair).await).0, Code::ZoneFull);
    small.deregister(false).await.unwrap();

    cluster.server(EAST).await;
    let stale = Hold { epoch: home.epoch, ..pair[1] };
    assert_eq!(code(hand_off(&home, 0, &[pair[0], stale]).await), Code::NotHeld);
    assert_eq!((cluster.occupancy(HOME).await, cluster.occupancy(EAST).await), ((2, 0), (0, 0)));
    ticket(hand_off(&home, 0, &pair).await);
    assert_eq!((cluster.occupancy(HOME).await, cluster.occupancy(EAST).await), ((0, 0), (2, 0)));
}

#[tokio::test]
async fn a_handoff_that_makes_no_sense_is_refused_by_name() {
    let cluster = external(|_| {}).await;
    let rim = cluster.server(hex(3, 0)).await;
    let [player] = cluster.fill(&rim).await;
    assert_eq!(code(hand_off(&rim, 0, &[player]).await), Code::WorldRim);
    assert_eq!(code(hand_off(&rim, 6, &[player]).await), Code::BadRequest);
    assert_eq!(code(hand_off(&rim, 3, &[]).await), Code::BadRequest);
    assert_eq!(code(hand_off(&rim, 3, &[player, player]).await), Code::BadRequest);
    for (x, expected) in [(0.0, Code::TooFar), (1e300, Code::OutOfBounds)] {
        let body =
            json!({"direction": 3, "travellers": [{"player": player, "avatar": {"position": [x, 0, 0]}}]});
        assert_eq!(code(rim.call::<Value>("handoff", body).await), expected);
    }
}

#[tokio::test]
async fn a_save_without_state_keeps_the_stored_one_and_a_far_hex_uses_its_spawn() {
    let cluster = external(|_| {}).await;
    let (mut east, far, guest) =
        (cluster.server(EAST).await, cluster.server(hex(-2, 0)).await, cluster.guest().await);
    let player = east.admit(&guest).await;
    east.act(save_avatar(player, past(1))).await.unwrap();
    let moved = Avatar { position: [1.0, 2.0, -3.0], facing: -90.0, ..Avatar::default() };
    east.act(save_avatar(player, moved.clone())).await.unwrap();

    let arrival = redeem(&east, &guest.join(EAST).await.unwrap().visit_token).await.unwrap().arrival;
    assert_eq!(arrival.avatar, Avatar { facing: 270.0, state: past(1).state, ..moved });
    let arrival = redeem(&far, &guest.join(far.zone).await.unwrap().visit_token).await.unwrap().arrival;
    assert!(arrival.spawned && arrival.avatar.position[0].abs() < STRIDE / 2.0);
    assert_eq!((arrival.avatar.state, arrival.direction), (past(1).state, None));
}
