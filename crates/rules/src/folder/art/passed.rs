//! The files that this process has found sound, so that saving a script does not decode all of a game's art again.

use std::collections::BTreeMap;

use hexshard_art::{Flaw, Model};
use parking_lot::Mutex;

/// Several times the files of one game. When it is full it starts afresh.
const MOST: usize = 16_384;

/// For a model, with the id that each of its links had.
type Findings = (Model, Vec<String>);

/// By the path and the id, since the same bytes are checked otherwise under another name.
static PASSED: Mutex<BTreeMap<(String, String), Findings>> = Mutex::new(BTreeMap::new());

/// `id_of` gives the present id of a file that a model links to.
pub(super) fn check_once(
    path: &str,
    id: &str,
    mut id_of: impl FnMut(&str) -> Option<String>,
    check: impl FnOnce() -> Result<Model, Flaw>,
) -> Result<Model, Flaw> {
    let key = (path.to_owned(), id.to_owned());
    let mut link_ids = |model: &Model| Vec::from_iter(model.links.values().filter_map(|path| id_of(path)));
    let known = PASSED.lock().get(&key).cloned();
    if let Some((model, _)) = known.filter(|(model, ids)| link_ids(model) == *ids) {
        return Ok(model);
    }
    let model = check()?;
    let (findings, mut passed) = ((model.clone(), link_ids(&model)), PASSED.lock());
    if passed.len() >= MOST {
        passed.clear();
    }
    passed.insert(key, findings);
    Ok(model)
}
