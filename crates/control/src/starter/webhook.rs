//! Starting a server by a signed call to the operator's own service.

use hmac::{Hmac, Mac};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Url};
use serde_json::json;
use sha2::Sha256;

use super::Start;
use crate::outbound::http;
use crate::settings::{Secret, StartSettings};
use crate::system::clock::Time;

const SECRET_BYTES: usize = 16;

pub(super) struct Webhook {
    client: Client,
    url: Url,
    signer: Hmac<Sha256>,
}

impl Webhook {
    pub(super) fn new(url: &Secret, settings: &StartSettings) -> Result<Self, String> {
        let url = http::parse("start_webhook", url.expose())?;
        let secret =
            settings.webhook_secret.as_ref().map(Secret::expose).filter(|it| it.len() >= SECRET_BYTES);
        let signer =
            secret.and_then(|secret| Hmac::new_from_slice(secret.as_bytes()).ok()).ok_or_else(|| {
                format!("start_webhook needs a start_webhook_secret of at least {SECRET_BYTES} characters")
            })?;
        let client =
            http::client(&url).build().map_err(|it| format!("start_webhook: {}", http::explain(it)))?;
        Ok(Self { client, url, signer })
    }

    /// The time is signed too, so that a recorded call cannot be used later.
    pub(super) async fn call(&self, start: &Start, control_url: &str) -> Result<(), String> {
        let Start { zone_id, claim_id, max_players, .. } = start;
        let body =
            json!({"zone_id": zone_id, "claim_id": claim_id, "max_players": max_players, "url": control_url});
        let (body, time) = (body.to_string(), Time::now().seconds());
        let signature = self.signer.clone().chain_update(format!("{time}.{body}")).finalize().into_bytes();
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        let request =
            request.header("hexshard-timestamp", time).header("hexshard-signature", format!("{signature:x}"));
        http::send("the webhook", request.body(body)).await.map(drop)
    }
}
