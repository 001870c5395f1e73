//! One owned zone, run as two instances on two nodes.

use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use hexshard_client::{Account, Destination, Ending, Event};
use hexshard_protocol::api::{Visibility, ZoneEdit};
use hexshard_protocol::{Code, OwnedZoneId, ZoneId};
use hexshard_testbed::{Cluster, Player, Setup, in_time, until};
use hexshard_world::{Block, BlockPos, Chunk};
use serde_json::{Value, json};

use crate::scene::*;

const BLOCK_LIMIT: u64 = 40;

/// Ann and Bob fill the instance on one node, and Cat and Dan the one on the other.
struct Instances {
    cluster: Cluster,
    owner: Account,
    zone: OwnedZoneId,
    players: [Player; 4],
}

fn with_small_plots() -> Setup {
    setup().with("tiers", format!("plot:64x64x64:100:{BLOCK_LIMIT}"))
}

async fn two_instances(setup: Setup, everyone_builds: bool) -> Instances {
    let cluster = Cluster::with_nodes(setup, &["a", "b"]).await;
    let (owner, zone) =
        owned_zone(&cluster, json!({ "max_players": 2, "everyone_builds": everyone_builds })).await;
    let join = |name| cluster.player(name, zone);
    let players = [join("Ann").await, join("Bob").await, join("Cat").await, join("Dan").await];
    let [ann, bob, cat, dan] = players.each_ref().map(Player::welcome);
    assert_eq!([ann.server_id, cat.server_id], [bob.server_id, dan.server_id]);
    assert_ne!(ann.node, cat.node);
    Instances { cluster, owner, zone, players }
}

/// 64 cells of one chunk, over the heads of those at the spawn point.
fn canopy() -> Vec<BlockPos> {
    (0..64).map(|n| BlockPos::new(32 + n % 8, 4, 32 + n / 8)).collect()
}

async fn stored_canopy(owner: &Account, zone: OwnedZoneId) -> Chunk {
    let served = owner.chunks(ZoneId::Owned(zone), &[canopy()[0].chunk()]).await.unwrap();
    Chunk::decode(&served[0].data).unwrap()
}

fn blocks_in(chunk: &Chunk) -> u64 {
    canopy().into_iter().filter(|&cell| chunk.get(cell).is_solid()).count() as u64
}

/// Tries every cell at once, and removes from a quarter of them if `removes`. Gives the blocks gained.
async fn scramble(player: &Player, mut rng: Rng, removes: bool) -> i64 {
    let (mut cells, colour) = (canopy(), Block::of_colour(rng.u32(..1 << 24)));
    rng.shuffle(&mut cells);
    let edit = |cell| {
        let is_removal = removes && rng.u8(..4) == 0;
        async move {
            let answered = if is_removal {
                answer(player.remove(cell)).await
            } else {
                answer(player.place(cell, colour)).await
            };
            match answered {
                Ok(()) if is_removal => -1,
                Ok(()) => 1,
                Err(Code::CellOccupied | Code::CellEmpty | Code::BlockLimit) => 0,
                Err(other) => panic!("an edit was refused with {other}"),
            }
        }
    };
    join_all(cells.into_iter().map(edit)).await.into_iter().sum()
}

#[tokio::test]
async fn players_who_race_for_the_same_cells_and_the_last_blocks_end_with_the_same_chunk() {
    let setup = with_small_plots().with("edits_per_second", 10_000);
    let Instances { cluster, owner, zone, players } = two_instances(setup, true).await;
    let (mut rng, mut confirmed) = (Rng::with_seed(5), 0);
    for round in 0..8 {
        let race = join_all(players.iter().map(|player| scramble(player, rng.fork(), round > 0)));
        let watch = until("the race to end", async || {
            assert!(owner.zone(zone).get().await.unwrap().block_count <= BLOCK_LIMIT);
            false
        });
        tokio::select! {
            gains = race => confirmed += gains.into_iter().sum::<i64>(),
            () = watch => {}
        }
        let stored = stored_canopy(&owner, zone).await;
        let counted = owner.zone(zone).get().await.unwrap().block_count;
        assert_eq!([blocks_in(&stored), counted], [confirmed as u64; 2], "round {round}");
        // The first round only builds, and has more cells than blocks.
        assert!(counted == BLOCK_LIMIT || (round > 0 && counted < BLOCK_LIMIT), "{counted} in round {round}");
        for player in &players {
            player
                .until("the stored chunk", |session| session.chunk(canopy()[0].chunk()) == Some(&stored))
                .await;
        }
    }
    // The servers agree too, and not only their clients: each knows which cells are empty.
    let stored = stored_canopy(&owner, zone).await;
    for (place, cell) in canopy().into_iter().enumerate() {
        let removed = answer(players[place % 4].remove(cell)).await;
        assert_eq!(removed.is_ok(), stored.get(cell).is_solid(), "{cell:?}: {removed:?}");
    }
    assert_eq!(owner.zone(zone).get().await.unwrap().block_count, 0);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn bots_on_two_instances_build_up_to_the_limit_and_lose_no_edit() {
    let cluster = Cluster::with_nodes(with_small_plots(), &["a", "b"]).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "max_players": 4, "everyone_builds": true })).await;
    let bots = cluster.bots_in("build", ZoneId::Owned(zone), 8);
    bots.gathered().await;
    until("the zone to fill", async || {
        let now = owner.zone(zone).get().await.unwrap();
        assert!(now.block_count <= BLOCK_LIMIT && now.instance_count == 2, "{now:?}");
        now.block_count == BLOCK_LIMIT
    })
    .await;
    let report = bots.stop().await;
    assert_eq!((report.joined, report.disconnects, report.edits_missing), (8, 0, 0), "{report:?}");
    assert!(report.edits_acked >= BLOCK_LIMIT, "{report:?}");
    cluster.clean_audit().await;
}

/// The player chats and builds, and the game announces an event.
async fn make_news(cluster: &Cluster, player: &Player, round: i32) {
    accepted(player.say(&format!("round {round}"))).await;
    accepted(player.place(BlockPos::new(30, 4, round), Block::GOLD)).await;
    let path = format!("/api/zones/{}/events", player.welcome().zone_id);
    cluster.admin.post::<Value>(&path, json!({ "event": { "round": round } })).await;
}

async fn has_news_once(player: &Player, round: i32) {
    let (event, line) =
        (Event::Game { json: json!({ "round": round }).to_string() }, format!("round {round}"));
    // The event is last in the zone's log.
    until("a game event", async || player.events().contains(&event)).await;
    player.sees_block(BlockPos::new(30, 4, round), Block::GOLD).await;
    assert_eq!([player.times_heard(&line), player.count(|it| *it == event)], [1, 1]);
}

#[tokio::test]
async fn edits_chat_and_events_reach_both_instances_and_one_that_was_paused_catches_up() {
    let setup = setup().with_time("node_offline", Duration::from_secs(120));
    let Instances { mut cluster, players, .. } = two_instances(setup, true).await;
    let [ann, _, cat, _] = &players;
    make_news(&cluster, ann, 30).await;
    make_news(&cluster, cat, 31).await;
    for player in &players {
        has_news_once(player, 30).await;
        has_news_once(player, 31).await;
    }

    let paused = cat.welcome();
    cluster.node(&paused.node).pause();
    make_news(&cluster, ann, 32).await;
    make_news(&cluster, ann, 33).await;
    has_news_once(ann, 33).await;
    assert_eq!(cat.times_heard("round 32"), 0);
    cluster.node(&paused.node).resume();
    for player in &players {
        has_news_once(player, 32).await;
        has_news_once(player, 33).await;
    }
    assert_eq!(cat.welcome().server_id, paused.server_id);
    assert_eq!(answer(cat.place(BlockPos::new(30, 4, 33), Block::BRICK)).await, Err(Code::CellOccupied));
}

async fn is_put_out(player: &Player, zone: OwnedZoneId, code: Code) {
    let ending = in_time("an expulsion", player.closed()).await;
    assert!(matches!(&ending, Ending::Refused(refusal) if refusal.code == code), "{ending}");
    assert_eq!(refusal(player.account.join(zone).await), code);
}

#[tokio::test]
async fn changes_of_rights_and_access_reach_players_inside_every_instance() {
    let Instances { cluster, owner, zone, players: [ann, bob, cat, dan] } =
        two_instances(setup(), false).await;
    let routes = owner.zone(zone);
    for (player, cell) in [&ann, &cat].into_iter().zip(canopy()) {
        assert_eq!(answer(player.place(cell, Block::GOLD)).await, Err(Code::NoBuildRight));
        routes.set_member(player.id(), &["builder"]).await.unwrap();
        player.until("the right to build", |session| session.may_build(cell)).await;
        accepted(player.place(cell, Block::GOLD)).await;

        routes.remove_member(player.id()).await.unwrap();
        // The store refuses it even before the instance has heard.
        assert_eq!(answer(player.remove(cell)).await, Err(Code::NoBuildRight));
        player.until("the right to go", |session| !session.may_build(cell)).await;
        assert_eq!(answer(player.remove(cell)).await, Err(Code::NoBuildRight));
        player.sees_block(cell, Block::GOLD).await;
    }
    for player in [&bob, &dan] {
        routes.ban(player.id(), Some("for the test")).await.unwrap();
        is_put_out(player, zone, Code::Banned).await;
    }
    tokio::join!(ann.is_playing(), cat.is_playing());
    routes.edit(&ZoneEdit { visibility: Some(Visibility::Private), ..ZoneEdit::default() }).await.unwrap();
    for player in [&ann, &cat] {
        is_put_out(player, zone, Code::Forbidden).await;
    }
    cluster.admin.online(0).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn an_operators_ban_puts_a_player_out_of_whichever_instance_they_are_in() {
    let Instances { cluster, zone, players: [ann, bob, cat, dan], .. } = two_instances(setup(), false).await;
    for player in [&bob, &dan] {
        cluster.admin.order(player.id(), "ban", json!({ "reason": "griefing" })).await;
        let ending = in_time("the ban", player.closed()).await;
        // The instance may learn of it from the player's mail or from the zone's terms.
        assert!(
            matches!(&ending, Ending::Refused(why) if matches!(why.code, Code::Kicked | Code::Banned)),
            "{ending}"
        );
        assert_eq!(refusal(player.account.join(zone).await), Code::Banned);
    }
    tokio::join!(ann.is_playing(), cat.is_playing());
    cluster.admin.online(2).await;
}

#[tokio::test]
async fn a_player_can_ask_for_the_instance_of_a_friend() {
    let Instances { cluster, zone, players: [ann, bob, cat, dan], .. } = two_instances(setup(), false).await;
    tokio::join!(bob.leave(), dan.leave());
    let eve = cluster.account("Eve").await;
    for friend in [&cat, &ann] {
        let destination = Destination::Friend { zone, friend: friend.id() };
        assert_eq!(refusal(eve.join(destination).await), Code::Forbidden);
        eve.befriend(friend.id()).await.unwrap();
        friend.account.befriend(eve.player_id()).await.unwrap();
        let eve = Player::join(&eve, destination).await;
        assert_eq!(eve.welcome().server_id, friend.welcome().server_id);
        eve.sees(friend).await;
        eve.leave().await;
    }
}
