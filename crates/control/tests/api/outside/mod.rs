//! The server API as an outside engine meets it.

mod agones;
mod claims;
mod draining;
mod handoff;
mod manual;
mod messages;
mod platform;
mod starting;

use hexshard_control::ControlSettings;
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Claimed, Hosting, Redeemed};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::harness::*;

async fn external(adjust: impl FnOnce(&mut ControlSettings)) -> Cluster {
    Cluster::with(|settings| {
        settings.first_world.hosting = Hosting::External;
        settings.starts.control_url = Some("http://127.0.0.1:9".into());
        settings.starts.timeout = PATIENCE * 9;
        adjust(settings);
    })
    .await
}

async fn call<T: DeserializeOwned>(cluster: &Cluster, verb: &str, body: Value) -> ApiResult<T> {
    cluster.servers.post(&format!("/api/zones/servers/{verb}"), body).await
}

async fn claim(cluster: &Cluster, zone: ZoneId) -> Claimed {
    call(cluster, "claim", json!({"zone_id": zone})).await.unwrap()
}

async fn redeem(server: &Server, token: &str) -> ApiResult<Redeemed> {
    server.call("redeem", json!({"visit_token": token, "attempt": format!("at {}", server.id)})).await
}

/// Waits until the operator has been told why the zone's server did not start.
async fn reported(cluster: &Cluster, zone: ZoneId) -> String {
    let mut reason = None;
    until("a failed start is reported", async || {
        let log = cluster.admin.read("/api/admin/log").await;
        let mut entries = log["entries"].as_array().unwrap().iter();
        let entry = entries.find(|it| it["action"] == "start_failed" && it["target"] == zone.to_string());
        reason = entry.map(|entry| entry["detail"].as_str().unwrap().to_owned());
        reason.is_some()
    })
    .await;
    reason.unwrap()
}
