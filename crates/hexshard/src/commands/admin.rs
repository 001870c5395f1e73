//! The routes that commands call.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use hexshard_node::{BaseUrl, http_client};
use hexshard_protocol::api::Imported;
use hexshard_protocol::{Code, NodeId, Refusal, ZoneId};
use hexshard_world::BlockPos;
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Client, RequestBuilder, Response, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(super) struct Admin {
    client: Client,
    url: BaseUrl,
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

impl Admin {
    pub(super) fn new(url: BaseUrl, key: String) -> anyhow::Result<Self> {
        Ok(Self { client: http_client(&url)?, url, key, is_admin: true })
    }

    /// For the routes that also take a player's token.
    pub(super) fn with_token(url: BaseUrl, token: String) -> anyhow::Result<Self> {
        Ok(Self { is_admin: false, ..Self::new(url, token)? })
    }

    pub(super) async fn nodes(&self) -> anyhow::Result<Vec<ListedNode>> {
        #[derive(Deserialize)]
        struct Page {
            nodes: Vec<ListedNode>,
            pagination: hexshard_protocol::api::Pagination,
        }

        let mut nodes = Vec::new();
        for number in 1.. {
            let request = self.client.get(self.url.join("/api/admin/nodes")).query(&[("page", number)]);
            let page: Page = self.call(request).await?;
            nodes.extend(page.nodes);
            if number >= page.pagination.pages {
                break;
            }
        }
        Ok(nodes)
    }

    pub(super) async fn drain(&self, name: &str) -> anyhow::Result<ListedNode> {
        let mut url = Url::parse(&self.url.join("/api/admin/nodes"))?;
        url.path_segments_mut().map_err(|()| anyhow!("{} has no path", self.url))?.extend([name, "drain"]);
        self.call(self.client.post(url)).await
    }

    /// Waits for as long as the file takes to go and control to place it.
    pub(super) async fn import(
        &self,
        zone: ZoneId,
        at: BlockPos,
        file: Body,
        bytes: u64,
    ) -> anyhow::Result<Imported> {
        let request = self.client.post(self.url.join(&format!("/api/zones/{zone}/import")));
        let request = request.query(&[("at", format!("{},{},{}", at.x, at.y, at.z))]);
        let response = self.send(request.header(CONTENT_LENGTH, bytes).body(file)).await?;
        response.json().await.ok().with_context(|| self.foreign())
    }

    pub(super) async fn export(&self, zone: ZoneId) -> anyhow::Result<Response> {
        self.send(self.client.get(self.url.join(&format!("/api/zones/{zone}/export")))).await
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let response = self.send(request.timeout(Duration::from_secs(10))).await?;
        response.json().await.ok().with_context(|| self.foreign())
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let url = &self.url;
        let response = request.bearer_auth(&self.key).send().await;
        let response = response
            .map_err(|error| anyhow!("cannot reach control at {url}: {}", anyhow!(error).root_cause()))?;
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
        format!("{} does not answer like Hexshard's control; check --url", self.url)
    }
}
