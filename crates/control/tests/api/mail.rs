//! The outbox.

use hexshard_protocol::api::{Action, ControlEvent, Hold, Letter, Mail, Operation, Recipient};
use hexshard_protocol::{Code, GameState};
use hexshard_world::Block;
use serde_json::json;

use crate::harness::*;

fn whisper(from: Hold, to: &str) -> Action {
    let mail = Mail::Whisper { from: from.player_id, name: "Bob".into(), text: "psst".into() };
    action(from, [Operation::Post { to: Recipient::PlayerNamed(to.into()), mail }])
}

fn take(player: Hold, letter: &Letter) -> Action {
    action(player, [Operation::Take { mail_id: letter.id }])
}

#[tokio::test]
async fn a_whisper_a_grant_and_a_kick_sent_during_a_handoff_each_count_once() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let (ann, [bob]) = (home.admit(&cluster.named("Ann").await).await, cluster.fill(&home).await);
    let mut events = east.events().await;
    home.act(whisper(bob, "ann")).await.unwrap();
    cluster.order(ann.player_id, "grant", json!({"item": Block::GOLD, "count": 5})).await.unwrap();
    let seen_at_home = home.sync(&[ann, bob], 0).await.mail;
    cluster.assert_sound().await;

    let crossed = home.act(cross(ann, &east)).await.unwrap()[0];
    assert!(matches!(events.next().await, Some(ControlEvent::Arrival { .. })));
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: east.id }));
    cluster.order(ann.player_id, "kick", json!({"reason": "bye"})).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: east.id }));
    assert_eq!(home.act(take(ann, &seen_at_home[1])).await, Err(Code::NotHeld));
    assert_eq!(home.act(take(bob, &seen_at_home[1])).await, Err(Code::Forbidden));

    let mail = east.sync(&[crossed], 0).await.mail;
    assert_eq!((&mail[..2], &mail[2].mail), (&seen_at_home[..], &Mail::Kick { reason: "bye".into() }));
    for letter in &mail {
        east.act(take(crossed, letter)).await.unwrap();
        assert_eq!(east.act(take(crossed, letter)).await, Err(Code::MailTaken));
    }
    assert_eq!(cluster.carried(ann.player_id, Block::GOLD).await, 205);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_new_login_drops_a_kick_and_keeps_a_grant_and_a_mute() {
    let cluster = Cluster::start().await;
    let (mut home, east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.named("Ann").await);
    let [bob] = cluster.fill(&home).await;
    assert_eq!(home.act(whisper(bob, "Ann")).await, Err(Code::PlayerOffline));
    assert_eq!(home.act(whisper(bob, "Nobody")).await, Err(Code::NotFound));
    assert_eq!(code(cluster.order(ann.id, "kick", json!({})).await), Code::PlayerOffline);
    home.admit(&ann).await;
    for (verb, body) in [("kick", json!({})), ("mute", json!({})), ("grant", json!({"item": 1, "count": 2}))]
    {
        cluster.order(ann.id, verb, body).await.unwrap();
    }
    let held = east.receive(&ann).await;
    let mail: Vec<_> = held.mail.into_iter().map(|letter| letter.mail).collect();
    assert_eq!((held.muted, mail), (true, vec![Mail::grant(Block::STONE.into(), 2)]));
}

#[tokio::test]
async fn mail_waits_for_an_idle_hex_within_a_bound() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let post = |n: u32| Action {
        operations: vec![Operation::Post {
            to: Recipient::Zone(EAST),
            mail: Mail::Game(GameState(n.into())),
        }],
        ..Action::default()
    };
    home.commit(&(0..1000).map(post).collect::<Vec<_>>()).await.unwrap();
    assert_eq!(home.act(post(1000)).await, Err(Code::TooManyPending));
    home.deregister(true).await.unwrap();

    let mut east = cluster.server(EAST).await;
    let mail = east.sync(&[], 0).await.mail;
    assert!(
        mail.iter().map(|letter| letter.mail.clone()).eq((0..1000).map(|n| Mail::Game(GameState(n.into()))))
    );
    east.act(Action { operations: vec![Operation::Take { mail_id: mail[0].id }], ..Action::default() })
        .await
        .unwrap();
    assert_eq!(east.sync(&[], 0).await.mail, mail[1..]);
}
