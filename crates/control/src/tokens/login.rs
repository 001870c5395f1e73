//! Login tokens: JWTs that only control reads, so a shared secret is enough and is quick to check.

use hexshard_protocol::PlayerId;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::refusals::{Answer, internal};

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: PlayerId,
    /// The token is good only while the account has this number.
    session: u64,
    exp: u64,
}

pub(crate) struct LoginTokens {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

impl LoginTokens {
    pub(crate) fn new(secret: &[u8]) -> Self {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.leeway = 0;
        Self {
            encoding: EncodingKey::from_secret(secret),
            decoding: DecodingKey::from_secret(secret),
            validation,
        }
    }

    pub(crate) fn issue(&self, player: PlayerId, session: u64, expires_at: Time) -> Answer<String> {
        let claims = Claims { sub: player, session, exp: expires_at.seconds() };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.encoding).map_err(internal)
    }

    /// Gives the player and the session.
    pub(crate) fn check(&self, token: &str) -> Option<(PlayerId, u64)> {
        let claims = jsonwebtoken::decode::<Claims>(token, &self.decoding, &self.validation).ok()?.claims;
        Some((claims.sub, claims.session))
    }
}
