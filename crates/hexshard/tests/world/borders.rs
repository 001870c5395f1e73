//! Crossing a border, and playing across one.

use hexshard_client::{Account, Border, Ending, Event};
use hexshard_protocol::api::{HeldPlayer, Registered};
use hexshard_protocol::wire::{Request, You};
use hexshard_protocol::{Code, GameState, PlayerState, WorldId, ZoneId};
use hexshard_testbed::{Cluster, Player, in_time, until};
use hexshard_world::{Block, BlockPos, Body, Direction, Hex, Yaw};
use serde_json::{Value, json};

use crate::games::lab;
use crate::scene::*;

/// Takes a player as an outside engine's server would, and returns their saved state. It then saves `state`.
async fn swap_state(cluster: &Cluster, account: &Account, state: &PlayerState) -> Option<PlayerState> {
    let call = async |route: &str, body: Value| -> Value {
        cluster.admin.post(&format!("/api/zones/servers/{route}"), body).await
    };
    let server = json!({ "zone_id": state.zone_id, "host": "127.0.0.1", "port": 1, "max_players": 10 });
    let Registered { server_id, epoch } = serde_json::from_value(call("register", server).await).unwrap();
    let token = account.join(state.zone_id).await.unwrap().visit_token;
    let held = call("redeem", json!({ "server_id": server_id, "visit_token": token, "attempt": "1" })).await;
    let held: HeldPlayer = serde_json::from_value(held).unwrap();
    let player = json!({ "player_id": held.player_id, "epoch": held.epoch });
    let operations = json!([
        { "op": "save_player", "player": player, "state": state },
        { "op": "release_player", "player": player },
    ]);
    let commit = json!({ "server_id": server_id, "epoch": epoch, "sequence": 1, "actions": [{ "operations": operations }] });
    assert_eq!(call("commit", commit).await["outcomes"][0]["outcome"], "applied");
    call("deregister", json!({ "server_id": server_id })).await;
    held.state
}

/// Sends a wounded player over the border at a slant. Returns the nodes on either side. The game must have no
/// `on.travel`, which would start a node's server in the outside server's hex.
async fn cross_with_everything(cluster: &Cluster, world: WorldId) -> [String; 2] {
    let account = cluster.account("Ann").await;
    let state = PlayerState {
        zone_id: ZoneId::Hex(world, Hex::new(-1, 0)),
        body: Body::standing_in(BlockPos::new(-110, 32, 0)),
        health: 37,
        group: 0,
        game: GameState(json!({ "quest": ["find the ferry", 2.5, null], "mount": { "name": "Ölrún" } })),
        home: None,
        character: Default::default(),
    };
    swap_state(cluster, &account, &state).await;
    let ann = Player::join(&account, home(world)).await;
    ann.teleport(&cluster.admin, 51.5, 0.5).await;
    ann.until("an open border", |session| *session.border(Direction::ALL[0]) == Border::Open).await;

    let (from, yaw) = (ann.welcome(), Yaw(3000));
    let (mut last, mut first) = (You::default(), You::default());
    ann.walk(yaw);
    ann.until("a crossing", |session| {
        let you = *session.confirmed().unwrap();
        *if session.hex() == Some(HOME) { &mut last } else { &mut first } = you;
        first.last_input > last.last_input
    })
    .await;
    assert_eq!((first.body.yaw, first.body.velocity, first.health), (yaw, last.body.velocity, 37));
    // Not one step is lost, doubled or taken from a standstill.
    let steps = i64::from(first.last_input - last.last_input);
    let [vx, _, vz] = last.body.velocity.map(i64::from);
    let (here, there) = (last.body.position, first.body.position);
    assert!(vx > 0 && vz > 0);
    assert_eq!([there.x - here.x, there.y - here.y, there.z - here.z], [vx * steps, 0, vz * steps]);
    assert_eq!((ann.welcome().entity, ann.reconnections()), (from.entity, 0));

    ann.leave().await;
    cluster.admin.online(0).await;
    let saved = swap_state(cluster, &account, &state).await.unwrap();
    assert_eq!((saved.zone_id, saved.game), (ZoneId::Hex(world, NEXT_DOOR), state.game));
    [from.node, ann.welcome().node]
}

#[tokio::test]
async fn crossing_within_a_node_keeps_facing_velocity_health_and_game_state() {
    let (cluster, world) = one_process(lab("")).await;
    assert_eq!(cross_with_everything(&cluster, world).await, ["local", "local"]);
}

#[tokio::test]
async fn crossing_between_nodes_keeps_facing_velocity_health_and_game_state() {
    let (cluster, world) = with_world(Cluster::with_nodes(lab(""), &["a", "b"]).await).await;
    assert_eq!(cross_with_everything(&cluster, world).await, ["a", "b"]);
}

#[tokio::test]
async fn players_on_two_nodes_hit_build_give_and_chat_across_the_line() {
    let (cluster, _, ann, bob) = neighbours(setup()).await;
    ann.hit(&bob).await;
    ann.until_at("a wound", |session, now| session.entity(now, bob.entity()).unwrap().health() == Some(80))
        .await;

    let (his, hers) = (bob.cell(1, 0, 2), ann.cell(-1, 0, 2));
    tokio::join!(accepted(ann.place(his, Block::GOLD)), accepted(bob.place(hers, Block::BRICK)));
    for player in [&ann, &bob] {
        tokio::join!(player.sees_block(his, Block::GOLD), player.sees_block(hers, Block::BRICK));
    }
    let contested = bob.cell(0, 0, 3);
    let answers =
        tokio::join!(answer(ann.place(contested, Block::SLATE)), answer(bob.place(contested, Block::SLATE)));
    assert_eq!([answers.0.or(answers.1), answers.0.and(answers.1)], [Ok(()), Err(Code::CellOccupied)]);
    accepted(ann.request(Request::Give { to: bob.entity(), item: Block::GOLD.into(), count: 9 })).await;
    until("the gift", async || bob.carries(Block::GOLD) == STARTER + 9).await;
    assert_eq!(ann.carries(Block::GOLD), STARTER - 10);
    assert_eq!(ann.carries(Block::SLATE) + bob.carries(Block::SLATE), 2 * STARTER - 1);

    accepted(ann.say("over the fence")).await;
    bob.hears("over the fence").await;
    bob.is_playing().await;
    assert_eq!((bob.times_heard("over the fence"), bob.you().health), (1, 80));
    assert_eq!([ann.welcome().zone_id.part(), bob.welcome().zone_id.part()], [HOME, NEXT_DOOR]);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn watchers_on_both_sides_never_lose_sight_of_a_crosser() {
    let (cluster, world, ann, bob) = neighbours(setup()).await;
    let cat = cluster.player("Cat", world).await;
    cat.teleport(&cluster.admin, 52.5, 3.5).await;
    tokio::join!(ann.sees(&cat), bob.sees(&cat));
    let sightings = |watcher: &Player| {
        watcher.count(
            |event| matches!(event, Event::Appeared(id) | Event::Disappeared(id) if *id == cat.entity()),
        )
    };
    let before = [&ann, &bob].map(sightings);
    for (hex, yaw) in [(NEXT_DOOR, EAST), (HOME, WEST), (NEXT_DOOR, EAST)] {
        cat.walk_into(hex, yaw).await;
        tokio::join!(ann.sees(&cat), bob.sees(&cat), cat.sees(&ann), cat.sees(&bob));
    }
    assert_eq!([&ann, &bob].map(sightings), before);
    assert_eq!(cat.reconnections(), 0);
}

#[tokio::test]
async fn a_whisper_a_grant_and_a_kick_sent_at_a_crossing_each_take_effect_once() {
    let (cluster, world, ann, bob) = neighbours(setup()).await;
    ann.walk(EAST);
    ann.until("the last step", |session| session.body().position.x > 57_200).await;
    let grant = cluster.admin.order(ann.id(), "grant", json!({ "item": Block::GOLD.0, "count": 7 }));
    tokio::join!(accepted(bob.whisper("Ann", "mind the gap")), grant);
    ann.walk_into(NEXT_DOOR, EAST).await;
    ann.hears("mind the gap").await;

    ann.walk(WEST);
    ann.until("the last step back", |session| session.body().position.x < 53_650).await;
    cluster.admin.order(ann.id(), "kick", json!({ "reason": "loitering" })).await;
    let ending = in_time("the kick", ann.closed()).await;
    assert!(matches!(&ending, Ending::Refused(refusal) if refusal.code == Code::Kicked), "{ending}");

    let back = Player::join(&ann.account, world).await;
    accepted(back.place(back.cell(0, 3, 0), Block::STONE)).await;
    assert_eq!(ann.times_heard("mind the gap") + back.times_heard("mind the gap"), 1);
    assert_eq!(back.carries(Block::GOLD), STARTER + 7);
}

#[tokio::test]
async fn a_full_neighbour_is_a_wall_with_a_queue_until_someone_leaves() {
    let cluster = Cluster::serve(setup().with("soft_cap_percent", 50)).await;
    let world = cluster.admin.flat_world(2).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    let ann = cluster.player("Ann", world).await;
    ann.teleport(&cluster.admin, 53.5, 0.5).await;
    ann.walk(EAST);
    ann.until("a place in the queue, at the wall", |session| {
        let border = session.border(Direction::ALL[0]);
        let body = session.confirmed().unwrap().body;
        matches!(border, Border::Shut { reason, place: 1 } if reason.code == Code::ZoneFull)
            && body.position.x > 55_000
    })
    .await;
    accepted(ann.place(ann.cell(-2, 0, 0), Block::WOOD)).await;
    assert_eq!(ann.welcome().zone_id.part(), HOME);
    bob.leave().await;
    ann.walk_into(NEXT_DOOR, EAST).await;
}

#[tokio::test]
async fn cross_bots_go_to_and_fro_between_two_nodes_with_no_disconnect() {
    let (cluster, world) = with_world(Cluster::with_nodes(setup(), &["a", "b"]).await).await;
    let bots = cluster.bots("cross", world, 20);
    bots.gathered().await;
    for _ in 0..25 {
        cluster.admin.sees_crossing().await;
    }
    let nodes: Vec<_> = cluster.admin.servers().await.into_iter().filter_map(|server| server.node).collect();
    assert!(nodes.contains(&"a".into()) && nodes.contains(&"b".into()), "{nodes:?}");
    let report = bots.stop().await;
    assert_eq!((report.joined, report.disconnects), (20, 0), "{report:?}");
    assert!(report.handoffs >= 20, "{report:?}");
    cluster.clean_audit().await;
}
