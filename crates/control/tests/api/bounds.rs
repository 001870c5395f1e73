//! What one caller can make control keep or do.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Mail, Operation, Recipient};
use hexshard_protocol::{Code, GameState, ItemId};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;
use crate::land::{PASSWORD, give, registered};

fn deed(operations: impl IntoIterator<Item = Operation>) -> Action {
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
async fn ten_wrong_passwords_in_a_row_shut_one_account_to_passwords() {
    let cluster = Cluster::with(|settings| settings.rate_limits = true).await;
    let (ann, _) = (registered(&cluster, "Ann").await, registered(&cluster, "Bob").await);
    let log_in = async |name: &str, password: &str| {
        cluster.anyone.send("/api/auth/login", json!({"name": name, "password": password})).await
    };
    assert_eq!(code(log_in("Ann", "a slip").await), Code::Unauthorized);
    log_in("Ann", PASSWORD).await.unwrap();
    for _ in 0..10 {
        assert_eq!(code(log_in("Ann", "a guess").await), Code::Unauthorized);
    }
    assert_eq!(code(log_in("Ann", PASSWORD).await), Code::RateLimited);
    log_in("Bob", PASSWORD).await.unwrap();
    cluster
        .anyone
        .send("/api/auth/refresh", json!({"refresh_token": ann.login.refresh_token}))
        .await
        .unwrap();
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
