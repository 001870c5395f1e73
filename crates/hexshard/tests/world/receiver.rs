//! A webhook's receiver, on loopback.

use std::sync::Arc;

use axum::routing::post;
use axum::{Json, Router};
use hexshard_testbed::{Cluster, eventually};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) struct Receiver {
    events: Arc<Mutex<Vec<Value>>>,
}

impl Receiver {
    pub(crate) async fn subscribe(cluster: &Cluster, topics: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let events = Arc::<Mutex<Vec<Value>>>::default();
        let log = events.clone();
        let router = Router::new().route("/", post(async move |Json(event)| log.lock().push(event)));
        tokio::spawn(axum::serve(listener, router).into_future());
        cluster.admin.post::<Value>("/api/admin/webhooks", json!({ "url": url, "topics": topics })).await;
        Self { events }
    }

    /// Waits for that many bodies.
    pub(crate) async fn first(&self, count: usize) -> Vec<Value> {
        eventually("events to reach the webhook", async || self.events.lock().get(..count).map(Vec::from))
            .await
    }
}
