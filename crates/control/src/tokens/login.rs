//! Login tokens: JWTs that only control reads, so a shared secret is enough and is quick to check.

use std::sync::Arc;

use hexshard_protocol::PlayerId;
use jsonwebtoken::{Algorithm, Validation};
use serde::{Deserialize, Serialize};

use super::ring::{Header, KeyRing};
use crate::clock::Time;
use crate::refusals::{Answer, internal};
use crate::store::durable::Durable;

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: PlayerId,
    /// The token is good only while the account has this number.
    session: u64,
    exp: u64,
}

pub(crate) struct LoginTokens {
    ring: Arc<KeyRing>,
    validation: Validation,
}

impl LoginTokens {
    pub(crate) fn new(ring: Arc<KeyRing>) -> Self {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.leeway = 0;
        Self { ring, validation }
    }

    pub(crate) fn issue(&self, player: PlayerId, session: u64, expires_at: Time) -> Answer<String> {
        let (claims, key) = (Claims { sub: player, session, exp: expires_at.seconds() }, self.ring.signer());
        let mut header = jsonwebtoken::Header::new(Algorithm::HS256);
        header.kid = Some(key.kid.clone());
        jsonwebtoken::encode(&header, &claims, &key.login_encoding).map_err(internal)
    }

    /// Gives the player, the session and the second of expiry.
    pub(crate) async fn check(
        &self,
        durable: &dyn Durable,
        token: &str,
    ) -> Answer<Option<(PlayerId, u64, u64)>> {
        let Some(header) = Header::of(token) else { return Ok(None) };
        let Some(key) = self.ring.find(durable, &header).await? else { return Ok(None) };
        let token = jsonwebtoken::decode::<Claims>(token, &key.login_decoding, &self.validation).ok();
        Ok(token.map(|token| (token.claims.sub, token.claims.session, token.claims.exp)))
    }
}
