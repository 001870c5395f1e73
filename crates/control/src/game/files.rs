//! The game's art and maps, which lie in the asset store by content.
//!
//! Each has a record. It is in use while a game lists it or a world is made from it, and otherwise it is
//! swept after an hour, which leaves time for a publisher to upload the rest and for a page to finish loading.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use hexshard_protocol::api::{FileContents, GameBundle, GameFile};
use hexshard_protocol::{Code, Refusal};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncRead;

use crate::assets::claims;
use crate::capacity::spool::Incoming;
use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::store::assets::{AssetId, Content};
use crate::store::durable::game::{KEPT_FILE, RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Span, Tx};
use crate::store::{StoreError, Stored};
use crate::system::clock::Time;

pub(crate) const MAX_FILES: usize = 4096;
const UNUSED_LIFE: Duration = Duration::from_secs(3600);
const SWEEP_BATCH: u64 = 100;
/// A record's number is the time since which nothing has used the file, or this, or [`KEPT_FILE`].
const IN_USE: u64 = KEPT_FILE - 1;
const BINARY: &str = "application/octet-stream";
/// Nothing that a browser would show as a page.
const CONTENT_TYPES: &[(&[&str], &str)] = &[
    (&["png"], "image/png"),
    (&["jpg", "jpeg"], "image/jpeg"),
    (&["webp"], "image/webp"),
    (&["glb"], "model/gltf-binary"),
    (&["gltf"], "model/gltf+json"),
    (&["ogg", "oga", "opus"], "audio/ogg"),
    (&["mp3"], "audio/mpeg"),
    (&["wav"], "audio/wav"),
    (&["woff2"], "font/woff2"),
    (&["woff"], "font/woff"),
    (&["ttf"], "font/ttf"),
    (&["otf"], "font/otf"),
    (&["js"], "text/javascript; charset=utf-8"),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    pub(crate) bytes: u64,
    /// By the extension under which a game last listed it.
    pub(crate) content_type: String,
}

fn content_type(path: &str) -> &'static str {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    CONTENT_TYPES.iter().find(|(known, _)| known.contains(&extension.as_str())).map_or(BINARY, |it| it.1)
}

fn parse_id(id: &str) -> ServiceResult<AssetId> {
    id.parse()
        .or_else(|_| refuse(Code::BadRequest, format!("{id:.64} is not a SHA-256 in lower-case hexadecimal")))
}

/// Each with its record's number.
async fn records<'a>(
    tx: &mut dyn ReadTx,
    ids: impl IntoIterator<Item = &'a str>,
) -> Stored<BTreeMap<String, (u64, StoredFile)>> {
    let names = Vec::from_iter(ids.into_iter().map(String::from));
    let rows = tx.records(RecordTable::GameFiles, &names).await?;
    rows.into_iter().map(|row| row.read().map(|file| (row.name, (row.number, file)))).collect()
}

pub(crate) async fn find(cx: &Context, id: &AssetId) -> ServiceResult<StoredFile> {
    let found = records(&mut *cx.durable.peek().await?, [id.as_str()]).await?.pop_first();
    found.map(|(_, (_, file))| file).ok_or_else(|| not_found("game file", id))
}

/// All of it, unless a range is given.
pub(crate) async fn open(cx: &Context, id: &AssetId, range: Option<Range<u64>>) -> ServiceResult<Content> {
    if let Some(content) = cx.assets.get(id, range).await? {
        return Ok(content);
    }
    find(cx, id).await?;
    Err(StoreError::Damaged(format!("the game's file {id} is not in the asset store: publish it again"))
        .into())
}

/// Those that must be uploaded before a game can list them.
pub(crate) async fn missing(cx: &Context, ids: Vec<String>) -> ServiceResult<Vec<String>> {
    if ids.len() > MAX_FILES {
        return refuse(Code::TooLarge, format!("a game has at most {MAX_FILES} files"));
    }
    let known = records(&mut *cx.durable.peek().await?, ids.iter().map(String::as_str)).await?;
    // One that the sweep is near to would be gone before the game that lists it is published.
    let is_lasting = |&(unused_since, _): &(u64, _)| Time(unused_since) + UNUSED_LIFE / 2 > Time::now();
    let mut missing = Vec::new();
    for id in ids {
        let asset = parse_id(&id)?;
        if !known.get(&id).is_some_and(is_lasting) || !cx.assets.has(&asset).await? {
            missing.push(id);
        }
    }
    Ok(missing)
}

pub(crate) async fn upload(cx: &Context, id: AssetId, body: impl Incoming) -> ServiceResult<GameFile> {
    cx.assets.probe().await?;
    let permit = cx.transfers.permit(None)?;
    let mut spool = permit.receive(body).await?;
    let (found, bytes) = (spool.id(), spool.bytes());
    if found != id {
        return refuse(
            Code::FileDamaged,
            format!("the content's SHA-256 is {found}, and not the id in the path"),
        );
    }
    put(cx, &id, bytes, spool.rewound().await?).await?;
    Ok(GameFile { id: id.to_string(), bytes })
}

/// For a game that this process has read from its folder.
pub(super) async fn put_missing(cx: &Context, contents: FileContents) -> ServiceResult<()> {
    for id in missing(cx, contents.0.keys().cloned().collect()).await? {
        let content = contents.0[&id].as_slice();
        put(cx, &parse_id(&id)?, content.len() as u64, content).await?;
    }
    Ok(())
}

async fn put(cx: &Context, id: &AssetId, bytes: u64, content: impl AsyncRead + Unpin) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    let claim = claims::stake_for_put(&mut *tx, id.clone()).await?;
    tx.commit().await?;
    let stored = async {
        let mut tx = claims::put(cx, &claim, content).await?;
        let new = (0, StoredFile { bytes, content_type: BINARY.into() });
        let (number, file) = records(&mut *tx, [id.as_str()]).await?.remove(id.as_str()).unwrap_or(new);
        let row = RecordRow::new(id.as_str(), number.max(Time::now().0), &file)?;
        tx.put_records(RecordTable::GameFiles, &[row]).await?;
        Ok::<_, Refusal>(tx.commit().await?)
    };
    let stored = stored.await;
    if stored.is_err() {
        claims::release(cx, &claim).await;
    }
    stored
}

/// Marks the files of `new` as in use, and those of `old` as not, unless one of the `others` lists them.
pub(super) async fn follow(
    tx: &mut dyn Tx,
    old: &GameBundle,
    new: &GameBundle,
    others: &[&GameBundle],
) -> ServiceResult<()> {
    let shared = BTreeSet::from_iter(others.iter().flat_map(|other| other.files()).map(|(_, file)| &file.id));
    let unshared = old.files().filter(|(_, file)| !shared.contains(&file.id));
    let ids = BTreeSet::from_iter(unshared.chain(new.files()).map(|(_, file)| file.id.as_str()));
    let before = records(tx, ids).await?;
    let mut after = before.clone();
    for (number, _) in after.values_mut().filter(|(number, _)| *number != KEPT_FILE) {
        *number = Time::now().0;
    }
    for (path, listed) in new.files() {
        let Some((number, file)) = after.get_mut(&listed.id).filter(|(_, file)| file.bytes == listed.bytes)
        else {
            return refuse(
                Code::BadGame,
                format!("{path} has not been uploaded: PUT /api/admin/game/files/{{id}}"),
            );
        };
        (*number, file.content_type) = (IN_USE.max(*number), content_type(path).into());
    }
    let changed = after.iter().filter(|&(id, record)| before[id] != *record);
    let rows: Stored<Vec<_>> =
        changed.map(|(id, (number, file))| RecordRow::new(id, *number, file)).collect();
    Ok(tx.put_records(RecordTable::GameFiles, &rows?).await?)
}

/// Keeps a file for good, in the transaction that makes a world from it.
pub(crate) async fn keep(tx: &mut dyn Tx, id: &str) -> ServiceResult<()> {
    let Some((_, file)) = records(tx, [id]).await?.remove(id) else { return Err(not_found("game file", id)) };
    let row = RecordRow::new(id, KEPT_FILE, &file)?;
    Ok(tx.put_records(RecordTable::GameFiles, &[row]).await?)
}

/// Forgets files that have long been unused. Their claims then have the content removed, unless a zone holds it too.
pub(crate) async fn sweep(cx: &Context) -> ServiceResult<()> {
    let now = Time::now();
    let stale = async |tx: &mut dyn ReadTx| -> Stored<Vec<String>> {
        let oldest =
            tx.scan_records(RecordTable::GameFiles, 0, Span { offset: 0, limit: SWEEP_BATCH }).await?;
        Ok(oldest
            .into_iter()
            .filter(|row| Time(row.number) + UNUSED_LIFE < now)
            .map(|row| row.name)
            .collect())
    };
    if stale(&mut *cx.durable.peek().await?).await?.is_empty() {
        return Ok(());
    }
    let mut tx = cx.durable.write().await?;
    let ids = stale(&mut *tx).await?;
    tx.remove_records(RecordTable::GameFiles, &ids).await?;
    for id in ids {
        claims::stake(&mut *tx, parse_id(&id)?, Duration::ZERO).await?;
    }
    Ok(tx.commit().await?)
}
