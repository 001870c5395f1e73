//! The content of assets in starts, audits, backups and restores.
//!
//! The asset store has no snapshots, so content may be deleted while a command works through one of the
//! durable store.

use std::path::Path;

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::capacity::spool::Spool;
use crate::startup::error::OpenError;
use crate::store::assets::{AssetId, AssetStore, Content, GIVEN_UP_FILE};
use crate::store::durable::game::{KEPT_FILE, RecordTable};
use crate::store::durable::{Cell, Durable, ReadTx, Tx};
use crate::store::{StoreError, Stored};

/// Enough to tell a store that has gone from one that has lost a file, which an upload mends.
const SAMPLED_ASSETS: usize = 16;

/// Stops a start on an asset store that has none of the content that zones and worlds hold. A game's art does not
/// count, as publishing it again mends that.
pub(crate) async fn check_not_lost(durable: &dyn Durable, assets: &AssetStore) -> Result<(), OpenError> {
    let (reader, mut last, mut is_lost) = (Reader { durable, assets: Some(assets) }, None, false);
    for _ in 0..SAMPLED_ASSETS {
        let Some(id) = durable.peek().await?.asset_after(last.as_ref(), KEPT_FILE).await? else { break };
        match reader.find(&id).await? {
            Found::Content(_) => return Ok(()),
            Found::DeletedSince => {}
            Found::Missing => is_lost = true,
        }
        last = Some(id);
    }
    if is_lost && !assets.is_given_up().await? {
        return Err(OpenError::Damaged(format!(
            "the asset store lacks the files that zones and worlds hold: put them back, or name the right store \
             with --assets. To go on without them, put an empty file named {GIVEN_UP_FILE} in it"
        )));
    }
    Ok(())
}

/// For a command that only reads. An asset store that was never made holds nothing.
pub(super) struct Reader<'a> {
    pub(super) durable: &'a dyn Durable,
    pub(super) assets: Option<&'a AssetStore>,
}

enum Found {
    Content(Content),
    DeletedSince,
    Missing,
}

/// A backup's lines for an asset: its pieces and then `Whole`, or just `Deleted`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AssetLine {
    Piece(Cell),
    Whole(AssetId),
    Deleted(AssetId),
}

impl Reader<'_> {
    async fn find(&self, id: &AssetId) -> Stored<Found> {
        // Tried twice, as the content may have been deleted and uploaded again in between.
        for _ in 0..2 {
            if let Some(assets) = self.assets
                && let Some(content) = assets.get(id, None).await?
            {
                return Ok(Found::Content(content));
            }
            let mut tx = self.durable.peek().await?;
            if tx.asset_holders(id).await?.is_empty()
                && tx.records(RecordTable::GameFiles, &[id.to_string()]).await?.is_empty()
            {
                return Ok(Found::DeletedSince);
            }
        }
        Ok(Found::Missing)
    }

    /// Gives the number of distinct contents.
    pub(super) async fn audit(&self, tx: &mut dyn ReadTx, mut breach: impl FnMut(String)) -> Stored<u64> {
        let (mut last, mut count) = (None, 0);
        while let Some(id) = tx.asset_after(last.as_ref(), 0).await? {
            match self.find(&id).await? {
                Found::DeletedSince => {}
                Found::Missing => breach(missing(&id)),
                Found::Content(mut content) => {
                    let (mut hash, mut bytes) = (Sha256::new(), 0);
                    while let Some(piece) = content.try_next().await? {
                        hash.update(&piece);
                        bytes += piece.len() as u64;
                    }
                    if AssetId::from(hash) != id {
                        breach(damaged(&id));
                    } else if let Some(row) = tx.asset_holders(&id).await?.iter().find(|it| it.bytes != bytes)
                    {
                        breach(format!(
                            "zone {} counts {} bytes for asset {id}, not {bytes}",
                            row.zone, row.bytes
                        ));
                    }
                }
            }
            (last, count) = (Some(id), count + 1);
        }
        for (zone, id) in tx.stray_textures().await? {
            breach(format!("zone {zone} has the texture {id:?}, which is not one of its images"));
        }
        Ok(count)
    }

    /// Fails rather than write what a restore would refuse. Gives the number of contents written.
    pub(super) async fn back_up<E: From<StoreError>>(
        &self,
        tx: &mut dyn ReadTx,
        mut write: impl FnMut(AssetLine) -> Result<(), E>,
    ) -> Result<u64, E> {
        let (mut last, mut count) = (None, 0);
        while let Some(id) = tx.asset_after(last.as_ref(), 0).await? {
            match self.find(&id).await? {
                Found::DeletedSince => write(AssetLine::Deleted(id.clone()))?,
                Found::Missing => return Err(StoreError::Damaged(missing(&id)).into()),
                Found::Content(mut content) => {
                    let mut hash = Sha256::new();
                    while let Some(piece) = content.try_next().await? {
                        hash.update(&piece);
                        write(AssetLine::Piece(Cell::Bytes { base64: piece.into() }))?;
                    }
                    if AssetId::from(hash) != id {
                        return Err(StoreError::Damaged(damaged(&id)).into());
                    }
                    write(AssetLine::Whole(id.clone()))?;
                    count += 1;
                }
            }
            last = Some(id);
        }
        Ok(count)
    }
}

fn missing(id: &AssetId) -> String {
    format!("asset {id} is not in the asset store: check --assets, or upload it again")
}

fn damaged(id: &AssetId) -> String {
    format!("the content of asset {id} does not match its id: upload it again")
}

pub(super) struct Restorer<'a> {
    assets: AssetStore,
    spool_folder: &'a Path,
    spool: Option<Spool>,
    /// What the asset store did not have before.
    added: Vec<AssetId>,
    pub(super) count: u64,
}

impl<'a> Restorer<'a> {
    pub(super) fn new(assets: AssetStore, spool_folder: &'a Path) -> Self {
        Self { assets, spool_folder, spool: None, added: Vec::new(), count: 0 }
    }

    /// The tables must have been filled. Gives false for a line that cannot come here.
    pub(super) async fn take(&mut self, tx: &mut dyn Tx, line: AssetLine) -> Stored<bool> {
        match (line, self.spool.take()) {
            (AssetLine::Piece(Cell::Bytes { base64: piece }), spool) => {
                let spool = spool.map_or_else(|| Spool::in_folder(self.spool_folder), Ok)?;
                self.spool.insert(spool).write(&piece).await?;
            }
            (AssetLine::Whole(id), Some(mut spool)) if spool.id() == id => {
                if !self.assets.has(&id).await? {
                    self.added.push(id.clone());
                }
                self.assets.put(&id, spool.rewound().await?).await?;
                self.count += 1;
            }
            (AssetLine::Deleted(id), None) => forget(tx, &id).await?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) async fn undo(self) {
        for id in &self.added {
            if let Err(error) = self.assets.remove(id).await {
                tracing::warn!(%error, asset = %id, "the failed restore leaves content in the asset store");
            }
        }
    }
}

async fn forget(tx: &mut dyn Tx, id: &AssetId) -> Stored<()> {
    tx.remove_records(RecordTable::GameFiles, &[id.to_string()]).await?;
    for holder in tx.asset_holders(id).await? {
        tx.remove_asset(holder.zone, id).await?;
        if let Some(mut zone) = tx.owned_zone(holder.zone).await? {
            zone.textures.retain(|_, texture| texture != id.as_str());
            tx.put_owned_zone(&zone).await?;
        }
    }
    Ok(())
}
