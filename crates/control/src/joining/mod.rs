//! How a player gets onto a server: a seat by a join or across a border, then the token's redemption.

pub(crate) mod crossing;
pub(crate) mod holding;
pub(crate) mod join;
mod shut;
