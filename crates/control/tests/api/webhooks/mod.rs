//! Webhooks, with receivers on loopback.

mod delivery;
mod events;
mod receiver;

use std::ops::Range;

use hexshard_protocol::GameState;
use hexshard_protocol::api::{Action, CreatedWebhook, Operation, Webhook};
pub(crate) use receiver::Receiver;
use receiver::{Call, Manner};
use serde_json::{Value, json};

use crate::harness::*;

const WEBHOOKS: &str = "/api/admin/webhooks";

pub(crate) struct Hook {
    pub(crate) path: String,
    secret: String,
}

impl Hook {
    pub(crate) async fn add(cluster: &Cluster, receiver: &Receiver, topics: &[&str]) -> Self {
        Self::with(cluster, json!({"url": receiver.url, "topics": topics})).await
    }

    async fn with(cluster: &Cluster, body: Value) -> Self {
        let CreatedWebhook { webhook, secret } = cluster.admin.post(WEBHOOKS, body).await.unwrap();
        Self { path: format!("{WEBHOOKS}/{}", webhook.id), secret }
    }

    /// Waits until it is so.
    async fn when(&self, cluster: &Cluster, holds: impl Fn(&Webhook) -> bool) -> Webhook {
        let mut found = None;
        until("the webhook is as expected", async || {
            let all: Vec<Webhook> =
                serde_json::from_value(cluster.admin.read(WEBHOOKS).await["webhooks"].take()).unwrap();
            found = all.into_iter().find(|it| self.path.ends_with(&format!("/{}", it.id)) && holds(it));
            found.is_some()
        })
        .await;
        found.unwrap()
    }

    async fn order(&self, cluster: &Cluster, verb: &str) -> Value {
        cluster.admin.send(&format!("{}/{verb}", self.path), json!({})).await.unwrap()
    }
}

fn publish(topic: &str, data: Value) -> Action {
    Action {
        operations: vec![Operation::Publish { topic: topic.into(), data: GameState(data) }],
        ..Action::default()
    }
}

async fn publish_numbers(server: &mut Server, numbers: Range<u64>) {
    server.commit(&Vec::from_iter(numbers.map(|number| publish("count", json!(number))))).await.unwrap();
}

fn numbers(calls: &[Call]) -> Vec<u64> {
    calls.iter().map(|call| call.json()["data"].as_u64().unwrap()).collect()
}
