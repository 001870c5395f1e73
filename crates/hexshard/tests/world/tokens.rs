//! Visit tokens over real sockets, and secrets in logs.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_client::Account;
use hexshard_protocol::api::Join;
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{ADMIN_KEY, Cluster, Player, SERVER_KEY, Wire, until};
use hexshard_world::Block;
use serde_json::{Value, json};

use crate::scene::*;

async fn refusal(join: &Join, token: &str) -> Code {
    Wire::open(&join.url).await.hello(token).await.unwrap_err()
}

/// The header is part 0 and the claims part 1.
fn part(token: &str, index: usize) -> Value {
    serde_json::from_slice(&BASE64.decode(token.split('.').nth(index).unwrap()).unwrap()).unwrap()
}

fn altered(token: &str, index: usize, field: &str, value: Value) -> String {
    let mut changed = part(token, index);
    changed[field] = value;
    let mut parts: Vec<String> = token.split('.').map(Into::into).collect();
    parts[index] = BASE64.encode(changed.to_string());
    parts.join(".")
}

#[tokio::test]
async fn each_misuse_of_a_token_has_its_own_refusal() {
    let (cluster, world, ann) = two_nodes(setup()).await;
    let bob = cluster.account("Bob").await;
    let elsewhere = cluster.account("Cat").await.join(ZoneId::Hex(world, NEXT_DOOR)).await.unwrap();
    let join = bob.join(world).await.unwrap();
    let token = &join.visit_token;

    assert_eq!(refusal(&elsewhere, token).await, Code::TokenWrongServer);
    for algorithm in ["none", "HS256"] {
        assert_eq!(refusal(&join, &altered(token, 0, "alg", json!(algorithm))).await, Code::TokenAlgorithm);
    }
    assert_eq!(refusal(&join, &altered(token, 1, "sub", json!(ann.id()))).await, Code::TokenInvalid);
    assert_eq!(refusal(&join, &altered(token, 0, "kid", json!("other"))).await, Code::TokenInvalid);
    assert_eq!(refusal(&join, "").await, Code::TokenInvalid);
    let login = refusal(&join, &bob.tokens().await.token).await;
    assert!(matches!(login, Code::TokenInvalid | Code::TokenAlgorithm), "{login}");

    // None of that has used it up, and a second use does not unseat the first.
    let _seated = Wire::enter(&join).await;
    assert_eq!(refusal(&join, token).await, Code::TokenUsed);
    cluster.admin.online(2).await;
    assert_eq!(ann.reconnections(), 0);
}

#[tokio::test]
async fn a_late_token_is_refused() {
    let (cluster, world) = one_process(setup().with_time("seat", Duration::from_secs(1))).await;
    let join = cluster.account("Ann").await.join(world).await.unwrap();
    let expiry = part(&join.visit_token, 1)["exp"].as_u64().unwrap();
    until("the token to expire", async || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() > expiry).await;
    assert_eq!(refusal(&join, &join.visit_token).await, Code::TokenExpired);
}

#[tokio::test]
async fn a_token_from_before_a_restart_of_the_hex_is_refused() {
    let (mut cluster, world) = one_process(setup()).await;
    let old = cluster.account("Ann").await.join(world).await.unwrap();
    cluster.restart_control().await;
    let bob = cluster.player("Bob", world).await;
    assert_ne!(bob.welcome().server_id, old.server_id);
    assert_eq!(refusal(&old, &old.visit_token).await, Code::TokenOldEpoch);
}

#[tokio::test]
async fn a_token_may_come_in_the_url_and_no_secret_reaches_a_trace_log() {
    let (cluster, world, ann, bob) = neighbours(setup().with_log_level("trace")).await;
    let cat = Account::register(&cluster.api, "Cat", "correct horse battery").await.unwrap();
    let join = cat.join(world).await.unwrap();
    let mut wire = Wire::open(&format!("{}?VisitToken={}", join.url, join.visit_token)).await;
    assert_eq!(wire.hello("").await.unwrap().entity, cat.player_id().into());
    assert_eq!(refusal(&join, &join.visit_token).await, Code::TokenUsed);
    accepted(ann.place(bob.cell(0, 0, 2), Block::GOLD)).await;
    ann.walk_into(NEXT_DOOR, EAST).await;
    Player::join(&bob.account, world).await.leave().await;
    let bots = cluster.bots("cross", world, 1);
    bots.gathered().await;
    bots.stop().await;
    cluster.setup.spawn(&["drain", "a", "--url", &cluster.url]).succeeds().await;

    let login = cat.tokens().await;
    // Every visit token opens with the same header, those that only nodes and clients saw included.
    let (header, _) = join.visit_token.split_once('.').unwrap();
    let secrets =
        [ADMIN_KEY, SERVER_KEY, "correct horse battery", &login.token, &login.refresh_token, header];
    let output = cluster.setup.output();
    assert!(output.values().any(|text| text.contains("DEBUG")), "the logs are not verbose");
    for (secret, (file, text)) in
        secrets.iter().flat_map(|secret| output.iter().map(move |file| (secret, file)))
    {
        let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!text.contains(secret) && !text.contains(&hex), "{file} holds {secret}");
    }
}

#[tokio::test]
async fn a_node_with_the_wrong_key_stops_and_says_so() {
    let cluster = Cluster::with_nodes(setup(), &[]).await;
    let key = "not-the-key-that-control-was-given";
    let flags =
        ["node", "--name", "a", "--listen", "127.0.0.1:0", "--url", &cluster.url, "--server-key", key];
    let mut node = cluster.setup.spawn(&flags);
    assert_ne!(node.exit_code().await, Some(0));
    assert!(node.log().contains("server key") && !node.log().contains(key), "{}", node.log());
}
