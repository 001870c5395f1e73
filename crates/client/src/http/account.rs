//! A logged-in player, and the ways to call a route with their token.

use std::convert::identity;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hexshard_protocol::api::{BlockList, ChunksRequest, Join, Login, Me, ServedChunk};
use hexshard_protocol::{PlayerId, ZoneId};
use hexshard_world::ChunkPos;
use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::api::Api;
use super::paging::all_pages;
use super::reply::{json, unreadable};
use crate::config::Destination;
use crate::io::Failure;

const FILE_TIMEOUT: Duration = Duration::from_secs(600);

/// Clones share the login, whose token is refreshed whenever the server refuses it.
#[derive(Clone)]
pub struct Account {
    api: Api,
    player_id: PlayerId,
    login: Arc<Mutex<Login>>,
    retry_key: Option<Arc<str>>,
}

impl Account {
    /// A new player with no password. The server makes up a name if there is none.
    pub async fn guest(api: &Api, name: Option<&str>) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.guest(name).await?))
    }

    pub async fn register(api: &Api, name: &str, password: &str) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.register(name, password).await?))
    }

    pub async fn log_in(api: &Api, name: &str, password: &str) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.with_password(name, password, None).await?))
    }

    /// With the `device_token` of an earlier login's [`Self::tokens`], so that other people's wrong passwords do not
    /// hold this login back.
    pub async fn log_in_from_device(
        api: &Api,
        name: &str,
        password: &str,
        device_token: &str,
    ) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.with_password(name, password, Some(device_token)).await?))
    }

    /// With a JWT from the server's OIDC issuer. A subject's first login makes their account.
    pub async fn log_in_with_oidc(api: &Api, token: &str) -> Result<Self, Failure> {
        Ok(Self::resume(api, api.with_oidc(token).await?))
    }

    /// Carries on from [`Self::tokens`].
    pub fn resume(api: &Api, login: Login) -> Self {
        Self {
            api: api.clone(),
            player_id: login.player_id,
            login: Arc::new(Mutex::new(login)),
            retry_key: None,
        }
    }

    /// The current tokens. They are all that a guest has to come back with.
    pub async fn tokens(&self) -> Login {
        self.login.lock().await.clone()
    }

    /// Ends this login, for its clones too. A guest could never come back, and is refused.
    pub async fn log_out(&self) -> Result<(), Failure> {
        self.api.log_out(self.tokens().await.refresh_token).await
    }

    pub fn player_id(&self) -> PlayerId {
        self.player_id
    }

    /// A clone whose writes carry this `Idempotency-Key`. Use it for one write: however often that is
    /// repeated after a transient failure, it takes effect once.
    pub fn with_retry_key(&self, key: &str) -> Self {
        Self { retry_key: Some(key.into()), ..self.clone() }
    }

    pub async fn me(&self) -> Result<Me, Failure> {
        self.get("/api/me").await
    }

    /// Takes a seat. [`crate::Client`] does this by itself.
    pub async fn join(&self, destination: impl Into<Destination>) -> Result<Join, Failure> {
        self.get(&destination.into().join_path()).await
    }

    /// The zone's part of one chunk, as a list.
    pub async fn blocks(&self, zone: ZoneId, chunk: ChunkPos) -> Result<BlockList, Failure> {
        let query = [("chunk_x", chunk.x), ("chunk_y", chunk.y), ("chunk_z", chunk.z)];
        self.find(&format!("/api/zones/{zone}/blocks"), &query).await
    }

    /// Whole chunks as they are stored, in as many requests as it takes.
    pub async fn chunks(&self, zone: ZoneId, chunks: &[ChunkPos]) -> Result<Vec<ServedChunk>, Failure> {
        let path = format!("/api/zones/{zone}/chunks");
        let mut served = Vec::with_capacity(chunks.len());
        for batch in chunks.chunks(ChunksRequest::MAX_CHUNKS) {
            let body = ChunksRequest { chunks: batch.to_vec() };
            let reply = self.call(Method::POST, &path, |request| request.json(&body)).await?;
            served.extend(ServedChunk::decode_all(&reply).map_err(unreadable)?);
        }
        Ok(served)
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.ask(Method::GET, path).await
    }

    pub(super) async fn find<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<T, Failure> {
        json(&self.call(Method::GET, path, |request| request.query(query)).await?)
    }

    pub(super) async fn list<T: DeserializeOwned>(&self, path: &str, field: &str) -> Result<Vec<T>, Failure> {
        all_pages(field, |page| self.call(Method::GET, path, move |request| request.query(&[("page", page)])))
            .await
    }

    /// With no body.
    pub(super) async fn ask<T: DeserializeOwned>(&self, method: Method, path: &str) -> Result<T, Failure> {
        json(&self.call(method, path, identity).await?)
    }

    /// With no body, and nothing to learn from the reply.
    pub(super) async fn order(&self, method: Method, path: &str) -> Result<(), Failure> {
        self.call(method, path, identity).await.map(drop)
    }

    pub(super) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Failure> {
        json(&self.call(method, path, |request| request.json(body)).await?)
    }

    /// For a route whose reply replaces the tokens.
    pub(super) async fn renew(&self, path: &str, body: &impl Serialize) -> Result<(), Failure> {
        let login = self.write(Method::POST, path, body).await?;
        *self.login.lock().await = login;
        Ok(())
    }

    pub(super) async fn upload<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
        file: Bytes,
    ) -> Result<T, Failure> {
        let fill = |request: RequestBuilder| request.query(query).body(file.clone()).timeout(FILE_TIMEOUT);
        json(&self.call(Method::POST, path, fill).await?)
    }

    pub(super) async fn download(&self, path: &str) -> Result<Bytes, Failure> {
        self.call(Method::GET, path, |request| request.timeout(FILE_TIMEOUT)).await
    }

    pub(super) async fn call(
        &self,
        method: Method,
        path: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Bytes, Failure> {
        let request = |token: &str| {
            let request = fill(self.api.request(method.clone(), path)).bearer_auth(token);
            match &self.retry_key {
                Some(key) if method != Method::GET => request.header("idempotency-key", &**key),
                _ => request,
            }
        };
        let token = self.login.lock().await.token.clone();
        match self.api.send(request(&token)).await {
            Err(Failure::Refused(refusal)) if refusal.code.http_status() == 401 => {
                self.api.send(request(&self.token_after(&token).await?)).await
            }
            answer => answer,
        }
    }

    /// Calls that were refused together share one refresh.
    async fn token_after(&self, refused: &str) -> Result<String, Failure> {
        let mut login = self.login.lock().await;
        if login.token == refused {
            let renewed = self.api.refresh(login.refresh_token.clone()).await?;
            *login = Login { device_token: login.device_token.take(), ..renewed };
        }
        Ok(login.token.clone())
    }
}
