//! A game's files, checked and made into a bundle.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hexshard_builds::GameBlocks;
use hexshard_protocol::GameState;
use hexshard_protocol::api::GameBundle;

use super::art::Art;
use super::files::{self, Files, SETTINGS};
use super::maps::MapFile;
use super::mistakes::Mistakes;
use super::models::Models;
use super::{document, imports, manifest, terrain, tuning};
use crate::script::{Budget, Program};

const MAIN_SCRIPT: &str = "scripts/main.luau";
const MAX_SETTINGS_BYTES: usize = 256 << 10;
/// Of all scripts together.
const MAX_SCRIPT_BYTES: usize = 2 << 20;
/// A folder is read without knowing the nodes' budgets, and each node tries the scripts under its own.
const TRIAL: Budget = Budget { time: Duration::from_millis(200), memory_bytes: 1 << 30 };

/// Reads `game.toml`, the scripts, the art and the maps. Other files, and those whose names begin with a dot, are
/// passed over.
pub fn read_folder(folder: &Path) -> Result<GameBundle, Mistakes> {
    read_files(files::gather(folder)?)
}

/// Reads a game from its files' contents, by paths such as `scripts/main.luau`.
pub fn read_files(
    files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
) -> Result<GameBundle, Mistakes> {
    let bundle = assemble(files)?;
    let mut mistakes = Mistakes::default();
    if !bundle.scripts.is_empty()
        && let Err(fault) = Program::compile(&bundle, TRIAL)
    {
        mistakes.insert(fault);
    }
    mistakes.or(bundle)
}

/// Checks all but what the scripts do.
pub(super) fn assemble(
    files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
) -> Result<GameBundle, Mistakes> {
    let mut files: Files = files.into_iter().map(|(path, contents)| (path.into(), contents.into())).collect();
    let mut mistakes = Mistakes::default();
    let scripts = scripts(&files, &mut mistakes);
    let art = Art::gather(&files, &mut mistakes);
    let mut bundle = GameBundle { scripts, ..settings(&files, art, &mut mistakes).unwrap_or_default() };
    for (path, file) in &bundle.manifest.presentation.files {
        bundle.contents.0.extend(files.remove(path).map(|content| (file.id.clone(), Arc::new(content))));
    }
    mistakes.or(bundle)
}

fn settings(files: &Files, art: Art, mistakes: &mut Mistakes) -> Option<GameBundle> {
    let Some(bytes) = files.get(SETTINGS).filter(|bytes| bytes.len() <= MAX_SETTINGS_BYTES) else {
        mistakes.add(
            SETTINGS,
            0,
            format_args!("a game needs one, of up to {} KiB", MAX_SETTINGS_BYTES >> 10),
        );
        return None;
    };
    let text = files::text(SETTINGS, bytes, mistakes)?;
    document::read(&text, mistakes, |game| {
        let mut models = Models::new(files);
        let manifest = manifest::read(game, art, &mut models);
        let imports = imports::read(game, &manifest);
        let blocks = GameBlocks { manifest: &manifest, imports: &imports };
        let land = game.get("terrain");
        let (terrain, map) =
            land.and_then(|it| it.table(|it| terrain::read(it, blocks, &models, files))?).unzip();
        let mut bundle = GameBundle {
            terrain,
            imports,
            tiers: tuning::tiers(game),
            settings: GameState(tuning::settings(game)),
            models: models.of_kinds,
            manifest,
            ..GameBundle::default()
        };
        if let Some(MapFile { file, content }) = map.flatten() {
            bundle.contents.0.insert(file.id.clone(), content);
            bundle.map_files.insert("map".into(), file);
        }
        game.report(bundle.bad_settings());
        bundle
    })
}

fn scripts(files: &Files, mistakes: &mut Mistakes) -> BTreeMap<String, String> {
    let (mut scripts, mut bytes) = (BTreeMap::new(), 0);
    for (path, contents) in files {
        if files::is_script(path) {
            bytes += contents.len();
            if bytes > MAX_SCRIPT_BYTES {
                mistakes.add(
                    path,
                    0,
                    format_args!("takes the scripts past {} MiB in all", MAX_SCRIPT_BYTES >> 20),
                );
                return scripts;
            }
            scripts.insert(path.clone(), files::text(path, contents, mistakes).unwrap_or_default());
        } else if path.starts_with("scripts/") && path.to_lowercase().trim_end_matches('u').ends_with(".lua")
        {
            mistakes.add(path, 0, "would never run: a script's name ends in .luau");
        }
    }
    if let Some(other) = scripts.keys().next().filter(|_| !scripts.contains_key(MAIN_SCRIPT)) {
        mistakes.add(
            MAIN_SCRIPT,
            0,
            format_args!("is missing, and it is what runs first: add it, or rename {other}"),
        );
    }
    scripts
}
