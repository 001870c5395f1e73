//! Why a file that `game.toml` names was not found, and what to do about it.

use super::files::{FileType, Files};

/// For a `name` that `folder` lacks, where the likely cause is no slip in the name. `formats` is what would have done,
/// as "a PNG image". The result follows the file's path and "which" in a sentence.
pub(super) fn explain(files: &Files, folder: &str, name: &str, formats: &str) -> Option<String> {
    let is_namesake = |path: &&String| {
        let within = path.split_once('/').map_or("", |(_, within)| within);
        within == name || within.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
    };
    let namesakes = || files.keys().filter(is_namesake);
    if let Some(path) = namesakes().find(|path| path.starts_with(folder)) {
        let is_exact = path[folder.len()..] == *name;
        let other = if is_exact { String::new() } else { format!("is there only as {path}, and that ") };
        return Some(format!("{other}is not {formats}: convert it"));
    }
    let would_fit = |path: &&String| {
        let moved = path.split_once('/').map(|(_, within)| format!("{folder}{within}"));
        moved.and_then(|moved| FileType::of(&moved)).is_some_and(|sort| sort != FileType::ModelPart)
    };
    if let Some(path) = namesakes().find(would_fit) {
        return Some(format!("is not there; if you mean {path}, move it to {folder}"));
    }
    let has_folder = files.keys().any(|path| path.starts_with(folder));
    (!has_folder)
        .then(|| format!("is not there; put it in {folder} beside game.toml, spelt in small letters"))
}
