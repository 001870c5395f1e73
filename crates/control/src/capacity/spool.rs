//! Files on their way in. They wait on disk under no name, so not even a crash leaves one behind.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use hexshard_protocol::Code;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};

use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
use crate::store::Stored;
use crate::store::assets::AssetId;
use crate::store::durable::Party;
use crate::system::disk;

/// These bound the disk that waiting files take, and keep one zone or player from taking every permit.
const MAX_FILES: usize = 64;
const MAX_FILES_EACH: usize = 8;

/// A request's body, which ends in a refusal if it is too large or too slow.
pub(crate) trait Incoming: Stream<Item = ServiceResult<Bytes>> + Send + Unpin {}

impl<T: Stream<Item = ServiceResult<Bytes>> + Send + Unpin> Incoming for T {}

pub(crate) struct Spool {
    file: File,
    hash: Sha256,
    bytes: u64,
}

impl Spool {
    pub(crate) fn in_folder(folder: &Path) -> Stored<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?.into(), hash: Sha256::new(), bytes: 0 })
    }

    pub(crate) async fn write(&mut self, piece: &[u8]) -> Stored<()> {
        self.hash.update(piece);
        self.bytes += piece.len() as u64;
        Ok(self.file.write_all(piece).await?)
    }

    pub(crate) fn id(&self) -> AssetId {
        self.hash.clone().into()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) async fn rewound(&mut self) -> Stored<&mut File> {
        self.file.flush().await?;
        self.file.rewind().await?;
        Ok(&mut self.file)
    }

    /// Up to `most` bytes from the start.
    pub(crate) async fn read(&mut self, most: u64) -> Stored<Vec<u8>> {
        let mut bytes = vec![0; self.bytes.min(most) as usize];
        let file = self.rewound().await?;
        file.read_exact(&mut bytes).await?;
        Ok(bytes)
    }
}

/// Hands out the permits for uploads and downloads. Clones share them.
#[derive(Clone)]
pub(crate) struct Transfers {
    folder: PathBuf,
    /// The free bytes without which no file is received.
    room_needed: u64,
    permits: Arc<Mutex<HashMap<Option<Party>, usize>>>,
}

/// Counts against the limits until it is dropped.
pub(crate) struct TransferPermit {
    transfers: Transfers,
    user: Option<Party>,
}

/// Keeps its permit until it has been sent, which bounds the memory that slow readers hold.
struct Outgoing {
    file: Vec<u8>,
    _place: TransferPermit,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.file
    }
}

impl Transfers {
    pub(crate) fn new(folder: PathBuf, limits: &Limits) -> Self {
        let room_needed = limits.file_bytes.saturating_add(limits.disk_reserve_bytes) as u64;
        Self { folder, room_needed, permits: Arc::default() }
    }

    /// No party stands for the operator.
    pub(crate) fn permit(&self, user: impl Into<Option<Party>>) -> ServiceResult<TransferPermit> {
        let (user, mut permits) = (user.into(), self.permits.lock());
        if permits.get(&user) >= Some(&MAX_FILES_EACH) {
            let rule =
                format!("one zone or player may move {MAX_FILES_EACH} files at a time: wait and try again");
            return refuse(Code::RateLimited, rule);
        }
        if permits.values().sum::<usize>() >= MAX_FILES {
            return refuse(Code::Unavailable, "control is moving too many files: try again shortly");
        }
        *permits.entry(user).or_default() += 1;
        Ok(TransferPermit { transfers: self.clone(), user })
    }
}

impl TransferPermit {
    pub(crate) fn send(self, file: Vec<u8>) -> Bytes {
        Bytes::from_owner(Outgoing { file, _place: self })
    }

    pub(crate) async fn receive(&self, mut body: impl Incoming) -> ServiceResult<Spool> {
        if let Some(free) =
            disk::free_bytes(&self.transfers.folder).filter(|&free| free < self.transfers.room_needed)
        {
            tracing::warn!(free, "a file is refused, to keep disk_reserve_bytes free");
            return refuse(Code::Unavailable, "control's disk is nearly full, and takes no files for now");
        }
        let mut spool = Spool::in_folder(&self.transfers.folder)?;
        while let Some(piece) = body.try_next().await? {
            spool.write(&piece).await?;
        }
        if spool.bytes == 0 {
            return refuse(Code::FileEmpty, "the file is empty: send its bytes as the body");
        }
        Ok(spool)
    }
}

impl Drop for TransferPermit {
    fn drop(&mut self) {
        let mut permits = self.transfers.permits.lock();
        permits.entry(self.user).and_modify(|count| *count -= 1);
        permits.retain(|_, count| *count > 0);
    }
}
