//! A logged-in player, and the routes that take their token.

use std::sync::Arc;

use bytes::Bytes;
use hexshard_protocol::api::{BlockList, ChunksRequest, Join, Login, Me, ServedChunk};
use hexshard_protocol::{PlayerId, ZoneId};
use hexshard_world::ChunkPos;
use reqwest::{Method, RequestBuilder};
use tokio::sync::Mutex;

use super::api::Api;
use super::reply::{json, send, unreadable};
use crate::config::Destination;
use crate::io::Failure;

/// Clones share the login, whose token is refreshed whenever the server refuses it.
#[derive(Clone)]
pub struct Account {
    api: Api,
    player_id: PlayerId,
    login: Arc<Mutex<Login>>,
}

impl Account {
    /// A new player with no password. The server makes up a name if there is none.
    pub async fn guest(api: &Api, name: Option<&str>) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.guest(name).await?))
    }

    pub async fn register(api: &Api, name: &str, password: &str) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.with_password("register", name, password).await?))
    }

    pub async fn login(api: &Api, name: &str, password: &str) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.with_password("login", name, password).await?))
    }

    /// Carries on from [`Self::tokens`].
    pub fn resume(api: &Api, login: Login) -> Self {
        Self { api: api.clone(), player_id: login.player_id, login: Arc::new(Mutex::new(login)) }
    }

    /// The current tokens. They are all that a guest has to come back with.
    pub async fn tokens(&self) -> Login {
        self.login.lock().await.clone()
    }

    pub fn player_id(&self) -> PlayerId {
        self.player_id
    }

    pub async fn me(&self) -> Result<Me, Failure> {
        json(&self.call(|api| api.request(Method::GET, "/api/me")).await?)
    }

    /// Takes a seat. [`crate::Client`] does this by itself.
    pub async fn join(&self, destination: impl Into<Destination>) -> Result<Join, Failure> {
        let path = destination.into().join_path();
        json(&self.call(|api| api.request(Method::GET, &path)).await?)
    }

    /// The zone's part of one chunk, as a list.
    pub async fn blocks(&self, zone: ZoneId, chunk: ChunkPos) -> Result<BlockList, Failure> {
        let path = format!("/api/zones/{zone}/blocks");
        let query = [("chunk_x", chunk.x), ("chunk_y", chunk.y), ("chunk_z", chunk.z)];
        json(&self.call(|api| api.request(Method::GET, &path).query(&query)).await?)
    }

    /// Whole chunks as they are stored, in as many requests as it takes.
    pub async fn chunks(&self, zone: ZoneId, chunks: &[ChunkPos]) -> Result<Vec<ServedChunk>, Failure> {
        let path = format!("/api/zones/{zone}/chunks");
        let mut served = Vec::with_capacity(chunks.len());
        for batch in chunks.chunks(ChunksRequest::MAX_CHUNKS) {
            let body = ChunksRequest { chunks: batch.to_vec() };
            let reply = self.call(|api| api.request(Method::POST, &path).json(&body)).await?;
            served.extend(ServedChunk::decode_all(&reply).map_err(unreadable)?);
        }
        Ok(served)
    }

    async fn call(&self, request: impl Fn(&Api) -> RequestBuilder) -> Result<Bytes, Failure> {
        let token = self.login.lock().await.token.clone();
        match send(request(&self.api).bearer_auth(&token)).await {
            Err(Failure::Refused(refusal)) if refusal.code.http_status() == 401 => {
                let token = self.token_after(&token).await?;
                send(request(&self.api).bearer_auth(token)).await
            }
            answer => answer,
        }
    }

    /// Calls that were refused together share one refresh.
    async fn token_after(&self, refused: &str) -> Result<String, Failure> {
        let mut login = self.login.lock().await;
        if login.token == refused {
            *login = self.api.refresh(login.refresh_token.clone()).await?;
        }
        Ok(login.token.clone())
    }
}
