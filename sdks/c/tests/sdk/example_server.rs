//! The example server, started on demand by control.

use std::fs;
use std::path::Path;

use hexshard_client::{Client, RequestError};
use hexshard_testbed::maps::heightmap;
use hexshard_testbed::{Proxy, Trap};
use hexshard_world::{Block, BlockPos};
use serde_json::json;

use crate::fleet::{Fleet, stored};
use crate::programs::{self, SDK, SERVER, setup};
use crate::toy::{Toy, place};

/// Of each block, in a new player's bag.
const STARTER: u32 = 200;
/// The shell's code for a process that SIGKILL ended.
const KILLED: i32 = 137;

async fn short_lived_fleet() -> Fleet {
    Fleet::new(setup().with("server_heartbeat", "500ms").with("server_offline", "6s"), 100).await
}

#[tokio::test]
async fn two_servers_hand_a_player_to_and_fro_100_times_and_a_kill_loses_nothing_confirmed() {
    let fleet = short_lived_fleet().await;
    let (account, home) = (fleet.cluster.account("Ann").await, fleet.zone(0));
    assert!(fleet.cluster.admin.servers().await.is_empty());
    let mut ann = Toy::join(&account, fleet.world).await;
    ann.walk_to_the_border().await;

    let mut cells = Vec::new();
    for trip in 0..100 {
        for (side, stride, arrival) in [(0, 6.0, "-52.351"), (1, -6.0, "52.500")] {
            let (tag, cell) = (2 * trip + side, BlockPos::new(50 + 10 * side, 36 + trip / 10, trip % 10));
            assert_eq!(ann.ask(&place(tag, cell, Block::BRICK)).await, "");
            cells.push(cell);
            // The note goes along with the crossing, whether or not its own commit is answered first.
            ann.send(&format!("NOTE note {tag}\nWALK {stride} 0 45")).await;
            ann.travel().await;
            assert_eq!(
                ann.welcome,
                format!("{} {arrival} 32.000 0.500 45.000 100 {tag}", fleet.zone(1 - side))
            );
        }
    }
    assert_eq!(fleet.cluster.admin.servers().await.len(), 2);

    // The kill falls among edits, of which the first 10 have been confirmed.
    let wall: Vec<_> = (0..40).map(|n| BlockPos::new(48, 36 + n / 10, n % 10)).collect();
    let edits: Vec<_> =
        wall.iter().zip(0..).map(|(&cell, n)| place(format!("w{n}"), cell, Block::GOLD)).collect();
    ann.send(&edits[..25].join("\n")).await;
    assert_eq!(ann.answer("w9").await, "");
    ann.send(&edits[25..].join("\n")).await;
    fleet.replaces_server_of(home, async || fleet.signal(home, libc::SIGKILL)).await;
    assert_eq!(stored(&account, home, &cells).await, [Block::BRICK; 200]);
    assert_eq!(stored(&account, home, &wall[..10]).await, [Block::GOLD; 10]);

    ann = Toy::join(&account, fleet.world).await;
    assert_eq!(ann.welcome, format!("{home} 52.500 32.000 0.500 45.000 100 199"));
    for edit in &edits {
        assert_eq!(ann.ask(edit).await, "");
    }
    assert_eq!(ann.ask(&place("more", BlockPos::new(47, 36, 0), Block::BRICK)).await, "not_enough_items");
    assert_eq!(stored(&account, home, &wall).await, [Block::GOLD; 40]);
    let bag = async |block| fleet.cluster.admin.stored(account.player_id(), block).await;
    assert_eq!([bag(Block::BRICK).await, bag(Block::GOLD).await], [0, STARTER - 40]);
    drop(ann);
    assert_eq!(fleet.finish().await, [KILLED]);
}

#[tokio::test]
async fn paused_server_that_wakes_is_fenced_and_a_drained_one_saves_first() {
    let fleet = short_lived_fleet().await;
    let (account, home) = (fleet.cluster.account("Ann").await, fleet.zone(0));
    let (mut ann, cell) = (Toy::join(&account, fleet.world).await, BlockPos::new(13, 36, 0));
    fleet.replaces_server_of(home, async || fleet.signal(home, libc::SIGSTOP)).await;
    ann.send(&place("late", cell, Block::BRICK)).await;
    fleet.signal(home, libc::SIGCONT);
    assert!(ann.hears("CLOSE").await.starts_with("moved"));
    assert_eq!(stored(&account, home, &[cell]).await, [Block::AIR]);

    ann = Toy::join(&account, fleet.world).await;
    ann.walk(3.0).await;
    fleet.replaces_server_of(home, async || fleet.signal(home, libc::SIGTERM)).await;
    assert!(ann.hears("CLOSE").await.starts_with("moved"));
    assert!(Toy::join(&account, fleet.world).await.welcome.starts_with(&format!("{home} 16.500")));
    assert_eq!(fleet.finish().await, [1]);
}

#[tokio::test]
async fn commit_and_handoff_whose_replies_are_lost_apply_once() {
    let proxy = Proxy::new().await;
    let fleet = Fleet::new(setup().with("start_control_url", &proxy.url), 100).await;
    proxy.forward_to(&fleet.cluster.url);
    let account = fleet.cluster.account("Ann").await;
    let mut ann = Toy::join(&account, fleet.world).await;
    proxy.set_trap("set_cell", Trap::SwallowReply);
    assert_eq!(ann.ask(&place("once", BlockPos::new(13, 36, 0), Block::BRICK)).await, "");
    proxy.sprung().await;
    assert_eq!(fleet.cluster.admin.stored(account.player_id(), Block::BRICK).await, STARTER - 1);

    // With the neighbour up, the first handoff is the one that commits.
    drop(Toy::join(&fleet.cluster.account("Bob").await, fleet.zone(1)).await);
    ann.walk_to_the_border().await;
    proxy.set_trap("travellers", Trap::SwallowReply);
    ann.walk(6.0).await;
    ann.travel().await;
    proxy.sprung().await;
    assert!(ann.welcome.starts_with(&format!("{} -52.351", fleet.zone(1))));
    drop(ann);
    assert_eq!(fleet.finish().await, [0; 0]);
}

#[tokio::test]
async fn player_is_not_shown_the_chat_of_one_whom_they_have_blocked() {
    let fleet = Fleet::new(setup(), 10).await;
    let (first, second) = (fleet.cluster.account("Ann").await, fleet.cluster.account("Bob").await);
    first.block_player(second.player_id()).await.unwrap();
    let (mut ann, mut bob) =
        (Toy::join(&first, fleet.zone(0)).await, Toy::join(&second, fleet.zone(0)).await);
    let mut cat = Toy::join(&fleet.cluster.account("Cat").await, fleet.zone(0)).await;
    assert_eq!(bob.ask("SAY a unheard").await, "");
    assert_eq!(cat.hears("CHAT").await, "Bob unheard");
    first.unblock_player(second.player_id()).await.unwrap();
    // Mail is taken in order, so the server has the new list by then.
    assert_eq!(bob.ask("WHISPER b Ann thanks").await, "");
    assert_eq!(ann.hears_any(&["CHAT", "WHISPER"]).await, "Bob thanks");
    assert_eq!(bob.ask("SAY c heard").await, "");
    assert_eq!(ann.hears("CHAT").await, "Bob heard");
    drop((ann, bob, cat));
    assert_eq!(fleet.finish().await, [0; 0]);
}

#[tokio::test]
async fn full_neighbour_is_a_wall_that_chat_passes_and_orders_reach_players() {
    let fleet = Fleet::new(setup(), 1).await;
    let (first, second) = (fleet.cluster.account("Ann").await, fleet.cluster.account("Bob").await);
    let (mut ann, mut bob) =
        tokio::join!(Toy::join(&first, fleet.zone(0)), Toy::join(&second, fleet.zone(1)));
    ann.walk_to_the_border().await;
    ann.walk(6.0).await;
    assert_eq!(ann.hears("WALL").await, "zone_full 1");
    assert!(ann.walk(4.0).await.starts_with("58.49"));

    assert_eq!(ann.ask("SAY a let me in").await, "");
    assert_eq!(bob.hears("CHAT").await, "Ann let me in");
    assert_eq!(bob.ask("WHISPER b Ann soon").await, "");
    assert_eq!(ann.hears("WHISPER").await, "Bob soon");
    let order = async |action, body| fleet.cluster.admin.order(second.player_id(), action, body).await;
    order("mute", json!({})).await;
    bob.hears("NOTICE").await;
    assert_eq!(bob.ask("SAY c unfair").await, "muted");
    order("teleport", json!({ "world_id": fleet.world, "x": 110.5, "z": 5.5 })).await;
    assert_eq!(bob.hears("AT").await, "-0.351 32.000 5.500");
    order("kick", json!({ "reason": "make room" })).await;
    assert_eq!(bob.hears("CLOSE").await, "kicked make room");

    ann.travel().await;
    // Saved well inside, or her next login would begin with another crossing.
    ann.walk(10.0).await;
    assert_eq!(ann.ask("NOTE e 0").await, "");
    let mut twin = Toy::join(&first, fleet.zone(0)).await;
    assert!(ann.hears("CLOSE").await.starts_with("replaced"));
    assert_eq!(twin.ask("PLACE d nonsense").await, "bad_message");
    drop(twin);
    assert_eq!(fleet.finish().await, [0; 0]);
}

#[tokio::test]
async fn edits_are_refused_as_a_node_refuses_them() {
    let fleet = Fleet::new(setup(), 100).await;
    let mut ann = Toy::join(&fleet.cluster.account("Ann").await, fleet.world).await;
    let on_nodes = fleet.cluster.admin.flat_world(100).await;
    let bob = Client::join(&fleet.cluster.account("Bob").await, on_nodes).await.unwrap();
    let cases = [
        ([13, 60, 0], Some(Block::WATER), "too_far"),
        ([13, 31, 0], Some(Block::WATER), "unknown_block"),
        ([13, 31, 0], Some(Block::BRICK), "cell_occupied"),
        ([13, 33, 0], Some(Block::BRICK), "someone_in_the_way"),
        ([13, 36, 0], None, "cell_empty"),
        ([13, 36, 0], Some(Block::BRICK), ""),
        ([13, 36, 0], None, ""),
    ];
    for (tag, (cell @ [x, y, z], block, code)) in cases.into_iter().enumerate() {
        let (line, on_node) = match block {
            Some(block) => (place(tag, cell.into(), block), bob.place(cell.into(), block).await),
            None => (format!("REMOVE {tag} {x} {y} {z}"), bob.remove(cell.into()).await),
        };
        let on_node =
            if let Err(RequestError::Refused(refusal)) = on_node { refusal.code.as_str() } else { "" };
        assert_eq!([ann.ask(&line).await.as_str(), on_node], [code; 2], "{line}");
    }
    bob.leave().await;
    drop(ann);
    assert_eq!(fleet.finish().await, [0; 0]);
}

/// The exit code, and the report's lines.
async fn conformance(server: &Path, timeout: &str) -> (Option<i32>, Vec<String>) {
    let setup = setup();
    let mut process = setup.spawn(&["conformance", "--timeout", timeout, "--", server.to_str().unwrap()]);
    let code = process.exit_code().await;
    assert!(!process.log().contains("Sanitizer"), "{}", process.log());
    (code, process.stdout().lines().map(String::from).collect())
}

#[tokio::test]
async fn example_passes_conformance() {
    let duties = ["registering", "heartbeats", "draining", "fencing", "deregistering"];
    assert_eq!(
        conformance(&SERVER, "30s").await,
        (Some(0), duties.map(|duty| format!("passed  {duty}")).into())
    );
}

#[tokio::test]
async fn copy_that_ignores_fencing_fails_conformance() {
    let source = fs::read_to_string(Path::new(SDK).join("examples/server/main.cpp")).unwrap();
    let (heeding, copy) = ("event->kind == HS_EVENT_KIND_CLOSED", programs::scratch("deaf.cpp"));
    assert!(source.contains(heeding));
    fs::write(&copy, source.replace(heeding, &format!("{heeding} && event->code != \"server_gone\"")))
        .unwrap();

    let (code, lines) = conformance(&programs::server("deaf", copy), "6s").await;
    let failed: Vec<_> = lines.iter().filter(|line| line.starts_with("FAILED")).collect();
    assert!(code == Some(1) && failed.len() == 1 && failed[0].starts_with("FAILED  fencing"), "{lines:#?}");
}

#[tokio::test]
async fn a_server_loads_its_worlds_map() {
    let setup = setup().with("game", "game");
    fs::create_dir_all(setup.path("game/maps")).unwrap();
    fs::write(setup.path("game/maps/step.png"), heightmap(64, |x, _| if x < 12 { 77 } else { 79 })).unwrap();
    let settings = "starting_items.brick = 2\nterrain = { spawn = [10, 0], heightmap.file = 'step.png' }";
    fs::write(setup.path("game/game.toml"), settings).unwrap();
    let fleet = Fleet::new(setup, 10).await;
    let drawn = json!({ "name": "Drawn", "hex_radius": 64, "rings": 0, "hosting": "external" });
    let world = fleet.cluster.admin.world(drawn).await;
    let mut ann = Toy::join(&fleet.cluster.account("Ann").await, world).await;
    assert!(ann.welcome.contains(" 10.500 77.000 0.500 "), "{}", ann.welcome);
    assert_eq!(ann.ask(&place("in", BlockPos::new(12, 78, 0), Block::BRICK)).await, "cell_occupied");
    assert_eq!(ann.ask(&place("on", BlockPos::new(12, 79, 0), Block::BRICK)).await, "");
    drop(ann);
    assert_eq!(fleet.finish().await, [0; 0]);
}
