//! Backups that any back end can restore.
//!
//! A file is the line `hexshard-backup 1`, then one zstd frame with its checksum. The frame holds JSON
//! lines: the number of the store's latest migration, for each table a heading and its rows, then the content
//! of each asset, and last an end line with the number of rows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::assets::{AssetLine, Reader, Restorer};
use super::rows;
use crate::settings::StoreSettings;
use crate::startup::backends::Backends;
use crate::startup::error::OpenError;
use crate::startup::folder::file_error;
use crate::startup::marker;
use crate::store::durable::sql::LAYOUT;
use crate::store::durable::{Cell, Counter, ReadTx, Span, TABLES, Table, Tx};
use crate::system::clock::now_micros;

const MAGIC: &str = "hexshard-backup ";
const VERSION: u32 = 1;
/// Above the longest row, which is the log of the largest commit.
const MAX_LINE_BYTES: u64 = 256 << 20;
const IMPORT_ROWS: usize = 200;

/// What a backup holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BackupSummary {
    pub worlds: u64,
    pub players: u64,
    pub chunks: u64,
    pub assets: u64,
}

impl BackupSummary {
    fn count(&mut self, table: Table) {
        match table.name {
            "worlds" => self.worlds += 1,
            "players" => self.players += 1,
            "zone_blocks" => self.chunks += 1,
            _ => {}
        }
    }
}

/// The outcome of copying a store into a backup, or back.
struct Copied {
    summary: BackupSummary,
    /// The first that was met.
    damage: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Layout(usize),
    Table { name: String, columns: Vec<String> },
    Row(Vec<Cell>),
    Asset(AssetLine),
    End { rows: u64 },
}

/// Writes a consistent copy of the durable store and the assets. It works while control runs.
///
/// The file appears whole or not at all, readable by its owner only. It replaces nothing but a backup.
/// A damaged store is an error, and a copy that could still be made of it gets `.damaged` added to its name.
pub async fn backup(stores: &StoreSettings, file: &Path) -> Result<BackupSummary, OpenError> {
    let failed = file_error(file);
    if file.exists() && std::fs::metadata(file).map_err(&failed)?.len() > 0 && open(file).is_err() {
        return Err(failed(io::Error::other("it exists and is not a backup, so it is left alone")));
    }
    let backends = Backends::named_by(stores)?;
    let durable = backends.durable_to_inspect().await?;
    let folder = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The error's own text would name the temporary file.
    let temporary = tempfile::NamedTempFile::new_in(folder).map_err(|error| failed(error.kind().into()))?;
    let assets = backends.assets_to_inspect().await?;
    let copy = async {
        let structural = durable.structural_damage().await?.into_iter().next();
        let assets = Reader { durable: &*durable, assets: assets.as_ref() };
        let copied = export(&mut *durable.snapshot().await?, &assets, temporary.as_file(), file).await?;
        Ok::<_, OpenError>(Copied { damage: structural.or(copied.damage), ..copied })
    };
    let copied = copy.await;
    durable.close().await;
    let Copied { summary, damage } = copied?;
    temporary.as_file().sync_all().map_err(&failed)?;
    let Some(damage) = damage else {
        temporary.persist(file).map_err(|error| failed(error.error))?;
        return Ok(summary);
    };
    let mut salvage = file.as_os_str().to_owned();
    salvage.push(".damaged");
    temporary.persist(&salvage).map_err(|error| failed(error.error))?;
    Err(OpenError::Damaged(format!(
        "stored data is damaged: {damage}. What could be read is in {}: run `hexshard audit`",
        salvage.display()
    )))
}

async fn export(
    tx: &mut dyn ReadTx,
    assets: &Reader<'_>,
    mut out: &File,
    path: &Path,
) -> Result<Copied, OpenError> {
    let failed = file_error(path);
    writeln!(out, "{MAGIC}{VERSION}").map_err(&failed)?;
    let mut encoder = zstd::Encoder::new(out, 0).map_err(&failed)?;
    encoder.include_checksum(true).map_err(&failed)?;
    let mut lines = BufWriter::new(encoder);
    let mut write = |line: Line| {
        serde_json::to_writer(&mut lines, &line)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(lines))
            .map_err(&failed)
    };
    let (mut summary, mut rows, mut damage) = (BackupSummary::default(), 0, None);
    write(Line::Layout(LAYOUT))?;
    for &table in TABLES {
        write(Line::Table {
            name: table.name.into(),
            columns: table.columns.iter().map(|&it| it.into()).collect(),
        })?;
        let mut stream = tx.export(table);
        while let Some(cells) = stream.try_next().await? {
            damage = damage.or_else(|| rows::damage(table, table.columns, &cells));
            write(Line::Row(cells))?;
            summary.count(table);
            rows += 1;
        }
    }
    summary.assets = assets.back_up(tx, |line| write(Line::Asset(line))).await?;
    write(Line::End { rows })?;
    lines.into_inner().map_err(|error| error.into_error()).and_then(|it| it.finish()).map_err(&failed)?;
    Ok(Copied { summary, damage })
}

/// Fills an empty store from a backup, whole or not at all. No server or node of the old store counts in it.
///
/// A whole backup of a store that was damaged is restored as it is, and then reported as an error.
pub async fn restore(stores: &StoreSettings, file: &Path) -> Result<BackupSummary, OpenError> {
    let lines = open(file)?;
    let backends = Backends::named_by(stores)?;
    let _folder = backends.open_folder_to_restore()?;
    let mut assets = Restorer::new(backends.assets_to_change().await?, &stores.data_dir);
    let durable = backends.durable_to_restore().await?;
    let mut copied = fill(durable.write().await?, &mut assets, lines, file).await;
    if copied.is_err() {
        assets.undo().await;
    } else if stores.database.is_none() {
        // With a database elsewhere, the folder may be another world's, and this a trial.
        copied = marker::record(stores, &*durable).await.and(copied);
    }
    durable.close().await;
    match copied? {
        Copied { summary, damage: None } => Ok(summary),
        Copied { damage: Some(damage), .. } => Err(OpenError::Damaged(format!(
            "{} is restored, but its store was damaged when it was taken: {damage}. Run `hexshard audit`",
            file.display()
        ))),
    }
}

fn bad(path: &Path, cause: impl ToString) -> OpenError {
    OpenError::BadBackup { path: path.to_owned(), cause: cause.to_string() }
}

fn open(path: &Path) -> Result<impl BufRead + Send + use<>, OpenError> {
    let failed = file_error(path);
    let (mut file, mut first) = (BufReader::new(File::open(path).map_err(&failed)?), Vec::new());
    file.by_ref().take(32).read_until(b'\n', &mut first).map_err(&failed)?;
    let version =
        str::from_utf8(&first).ok().and_then(|line| line.strip_prefix(MAGIC)?.trim_end().parse::<u32>().ok());
    match version {
        Some(VERSION) => Ok(BufReader::new(zstd::Decoder::with_buffer(file).map_err(&failed)?)),
        Some(newer) if newer > VERSION => {
            Err(bad(path, format!("it is from a newer Hexshard (format {newer}): upgrade")))
        }
        _ => Err(bad(path, "it is not a Hexshard backup")),
    }
}

fn next_line(lines: &mut impl BufRead, path: &Path) -> Result<Option<Line>, OpenError> {
    let damaged = |cause: &dyn std::fmt::Display| bad(path, format!("it is damaged or cut short ({cause})"));
    let mut line = Vec::new();
    if lines.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(|error| damaged(&error))? == 0 {
        return Ok(None);
    }
    // The parser's message could quote a secret.
    serde_json::from_slice(&line).map(Some).map_err(|_| damaged(&"a line cannot be read"))
}

/// The same names as this crate's constants, which alone may go into SQL. An earlier layout has fewer.
fn own_columns(table: Table, given: &[String]) -> Option<Vec<&'static str>> {
    given.iter().map(|name| table.columns.iter().copied().find(|known| *known == name.as_str())).collect()
}

async fn fill(
    mut tx: Box<dyn Tx>,
    assets: &mut Restorer<'_>,
    mut lines: impl BufRead,
    path: &Path,
) -> Result<Copied, OpenError> {
    if tx.worlds(Span::NONE).await?.1 > 0 {
        return Err(OpenError::NotEmpty);
    }
    let (mut summary, mut rows, mut damage) = (BackupSummary::default(), 0, None);
    match next_line(&mut lines, path)? {
        Some(Line::Layout(layout)) if layout <= LAYOUT => {}
        Some(Line::Layout(newer)) => {
            return Err(bad(path, format!("it is from a newer Hexshard (layout {newer}): upgrade")));
        }
        _ => return Err(bad(path, "it is damaged or cut short")),
    }
    let (mut table, mut columns, mut batch) = (None::<Table>, Vec::new(), Vec::new());
    loop {
        let line = next_line(&mut lines, path)?;
        if let Some(table) =
            table.filter(|_| batch.len() == IMPORT_ROWS || !matches!(line, Some(Line::Row(_))))
        {
            let imported = tx.import(table, &columns, std::mem::take(&mut batch)).await;
            imported
                .map_err(|error| bad(path, format!("the store refuses its table {}: {error}", table.name)))?;
        }
        match (line, table) {
            (Some(Line::Table { name, columns: given }), _) => {
                let unknown = || bad(path, "it has a table or a column that this version does not know");
                let known = *TABLES.iter().find(|table| table.name == name).ok_or_else(unknown)?;
                columns = own_columns(known, &given).ok_or_else(unknown)?;
                table = Some(known);
            }
            (Some(Line::Row(cells)), Some(table)) if cells.len() == columns.len() => {
                damage = damage.or_else(|| rows::damage(table, &columns, &cells));
                batch.push(cells);
                summary.count(table);
                rows += 1;
            }
            (Some(Line::Asset(line)), _) => {
                table = None;
                if !assets.take(&mut *tx, line).await? {
                    return Err(bad(path, "an asset in it is damaged"));
                }
            }
            // Reading on to the end is what checks the frame's checksum.
            (Some(Line::End { rows: written }), _)
                if written == rows && next_line(&mut lines, path)?.is_none() =>
            {
                break;
            }
            _ => return Err(bad(path, "it is damaged or cut short")),
        }
    }
    if marker::store_id(&mut *tx).await?.is_none() {
        return Err(bad(path, "it was taken of an empty database"));
    }
    // The old store, or an earlier restore, may have given out numbers since the backup, though never one
    // each microsecond. A reused player id would open the new account to the old one's token.
    for counter in [Counter::Epoch, Counter::Player] {
        tx.raise_counter(counter, now_micros()).await?;
    }
    marker::renew_live_name(&mut *tx).await?;
    tx.release_all_players().await?;
    tx.commit().await?;
    Ok(Copied { summary: BackupSummary { assets: assets.count, ..summary }, damage })
}
