//! The admin routes that commands call.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use hexshard_node::{BaseUrl, http_client};
use hexshard_protocol::{Code, NodeId, Refusal};
use reqwest::{Client, RequestBuilder, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(super) struct Admin {
    client: Client,
    url: BaseUrl,
    key: String,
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
        Ok(Self { client: http_client(&url)?, url, key })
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

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let url = &self.url;
        let response = request.bearer_auth(&self.key).timeout(Duration::from_secs(10)).send().await;
        let response = response
            .map_err(|error| anyhow!("cannot reach control at {url}: {}", anyhow!(error).root_cause()))?;
        let foreign = || format!("{url} does not answer like Hexshard's control; check --url");
        if response.status().is_success() {
            return response.json().await.ok().with_context(foreign);
        }
        let refusal: Refusal = response.json().await.ok().with_context(foreign)?;
        match refusal.code {
            Code::Unauthorized | Code::Forbidden => bail!("control at {url} does not accept this admin key"),
            _ => bail!(refusal),
        }
    }
}
