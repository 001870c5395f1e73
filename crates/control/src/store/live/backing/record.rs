//! What a back end needs to know of the records that it keeps.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::system::clock::Time;

/// A missing record is the same as the default one.
pub(crate) trait Record: Default + Serialize + DeserializeOwned + Send + 'static {
    /// Names its table.
    const NAME: &str;
    /// Whether the table's keys can be asked for.
    const LISTED: bool = false;

    /// Drops whatever in it has lapsed.
    fn expire(&mut self, now: Time);

    /// When all of it will have lapsed, unless it holds nothing.
    fn until(&self) -> Option<Time>;
}
