//! Telling a door's swing from building. Anyone may open a door, and that makes it no more theirs.

use std::collections::BTreeSet;

use hexshard_protocol::api::Manifest;
use hexshard_world::{Block, Shape};

/// Each door's first variant.
#[derive(Clone, Default)]
pub struct Doors(BTreeSet<Block>);

impl Doors {
    pub fn of(manifest: &Manifest) -> Self {
        Self(manifest.shapes().filter(|&(_, shape)| shape == Shape::Door).map(|(id, _)| id).collect())
    }

    /// Whether the edit only opens or shuts one.
    pub fn is_swing(&self, was: Block, block: Block) -> bool {
        let (shut, open) = (was.min(block), was.max(block));
        let first = self.0.range(..=shut).next_back();
        open.0 - shut.0 == Shape::OPEN && first.is_some_and(|first| shut.0 - first.0 < Shape::OPEN)
    }
}
