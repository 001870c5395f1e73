//! `hexshard audit`, `backup` and `restore`, which open the stores themselves.

use std::path::Path;

use anyhow::ensure;
use hexshard_control::{BackupSummary, StoreSettings};

use crate::process::{count, say};

pub(crate) async fn audit(stores: &StoreSettings, as_json: bool) -> anyhow::Result<()> {
    let report = hexshard_control::audit(stores).await?;
    say(if as_json { serde_json::to_string(&report)? } else { report.to_string() }.trim_end());
    ensure!(report.is_clean(), "the stored data breaks its invariants");
    Ok(())
}

pub(crate) async fn backup(stores: &StoreSettings, file: &Path) -> anyhow::Result<()> {
    let summary = hexshard_control::backup(stores, file).await?;
    say(format_args!("backed up {} to {}", contents(summary), file.display()));
    Ok(())
}

pub(crate) async fn restore(stores: &StoreSettings, file: &Path) -> anyhow::Result<()> {
    let summary = hexshard_control::restore(stores, file).await?;
    say(format_args!("restored {} from {}", contents(summary), file.display()));
    Ok(())
}

fn contents(BackupSummary { worlds, players, chunks, assets, .. }: BackupSummary) -> String {
    let (worlds, players) = (count(worlds, "world"), count(players, "player"));
    format!("{worlds}, {players}, {} and {}", count(chunks, "edited chunk"), count(assets, "asset"))
}
