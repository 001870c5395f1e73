//! The routes that need no login.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::WorldId;
use hexshard_protocol::api::{
    Credentials, GuestRequest, HexSummary, Login, RefreshRequest, Tier, TierList, World, ZoneList, ZoneSearch,
};
use reqwest::{Method, RequestBuilder, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::paging::all_pages;
use super::reply::{json, send};
use crate::io::Failure;
use crate::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const CALL_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_IDLE_CONNECTIONS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("that is not a server's URL, such as http://127.0.0.1:7700: {0}")]
pub struct BadUrl(String);

/// One server's API. Clones share a pool of connections, so one serves any number of players.
#[derive(Clone)]
pub struct Api {
    /// With no slash at its end.
    base: Arc<str>,
    http: reqwest::Client,
}

impl Api {
    /// `url` may have a path, for a server behind a proxy: `https://example.com/game`.
    pub fn new(url: &str) -> Result<Self, BadUrl> {
        let url = Url::parse(url).map_err(|error| BadUrl(error.to_string()))?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(BadUrl("it has a query or a fragment".into()));
        }
        tls::install_provider();
        let builder = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
            .redirect(reqwest::redirect::Policy::none());
        let builder = match url.scheme() {
            "http" => builder.tls_certs_only([]),
            "https" => builder.tls_backend_preconfigured(rustls::ClientConfig::clone(&tls::config())),
            _ => return Err(BadUrl("it starts with neither http:// nor https://".into())),
        };
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let http = if is_local { builder.no_proxy() } else { builder }.build();
        let http = http.map_err(|error| BadUrl(error.to_string()))?;
        Ok(Self { base: url.as_str().trim_end_matches('/').into(), http })
    }

    /// Oldest first.
    pub async fn worlds(&self) -> Result<Vec<World>, Failure> {
        self.list("/api/worlds", "worlds").await
    }

    /// From the origin outwards.
    pub async fn hexes(&self, world: WorldId) -> Result<Vec<HexSummary>, Failure> {
        self.list(&format!("/api/worlds/{world}/hexes"), "hexes").await
    }

    /// The sizes in which zones are sold.
    pub async fn tiers(&self) -> Result<Vec<Tier>, Failure> {
        Ok(json::<TierList>(&send(self.request(Method::GET, "/api/tiers")).await?)?.tiers)
    }

    /// One page of the public zones. Pages count from 1.
    pub async fn zones(&self, search: &ZoneSearch, page: u64) -> Result<ZoneList, Failure> {
        json(&send(self.request(Method::GET, "/api/zones").query(search).query(&[("page", page)])).await?)
    }

    async fn list<T: DeserializeOwned>(&self, path: &str, field: &str) -> Result<Vec<T>, Failure> {
        all_pages(field, |page| send(self.request(Method::GET, path).query(&[("page", page)]))).await
    }

    pub(super) async fn guest(&self, name: Option<&str>) -> Result<Login, Failure> {
        self.log_in("guest", &GuestRequest { name: name.map(Into::into) }).await
    }

    pub(super) async fn with_password(
        &self,
        route: &str,
        name: &str,
        password: &str,
    ) -> Result<Login, Failure> {
        self.log_in(route, &Credentials { name: name.into(), password: password.into() }).await
    }

    pub(super) async fn refresh(&self, refresh_token: String) -> Result<Login, Failure> {
        self.log_in("refresh", &RefreshRequest { refresh_token }).await
    }

    async fn log_in(&self, route: &str, body: &impl Serialize) -> Result<Login, Failure> {
        json(&send(self.request(Method::POST, &format!("/api/auth/{route}")).json(body)).await?)
    }

    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base))
    }
}
