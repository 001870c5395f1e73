//! How a player gets onto a server: a seat by a join or across a border, then the token's redemption.

pub(crate) mod admit;
pub(crate) mod crossing;
mod departure;
pub(crate) mod handoff;
pub(crate) mod holding;
pub(crate) mod join;
pub(crate) mod journey;
mod no_seat;
mod portals;
pub(crate) mod sync;
pub(crate) mod turn_back;
mod visitor;
