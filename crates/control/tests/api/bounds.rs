//! What one caller can make control keep or do.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Mail, Operation, Recipient};
use hexshard_protocol::{Code, GameState, ItemId, ZoneId};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::land::give;

fn action_of(operations: impl IntoIterator<Item = Operation>) -> Action {
    Action { operations: operations.into_iter().collect(), ..Action::default() }
}

#[tokio::test]
async fn an_operators_reason_holds_no_control_characters() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    assert_eq!(code(cluster.order(ann.id, "ban", json!({"reason": "a\u{1b}b"})).await), Code::BadRequest);
}

#[tokio::test]
async fn an_event_too_deep_to_read_back_never_reaches_the_log() {
    let cluster = Cluster::start().await;
    let home = cluster.server(HOME).await;
    let announce = async |levels: usize| {
        let event = (0..levels).fold(json!(1), |inner, _| json!([inner]));
        home.call::<Value>("broadcast", json!({"to": "zone", "message": {"game": event}})).await
    };
    announce(64).await.unwrap();
    for levels in [65, 125] {
        assert_eq!(code(announce(levels).await), Code::BadRequest);
    }
    assert_eq!(home.sync(&[], 0).await.log.entries[0].events.len(), 1);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn one_player_is_limited_in_writes_and_reads_on() {
    let cluster = Cluster::with(|it| (it.rate_limits, it.limits.writes_per_player_minute) = (true, 2)).await;
    let (ann, bob) = (cluster.guest().await, cluster.guest().await);
    let befriend = async |from: &Player, to: &Player| {
        answer::<Value>(from.api.request(Method::PUT, &format!("/api/friends/{}", to.id))).await
    };
    let refresh = json!({"refresh_token": ann.login.refresh_token});
    for _ in 0..2 {
        befriend(&ann, &bob).await.unwrap();
        cluster.anyone.send("/api/auth/refresh", &refresh).await.unwrap();
    }
    assert_eq!(code(befriend(&ann, &bob).await), Code::RateLimited);
    assert_eq!(code(cluster.anyone.send("/api/auth/refresh", &refresh).await), Code::RateLimited);
    befriend(&bob, &ann).await.unwrap();
    let chunks = ann.api.request(Method::POST, &format!("/api/zones/{HOME}/chunks"));
    assert_eq!(chunks.json(&json!({"chunks": [[0, 0, 0]]})).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn one_address_starts_only_so_many_zones() {
    let cluster = Cluster::with(|settings| {
        (settings.rate_limits, settings.limits.starts_per_address_minute) = (true, 1);
        settings.timings.join_wait = Duration::ZERO;
    })
    .await;
    let ann = cluster.guest().await;
    assert_eq!(code(ann.join(EAST).await), Code::NoServer, "with no node, nothing starts or counts");
    let node = cluster.node("alpha").await;
    node.orders().await;
    assert_eq!(code(ann.join(HOME).await), Code::NoServer);
    assert_eq!(code(ann.join(EAST).await), Code::RateLimited);
    assert_eq!(node.orders().await.start, [HOME]);
    node.host(HOME).await;
    ann.join(HOME).await.unwrap();
}

#[tokio::test]
async fn a_bag_holds_only_so_many_kinds_and_a_refused_action_leaves_it_as_it_was() {
    let cluster = Cluster::with(|settings| settings.starter_blocks = 0).await;
    let mut home = cluster.server(HOME).await;
    let [ann] = cluster.fill(&home).await;
    let gain = |player: Hold, kinds: u16| {
        action_of((1..=kinds).map(|item| Operation::ChangeItems { player, item: ItemId(item), change: 1 }))
    };
    assert_eq!(home.act(gain(ann, 8193)).await, Err(Code::BagFull));
    let bag = home.commit(&[gain(ann, 8193), gain(ann, 8192)]).await.unwrap().inventories.remove(0).inventory;
    assert!(bag.items.len() == 8192 && bag.items.values().all(|&count| count == 1));
}

#[tokio::test]
async fn no_run_of_commits_can_overflow_the_total_that_sign_ups_add_to() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let issue = |change| Operation::Issue { item: ItemId(1), change };
    home.act(action_of(vec![issue(1 << 40); 8192])).await.unwrap();
    assert_eq!(home.act(action_of([issue(1)])).await, Err(Code::LimitReached));
    cluster.guest().await;
    home.act(action_of([issue(-1)])).await.unwrap();
}

#[tokio::test]
async fn a_mailbox_that_is_heavy_with_messages_still_takes_a_grant() {
    let cluster = Cluster::start().await;
    let (mut home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let mail = Mail::Game(GameState(json!("x".repeat(60_000))));
    let post =
        |count| action_of(vec![Operation::Post { to: Recipient::Player(ann.id), mail: mail.clone() }; count]);
    assert_eq!(home.act(post(19)).await, Err(Code::TooManyPending));
    home.act(post(18)).await.unwrap();
    assert_eq!(home.act(post(1)).await, Err(Code::TooManyPending));
    cluster.order(ann.id, "grant", json!({"item": 1, "count": 1})).await.unwrap();
}

#[tokio::test]
async fn an_issued_key_registers_no_more_instances_than_nodes_may() {
    let cluster = Cluster::with(|settings| settings.limits.instances_per_zone = 1).await;
    let owner = cluster.guest().await;
    give(&cluster, &owner, 100).await;
    let order = json!({"name": "Arena", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
    let zone: ZoneId =
        owner.api.send("/api/zones", order).await.unwrap()["id"].as_str().unwrap().parse().unwrap();
    let api = cluster.anyone.with(&crate::keys::issue(&cluster, json!({"zone": zone})).await.secret);
    register(&api, zone, json!({})).await.unwrap();
    assert_eq!(code(register(&api, zone, json!({})).await), Code::ZoneHosted);
    cluster.server(zone).await;
}

#[tokio::test]
async fn an_operator_can_keep_outside_hosting_to_themselves() {
    let cluster = Cluster::with(|settings| settings.players_choose_hosting = false).await;
    let owner = cluster.guest().await;
    give(&cluster, &owner, 100).await;
    let order = |hosting: &str| json!({"name": "Arena", "size_tier": "plot", "coord_x": 0, "coord_y": 0, "hosting": hosting});
    assert_eq!(code(owner.api.send("/api/zones", order("external")).await), Code::Forbidden);
    let zone = owner.api.send("/api/zones", order("nodes")).await.unwrap();
    let path = format!("/api/zones/{}", zone["id"].as_str().unwrap());
    let go_outside = async |by: &Api| {
        answer::<Value>(by.request(Method::PATCH, &path).json(&json!({"hosting": "external"}))).await
    };
    assert_eq!(code(go_outside(&owner.api).await), Code::Forbidden);
    assert_eq!(go_outside(&cluster.admin).await.unwrap()["hosting"], "external");
}
