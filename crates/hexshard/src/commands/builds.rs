//! `hexshard import` and `export`, which move builds through a running control.

use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use futures_util::TryStreamExt;
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{ImportReport, Imported, NameCount};
use hexshard_world::BlockPos;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Body;
use tokio_util::io::ReaderStream;

use super::admin::{Admin, ImportTarget};
use crate::process::{count, say};
use crate::settings::Settings;

const PIECE_BYTES: usize = 64 << 10;
const VOX_MAGIC: &[u8] = b"VOX ";

fn connect(settings: &Settings) -> anyhow::Result<Admin> {
    match &settings.token {
        Some(token) => Admin::with_token(settings.url.clone(), token.expose().into()),
        None => Admin::new(settings.url.clone(), settings.admin_key()?),
    }
}

/// Drawn on standard error, if that is a terminal.
fn progress_bar(activity: &'static str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {msg:9} [{bar:30}] {bytes}/{total_bytes} {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style.progress_chars("=> ")).with_message(activity);
    bar.enable_steady_tick(Duration::from_millis(100));
    Ok(bar.with_finish(ProgressFinish::AndClear))
}

pub(crate) async fn import(
    settings: Settings,
    path: &Path,
    target: ImportTarget,
    at: BlockPos,
) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let metadata = std::fs::metadata(path).with_context(unreadable)?;
    ensure!(metadata.is_file(), "{}: it is not a file", unreadable());
    let (file, bytes) = (tokio::fs::File::open(path).await.with_context(unreadable)?, metadata.len());
    let control = connect(&settings)?;

    let bar = progress_bar("sending")?;
    bar.set_length(bytes);
    let sent = bar.clone();
    let pieces = ReaderStream::with_capacity(file, PIECE_BYTES).inspect_ok(move |piece| {
        sent.inc(piece.len() as u64);
        if sent.position() >= bytes {
            sent.set_message("placing");
        }
    });
    let imported = control.import(target, at, Body::wrap_stream(pieces), bytes).await;
    bar.finish_and_clear();

    let Imported { blocks, block_count, min, max, hexes, report, .. } = imported?;
    let [min, max] = [min, max].map(|BlockPos { x, y, z }| format!("{x},{y},{z}"));
    let placed = count(blocks, "block");
    match target {
        ImportTarget::Zone(zone) => {
            say(format_args!(
                "imported {placed} into {zone}, from {min} to {max}; it now holds {block_count}"
            ));
        }
        ImportTarget::World { id, .. } => {
            let hexes =
                if let [hex] = hexes[..] { format!("hex {hex}") } else { format!("{} hexes", hexes.len()) };
            say(format_args!("imported {placed} into {id}, from {min} to {max}, in {hexes}"));
        }
    }
    print_report(report);
    Ok(())
}

/// Prints nothing for a file whose every block went in as it was.
fn print_report(ImportReport { in_file, replaced, left_out, unknown, lacking }: ImportReport) {
    if replaced.is_empty() && left_out.is_empty() {
        return;
    }
    say(format_args!("the file has {} in all", count(in_file, "block")));
    let rows = |names: Vec<NameCount>| Vec::from_iter(names.into_iter().map(|it| (it.count, it.name)));
    let replaced = replaced.into_iter().map(|it| (it.count, format!("{} -> {}", it.name, it.by)));
    let lists = [
        ("replaced", replaced.collect()),
        ("left out", rows(left_out)),
        ("unknown, so guessed; [import] in game.toml can map them", rows(unknown)),
    ];
    for (heading, rows) in lists.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        say(format_args!("{heading}:"));
        for (count, text) in rows {
            say(format_args!("{count:>9}  {text}"));
        }
    }
    if !lacking.is_empty() {
        let sorts = lacking.join(", ");
        say(format_args!(
            "the game lacks blocks of these sorts: {sorts}; building_set = true in game.toml adds them"
        ));
    }
}

/// The file appears whole or not at all, and replaces nothing but a `.vox` file.
pub(crate) async fn export(settings: Settings, path: &Path, zone: ZoneId) -> anyhow::Result<()> {
    let unwritable = || format!("cannot write {}", path.display());
    if path.exists() {
        ensure!(path.is_file(), "{}: it is not a file", unwritable());
        let (file, mut start) = (std::fs::File::open(path).with_context(unwritable)?, Vec::new());
        file.take(VOX_MAGIC.len() as u64).read_to_end(&mut start).with_context(unwritable)?;
        ensure!(VOX_MAGIC.starts_with(&start), "{} is not a .vox file, so it is left alone", path.display());
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any other file is, where a temporary one would be private. The error's own text would name it.
    let temporary = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path));
    let mut temporary = temporary.map_err(|error| anyhow!("{}: {}", unwritable(), error.kind()))?;
    let control = connect(&settings)?;

    let bar = progress_bar("gathering")?;
    let mut response = control.export(zone).await?;
    let is_vox = response.headers().get(reqwest::header::CONTENT_TYPE).is_some_and(|it| it == "model/x-vox");
    ensure!(is_vox, control.foreign());
    bar.set_length(response.content_length().unwrap_or(0));
    bar.set_message("receiving");
    while let Some(piece) = response.chunk().await.context("the download broke off")? {
        temporary.write_all(&piece).with_context(unwritable)?;
        bar.inc(piece.len() as u64);
    }
    temporary.as_file().sync_all().with_context(unwritable)?;
    temporary.persist(path).map_err(|error| error.error).with_context(unwritable)?;
    let bytes = bar.position();
    bar.finish_and_clear();
    say(format_args!("exported {zone} to {} ({})", path.display(), count(bytes, "byte")));
    Ok(())
}
