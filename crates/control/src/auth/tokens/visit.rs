//! Visit tokens: JWTs signed with Ed25519, which any server can check against the published key.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ed25519_dalek::Signer;
use hexshard_protocol::{Code, Refusal, Rights, VisitClaims};
use jsonwebtoken::{Algorithm, Validation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::login::CallingLogin;
use super::ring::{Header, KeyRing};
use crate::refusals::{ServiceResult, internal, refuse};
use crate::store::durable::{Durable, PlayerRow, ServerRow};
use crate::system::clock::{Time, now_micros};

const STORE_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Jwks {
    keys: Vec<Jwk>,
}

/// An Ed25519 public key, as RFC 8037 writes it.
#[derive(Debug, Clone, Serialize, ToSchema)]
struct Jwk {
    kty: &'static str,
    crv: &'static str,
    alg: &'static str,
    #[serde(rename = "use")]
    purpose: &'static str,
    kid: String,
    x: String,
}

/// All that a visit token says.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SignedVisit {
    #[serde(flatten)]
    pub(crate) claims: VisitClaims,
    /// The login that asked for it, unless a server did. A join can wait for seconds, so that login may
    /// have ended before the token was signed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) login: Option<CallingLogin>,
}

pub(crate) struct VisitTokens {
    ring: Arc<KeyRing>,
    validation: Validation,
    life: Duration,
    last_ticket: AtomicU64,
}

impl VisitTokens {
    pub(crate) fn new(ring: Arc<KeyRing>, life: Duration) -> Self {
        let mut validation = Validation::new(Algorithm::EdDSA);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        Self { ring, validation, life, last_ticket: AtomicU64::new(0) }
    }

    /// Read from the store, as the caller may have seen a key that another process has just added.
    pub(crate) async fn jwks(&self, durable: &dyn Durable) -> Jwks {
        // While the store is away no key can be added, and those in memory will do.
        tokio::time::timeout(STORE_PATIENCE, self.ring.reload(durable)).await.ok();
        let keys = self.ring.in_force().into_iter().map(|key| {
            let (kid, x) = (key.kid.clone(), BASE64.encode(key.visit_signing.verifying_key()));
            Jwk { kty: "OKP", crv: "Ed25519", alg: "EdDSA", purpose: "sig", kid, x }
        });
        Jwks { keys: keys.collect() }
    }

    pub(crate) fn issue_for_join(
        &self,
        player: &PlayerRow,
        server: &ServerRow,
        rights: Rights,
        login: Option<CallingLogin>,
    ) -> ServiceResult<String> {
        let claims = self.claims(self.next_ticket(player.ticket), player, server, rights);
        self.sign(&SignedVisit { claims, login })
    }

    /// A token that opens a standby connection.
    pub(crate) fn issue_for_crossing(
        &self,
        player: &PlayerRow,
        server: &ServerRow,
        rights: Rights,
    ) -> ServiceResult<String> {
        let claims = self.claims(self.next_ticket(player.ticket), player, server, rights);
        self.sign(&SignedVisit { claims: VisitClaims { crossing: true, ..claims }, login: None })
    }

    /// For an outside server's handoff, whose two tokens share one ticket.
    pub(crate) fn issue_numbered(
        &self,
        ticket: u64,
        player: &PlayerRow,
        server: &ServerRow,
        rights: Rights,
    ) -> ServiceResult<String> {
        self.sign(&SignedVisit { claims: self.claims(ticket, player, server, rights), login: None })
    }

    fn claims(&self, ticket: u64, player: &PlayerRow, server: &ServerRow, rights: Rights) -> VisitClaims {
        let now = Time::now();
        VisitClaims {
            sub: player.id,
            zone_id: server.zone,
            aud: server.id,
            epoch: server.epoch,
            rights,
            jti: ticket.to_string(),
            iat: now.seconds(),
            exp: (now + self.life).seconds(),
            crossing: false,
        }
    }

    fn sign(&self, visit: &SignedVisit) -> ServiceResult<String> {
        // jsonwebtoken derives the key anew for each token, which would double the cost of a join.
        let key = self.ring.signer();
        let mut token = BASE64.encode(format!(r#"{{"alg":"EdDSA","typ":"JWT","kid":"{}"}}"#, key.kid)) + ".";
        BASE64.encode_string(serde_json::to_vec(visit).map_err(internal)?, &mut token);
        let signature = key.visit_signing.sign(token.as_bytes());
        token.push('.');
        BASE64.encode_string(signature.to_bytes(), &mut token);
        Ok(token)
    }

    /// Checks the signature only. Whether the token is still good depends on what is stored.
    pub(crate) async fn read(&self, durable: &dyn Durable, token: &str) -> ServiceResult<SignedVisit> {
        let header = Header::of(token).ok_or_else(invalid)?;
        if header.alg != "EdDSA" {
            return refuse(Code::TokenAlgorithm, "a visit token must be signed with EdDSA");
        }
        let key = self.ring.find(durable, &header).await?.ok_or_else(invalid)?;
        jsonwebtoken::decode(token, &key.visit_decoding, &self.validation)
            .map(|data| data.claims)
            .map_err(|_| invalid())
    }

    /// Later than every ticket of this process and the player's last, even if the clock has been set back.
    pub(crate) fn next_ticket(&self, redeemed: u64) -> u64 {
        self.last_ticket.fetch_max(now_micros().max(redeemed), Ordering::Relaxed);
        self.last_ticket.fetch_add(1, Ordering::Relaxed) + 1
    }
}

/// The number that orders one player's tokens.
pub(crate) fn ticket(claims: &VisitClaims) -> ServiceResult<u64> {
    claims.jti.parse().map_err(|_| invalid())
}

fn invalid() -> Refusal {
    Refusal::new(Code::TokenInvalid, "that is not a visit token of this cluster")
}
