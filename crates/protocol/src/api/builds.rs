//! Builds that come in from files.

use hexshard_world::BlockPos;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// In the build.
    pub blocks: u64,
    /// The cells that held something else before.
    pub changed: u64,
    /// The zone's, with the build in it.
    pub block_count: u64,
    /// The corners of the box around the build, both inside it.
    #[schema(value_type = [i32; 3])]
    pub min: BlockPos,
    #[schema(value_type = [i32; 3])]
    pub max: BlockPos,
}
