//! The signing keys, as this process last read them from the durable store.
//!
//! A new key is published before it signs, and an old one verifies until its last token has run out. A process
//! that meets a key that it does not know reads the store again, so none has to be told of a rotation.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_protocol::api::{SigningKey, SigningKeyList};
use hexshard_protocol::{Code, KeyId};
use jsonwebtoken::{DecodingKey, EncodingKey};
use parking_lot::RwLock;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::outbound::refetch::Refetch;
use crate::refusals::{ServiceResult, refuse};
use crate::store::durable::keys::SigningKeyRow;
use crate::store::durable::{Counter, Durable, Tx};
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;
use crate::system::random;

pub(super) struct Key {
    pub(super) kid: String,
    pub(super) visit_signing: ed25519_dalek::SigningKey,
    pub(super) visit_decoding: DecodingKey,
    pub(super) login_encoding: EncodingKey,
    pub(super) login_decoding: DecodingKey,
    row: SigningKeyRow,
}

impl Key {
    fn new(row: SigningKeyRow) -> Self {
        let derive = |purpose: &str| Sha256::new_with_prefix(purpose).chain_update(&row.seed).finalize();
        let (visit_signing, login) =
            (ed25519_dalek::SigningKey::from_bytes(&derive("visit").into()), derive("login"));
        let public = visit_signing.verifying_key().to_bytes();
        Self {
            kid: BASE64.encode(&Sha256::digest(public)[..9]),
            visit_signing,
            visit_decoding: DecodingKey::from_ed_der(&public),
            login_encoding: EncodingKey::from_secret(&login),
            login_decoding: DecodingKey::from_secret(&login),
            row,
        }
    }
}

/// Read here because the library cannot name an algorithm that it does not know, such as `none`.
#[derive(Deserialize)]
pub(crate) struct Header {
    pub(crate) alg: String,
    pub(crate) kid: Option<String>,
}

impl Header {
    pub(crate) fn of(token: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64.decode(token.split_once('.')?.0).ok()?).ok()
    }
}

pub(crate) struct KeyRing {
    /// Oldest first, and never empty.
    keys: RwLock<Vec<Arc<Key>>>,
    refetch: Refetch,
}

impl KeyRing {
    /// Makes the first key if the store has none.
    pub(crate) async fn open(durable: &dyn Durable) -> Stored<Self> {
        let mut tx = durable.write().await?;
        let mut rows = tx.signing_keys().await?;
        if rows.is_empty() {
            rows.push(Self::generate(&mut *tx, Time::now()).await?);
            tx.replace_signing_keys(&rows).await?;
        }
        tx.commit().await?;
        let keys = rows.into_iter().map(Key::new).map(Arc::new).collect();
        Ok(Self { keys: RwLock::new(keys), refetch: Refetch::new(Duration::ZERO) })
    }

    pub(crate) async fn generate(tx: &mut dyn Tx, signs_from: Time) -> Stored<SigningKeyRow> {
        let id = KeyId(tx.take_numbers(Counter::Epoch, 1).await?);
        Ok(SigningKeyRow { id, seed: random::bytes().into(), signs_from, expires_at: None })
    }

    /// Call it outside any transaction.
    pub(crate) async fn reload(&self, durable: &dyn Durable) -> ServiceResult<()> {
        let reading = async {
            let outcome = self.read(durable).await;
            outcome.inspect_err(|error| tracing::debug!(%error, "cannot read the signing keys")).is_ok()
        };
        if self.refetch.run(reading).await {
            return Ok(());
        }
        refuse(Code::Unavailable, "the signing keys cannot be read from the store: try again")
    }

    async fn read(&self, durable: &dyn Durable) -> Stored<()> {
        let rows = durable.peek().await?.signing_keys().await?;
        if rows.is_empty() {
            return Err(StoreError::Damaged("there is no signing key".into()));
        }
        if !self.keys.read().iter().map(|key| &key.row).eq(&rows) {
            *self.keys.write() = rows.into_iter().map(Key::new).map(Arc::new).collect();
        }
        Ok(())
    }

    pub(super) fn signer(&self) -> Arc<Key> {
        let (keys, now) = (self.keys.read(), Time::now());
        // If the clock has been set back, no key's time may have come.
        keys.iter().rfind(|key| key.row.signs_from <= now).unwrap_or(&keys[0]).clone()
    }

    /// When the key that signs now began to.
    pub(crate) fn signing_since(&self) -> Time {
        self.signer().row.signs_from
    }

    /// Those that verify now.
    pub(super) fn in_force(&self) -> Vec<Arc<Key>> {
        let now = Time::now();
        self.keys
            .read()
            .iter()
            .filter(|key| key.row.expires_at.is_none_or(|end| now < end))
            .cloned()
            .collect()
    }

    /// The key that a token names, if it is in force.
    pub(super) async fn find(
        &self,
        durable: &dyn Durable,
        header: &Header,
    ) -> ServiceResult<Option<Arc<Key>>> {
        let Some(kid) = &header.kid else { return Ok(None) };
        let known = || self.in_force().into_iter().find(|key| key.kid == *kid);
        match known() {
            Some(key) => Ok(Some(key)),
            None => self.reload(durable).await.map(|()| known()),
        }
    }

    pub(crate) fn list(&self) -> SigningKeyList {
        let signer = self.signer();
        let describe = |key: Arc<Key>| SigningKey {
            kid: key.kid.clone(),
            signing: key.kid == signer.kid,
            signs_from: key.row.signs_from.into(),
            expires_at: key.row.expires_at.map(Into::into),
        };
        SigningKeyList { keys: self.in_force().into_iter().map(describe).collect() }
    }
}
