//! Sends each request to whichever of the API's URLs is answering.

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use hexshard_protocol::Code;
use reqwest::{Method, RequestBuilder, Url};

use super::reply::{Foreign, body, unreachable};
use crate::io::Failure;
use crate::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const CALL_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_IDLE_CONNECTIONS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("that is not a server's URL, such as http://127.0.0.1:7700: {0}")]
pub struct BadUrl(String);

/// It keeps to one URL until that fails, and then takes the next.
pub(super) struct Failover {
    targets: Vec<Target>,
    current: AtomicUsize,
}

struct Target {
    /// With no slash at its end.
    base: String,
    http: reqwest::Client,
}

impl Target {
    fn new(url: &str) -> Result<Self, BadUrl> {
        let url = Url::parse(url).map_err(|error| BadUrl(error.to_string()))?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(BadUrl("it has a query or a fragment".into()));
        }
        let http = http_client(&url)?;
        Ok(Self { base: url.as_str().trim_end_matches('/').into(), http })
    }
}

/// One that is fit for this URL's scheme and host.
pub(crate) fn http_client(url: &Url) -> Result<reqwest::Client, BadUrl> {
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
    http.map_err(|error| BadUrl(error.to_string()))
}

impl Failover {
    pub(super) fn new(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, BadUrl> {
        let targets: Vec<_> =
            urls.into_iter().map(|url| Target::new(url.as_ref())).collect::<Result<_, _>>()?;
        if targets.is_empty() {
            return Err(BadUrl("the list of URLs is empty".into()));
        }
        Ok(Self { targets, current: AtomicUsize::new(0) })
    }

    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.targets[0].http.request(method, format!("{}{path}", self.targets[0].base))
    }

    pub(super) fn request_in_use(&self, method: Method, path: &str) -> RequestBuilder {
        let Target { base, http } = &self.targets[self.current.load(Relaxed)];
        http.request(method, format!("{base}{path}"))
    }

    pub(super) async fn send(&self, request: RequestBuilder, foreign: Foreign) -> Result<Bytes, Failure> {
        let mut request = request.build().map_err(unreachable)?;
        let path = request.url().as_str().get(self.targets[0].base.len()..).unwrap_or_default().to_owned();
        let is_repeatable =
            request.method() == Method::GET || request.headers().contains_key("idempotency-key");
        let first = self.current.load(Relaxed);
        let mut at = first;
        loop {
            let (Target { base, http }, next) = (&self.targets[at], (at + 1) % self.targets.len());
            let copy = if next == first { None } else { request.try_clone() };
            if let Ok(url) = Url::parse(&format!("{base}{path}")) {
                *request.url_mut() = url;
            }
            let response = http.execute(request).await;
            let never_left = response.as_ref().is_err_and(reqwest::Error::is_connect);
            let failure = match body(response, foreign).await {
                Err(Failure::Refused(refusal)) if refusal.code != Code::Unavailable => {
                    return Err(Failure::Refused(refusal));
                }
                Err(failure) => failure,
                Ok(body) => return Ok(body),
            };
            // Requests that fail together move on by one.
            self.current.compare_exchange(at, next, Relaxed, Relaxed).ok();
            (request, at) = (copy.filter(|_| is_repeatable || never_left).ok_or(failure)?, next);
        }
    }
}
