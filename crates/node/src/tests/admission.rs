//! Who gets through `/play`, and what the others are told.

use std::time::Duration;

use futures_util::future::{join_all, select_all};
use hexshard_protocol::Code;
use hexshard_protocol::wire::{ClientMessage, Message};
use serde_json::json;

use super::harness::{Control, JWKS, Running, Token, hello};

#[tokio::test]
async fn a_token_works_in_hello_or_in_the_url() {
    let node = Running::start(&Control::start()).await;
    let (server, notes) = node.host(5);
    node.visit(&server).await;
    notes.include("connected in session 7").await;

    let mut client = node.connect(&format!("/play?VisitToken={}", Token::to(&server).sign())).await;
    client.send(hello("")).await;
    client.is_echoed().await;
}

#[tokio::test]
async fn each_spoilt_token_has_its_own_refusal() {
    let node = Running::start(&Control::start()).await;
    let (server, notes) = node.host(5);
    type Spoil = fn(&mut Token);
    let cases: [(Spoil, Code); 9] = [
        (|token| token.header["alg"] = json!("none"), Code::TokenAlgorithm),
        (|token| token.header["alg"] = json!("HS256"), Code::TokenAlgorithm),
        (|token| token.key = 2, Code::TokenInvalid),
        (|token| token.header["kid"] = json!("2"), Code::TokenInvalid),
        (|token| token.claims = json!({"sub": "p1", "exp": token.claims["exp"]}), Code::TokenInvalid),
        (|token| token.claims["exp"] = json!(token.claims["iat"].as_u64().unwrap() - 1), Code::TokenExpired),
        (|token| (token.claims["aud"], token.claims["epoch"]) = (json!("s4"), json!(4)), Code::TokenOldEpoch),
        (
            |token| (token.claims["aud"], token.claims["epoch"]) = (json!("s6"), json!(6)),
            Code::TokenWrongServer,
        ),
        (|token| token.claims["zone_id"] = json!("w1_9_9"), Code::TokenWrongServer),
    ];
    for (spoil, code) in cases {
        let mut token = Token::to(&server);
        spoil(&mut token);
        assert_eq!(node.show(&token.sign()).await.refusal().await.code, code, "{}", token.claims);
    }
    for rubbish in ["", "a.b.c", "..."] {
        assert_eq!(node.show(rubbish).await.refusal().await.code, Code::TokenInvalid);
    }
    assert_eq!(notes.all(), [""; 0]);
}

#[tokio::test]
async fn a_new_key_is_fetched_once_for_a_whole_crowd() {
    let control = Control::start();
    let node = Running::start(&control).await;
    let (server, _) = node.host(5);
    node.visit(&server).await;
    let fetches = control.heard(JWKS).len();

    control.publish_key(2);
    let token = Token { header: json!({"alg": "EdDSA", "kid": "2"}), key: 2, ..Token::to(&server) }.sign();
    join_all((0..20).map(async |_| node.show(&token).await.is_echoed().await)).await;
    // Those who come during a fetch wait for the next.
    assert!(control.heard(JWKS).len() <= fetches + 2);
}

#[tokio::test]
async fn without_keys_a_client_is_told_to_try_again() {
    let control = Control::start();
    control.refuse(JWKS, Code::Unavailable);
    let node = Running::start(&control).await;
    let token = Token::to(&node.host(5).0).sign();
    assert_eq!(node.show(&token).await.refusal().await.code, Code::Unavailable);
}

#[tokio::test]
async fn another_version_is_named_even_if_the_rest_of_its_hello_is_unreadable() {
    let node = Running::start(&Control::start()).await;
    let mut client = node.connect("/play").await;
    client.send([3, 0, 9, 0xff]).await;
    let refusal = client.refusal().await;
    assert_eq!(refusal.code, Code::UnsupportedVersion);
    assert!(refusal.message.contains("version 9"), "{refusal}");
}

#[tokio::test]
async fn a_first_frame_that_is_no_hello_is_refused() {
    let node = Running::start(&Control::start()).await;
    let bye = ClientMessage::Bye.to_frame();
    for frame in [vec![], vec![0xff; 20], vec![2, 0, 1], [hello("x"), bye.clone()].concat(), bye] {
        let mut client = node.connect("/play").await;
        client.send(frame.clone()).await;
        assert_eq!(client.refusal().await.code, Code::BadMessage, "{frame:?}");
    }
}

#[tokio::test]
async fn a_silent_socket_times_out() {
    let node = Running::with(&Control::start(), |node| node.hello_timeout = Duration::from_millis(50)).await;
    assert_eq!(node.connect("/play").await.refusal().await.code, Code::HelloTimeout);
}

#[tokio::test]
async fn strangers_are_bounded_and_players_inside_play_on() {
    let node = Running::with(&Control::start(), |node| {
        (node.max_handshakes, node.hello_timeout) = (3, Duration::from_secs(60));
    })
    .await;
    let mut player = node.visit(&node.host(5).0).await;
    let strangers = join_all((0..4).map(|_| node.connect("/play"))).await;
    let (first_out, _, _waiting) = select_all(strangers.into_iter().map(|one| Box::pin(one.refusal()))).await;
    assert_eq!(first_out.code, Code::RateLimited);
    player.is_echoed().await;
}
