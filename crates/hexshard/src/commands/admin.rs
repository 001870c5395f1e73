//! The routes that commands call.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, bail};
use hexshard_node::{ControlUrls, Failover};
use hexshard_protocol::api::{FileIds, GameBundle, Imported, Published};
use hexshard_protocol::{Code, NodeId, Refusal, WorldId, ZoneId};
use hexshard_world::BlockPos;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Method, RequestBuilder, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub(crate) enum ImportTarget {
    Zone(ZoneId),
    World { id: WorldId, clears: bool },
}

pub(super) struct Admin {
    control: Failover,
    urls: ControlUrls,
    key: String,
    is_admin: bool,
}

#[derive(Deserialize)]
pub(super) struct ListedNode {
    pub(super) id: NodeId,
    pub(super) draining: bool,
    pub(super) zones: Vec<String>,
    pub(super) players: u64,
}

/// The query of `PUT /api/admin/game`.
#[derive(serde::Serialize)]
pub(crate) struct Succession {
    pub(crate) replace: Option<String>,
    pub(crate) add: bool,
}

impl Admin {
    pub(super) fn new(urls: ControlUrls, key: String) -> anyhow::Result<Self> {
        Ok(Self { control: Failover::new(urls.clone())?, urls, key, is_admin: true })
    }

    /// For the routes that also take a player's token.
    pub(super) fn with_token(urls: ControlUrls, token: String) -> anyhow::Result<Self> {
        Ok(Self { is_admin: false, ..Self::new(urls, token)? })
    }

    pub(super) async fn nodes(&self) -> anyhow::Result<Vec<ListedNode>> {
        #[derive(Deserialize)]
        struct Page {
            nodes: Vec<ListedNode>,
            pagination: hexshard_protocol::api::Pagination,
        }

        let mut nodes = Vec::new();
        for number in 1.. {
            let request = self.control.request(Method::GET, "/api/admin/nodes").query(&[("page", number)]);
            let page: Page = self.call(request).await?;
            nodes.extend(page.nodes);
            if number >= page.pagination.pages {
                break;
            }
        }
        Ok(nodes)
    }

    pub(super) async fn drain(&self, name: &str) -> anyhow::Result<ListedNode> {
        let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
        self.call(self.control.request(Method::POST, &format!("/api/admin/nodes/{name}/drain"))).await
    }

    /// Uploads the files that control lacks, and then the rest.
    pub(super) async fn publish(
        &self,
        bundle: &GameBundle,
        succession: &Succession,
    ) -> anyhow::Result<Published> {
        let paths = BTreeMap::from_iter(bundle.files().map(|(path, file)| (&file.id, path)));
        let listed = FileIds { ids: paths.keys().copied().cloned().collect() };
        let request = self.control.request(Method::POST, "/api/admin/game/files/missing").json(&listed);
        let missing: FileIds = self.send(request).await?.json().await.ok().with_context(|| self.foreign())?;
        for (id, content) in bundle.contents.0.iter().filter(|(id, _)| missing.ids.contains(id)) {
            let request = self.control.request(Method::PUT, &format!("/api/admin/game/files/{id}"));
            self.send(request.body(content.to_vec()))
                .await
                .with_context(|| format!("cannot upload {}", paths[id]))?;
        }
        let request = self.control.request(Method::PUT, "/api/admin/game").query(succession);
        let response = self.send(request.json(bundle)).await?;
        response.json().await.ok().with_context(|| self.foreign())
    }

    /// Waits for as long as the file takes to go and control to place it.
    pub(super) async fn import(
        &self,
        target: ImportTarget,
        at: BlockPos,
        file: Body,
        bytes: u64,
    ) -> anyhow::Result<Imported> {
        // The file can be sent only once, so a read first finds a process that is ready.
        self.control.send(self.control.request(Method::GET, "/readyz").timeout(TIMEOUT)).await.ok();
        let route = match target {
            ImportTarget::Zone(zone) => format!("/api/zones/{zone}/import"),
            ImportTarget::World { id, clears } => format!("/api/admin/worlds/{id}/import?clear={clears}"),
        };
        let request = self.control.request(Method::POST, &route);
        let request = request.query(&[("at", format!("{},{},{}", at.x, at.y, at.z))]);
        let response = self.send(request.header(CONTENT_LENGTH, bytes).body(file)).await?;
        response.json().await.ok().with_context(|| self.foreign())
    }

    pub(super) async fn export(&self, zone: ZoneId) -> anyhow::Result<Response> {
        self.send(self.control.request(Method::GET, &format!("/api/zones/{zone}/export"))).await
    }

    /// It takes effect once, even if it has to be sent to a second process.
    pub(super) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        self.control.request(method, route).header("idempotency-key", format!("{now}-{}", std::process::id()))
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let response = self.send(request.timeout(TIMEOUT)).await?;
        response.json().await.ok().with_context(|| self.foreign())
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let response = self.control.send(request.bearer_auth(&self.key)).await;
        let (urls, url) = (&self.urls, self.control.url());
        let response = response.map_err(|error| {
            let cause = anyhow!(error).root_cause().to_string();
            anyhow!("cannot reach control at {urls}: {cause}{}", certificate_advice(&cause))
        })?;
        if response.status().is_success() {
            return Ok(response);
        }
        let refusal: Refusal = response.json().await.ok().with_context(|| self.foreign())?;
        match refusal.code {
            Code::Unauthorized | Code::Forbidden if self.is_admin => {
                bail!("control at {url} does not accept this admin key")
            }
            _ => bail!(refusal),
        }
    }

    pub(super) fn foreign(&self) -> String {
        format!("{} does not answer like Hexshard's control; check --url", self.control.url())
    }
}

/// The TLS library's errors reach here as text alone.
fn certificate_advice(cause: &str) -> &'static str {
    if cause.contains("CaUsedAsEndEntity") {
        "; its certificate is an authority's own, so make one with basicConstraints=CA:FALSE"
    } else if cause.contains("UnknownIssuer") || cause.contains("BadSignature") {
        "; to trust a private authority, name its certificate in SSL_CERT_FILE"
    } else {
        ""
    }
}
