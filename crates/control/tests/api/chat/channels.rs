//! Which servers get a channel's lines, and in what order.

use futures_util::future::join_all;
use hexshard_protocol::api::{ControlEvent, ZoneStatus};
use hexshard_protocol::{Code, FactionId, WorldId, ZoneId};
use hexshard_world::Hex;

use super::*;

const RED: Channel = Channel::Faction(FactionId(1));

fn broadcast(text: &str) -> Action {
    let line = Operation::Speak { channel: Channel::World, from: None, text: text.into() };
    Action { operations: vec![line], ..Action::default() }
}

#[tokio::test]
async fn a_line_reaches_the_running_servers_of_its_world_and_starts_no_other() {
    let cluster = Cluster::start().await;
    cluster.admin.send("/api/admin/worlds", json!({"name": "Lobby"})).await.unwrap();
    let node = cluster.node("alpha").await;
    let (mut home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let lobby = cluster.server(ZoneId::Hex(WorldId(2), Hex::default())).await;
    let (ann, [_]) = (home.admit(&cluster.named("Ann").await).await, cluster.fill(&east).await);
    let mut events = east.events().await;

    home.commit(&[speak(RED, ann, "to the bridge"), broadcast("night falls")]).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Chat { server_id: east.id }));
    let line = |number, channel, from, name: &str, text: &str| ChatLine {
        number,
        channel,
        from,
        name: name.into(),
        text: text.into(),
        members: Vec::new(),
    };
    let both = [
        line(1, RED, Some(ann.player_id), "Ann", "to the bridge"),
        line(2, Channel::World, None, "", "night falls"),
    ];
    assert_eq!(page(&east, 0).await, ChatPage { lines: both.to_vec(), through: 2, head: 2 });
    assert_eq!(page(&home, 1).await.lines, both[1..]);
    assert_eq!(page(&lobby, 0).await, ChatPage { lines: Vec::new(), through: 2, head: 2 });
    assert_eq!(east.receive(&cluster.guest().await).await.chat_head, 2);
    assert_eq!(node.orders().await.start, []);
    assert_eq!(cluster.hex(hex(0, 1)).await.status, ZoneStatus::Idle);
}

#[tokio::test]
async fn a_line_that_is_refused_or_whose_action_fails_is_never_heard() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let [ann, bob] = cluster.fill(&home).await;
    cluster.order(bob.player_id, "mute", json!({})).await.unwrap();
    assert_eq!(home.act(speak(RED, bob, "hello")).await, Err(Code::Muted));
    assert_eq!(home.act(speak(RED, ann, &"é".repeat(1025))).await, Err(Code::TooLarge));
    assert_eq!(home.act(speak(RED, ann, "two\nlines")).await, Err(Code::BadRequest));
    assert_eq!(east.act(Action { actor: None, ..speak(RED, ann, "hello") }).await, Err(Code::NotHeld));
    let mut boast = speak(RED, ann, "I have paid");
    boast.operations.push(Operation::Charge { amount: 5.into(), subject: None });
    assert_eq!(home.act(boast).await, Err(Code::InsufficientCredits));

    // A commit that is sent again says its line once.
    for _ in 0..2 {
        home.commit_as(100, &[speak(RED, ann, "once")], 0).await.unwrap();
    }
    home.commit_as(101, &[broadcast("last")], 0).await.unwrap();
    assert_eq!(texts(&heard(&east, 2).await), ["once", "last"]);
}

#[tokio::test]
async fn a_server_that_follows_while_many_speak_at_once_misses_no_line() {
    const EACH: u64 = 200;
    let cluster = Cluster::start().await;
    // Two controls take turns at numbering, where the stores allow two.
    let second = if cluster.stores().redis.is_some() { Some(cluster.beside().await) } else { None };
    let (listener, mut speakers) = (cluster.server(HOME).await, Vec::new());
    for (q, r) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, -1), (-1, 1)] {
        speakers.push(second.as_ref().filter(|_| q == 1).unwrap_or(&cluster).server(hex(q, r)).await);
    }
    let total = EACH * speakers.len() as u64;
    let speaking = speakers.iter_mut().map(async |server| {
        let lines = Vec::from_iter((0..EACH).map(|count| broadcast(&format!("{} {count}", server.zone))));
        for some in lines.chunks(10) {
            server.commit(some).await.unwrap();
        }
    });
    let (_, lines) = tokio::join!(join_all(speaking), heard(&listener, total));

    assert!(lines.iter().map(|line| line.number).eq(1..=total));
    for speaker in &speakers {
        let own = lines.iter().filter_map(|line| line.text.strip_prefix(&format!("{} ", speaker.zone)));
        assert!(
            own.map(|count| count.parse::<u64>().unwrap()).eq(0..EACH),
            "{} is out of order",
            speaker.zone
        );
    }
    let first = page(&listener, 0).await;
    assert_eq!((first.lines.len(), first.through, first.head), (500, 500, total));
    assert_eq!(heard(&listener, total).await, lines);
}
