//! The routes that need no login.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hexshard_protocol::WorldId;
use hexshard_protocol::api::{
    Credentials, GuestRequest, HexSummary, Login, OidcLogin, PasswordLogin, RefreshRequest, Tier, TierList,
    World, ZoneList, ZoneSearch,
};
use hexshard_world::Terrain;
use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failover::{BadUrl, Failover};
use super::paging::all_pages;
use super::reply::{as_no_answer, as_refusal, json, unreadable};
use crate::io::Failure;

/// A map may have tens of megabytes.
const MAP_TIMEOUT: Duration = Duration::from_secs(120);

/// One server's API. Clones share a pool of connections, so one serves any number of players.
#[derive(Clone)]
pub struct Api(Arc<Failover>);

impl Api {
    /// `url` may have a path, for a server behind a proxy: `https://example.com/game`.
    pub fn new(url: &str) -> Result<Self, BadUrl> {
        Self::any_of([url])
    }

    /// For a cluster with several `api` processes. It keeps to one URL until that cannot be reached or says
    /// `unavailable`, and then takes the next. The call that found it out goes there too if that cannot do
    /// anything twice: it never left, or is a read, or has a [retry key](crate::Account::with_retry_key).
    pub fn any_of(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, BadUrl> {
        Ok(Self(Arc::new(Failover::new(urls)?)))
    }

    /// Oldest first. Ask [`Self::world`] for one whose terrain is to make land.
    pub async fn worlds(&self) -> Result<Vec<World>, Failure> {
        self.list("/api/worlds", "worlds").await
    }

    /// With all of its terrain, which the list shortens, and with its map loaded.
    pub async fn world(&self, id: WorldId) -> Result<World, Failure> {
        let world: World = json(&self.send(self.request(Method::GET, &format!("/api/worlds/{id}"))).await?)?;
        self.load_map(&world.terrain).await?;
        Ok(world)
    }

    /// Fetches a designed terrain's map, unless this process holds it already. Other terrains need nothing.
    pub async fn load_map(&self, terrain: &Terrain) -> Result<(), Failure> {
        let Some(id) = terrain.missing_map() else { return Ok(()) };
        let request = self.request(Method::GET, &format!("/api/game/files/{id}")).timeout(MAP_TIMEOUT);
        let (file, terrain) = (self.send(request).await?, terrain.clone());
        let loaded =
            tokio::task::spawn_blocking(move || terrain.load_map(&file)).await.map_err(unreadable)?;
        loaded
            .map_err(|error| Failure::Unreachable(format!("the world's map {id} cannot be loaded: {error}")))
    }

    /// From the origin outwards.
    pub async fn hexes(&self, world: WorldId) -> Result<Vec<HexSummary>, Failure> {
        self.list(&format!("/api/worlds/{world}/hexes"), "hexes").await
    }

    /// The sizes in which zones are sold.
    pub async fn tiers(&self) -> Result<Vec<Tier>, Failure> {
        Ok(json::<TierList>(&self.send(self.request(Method::GET, "/api/tiers")).await?)?.tiers)
    }

    /// One page of the public zones. Pages count from 1.
    pub async fn zones(&self, search: &ZoneSearch, page: u64) -> Result<ZoneList, Failure> {
        json(
            &self
                .send(self.request(Method::GET, "/api/zones").query(search).query(&[("page", page)]))
                .await?,
        )
    }

    pub(super) async fn list<T: DeserializeOwned>(&self, path: &str, field: &str) -> Result<Vec<T>, Failure> {
        all_pages(field, |page| self.send(self.request(Method::GET, path).query(&[("page", page)]))).await
    }

    pub(super) async fn guest(&self, name: Option<&str>) -> Result<Login, Failure> {
        self.log_in("guest", &GuestRequest { name: name.map(Into::into) }).await
    }

    pub(super) async fn register(&self, name: &str, password: &str) -> Result<Login, Failure> {
        self.log_in("register", &Credentials { name: name.into(), password: password.into() }).await
    }

    pub(super) async fn with_password(
        &self,
        name: &str,
        password: &str,
        device_token: Option<&str>,
    ) -> Result<Login, Failure> {
        let device_token = device_token.map(Into::into);
        self.log_in("login", &PasswordLogin { name: name.into(), password: password.into(), device_token })
            .await
    }

    pub(super) async fn with_oidc(&self, token: &str) -> Result<Login, Failure> {
        self.log_in("oidc", &OidcLogin { token: token.into() }).await
    }

    pub(super) async fn refresh(&self, refresh_token: String) -> Result<Login, Failure> {
        self.log_in("refresh", &RefreshRequest { refresh_token }).await
    }

    pub(super) async fn log_out(&self, refresh_token: String) -> Result<(), Failure> {
        let request = self.request(Method::POST, "/api/auth/logout").json(&RefreshRequest { refresh_token });
        self.send(request).await.map(drop)
    }

    async fn log_in(&self, route: &str, body: &impl Serialize) -> Result<Login, Failure> {
        json(&self.send(self.request(Method::POST, &format!("/api/auth/{route}")).json(body)).await?)
    }

    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.0.request(method, path)
    }

    /// For a stream, which goes to the URL that is answering now and is not sent again.
    pub(super) fn request_in_use(&self, method: Method, path: &str) -> RequestBuilder {
        self.0.request_in_use(method, path)
    }

    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Bytes, Failure> {
        self.0.send(request, as_refusal).await
    }

    /// For a caller who acts on a refusal as proof that nothing was done, which only control can give.
    pub(super) async fn send_for_outcome(&self, request: RequestBuilder) -> Result<Bytes, Failure> {
        self.0.send(request, as_no_answer).await
    }
}
