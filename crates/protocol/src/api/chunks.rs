//! Chunks over HTTP.

use hexshard_world::{Block, ChunkPos, Hex};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::wire::WireError;

/// A zone's part of one chunk, with its terrain: `GET /api/zones/{id}/blocks`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BlockList {
    /// The number of edits that this part has had.
    pub version: u64,
    /// Every cell that is not air.
    pub blocks: Vec<PlacedBlock>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PlacedBlock {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    #[serde(rename = "type")]
    #[schema(value_type = u16)]
    pub block: Block,
}

/// `POST /api/zones/{id}/chunks`. The reply is [`ServedChunk::encode_all`].
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ChunksRequest {
    #[schema(value_type = Vec<[i32; 3]>, max_items = 64)]
    pub chunks: Vec<ChunkPos>,
}

impl ChunksRequest {
    pub const MAX_CHUNKS: usize = 64;
}

/// A whole chunk as players see it: the terrain, and over it the edits of every hex that owns a part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServedChunk {
    pub position: ChunkPos,
    /// The version of each part. A part that is not listed is at version 0.
    pub versions: Vec<(Hex, u64)>,
    /// For [`hexshard_world::Chunk::decode`].
    pub data: Vec<u8>,
}

impl ServedChunk {
    pub fn encode_all(chunks: &[Self]) -> Vec<u8> {
        crate::wire::append(&chunks, Vec::new())
    }

    pub fn decode_all(bytes: &[u8]) -> Result<Vec<Self>, WireError> {
        Ok(postcard::from_bytes(bytes)?)
    }
}
