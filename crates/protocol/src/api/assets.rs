//! Files that belong to a zone.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Asset {
    /// The SHA-256 of its content, in hexadecimal.
    pub id: String,
    pub name: Option<String>,
    pub bytes: u64,
    /// From the content: `image/png`, `image/jpeg`, `image/gif`, `image/webp` or `application/octet-stream`.
    pub content_type: String,
    /// In pixels. Null unless it is an image.
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub created_at: DateTime<Utc>,
}
