//! Finds an issuer's public keys, by way of its discovery document.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url};

use crate::outbound::causes::root_cause;

const PATIENCE: Duration = Duration::from_secs(5);
const DOCUMENT_BYTES: usize = 1 << 20;
const MOST_KEYS: usize = 100;

pub(super) struct Discovery {
    issuer: String,
    is_local: bool,
    client: reqwest::Client,
}

#[derive(Deserialize)]
struct Document {
    issuer: String,
    jwks_uri: String,
}

/// The keys stay unread, so that one of an unknown kind does not spoil the rest.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

pub(super) struct PublicKey {
    kid: Option<String>,
    algorithm: Option<String>,
    key: DecodingKey,
}

impl PublicKey {
    fn read(jwk: Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(jwk).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let is_sound = match key.family() {
            AlgorithmFamily::Hmac => false,
            AlgorithmFamily::Ed => key.try_get_as_bytes().is_ok_and(|bytes| bytes.len() == 32),
            AlgorithmFamily::Rsa | AlgorithmFamily::Ec => true,
        };
        let signs = jwk.common.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature);
        let algorithm = jwk.common.key_algorithm.map(|it| it.to_string());
        (is_sound && signs).then_some(Self { kid: jwk.common.key_id, algorithm, key })
    }

    /// The key, if it can have signed a token with this header.
    pub(super) fn fitting(&self, kid: Option<&str>, algorithm: Algorithm) -> Option<DecodingKey> {
        let fits = kid.is_none_or(|kid| self.kid.as_deref() == Some(kid))
            && self.key.family() == algorithm.family()
            && self.algorithm.as_ref().is_none_or(|own| own.parse().ok() == Some(algorithm));
        fits.then(|| self.key.clone())
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whoever could change the keys on their way could log in as anyone.
fn safe_url(text: &str, allows_local: bool) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| url.username().is_empty() && url.password().is_none())?;
    (url.scheme() == "https" || (url.scheme() == "http" && allows_local && is_local(&url))).then_some(url)
}

impl Discovery {
    pub(super) fn new(issuer: &str) -> Result<Self, String> {
        let rule = "oidc_issuer must be an https URL with no user or query, such as https://id.example.com";
        let url =
            safe_url(issuer, true).filter(|url| url.query().or(url.fragment()).is_none()).ok_or(rule)?;
        crate::outbound::tls::install_provider();
        let builder =
            reqwest::Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
        let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let client = if is_local(&url) { builder.no_proxy() } else { builder }.build();
        let client = client.map_err(|error| format!("cannot call oidc_issuer: {}", root_cause(&error)))?;
        Ok(Self { issuer: issuer.into(), is_local: is_local(&url), client })
    }

    pub(super) async fn keys(&self) -> Result<Vec<PublicKey>, String> {
        let place = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        let document: Document = self.get(&place).await.map_err(|cause| format!("{place}: {cause}"))?;
        if document.issuer != self.issuer {
            return Err(format!("it calls itself {:.200}: set oidc_issuer to exactly that", document.issuer));
        }
        let url = safe_url(&document.jwks_uri, self.is_local).ok_or("its jwks_uri is not an https URL")?;
        let set: KeySet = self.get(url.as_str()).await.map_err(|cause| format!("its jwks_uri: {cause}"))?;
        Ok(set.keys.into_iter().filter_map(PublicKey::read).take(MOST_KEYS).collect())
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, String> {
        let (mut reply, mut body) =
            (self.client.get(url).send().await.map_err(|error| root_cause(&error))?, Vec::new());
        if !reply.status().is_success() {
            return Err(format!("HTTP {}", reply.status()));
        }
        while let Some(piece) = reply.chunk().await.map_err(|error| root_cause(&error))? {
            body.extend_from_slice(&piece);
            if body.len() > DOCUMENT_BYTES {
                return Err(format!("the reply is over {DOCUMENT_BYTES} bytes"));
            }
        }
        serde_json::from_slice(&body).map_err(|_| "the reply is not the expected JSON".into())
    }
}
