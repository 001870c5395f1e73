//! Passwords, stored as Argon2id hashes.

use std::sync::Arc;

use argon2::password_hash::{self, Output, ParamsString, PasswordHash, SaltString};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;

use crate::capacity::workers::Workers;
use crate::refusals::{ServiceResult, internal, require};
use crate::system::random;

/// In place of a hash, for an account that is no guest and that no password opens.
pub(crate) const NONE: &str = "!";
const MIN_CHARS: usize = 8;
const MAX_CHARS: usize = 256;
const ALGORITHM: Algorithm = Algorithm::Argon2id;
const VERSION: Version = Version::V0x13;
const SALT_BYTES: usize = 16;
/// Each keeps 19 MiB.
const MOST_AT_ONCE: usize = 2;
const MOST_WAITING: usize = 256;

pub(crate) struct Passwords {
    workers: Workers,
    /// Hashes reuse their working memory. Freed, it would stay with the allocator, many times over.
    spare_memory: Arc<Mutex<Vec<Vec<Block>>>>,
}

impl Passwords {
    pub(crate) fn new() -> Self {
        Self { workers: Workers::at_most(MOST_AT_ONCE, MOST_WAITING), spare_memory: Arc::default() }
    }

    pub(crate) async fn hash(&self, password: &str) -> ServiceResult<String> {
        let fits = (MIN_CHARS..=MAX_CHARS).contains(&password.chars().count());
        require(fits, format!("a password has {MIN_CHARS} to {MAX_CHARS} characters"))?;
        let salt = SaltString::encode_b64(&random::bytes()[..SALT_BYTES]).map_err(internal)?;
        let mut hash = PasswordHash {
            algorithm: ALGORITHM.ident(),
            version: Some(VERSION.into()),
            params: ParamsString::try_from(Params::DEFAULT).map_err(internal)?,
            salt: Some(salt.as_salt()),
            hash: None,
        };
        hash.hash = Some(self.derive(password, &hash).await?);
        Ok(hash.to_string())
    }

    /// Guesses must go through `attempts`, which counts them.
    pub(crate) async fn matches(&self, password: &str, hash: &str) -> ServiceResult<bool> {
        if hash == NONE || password.chars().count() > MAX_CHARS {
            return Ok(false);
        }
        let hash = PasswordHash::new(hash).map_err(internal)?;
        // Outputs are compared in constant time.
        Ok(Some(self.derive(password, &hash).await?) == hash.hash)
    }

    /// With the salt and the costs of `like`.
    async fn derive(&self, password: &str, like: &PasswordHash<'_>) -> ServiceResult<Output> {
        // Keyboards differ in how they spell the same accented letter.
        let password: String = password.nfkc().collect();
        let params = Params::try_from(like).map_err(internal)?;
        let encoded_salt = like.salt.ok_or_else(|| internal("a password's hash has no salt"))?;
        let salt = encoded_salt.decode_b64(&mut [0; 64]).map_err(internal)?.to_vec();
        let spare_memory = self.spare_memory.clone();
        let hashing = move || -> password_hash::Result<Output> {
            let mut memory = spare_memory.lock().pop().unwrap_or_default();
            memory.resize(params.block_count(), Block::default());
            let length = params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN);
            let argon2 = Argon2::new(ALGORITHM, VERSION, params);
            let output = Output::init_with(length, |output| {
                Ok(argon2.hash_password_into_with_memory(password.as_bytes(), &salt, output, &mut memory)?)
            });
            // What is left in it would let a guess at the password be checked cheaply.
            memory.fill(Block::default());
            spare_memory.lock().push(memory);
            output
        };
        self.workers.run(hashing).await?.map_err(internal)
    }
}

#[cfg(test)]
mod tests {
    use argon2::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[tokio::test]
    async fn hashes_are_those_of_the_library_both_ways() {
        let (passwords, salt) = (Passwords::new(), SaltString::encode_b64(b"sixteen bytes...").unwrap());
        let theirs = Argon2::default().hash_password(b"correct horse", &salt).unwrap().to_string();
        assert!(passwords.matches("correct horse", &theirs).await.unwrap());
        assert!(!passwords.matches("another horse", &theirs).await.unwrap());
        let ours = passwords.hash("correct horse").await.unwrap();
        Argon2::default().verify_password(b"correct horse", &PasswordHash::new(&ours).unwrap()).unwrap();
    }
}
