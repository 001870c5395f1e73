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
