//! A game's files that are stored by content: its art, and its maps.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// `GET /api/game/files/{id}` has its content.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct GameFile {
    /// The SHA-256 of its content, in hexadecimal.
    pub id: String,
    pub bytes: u64,
}

/// Files' contents by their ids, on their way from a game's folder to the asset store.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct FileContents(pub BTreeMap<String, Arc<Vec<u8>>>);

impl std::fmt::Debug for FileContents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// The body and the reply of `POST /api/admin/game/files/missing`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileIds {
    pub ids: Vec<String>,
}
