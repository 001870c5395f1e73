//! The records that a zone keeps. They know nothing of the zone as a whole.

pub(crate) mod body_changes;
pub(crate) mod calls;
pub(crate) mod changes;
pub(crate) mod claims;
pub(crate) mod commits;
pub(crate) mod connection;
pub(crate) mod game;
pub(crate) mod inputs;
pub(crate) mod neighbour;
pub(crate) mod player;
pub(crate) mod tasks;
