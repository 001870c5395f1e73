//! Reading a paged list whole.

use bytes::Bytes;
use hexshard_protocol::api::Pagination;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reply::{json, unreadable};
use crate::io::Failure;

/// `field` names the list within each page.
pub(super) async fn all_pages<T: DeserializeOwned, Page: Future<Output = Result<Bytes, Failure>>>(
    field: &str,
    fetch: impl Fn(u64) -> Page,
) -> Result<Vec<T>, Failure> {
    let mut all = Vec::new();
    for number in 1.. {
        let page: Value = json(&fetch(number).await?)?;
        let items = Vec::<T>::deserialize(&page[field]).map_err(unreadable)?;
        let pages = Pagination::deserialize(&page["pagination"]).map_err(unreadable)?.pages;
        let is_last = number >= pages || items.is_empty();
        all.extend(items);
        if is_last {
            break;
        }
    }
    Ok(all)
}
