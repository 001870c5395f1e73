//! Checks visit tokens against control's published keys.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hexshard_protocol::{Code, Refusal, VisitClaims};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use parking_lot::RwLock;
use serde::Deserialize;
use tokio::time::Instant;

use crate::control::{ControlApi, read_json};

/// Strangers can name any key, so they may cause no more than one fetch in this time.
const FETCH_GAP: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct Tokens {
    api: Arc<ControlApi>,
    validation: Validation,
    keys: RwLock<HashMap<String, DecodingKey>>,
    last_fetch: tokio::sync::Mutex<Option<Fetch>>,
}

#[derive(Clone, Copy)]
struct Fetch {
    started: Instant,
    succeeded: bool,
}

/// Read here because the library cannot tell an algorithm that it lacks, such as `none`, from rubbish.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
}

impl Tokens {
    pub(crate) fn new(api: Arc<ControlApi>) -> Self {
        let mut validation = Validation::new(Algorithm::EdDSA);
        validation.leeway = 0;
        // The directory checks the audience, and says more exactly what is wrong with it.
        validation.validate_aud = false;
        Self { api, validation, keys: RwLock::default(), last_fetch: Default::default() }
    }

    pub(super) async fn verify(&self, token: &str) -> Result<VisitClaims, Refusal> {
        let invalid = || Refusal::new(Code::TokenInvalid, "that is not a visit token; get one from a join");
        let header = read_header(token).ok_or_else(invalid)?;
        if header.alg != "EdDSA" {
            return Err(Refusal::new(Code::TokenAlgorithm, "a visit token must be signed with EdDSA"));
        }
        let kid = header.kid.ok_or_else(invalid)?;
        let is_known = self.keys.read().contains_key(&kid);
        if !is_known && !self.refresh().await {
            return Err(Refusal::new(
                Code::Unavailable,
                "control's keys cannot be fetched; try again shortly",
            ));
        }
        let key = self.keys.read().get(&kid).cloned().ok_or_else(invalid)?;
        match jsonwebtoken::decode(token, &key, &self.validation) {
            Ok(token) => Ok(token.claims),
            Err(error) if *error.kind() == ErrorKind::ExpiredSignature => {
                Err(Refusal::new(Code::TokenExpired, "the visit token has expired; join again"))
            }
            Err(_) => Err(invalid()),
        }
    }

    /// Waits for a fetch of the keys that began after this call, and says whether it succeeded.
    pub(crate) async fn refresh(&self) -> bool {
        let asked = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        match *last_fetch {
            Some(fetch) if fetch.started >= asked => return fetch.succeeded,
            Some(fetch) => tokio::time::sleep_until(fetch.started + FETCH_GAP).await,
            None => {}
        }
        let started = Instant::now();
        let fetched =
            read_json::<JwkSet>(self.api.get("/.well-known/jwks.json").timeout(FETCH_TIMEOUT)).await;
        match &fetched {
            Ok(set) => {
                let usable = set
                    .keys
                    .iter()
                    .filter_map(|jwk| Some((jwk.common.key_id.clone()?, DecodingKey::from_jwk(jwk).ok()?)));
                *self.keys.write() = usable.collect();
            }
            Err(error) => tracing::warn!(%error, "could not fetch control's keys"),
        }
        last_fetch.insert(Fetch { started, succeeded: fetched.is_ok() }).succeeded
    }
}

fn read_header(token: &str) -> Option<Header> {
    let (header, _) = token.split_once('.')?;
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(header).ok()?).ok()
}
