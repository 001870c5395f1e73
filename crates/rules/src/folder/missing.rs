//! Why a file that `game.toml` names was not found, and what to do about it.

use std::collections::BTreeMap;

use hexshard_protocol::api::find_named;

use super::files::{FileType, Files};

/// For a `name` that `folder` lacks, where the likely cause is no slip in the name. `formats` is what would have done,
/// as "a PNG image". The result follows the file's path and "which" in a sentence.
pub(super) fn explain(files: &Files, folder: &str, name: &str, formats: &str) -> Option<String> {
    let wanted = format!("{folder}{name}");
    if let Some(path) = find_named(files, &wanted) {
        let other =
            if path == wanted { String::new() } else { format!("is there only as {path}, and that ") };
        return Some(format!("{other}is not {formats}: convert it"));
    }
    // The files that would be of use in the folder, by the path that each would have there.
    let movable = BTreeMap::from_iter(files.keys().filter_map(|path| {
        let moved = format!("{folder}{}", path.split_once('/')?.1);
        (FileType::of(&moved)? != FileType::ModelPart).then_some((moved, path))
    }));
    if let Some(moved) = find_named(&movable, &wanted) {
        return Some(format!("is not there; if you mean {}, move it to {folder}", movable[moved]));
    }
    let has_folder = files.keys().any(|path| path.starts_with(folder));
    (!has_folder)
        .then(|| format!("is not there; put it in {folder} beside game.toml, spelt in small letters"))
}
