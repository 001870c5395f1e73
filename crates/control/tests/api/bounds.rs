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
