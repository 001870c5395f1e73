//! The `.vox` files that `game.toml` names.

use std::collections::BTreeMap;

use hexshard_builds::{BuildError, Voxels};
use hexshard_protocol::api::Model;

use super::document::Value;
use super::files::Files;
use crate::suggestion::suggestion;

const MAX_SIDE: u32 = 256;
/// In one file, and in all of the kinds' models together, which every player downloads.
const MAX_VOXELS: usize = 1 << 18;

pub(super) struct Models<'a> {
    files: &'a Files,
    pub(super) of_kinds: BTreeMap<String, Model>,
}

impl<'a> Models<'a> {
    pub(super) fn new(files: &'a Files) -> Self {
        Self { files, of_kinds: BTreeMap::new() }
    }

    /// Reads the file that a value names.
    pub(super) fn read(&self, value: &Value, max_side: u32) -> Option<Voxels> {
        self.read_named(&value.text()?, value, max_side)
    }

    fn read_named(&self, name: &str, value: &Value, max_side: u32) -> Option<Voxels> {
        let problem = match self.files.get(&format!("models/{name}")) {
            None => {
                let known = self.files.keys().filter_map(|path| path.strip_prefix("models/"));
                format!("is not there; {}", suggestion(name, known))
            }
            Some(file) => match Voxels::read(file, max_side, MAX_VOXELS as u64) {
                Ok(voxels) => return Some(voxels),
                Err(BuildError::UnknownFormat) => "is not a MagicaVoxel file: save it as .vox".into(),
                Err(BuildError::TooManyBlocks(most)) => {
                    format!("has more than {most} voxels: make it coarser")
                }
                Err(BuildError::DoesNotFit { size: [x, y, z] }) => {
                    format!("is {x}×{y}×{z} voxels: no side may be more than {max_side}")
                }
                Err(error) => format!("cannot be used: {error}"),
            },
        };
        value.spot.wrong(format_args!("names models/{name}, which {problem}"))
    }

    /// Keeps the model for the bundle, and gives its name.
    pub(super) fn for_clients(&mut self, name: &str, value: &Value) -> Option<String> {
        if !self.of_kinds.contains_key(name) {
            let Voxels { size, colours, .. } = self.read_named(name, value, MAX_SIDE)?;
            if colours.len() + self.of_kinds.values().map(|it| it.voxels.len()).sum::<usize>() > MAX_VOXELS {
                return value
                    .spot
                    .wrong(format_args!("takes the kinds' models past {MAX_VOXELS} voxels in all"));
            }
            let voxels = colours.into_iter().map(|([x, y, z], colour)| [x, y, z, colour]).collect();
            self.of_kinds.insert(name.into(), Model { size, voxels });
        }
        Some(name.into())
    }
}
