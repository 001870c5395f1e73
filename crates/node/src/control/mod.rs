//! The node's side of control's public HTTP API.

mod calls;
mod events;

use std::error::Error;
use std::time::Duration;

use axum::body::Bytes;
use hexshard_protocol::api::Deregistration;
use hexshard_protocol::{Code, Refusal, ServerId};
use reqwest::{Client, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::calls::Calls;
use crate::address::BaseUrl;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ControlError {
    /// A 4xx status: nothing was done.
    #[error("{0}")]
    Refused(Refusal),
    /// The request may or may not have taken effect.
    #[error("{0}")]
    Unanswered(String),
    /// Whatever answered does not speak this API.
    #[error("{0}")]
    Foreign(String),
}

impl ControlError {
    pub(crate) fn code(&self) -> Option<Code> {
        match self {
            Self::Refused(refusal) => Some(refusal.code),
            Self::Unanswered(_) | Self::Foreign(_) => None,
        }
    }
}

impl From<reqwest::Error> for ControlError {
    fn from(error: reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self::Unanswered(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

/// A client for the process at `url`, which goes through no proxy and follows no redirect.
pub fn http_client(url: &BaseUrl) -> reqwest::Result<Client> {
    // Fails only if a provider is installed already.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(3))
        .pool_idle_timeout(Duration::from_secs(15));
    // Plain HTTP must work on a machine that has no root certificates.
    if url.is_secure() { builder } else { builder.tls_certs_only([]) }.build()
}

#[derive(Clone)]
pub(crate) struct ControlApi {
    client: Client,
    url: BaseUrl,
    key: String,
}

impl ControlApi {
    pub(crate) fn new(url: BaseUrl, key: String) -> reqwest::Result<Self> {
        Ok(Self { client: http_client(&url)?, url, key })
    }

    pub(crate) fn url(&self) -> &BaseUrl {
        &self.url
    }

    pub(crate) fn get(&self, route: &str) -> RequestBuilder {
        self.client.get(self.url.join(route)).bearer_auth(&self.key)
    }

    pub(crate) fn post(&self, route: &str, body: &impl Serialize, timeout: Duration) -> RequestBuilder {
        self.client.post(self.url.join(route)).bearer_auth(&self.key).json(body).timeout(timeout)
    }

    /// Tries once: a server that heartbeats no longer list goes offline by itself, only later.
    pub(crate) async fn deregister_server(&self, server_id: ServerId) {
        let body = Deregistration { server_id, only_if_empty: false };
        let request = self.post("/api/zones/servers/deregister", &body, Duration::from_secs(2));
        if let Err(error) = read(request).await {
            tracing::warn!(server = %server_id, %error, "could not deregister a server");
        }
    }
}

pub(crate) async fn read_json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, ControlError> {
    serde_json::from_slice(&read(request).await?).map_err(|error| {
        // The error's own text may quote the reply, which may hold a token.
        ControlError::Foreign(format!("the reply is not the expected JSON at column {}", error.column()))
    })
}

pub(crate) async fn read(request: RequestBuilder) -> Result<Bytes, ControlError> {
    Ok(send(request).await?.bytes().await?)
}

async fn send(request: RequestBuilder) -> Result<Response, ControlError> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    Err(match serde_json::from_slice::<Refusal>(&response.bytes().await?) {
        Ok(refusal) if status.is_client_error() => ControlError::Refused(refusal),
        Ok(refusal) => ControlError::Unanswered(refusal.to_string()),
        Err(_) if status.is_server_error() => ControlError::Unanswered(format!("HTTP {status}")),
        Err(_) => ControlError::Foreign(format!("HTTP {status}")),
    })
}
