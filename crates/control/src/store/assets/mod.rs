//! The asset store: content under its SHA-256. The durable store says which zones hold it.

mod bucket;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use bucket::Bucket;
use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::sync::Mutex;

use super::{StoreError, Stored};

/// All that an upload holds in memory, twice over. Object stores take no smaller part.
const PART_BYTES: usize = 5 << 20;
/// The file by which an operator lets control start without the content.
pub(crate) const GIVEN_UP_FILE: &str = "assets-lost";
pub(crate) const REMOVE_PATIENCE: Duration = Duration::from_secs(5);
const PROBE_PATIENCE: Duration = Duration::from_secs(3);
/// Anyone may ask whether control is ready, and a request to a bucket costs money.
const PROBE_LIFE: Duration = Duration::from_secs(1);

/// The SHA-256 of some content, in lower-case hexadecimal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct AssetId(String);

impl AssetId {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    fn location(&self) -> object_store::path::Path {
        self.as_str().into()
    }
}

impl From<Sha256> for AssetId {
    fn from(hash: Sha256) -> Self {
        Self(format!("{:x}", hash.finalize()))
    }
}

impl TryFrom<String> for AssetId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hash = text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_hash { Ok(Self(text)) } else { Err("that is not the id of an asset") }
    }
}

impl FromStr for AssetId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<object_store::Error> for StoreError {
    fn from(error: object_store::Error) -> Self {
        Self::Backend(error.into())
    }
}

pub(crate) type Content = BoxStream<'static, Stored<Bytes>>;

pub(crate) struct AssetStore {
    objects: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
    /// When the latest probe ended, and what it found.
    probed: Mutex<Option<(Instant, Result<(), String>)>>,
}

impl AssetStore {
    /// The folder must exist.
    pub(crate) fn in_folder(folder: &Path) -> Stored<Self> {
        let objects = Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true));
        Ok(Self { objects, folder: Some(folder.into()), probed: Mutex::default() })
    }

    pub(crate) fn in_bucket(bucket: &Bucket) -> Self {
        Self { objects: bucket.objects.clone(), folder: None, probed: Mutex::default() }
    }

    /// Fails unless the store has answered within the last second.
    pub(crate) async fn probe(&self) -> Stored<()> {
        let mut probed = self.probed.lock().await;
        let (_, found) = match probed.as_ref().filter(|(at, _)| at.elapsed() < PROBE_LIFE) {
            Some(recent) => recent.clone(),
            None => {
                let found = in_time(PROBE_PATIENCE, self.look()).await.map_err(|error| error.to_string());
                probed.insert((Instant::now(), found)).clone()
            }
        };
        found.map_err(|cause| StoreError::Backend(cause.into()))
    }

    async fn look(&self) -> Stored<()> {
        match &self.folder {
            Some(folder) => Ok(tokio::fs::metadata(folder).await.map(drop)?),
            None => Ok(bucket::look(&*self.objects).await?),
        }
    }

    /// The content appears whole or not at all, and would survive a power cut once this returns.
    pub(crate) async fn put(&self, id: &AssetId, mut content: impl AsyncRead + Unpin) -> Stored<()> {
        let mut writer =
            BufWriter::with_capacity(self.objects.clone(), id.location(), PART_BYTES).with_max_concurrency(1);
        if let Err(error) = tokio::io::copy(&mut content, &mut writer).await {
            writer.abort().await?;
            return Err(error.into());
        }
        Ok(writer.shutdown().await?)
    }

    pub(crate) async fn has(&self, id: &AssetId) -> Stored<bool> {
        Ok(if_found(self.objects.head(&id.location()).await)?.is_some())
    }

    pub(crate) async fn is_given_up(&self) -> Stored<bool> {
        Ok(if_found(self.objects.head(&GIVEN_UP_FILE.into()).await)?.is_some())
    }

    /// All of the content, unless a range is given.
    pub(crate) async fn get(&self, id: &AssetId, range: Option<Range<u64>>) -> Stored<Option<Content>> {
        let found = self.objects.get_opts(&id.location(), GetOptions::new().with_range(range)).await;
        Ok(if_found(found)?.map(|object| object.into_stream().err_into().boxed()))
    }

    /// Nothing may be putting the same content. It gives up after [`REMOVE_PATIENCE`].
    pub(crate) async fn remove(&self, id: &AssetId) -> Stored<()> {
        if let Some(folder) = &self.folder {
            // The library's names for what a crash leaves of a put. It can neither list nor delete them.
            for attempt in 1.. {
                if tokio::fs::remove_file(folder.join(format!("{id}#{attempt}"))).await.is_err() {
                    break;
                }
            }
        }
        in_time(REMOVE_PATIENCE, async { if_found(self.objects.delete(&id.location()).await).map(drop) })
            .await
    }
}

async fn in_time(patience: Duration, work: impl Future<Output = Stored<()>>) -> Stored<()> {
    let silent = |_| StoreError::Backend("the asset store does not answer".into());
    tokio::time::timeout(patience, work).await.map_err(silent)?
}

fn if_found<T>(result: object_store::Result<T>) -> Stored<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        result => Ok(Some(result?)),
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self::Backend(error.into())
    }
}
