//! Small records that expire, and that every api process must agree on. They share the durable store's table of
//! retry keys, so they change in the transaction that they describe and are pruned with those keys.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::refusals::{ServiceResult, internal};
use crate::store::durable::{ReadTx, RequestRow, Tx};
use crate::system::clock::Time;

pub(crate) trait ExpiringEntry: Serialize + DeserializeOwned + Sync {
    /// Has a space in it, which no caller's scope has.
    const SCOPE: &'static str;
}

pub(crate) async fn read<M: ExpiringEntry>(tx: &mut dyn ReadTx, key: String) -> ServiceResult<Option<M>> {
    let row = tx.request(M::SCOPE, &key, Time::now()).await?;
    row.map(|row| serde_json::from_str(&row.reply).map_err(internal)).transpose()
}

pub(crate) async fn write<M: ExpiringEntry>(
    tx: &mut dyn Tx,
    key: String,
    entry: &M,
    expires_at: Time,
) -> ServiceResult<()> {
    let reply = serde_json::to_string(entry).map_err(internal)?;
    Ok(tx.put_request(M::SCOPE, &key, &RequestRow { fingerprint: Vec::new(), reply, expires_at }).await?)
}
