//! Chat channels, block lists and chat groups, across hexes, nodes and worlds.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use hexshard_client::Event;
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Player, Setup, until};
use hexshard_world::Hex;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const FACTIONS: &str = r##"[factions.red]
id = 1
colour = "#ff0000"

[factions.blue]
id = 2
colour = "#0000ff"

[items.gem]"##;

const RADIO: &str = r#"function commands.enlist(player, faction) player:set_faction(faction) end
function commands.radio(player, text) world.broadcast(text, { faction = player:faction(), from = player }) end
function commands.announce(player, text) world.broadcast(text) end
function commands.retract(player, text) world.broadcast(text) hexshard.refuse("never mind") end
function commands.leap(player, to) player:teleport(hex.spawn_point(to)) end
function on.chat(player, text, channel)
  if text == "where?" then return `in {channel}` end
  if text == "rude" and channel == "world" then hexshard.refuse("not in public") end
  return if text == "hush" then "" else nil
end
"#;

fn radio() -> Setup {
    let setup = lab(RADIO).with("chat_lines_per_minute", 100_000);
    edit(&setup, "game/game.toml", "[items.gem]", FACTIONS);
    setup
}

async fn soldier(cluster: &Cluster, name: &str, zone: ZoneId, faction: &str) -> Player {
    let player = Player::enter(&cluster.account(name).await, zone).await;
    enlist(&player, faction).await;
    player
}

/// The text of each line that the player has heard in the channel.
fn heard(player: &Player, channel: &str) -> Vec<String> {
    let lines = player.events().into_iter().filter_map(|event| match event {
        Event::Chat { text, channel: Some(named), .. } if named == channel => Some(text),
        _ => None,
    });
    lines.collect()
}

/// Lines come in order, so whoever has heard this one has had all that they will of the earlier ones.
async fn last_word<'a>(
    speaker: &Player,
    channel: &str,
    text: &str,
    listeners: impl IntoIterator<Item = &'a Player>,
) {
    accepted(speaker.speak(channel, text)).await;
    for listener in listeners {
        listener.hears(text).await;
    }
}

async fn running_zones(cluster: &Cluster) -> BTreeSet<ZoneId> {
    cluster.admin.servers().await.into_iter().map(|server| server.zone_id).collect()
}

#[tokio::test]
async fn a_thousand_faction_lines_reach_every_member_in_37_hexes_once_and_in_order_and_wake_no_hex() {
    // A hex that was woken would still be running at the end.
    let cluster =
        Cluster::with_nodes(radio().with_time("idle_after", Duration::from_secs(600)), &["a", "b"]).await;
    let terrain = json!({ "generator": "flat", "height": 32 });
    let settings =
        json!({ "name": "Front", "hex_radius": 512, "rings": 4, "terrain": terrain, "free_travel": true });
    let world = cluster.admin.world(settings).await;
    let hexes = (-3..=3).flat_map(|q| (-3..=3).map(move |r| Hex::new(q, r))).filter(|hex| hex.ring() <= 3);
    let zones = BTreeSet::from_iter(hexes.map(|hex| ZoneId::Hex(world, hex)));
    assert_eq!(zones.len(), 37);
    let mut reds = join_all(zones.iter().map(|&zone| soldier(&cluster, "Red", zone, "red"))).await;
    let blues = join_all(zones.iter().step_by(6).map(|&zone| soldier(&cluster, "Blue", zone, "blue"))).await;
    for z in [-2.5, 0.5, 3.5] {
        let walker = soldier(&cluster, "Walker", home(world), "red").await;
        walker.teleport(&cluster.admin, 441.5, z).await;
        reds.push(walker);
    }
    // Each player appears in sight of one other hex, to their east, and wakes it. The world's other 17 stay idle.
    let east = |zone: &ZoneId| ZoneId::Hex(world, Hex::new(zone.part().q + 1, zone.part().r));
    let running = BTreeSet::from_iter(zones.iter().flat_map(|zone| [*zone, east(zone)]));
    until("the hexes in sight to start", async || running_zones(&cluster).await == running).await;
    // Nine who stand still, and one of those who cross.
    let (speakers, walkers) = (Vec::from_iter(reds.iter().skip(1).step_by(4)), &reds[37..]);
    assert_eq!(speakers.len(), 10);

    for (round, (hex, yaw)) in [(NEXT_DOOR, EAST), (HOME, WEST)].repeat(2).into_iter().enumerate() {
        let talk = speakers.iter().enumerate().map(async |(speaker, player)| {
            for line in round * 25..(round + 1) * 25 {
                accepted(player.speak("faction", &format!("{speaker}/{line}"))).await;
            }
        });
        let walks = walkers.iter().map(|walker| walker.walk_into(hex, yaw));
        tokio::join!(join_all(talk), join_all(walks), accepted(blues[round].speak("faction", "ours")));
    }
    last_word(&blues[0], "world", "over", reds.iter().chain(&blues)).await;

    let transcript = heard(&reds[0], "faction");
    assert_eq!(transcript.len(), 1000);
    for speaker in 0..10 {
        let theirs = transcript.iter().filter_map(|text| text.strip_prefix(&format!("{speaker}/")));
        assert!(
            theirs.map(|line| line.parse::<u32>().unwrap()).eq(0..100),
            "speaker {speaker}: {transcript:?}"
        );
    }
    for red in &reds {
        assert_eq!(heard(red, "faction"), transcript, "in {}", red.welcome().zone_id);
    }
    for blue in &blues {
        assert_eq!(heard(blue, "faction"), ["ours"; 4]);
    }
    assert_eq!(running_zones(&cluster).await, running);
}

#[tokio::test]
async fn no_line_of_a_chat_group_is_lost_or_repeated_by_a_crossing_a_teleport_or_a_drain() {
    let (mut cluster, world, ann) = two_nodes(radio()).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    let group = bob.account.create_chat_group("Pair").await.unwrap().id;
    bob.account.invite_to_chat_group(group, ann.id()).await.unwrap();
    ann.account.join_chat_group(group).await.unwrap();
    ann.teleport(&cluster.admin, 54.5, 0.5).await;
    let channel = &group.to_string();
    let (mut said, is_done) = (Vec::new(), std::cell::Cell::new(false));
    let talk = async {
        while !is_done.get() {
            said.push(said.len().to_string());
            accepted(bob.speak(channel, said.last().unwrap())).await;
        }
    };
    let moves = async {
        for (hex, yaw) in [(NEXT_DOOR, EAST), (HOME, WEST)] {
            ann.walk_into(hex, yaw).await;
        }
        for hex in [NEXT_DOOR, HOME] {
            accepted(ann.send("leap", &json!({ "q": hex.q, "r": hex.r }))).await;
            ann.until("a teleport", |session| session.hex() == Some(hex)).await;
        }
        ann.is_on_node("a").await;
        cluster.node("a").terminate();
        ann.is_on_node("b").await;
        is_done.set(true);
    };
    tokio::join!(talk, moves);
    said.push("over".into());
    last_word(&bob, channel, "over", [&ann]).await;
    assert_eq!((heard(&ann, channel), ann.reconnections()), (said, 3));
}

#[tokio::test]
async fn a_game_rules_on_lines_and_broadcasts_only_what_commits_and_a_mute_stops_both() {
    let (cluster, _, ann, bob) = neighbours(radio()).await;
    tokio::join!(enlist(&ann, "red"), enlist(&bob, "red"));
    assert_eq!(answer(ann.speak("world", "rude")).await, Err(Code::Refused));
    for (channel, text) in
        [("faction", "rude"), ("faction", "where?"), ("world", "hush"), ("world", "where?")]
    {
        accepted(ann.speak(channel, text)).await;
    }
    accepted(ann.say("where?")).await;
    bob.hears("in nil").await;
    assert_eq!(answer(ann.send("retract", &json!("Peace!"))).await, Err(Code::Refused));
    run(&ann, "announce", json!("War!")).await;
    run(&ann, "radio", json!("two\nlines")).await;

    cluster.admin.order(ann.id(), "mute", json!({})).await;
    assert_eq!(answer(ann.speak("faction", "muted")).await, Err(Code::Muted));
    assert_eq!(answer(ann.send("radio", &json!("muted"))).await, Err(Code::Muted));
    last_word(&bob, "world", "over", [&ann, &bob]).await;
    assert_eq!(heard(&bob, "faction"), ["rude", "in faction", "two lines"]);
    assert_eq!(heard(&bob, "world"), ["in world", "over"]);
    let notices = Vec::from_iter(bob.events().into_iter().filter(|it| matches!(it, Event::Notice { .. })));
    assert!(notices.ends_with(&[Event::Notice { text: "War!".into() }]), "{notices:?}");
    assert_eq!(bob.count(|it| matches!(it, Event::Notice { text } if text == "Peace!")), 0);
    assert_eq!(
        bob.count(|it| matches!(it, Event::Chat { name, text, .. } if name == "Ann" && text == "two lines")),
        1
    );
}

#[tokio::test]
async fn a_block_holds_for_every_way_of_speaking_across_a_border_after_a_crossing_and_after_a_login() {
    let (cluster, world, mut ann, bob) = neighbours(radio()).await;
    let cat = cluster.player("Cat", home(world)).await;
    cat.teleport(&cluster.admin, 52.5, 3.5).await;
    cat.sees(&bob).await;
    ann.account.block_player(bob.id()).await.unwrap();
    assert_eq!(ann.account.blocked_players().await.unwrap()[0].name, "Bob");
    // The sync that brings this line brings the block too.
    last_word(&cat, "world", "begin", [&ann]).await;

    for place in ["across the border", "in his hex", "after a login"] {
        if place == "in his hex" {
            ann.walk_into(NEXT_DOOR, EAST).await;
        } else if place == "after a login" {
            ann.leave().await;
            ann = Player::join(&ann.account, world).await;
        }
        accepted(bob.say(place)).await;
        accepted(bob.whisper("Ann", place)).await;
        accepted(bob.speak("world", place)).await;
        run(&bob, "radio", json!(place)).await;
        until("Cat to hear him aloud, and twice in the channel", async || cat.times_heard(place) == 3).await;
        last_word(&cat, "world", &format!("so much for {place}"), [&ann]).await;
        assert_eq!(ann.times_heard(place), 0, "{place}");
    }

    ann.account.unblock_player(bob.id()).await.unwrap();
    last_word(&bob, "world", "thank you", [&ann]).await;
}

#[tokio::test]
async fn a_chat_group_reaches_its_members_in_two_worlds_and_an_owned_zone_and_nobody_else() {
    let (cluster, world) = one_process(radio()).await;
    let (island, (_, plot)) = (island(&cluster).await, owned_zone(&cluster, json!({})).await);
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", island).await);
    let (cat, dan) = (cluster.player("Cat", plot).await, cluster.player("Dan", world).await);
    let group = ann.account.create_chat_group("Crew").await.unwrap().id;
    let channel = &group.to_string();
    for guest in [&bob, &cat] {
        ann.account.invite_to_chat_group(group, guest.id()).await.unwrap();
        is_told(guest, "Crew").await;
        assert_eq!(answer(guest.speak(channel, "too soon")).await, Err(Code::Forbidden));
        guest.account.join_chat_group(group).await.unwrap();
    }
    assert!(dan.account.join_chat_group(group).await.is_err());
    assert_eq!(answer(dan.speak(channel, "let me in")).await, Err(Code::Forbidden));
    assert_eq!(cat.account.chat_groups().await.unwrap().groups[0].members.len(), 3);

    accepted(ann.speak("world", "this world alone")).await;
    accepted(bob.speak(channel, "where?")).await;
    last_word(&cat, channel, "hello", [&ann, &bob, &cat]).await;
    assert_eq!([&bob, &cat].map(|player| heard(player, "world").len()), [0, 0]);
    bob.account.leave_chat_group(group).await.unwrap();
    last_word(&ann, channel, "he has gone", [&cat]).await;
    last_word(&bob, "world", "alone", [&bob]).await;
    last_word(&ann, "world", "over", [&ann, &dan]).await;

    let all = ["in group", "hello", "he has gone"];
    assert_eq!([&ann, &cat, &bob, &dan].map(|it| heard(it, channel)), [&all[..], &all, &all[..2], &[]]);
    assert_eq!(cluster.admin.get::<Value>("/api/admin/game/faults").await["faults"], json!([]));
}
