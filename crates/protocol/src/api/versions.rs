//! How programs of different releases understand each other.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// Of the server API. It grows only with a change that an older server could not ignore: new fields, mail and
/// events leave it as it is.
pub const API_VERSION: u32 = 1;

/// What a registration that names no version speaks.
pub(super) fn first() -> u32 {
    1
}

/// Reads a list, less the items that this release does not know.
pub(super) fn known_items<'de, D, List, Item>(deserializer: D) -> Result<List, D::Error>
where
    D: Deserializer<'de>,
    List: Deserialize<'de> + IntoIterator<Item = Item> + FromIterator<Item>,
    Item: DeserializeOwned,
{
    // A binary format cannot step over a value of unknown shape.
    if !deserializer.is_human_readable() {
        return List::deserialize(deserializer);
    }
    let items = Vec::<serde_json::Value>::deserialize(deserializer)?;
    Ok(items.into_iter().filter_map(|item| serde_json::from_value(item).ok()).collect())
}
