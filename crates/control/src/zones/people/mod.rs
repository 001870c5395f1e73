//! The people of owned zones: friends, members and their roles, and moderation.

pub(crate) mod friends;
pub(crate) mod inside;
mod person;
pub(crate) mod relations;
pub(crate) mod roles;

pub(super) use person::people;
pub(crate) use person::person_named;
