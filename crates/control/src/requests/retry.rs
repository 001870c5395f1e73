//! `Idempotency-Key`. A reply is remembered in the transaction that earned it, so not even a crash can
//! make a retry count twice.

use std::time::Duration;

pub(crate) use hexshard_commit::MAX_KEY_BYTES;
use hexshard_protocol::Code;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::refusals::{ServiceResult, internal, refuse};
use crate::store::durable::{ReadTx, RequestRow, Tx};
use crate::system::clock::Time;

/// Does nothing for a request that has no key.
#[derive(Default)]
pub(crate) struct Retry(Option<Keyed>);

struct Keyed {
    scope: String,
    key: String,
    kept_for: Duration,
    fingerprint: Sha256,
}

impl Retry {
    pub(crate) fn new(scope: String, key: String, path: &str, kept_for: Duration) -> Self {
        Self(Some(Keyed { scope, key, kept_for, fingerprint: Sha256::new_with_prefix(path) }))
    }

    /// The reply that this request got before. `request` must hold no secret, as its hash is stored.
    pub(crate) async fn stored_reply<T: DeserializeOwned>(
        &mut self,
        tx: &mut dyn ReadTx,
        request: &(impl Serialize + Sync),
    ) -> ServiceResult<Option<T>> {
        let Some(keyed) = &mut self.0 else { return Ok(None) };
        keyed.fingerprint.update(serde_json::to_vec(request).map_err(internal)?);
        let Some(earlier) = tx.request(&keyed.scope, &keyed.key, Time::now()).await? else { return Ok(None) };
        if earlier.fingerprint != keyed.fingerprint.clone().finalize().to_vec() {
            return refuse(Code::KeyReused, "that Idempotency-Key was used for a different request");
        }
        serde_json::from_str(&earlier.reply).map(Some).map_err(internal)
    }

    /// Follows a [`Self::stored_reply`] that found nothing.
    pub(crate) async fn remember(
        self,
        tx: &mut dyn Tx,
        reply: &(impl Serialize + Sync),
    ) -> ServiceResult<()> {
        let Some(Keyed { scope, key, kept_for, fingerprint }) = self.0 else { return Ok(()) };
        let reply = serde_json::to_string(reply).map_err(internal)?;
        let row = RequestRow {
            fingerprint: fingerprint.finalize().to_vec(),
            reply,
            expires_at: Time::now() + kept_for,
        };
        Ok(tx.put_request(&scope, &key, &row).await?)
    }
}
