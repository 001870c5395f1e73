//! Checks JWTs from the studio's own OpenID Connect issuer.

mod discovery;

use std::time::Duration;

use hexshard_protocol::{Code, Refusal};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use parking_lot::RwLock;
use serde_json::{Map, Value};

use self::discovery::{Discovery, PublicKey};
use crate::auth::tokens::Header;
use crate::outbound::refetch::Refetch;
use crate::refusals::{ServiceResult, refuse};
use crate::settings::OidcSettings;
use crate::store::durable::keys::Identity;

/// Strangers can name any key, so they may cause no more than one fetch in this time.
const FETCH_GAP: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(5);
const TOKEN_BYTES: usize = 16 << 10;
/// As the standard says.
const SUBJECT_BYTES: usize = 255;

pub(crate) struct Issuer {
    url: String,
    settings: OidcSettings,
    algorithms: Vec<Algorithm>,
    discovery: Discovery,
    refetch: Refetch,
    known: RwLock<Known>,
}

#[derive(Default)]
struct Known {
    /// From the last fetch that succeeded.
    keys: Vec<PublicKey>,
    /// Why the latest failed.
    failure: Option<String>,
}

/// The user whom a valid token names.
pub(crate) struct Vouched {
    pub(crate) identity: Identity,
    pub(crate) name: Option<String>,
}

fn refused(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(Code::Unauthorized, format!("the token is refused: {why}"))
}

impl Issuer {
    /// Nothing if no issuer is set. It does not call the issuer, whose absence should not stop a start.
    pub(crate) fn new(settings: &OidcSettings) -> Result<Option<Self>, String> {
        let Some((url, algorithms)) = settings.check()? else { return Ok(None) };
        let (discovery, refetch) = (Discovery::new(&url)?, Refetch::new(FETCH_GAP));
        Ok(Some(Self {
            url,
            settings: settings.clone(),
            algorithms,
            discovery,
            refetch,
            known: RwLock::default(),
        }))
    }

    /// Whether the latest fetch of its keys succeeded.
    pub(crate) fn is_up(&self) -> bool {
        let known = self.known.read();
        known.failure.is_none() && !known.keys.is_empty()
    }

    /// Keeps the keys fresh, so that one that the issuer withdraws stops working.
    pub(crate) async fn follow(&self) {
        loop {
            let refresh = self.settings.refresh;
            tokio::time::sleep(if self.fetch().await { refresh } else { RETRY.min(refresh) }).await;
        }
    }

    async fn fetch(&self) -> bool {
        let fetching = async {
            let fetched = self.discovery.keys().await;
            let mut known = self.known.write();
            match fetched {
                Ok(keys) => *known = Known { keys, failure: None },
                Err(cause) if known.failure.as_ref() != Some(&cause) => {
                    tracing::warn!(issuer = self.url, cause, "cannot fetch the OIDC issuer's keys");
                    known.failure = Some(cause);
                }
                Err(_) => {}
            }
            known.failure.is_none()
        };
        self.refetch.run(fetching).await
    }

    pub(crate) async fn verify(&self, token: &str) -> ServiceResult<Vouched> {
        if token.len() > TOKEN_BYTES {
            return refuse(Code::TooLarge, format!("a token has at most {TOKEN_BYTES} bytes"));
        }
        let header = Header::of(token).ok_or_else(|| refused("it is not a JWT"))?;
        let algorithm = header.alg.parse().ok().filter(|it| self.algorithms.contains(it));
        let algorithm = algorithm
            .ok_or_else(|| refused(format_args!("its algorithm is not one of {:?}", self.algorithms)))?;
        let fitting = || -> Vec<DecodingKey> {
            let known = self.known.read();
            known.keys.iter().filter_map(|key| key.fitting(header.kid.as_deref(), algorithm)).collect()
        };
        if fitting().is_empty() && !self.fetch().await {
            return refuse(Code::Unavailable, "the issuer's keys cannot be fetched: try again shortly");
        }
        let claims = self.decode(token, algorithm, &fitting())?;
        let text = |claim: &str| claims.get(claim).and_then(Value::as_str).map(String::from);
        let subject = text("sub").filter(|it| (1..=SUBJECT_BYTES).contains(&it.len()) && !it.contains('\0'));
        let subject =
            subject.ok_or_else(|| refused(format_args!("sub must have 1 to {SUBJECT_BYTES} bytes")))?;
        Ok(Vouched {
            identity: Identity { issuer: self.url.clone(), subject },
            name: text(&self.settings.name_claim),
        })
    }

    fn decode(
        &self,
        token: &str,
        algorithm: Algorithm,
        keys: &[DecodingKey],
    ) -> ServiceResult<Map<String, Value>> {
        let mut validation = Validation::new(algorithm);
        validation.set_issuer(&[&self.url]);
        validation.set_audience(&self.settings.audience);
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.validate_nbf = true;
        for key in keys {
            let error = match jsonwebtoken::decode(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => error,
            };
            return Err(match error.kind() {
                ErrorKind::InvalidSignature => continue,
                ErrorKind::ExpiredSignature => refused("it has expired"),
                ErrorKind::ImmatureSignature => refused("it is not valid yet"),
                ErrorKind::InvalidIssuer => refused(format_args!("its issuer is not {}", self.url)),
                ErrorKind::InvalidAudience => refused("its audience is not this server's"),
                ErrorKind::MissingRequiredClaim(claim) => refused(format_args!("it lacks the claim {claim}")),
                _ => refused("it is malformed"),
            });
        }
        Err(refused("none of the issuer's keys signed it"))
    }
}
