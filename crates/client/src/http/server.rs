//! The routes of a zone's server, which take the server key.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{ControlEvent, Manifest};
use hexshard_protocol::{EventLines, ServerId};
use hexshard_world::Terrain;
use reqwest::{Method, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::api::Api;
use super::reply::{json, unreachable};
use crate::io::Failure;

/// Control sends a comment every two seconds, so a stream this quiet has died without a word.
const SILENCE: Duration = Duration::from_secs(10);
const STREAM_LIFE: Duration = Duration::from_secs(3600);

/// The server API, as `docs/server-api.md` has it.
#[derive(Clone)]
pub struct ServerApi {
    api: Api,
    key: Arc<str>,
}

impl ServerApi {
    pub fn new(api: &Api, server_key: &str) -> Self {
        Self { api: api.clone(), key: server_key.trim().into() }
    }

    /// Calls a route under `/api/zones/servers/` once. Calls with one `retry_key` take effect once.
    /// A proxy's own error is `Unreachable`, whatever its status: it says nothing of an earlier try.
    pub async fn post<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &impl Serialize,
        retry_key: &str,
    ) -> Result<T, Failure> {
        let request = self.api.request(Method::POST, &format!("/api/zones/servers/{route}"));
        let request = request.bearer_auth(&self.key).header("idempotency-key", retry_key).json(body);
        json(&self.api.send_for_outcome(request).await?)
    }

    pub async fn game_in(&self, zone: ZoneId) -> Result<Manifest, Failure> {
        Ok(self.api.game_in(zone).await?.manifest)
    }

    /// As [`Api::load_map`], for the terrain that `load` gives.
    pub async fn load_map(&self, terrain: &Terrain) -> Result<(), Failure> {
        self.api.load_map(terrain).await
    }

    pub async fn events(&self, server: ServerId) -> Result<ControlEvents, Failure> {
        let request = self.api.request_in_use(Method::GET, "/api/events").query(&[("server_id", server)]);
        let response = request.bearer_auth(&self.key).timeout(STREAM_LIFE).send().await;
        let response = response.and_then(Response::error_for_status).map_err(unreachable)?;
        Ok(ControlEvents { response, lines: EventLines::default() })
    }
}

/// A server's stream of events, which only say when it is worth asking control.
pub struct ControlEvents {
    response: Response,
    lines: EventLines,
}

impl ControlEvents {
    /// What has come since the last call, or `None` once the stream has ended.
    pub async fn next(&mut self) -> Option<Vec<ControlEvent>> {
        let bytes = tokio::time::timeout(SILENCE, self.response.chunk()).await.ok()?.ok()??;
        self.lines.read(&bytes)
    }
}
