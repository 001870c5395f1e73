//! Checks on the names, sizes, places and items that operations carry.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Read, Records, Thing};
use hexshard_protocol::{Code, Items, Uniques, ZoneId};
use hexshard_world::Position;
use serde::Serialize;

use crate::refusals::{Checked, not_found, refuse, require};

/// Of a retry key.
pub const MAX_KEY_BYTES: usize = 128;
/// Stores, scripts and JavaScript all hold numbers below this exactly.
pub(crate) const EXACT: u64 = 1 << 53;

/// The checks that depend on the settings or the store.
pub(crate) struct Validator {
    state_bytes: usize,
    /// Those of the zones named that exist.
    zones: BTreeSet<ZoneId>,
    archived: BTreeSet<ZoneId>,
    foreign: BTreeSet<ZoneId>,
}

impl Validator {
    pub(crate) fn new(
        state_bytes: usize,
        zones: BTreeSet<ZoneId>,
        archived: BTreeSet<ZoneId>,
        foreign: BTreeSet<ZoneId>,
    ) -> Self {
        Self { state_bytes, zones, archived, foreign }
    }

    pub(crate) fn check_size(&self, what: &str, value: &impl Serialize) -> Checked {
        self.check_bytes(what, json_bytes(value))
    }

    /// For a thing or a letter. Its `uniques` do not count, as they have bounds of their own.
    pub(crate) fn check_size_besides(
        &self,
        what: &str,
        value: &impl Serialize,
        uniques: &Uniques,
    ) -> Checked {
        let of_uniques = if uniques.is_empty() { 0 } else { json_bytes(uniques) };
        self.check_bytes(what, json_bytes(value).saturating_sub(of_uniques))
    }

    fn check_bytes(&self, what: &str, bytes: usize) -> Checked {
        let most = self.state_bytes;
        if bytes > most {
            return refuse(Code::TooLarge, format!("{what} has at most {most} bytes, not {bytes}"));
        }
        Ok(())
    }

    pub(crate) fn check_zone(&self, zone: ZoneId) -> Checked {
        if self.zones.contains(&zone) { Ok(()) } else { Err(not_found("zone", zone)) }
    }

    /// Items would change their meaning in another game, or get round a world's own inventories.
    pub(crate) fn check_not_foreign(&self, zone: ZoneId) -> Checked {
        if self.foreign.contains(&zone) {
            return refuse(
                Code::Forbidden,
                format!(
                    "zone {zone} runs another game or keeps its own inventories, so nothing can be sent there"
                ),
            );
        }
        Ok(())
    }

    pub(crate) fn check_not_archived(&self, zone: ZoneId) -> Checked {
        if self.archived.contains(&zone) {
            return refuse(
                Code::Forbidden,
                format!("zone {zone} is archived, and takes no more records or mail"),
            );
        }
        Ok(())
    }

    pub(crate) fn check_place(&self, zone: ZoneId, position: Position) -> Checked {
        self.check_zone(zone)?;
        check_position(position)
    }

    pub(crate) fn trust_zone(&mut self, zone: ZoneId) {
        self.zones.insert(zone);
    }
}

pub(crate) fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=Records::NAME_BYTES).contains(&name.len()) && !name.contains('\0')
}

pub(crate) fn check_name(what: &str, name: &str) -> Checked {
    require(is_name(name), format_args!("{what} has 1 to {} bytes, none of them zero", Records::NAME_BYTES))
}

pub(crate) fn check_read_count(reads: &[Read]) -> Checked {
    let (cells, most) = (reads.iter().filter_map(Read::as_cell).count(), Read::MAX_CELLS);
    require(cells <= most, format_args!("an action lists at most {most} cells as read, not {cells}"))?;
    let (others, most) = (reads.len() - cells, Read::MAX_PER_ACTION);
    require(
        others <= most,
        format_args!("an action lists at most {most} reads, not {others}: use all_records"),
    )
}

pub(crate) fn check_counts(items: &Items) -> Checked {
    require(items.values().all(|&count| count > 0), "a list of items has no count of 0")
}

pub(crate) fn check_thing(thing: &Thing) -> Checked {
    check_counts(&thing.cargo)?;
    thing.uniques.check(&thing.cargo)?;
    let heading = [thing.goal.map(|goal| goal.position), thing.walk.map(|walk| walk.to)];
    heading.into_iter().flatten().chain([thing.body.position]).try_for_each(check_position)
}

fn check_position(position: Position) -> Checked {
    if position.is_in_range() {
        Ok(())
    } else {
        refuse(Code::OutOfBounds, "the position is beyond the edge of space")
    }
}
