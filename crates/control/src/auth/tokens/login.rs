//! Login tokens: JWTs that only control reads, so a shared secret is enough and is quick to check.

use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_protocol::PlayerId;
use jsonwebtoken::{Algorithm, Validation};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ring::{Header, KeyRing};
use crate::refusals::{ServiceResult, internal};
use crate::store::durable::Durable;
use crate::system::clock::Time;

/// One login of an account: the digest of its refresh token, which is all that the store has of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct LoginId([u8; 32]);

impl LoginId {
    pub(crate) fn of(refresh_token: &str) -> Self {
        Self(Sha256::digest(refresh_token).into())
    }

    pub(crate) fn digest(&self) -> &[u8] {
        &self.0
    }
}

impl From<LoginId> for String {
    fn from(login: LoginId) -> Self {
        BASE64.encode(login.0)
    }
}

impl TryFrom<String> for LoginId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digest = BASE64.decode(text).ok().and_then(|bytes| bytes.try_into().ok());
        digest.map(Self).ok_or("a login's id is a SHA-256 digest")
    }
}

/// Which of an account's logins a request comes from.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct CallingLogin {
    /// A platform's user has none.
    pub(crate) id: Option<LoginId>,
    /// The account's `session` number when the login was made. Ending all of its logins raises that.
    pub(crate) session: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Claims {
    pub(crate) sub: PlayerId,
    /// A token that names a login is good only while that lasts. A platform's user has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) login: Option<LoginId>,
    /// A token that names no login is valid only while the account has this session number.
    pub(crate) session: u64,
    /// In seconds.
    pub(crate) exp: u64,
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

    pub(crate) fn issue(
        &self,
        player: PlayerId,
        login: Option<LoginId>,
        session: u64,
        expires_at: Time,
    ) -> ServiceResult<String> {
        let (claims, key) =
            (Claims { sub: player, login, session, exp: expires_at.seconds() }, self.ring.signer());
        let mut header = jsonwebtoken::Header::new(Algorithm::HS256);
        header.kid = Some(key.kid.clone());
        jsonwebtoken::encode(&header, &claims, &key.login_encoding).map_err(internal)
    }

    /// Checks the signature and the expiry. Whether the login has ended depends on what is stored.
    pub(crate) async fn check(&self, durable: &dyn Durable, token: &str) -> ServiceResult<Option<Claims>> {
        let Some(header) = Header::of(token) else { return Ok(None) };
        let Some(key) = self.ring.find(durable, &header).await? else { return Ok(None) };
        let token = jsonwebtoken::decode::<Claims>(token, &key.login_decoding, &self.validation).ok();
        Ok(token.map(|token| token.claims))
    }
}
