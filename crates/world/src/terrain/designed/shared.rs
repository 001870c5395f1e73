//! The maps that this process holds, so that each is in memory once however many hexes and worlds lie on it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::terrain::map::Map;

/// By the ids of their files. A map is freed with the last terrain that uses it.
static MAPS: Mutex<BTreeMap<String, Weak<Map>>> = Mutex::new(BTreeMap::new());

pub(super) fn find(id: &str) -> Option<Arc<Map>> {
    MAPS.lock().unwrap_or_else(PoisonError::into_inner).get(id)?.upgrade()
}

/// Gives the copy that is held already, if another thread was quicker.
pub(super) fn add(id: &str, map: Map) -> Arc<Map> {
    let mut maps = MAPS.lock().unwrap_or_else(PoisonError::into_inner);
    maps.retain(|_, held| held.strong_count() > 0);
    let map = maps.get(id).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(map));
    maps.insert(id.into(), Arc::downgrade(&map));
    map
}
