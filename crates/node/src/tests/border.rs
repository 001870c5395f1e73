//! Envelopes between zones, on one node and across two.

use axum::http::StatusCode;
use futures_util::{SinkExt, StreamExt};
use hexshard_zone::Envelope;
use serde_json::json;
use tokio_tungstenite::connect_async;
use tungstenite::{ClientRequestBuilder, Error, Message};

use super::harness::{Control, Running, SERVER_KEY, soon};

fn link_to(node: &Running, key: &str, version: &str) -> ClientRequestBuilder {
    ClientRequestBuilder::new(node.url.websocket("/border").parse().unwrap())
        .with_header("authorization", format!("Bearer {key}"))
        .with_header("hexshard-link", version)
}

#[tokio::test]
async fn envelopes_arrive_in_order_near_and_far() {
    let control = Control::start();
    let (alpha, beta) = (Running::start(&control).await, Running::start(&control).await);
    for (sender, (receiver, notes)) in [(alpha.host(1), alpha.host(2)), (alpha.host(3), beta.host(4))] {
        let mut client = alpha.visit(&sender.0).await;
        for _ in 0..200 {
            client.send(json!(receiver).to_string()).await;
        }
        notes.include("envelope 200").await;
        assert_eq!(notes.all(), (1..=200).map(|number| format!("envelope {number}")).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn a_link_that_is_down_holds_up_neither_the_zone_nor_other_links() {
    let control = Control::start();
    let (alpha, beta) = (Running::start(&control).await, Running::start(&control).await);
    let mut client = alpha.visit(&alpha.host(1).0).await;
    let mut unreachable = beta.peer(9);
    unreachable.link_url = control.url.websocket("/border");
    client.send(json!(unreachable).to_string()).await;
    control.hears("/border", 1).await;

    let (receiver, notes) = beta.host(2);
    client.send(json!(receiver).to_string()).await;
    notes.include("envelope 2").await;
    let tries_again = async {
        while control.heard("/border").len() < 2 {
            client.send(json!(unreachable).to_string()).await;
            client.is_echoed().await;
        }
    };
    soon("a second try at the link", tries_again).await;
}

#[tokio::test]
async fn a_link_needs_the_key_and_the_version() {
    let node = Running::start(&Control::start()).await;
    for (key, version, status) in
        [("wrong", "1", StatusCode::UNAUTHORIZED), (SERVER_KEY, "2", StatusCode::BAD_REQUEST)]
    {
        match connect_async(link_to(&node, key, version)).await {
            Err(Error::Http(response)) => assert_eq!(response.status(), status),
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
async fn an_envelope_from_a_later_release_is_skipped_and_the_next_arrives() {
    let control = Control::start();
    let node = Running::start(&control).await;
    let (receiver, notes) = node.host(1);
    let envelope = |number: u64, kind: u8| {
        let fields =
            json!({ "to": receiver.server_id, "from": receiver, "number": number, "message": "Restart" });
        let mut body = postcard::to_stdvec(&serde_json::from_value::<Envelope>(fields).unwrap()).unwrap();
        *body.last_mut().unwrap() = kind;
        [(body.len() as u32).to_le_bytes().to_vec(), body].concat()
    };
    let (mut link, _) = connect_async(link_to(&node, SERVER_KEY, "1")).await.unwrap();
    link.send(Message::binary([envelope(1, 99), envelope(2, 1)].concat())).await.unwrap();
    notes.include("envelope 2").await;
    assert_eq!(notes.all(), ["envelope 2"]);
}

#[tokio::test]
async fn a_malformed_envelope_ends_its_link_alone() {
    let node = Running::start(&Control::start()).await;
    let mut player = node.visit(&node.host(1).0).await;
    let (mut link, _) = connect_async(link_to(&node, SERVER_KEY, "1")).await.unwrap();
    link.send(Message::binary(vec![0xff; 40])).await.unwrap();
    assert!(!matches!(soon("the link's end", link.next()).await, Some(Ok(_))));
    player.is_echoed().await;
}
