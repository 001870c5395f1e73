//! Checks on the places, items and things that operations carry.

use hexshard_protocol::api::Thing;
use hexshard_protocol::{Code, Items, ZoneId};
use hexshard_world::Position;

use super::draft::Draft;
use crate::refusals::{ServiceResult, not_found, refuse, require};

pub(super) fn check_place(draft: &Draft, zone: ZoneId, position: Position) -> ServiceResult<()> {
    if !draft.zones.contains(&zone) {
        return Err(not_found("zone", zone));
    }
    check_position(position)
}

pub(super) fn check_counts(items: &Items) -> ServiceResult<()> {
    require(items.values().all(|&count| count > 0), "a list of items has no count of 0")
}

pub(super) fn check_thing(thing: &Thing) -> ServiceResult<()> {
    check_counts(&thing.cargo)?;
    thing.goal.iter().map(|goal| goal.position).chain([thing.body.position]).try_for_each(check_position)
}

fn check_position(position: Position) -> ServiceResult<()> {
    if position.is_in_range() {
        Ok(())
    } else {
        refuse(Code::OutOfBounds, "the position is beyond the edge of space")
    }
}
