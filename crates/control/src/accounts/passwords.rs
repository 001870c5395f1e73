//! Passwords, stored as Argon2id hashes.

use argon2::Argon2;
use argon2::password_hash::{PasswordHash, PasswordHasher, PasswordVerifier, SaltString};
use hexshard_protocol::PlayerId;
use unicode_normalization::UnicodeNormalization;

use crate::context::Context;
use crate::random;
use crate::rates::{self, Meter};
use crate::refusals::{Answer, internal, require};

/// In place of a hash, for an account that is no guest and that no password opens.
pub(super) const NONE: &str = "!";
const MIN_CHARS: usize = 8;
const MAX_CHARS: usize = 256;

pub(super) async fn hash(cx: &Context, password: &str) -> Answer<String> {
    let fits = (MIN_CHARS..=MAX_CHARS).contains(&password.chars().count());
    require(fits, format!("a password has {MIN_CHARS} to {MAX_CHARS} characters"))?;
    let password = normalised(password);
    let hashing = move || {
        let salt = SaltString::encode_b64(&random::bytes()[..16])?;
        Argon2::default().hash_password(password.as_bytes(), &salt).map(|hash| hash.to_string())
    };
    cx.hashers.run(hashing).await?.map_err(internal)
}

/// Each try counts until one succeeds, so that guesses made at once cannot slip past the limit.
pub(super) async fn opens(cx: &Context, player: PlayerId, password: &str, hash: String) -> Answer<bool> {
    rates::spend(cx, Meter::Passwords, player).await?;
    let is_right = matches(cx, password, hash).await?;
    if is_right {
        rates::forgive(cx, Meter::Passwords, player).await?;
    }
    Ok(is_right)
}

async fn matches(cx: &Context, password: &str, hash: String) -> Answer<bool> {
    if hash == NONE || password.chars().count() > MAX_CHARS {
        return Ok(false);
    }
    let password = normalised(password);
    let checking = move || {
        PasswordHash::new(&hash)
            .map(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
    };
    cx.hashers.run(checking).await?.map_err(internal)
}

/// Keyboards differ in how they spell the same accented letter.
fn normalised(password: &str) -> String {
    password.nfkc().collect()
}
