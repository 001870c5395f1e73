//! One request to a webhook's receiver, signed by the Standard Webhooks scheme.

use std::sync::OnceLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, Mac};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use sha2::Sha256;

use super::discord;
use crate::outbound::http;
use crate::store::durable::webhooks::{DeliveryRow, WebhookRow};
use crate::system::clock::Time;

/// Of a refusal's body.
const READ_BYTES: usize = 4096;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, Default)]
pub(super) struct FailedAttempt {
    /// For the operator. It has none of the URL's path or query.
    pub(super) cause: String,
    pub(super) status: Option<StatusCode>,
    /// How long the receiver has asked to be left alone.
    pub(super) retry_after: Option<Duration>,
}

impl From<String> for FailedAttempt {
    fn from(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }
}

/// The same on every attempt. The time keeps it apart from another cluster's.
pub(super) fn message_id(delivery: &DeliveryRow) -> String {
    format!("msg_{}_{}", delivery.at.0, delivery.number)
}

fn signature(secret: &[u8], id: &str, seconds: u64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
    let digest = mac.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes();
    format!("v1,{}", BASE64_STANDARD.encode(digest))
}

/// Each is made when it is first needed, as one for TLS reads the system's certificates.
#[derive(Default)]
pub(super) struct Clients {
    plain: OnceLock<Client>,
    tls: OnceLock<Client>,
}

impl Clients {
    fn client_for(&self, url: &Url) -> Result<&Client, String> {
        let kept = if url.scheme() == "http" { &self.plain } else { &self.tls };
        if let Some(client) = kept.get() {
            return Ok(client);
        }
        let client = http::client(url).build().map_err(http::explain)?;
        Ok(kept.get_or_init(|| client))
    }

    pub(super) async fn attempt(
        &self,
        webhook: &WebhookRow,
        delivery: &DeliveryRow,
        patience: Duration,
    ) -> Result<(), FailedAttempt> {
        let mut url = http::parse("a webhook's url", &webhook.url)?;
        discord::ask_for_confirmation(&mut url);
        let (id, seconds) = (message_id(delivery), Time::now().seconds());
        let request = (self.client_for(&url)?.post(url.clone()).timeout(patience))
            .header(CONTENT_TYPE, "application/json")
            .header(USER_AGENT, concat!("Hexshard/", env!("CARGO_PKG_VERSION")))
            .header("webhook-signature", signature(&webhook.secret, &id, seconds, &delivery.body))
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds);
        match request.body(delivery.body.clone()).send().await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(refusal(&url, response).await),
            Err(error) if error.is_timeout() => {
                Err(format!("the receiver did not answer within {patience:?}").into())
            }
            Err(error) => Err(format!("the receiver cannot be reached: {}", http::explain(error)).into()),
        }
    }
}

async fn refusal(url: &Url, mut response: Response) -> FailedAttempt {
    let (status, mut body) = (response.status(), Vec::new());
    let in_header = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.trim().parse().ok());
    while body.len() < READ_BYTES
        && let Ok(Some(piece)) = response.chunk().await
    {
        body.extend_from_slice(&piece);
    }
    // Discord gives a finer time here than in the header.
    let in_body = serde_json::from_slice::<Value>(&body).ok().and_then(|it| it.get("retry_after")?.as_f64());
    let retry_after = in_body.or(in_header).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());

    // A receiver may quote the address back.
    let mut text = String::from_utf8_lossy(&body).into_owned();
    for secret in [url.path(), url.query().unwrap_or_default()].into_iter().filter(|it| it.len() > 1) {
        text = text.replace(secret, "…");
    }
    let text = http::excerpt(text.trim());
    let cause = match text.as_str() {
        _ if status.is_redirection() => {
            format!("the receiver answered {status}, and no redirect is followed")
        }
        "" => format!("the receiver answered {status}"),
        text => format!("the receiver answered {status}: {text}"),
    };
    FailedAttempt {
        cause,
        status: Some(status),
        retry_after: retry_after.map(|it| it.min(LONGEST_RETRY_AFTER)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_standards_own_test_vector() {
        let secret = BASE64_STANDARD.decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let signed =
            signature(&secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#);
        assert_eq!(signed, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
