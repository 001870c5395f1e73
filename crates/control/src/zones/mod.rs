//! Owned zones: buying and changing them, finding them, and the people in them.

pub(crate) mod broadcast;
pub(crate) mod directory;
pub(crate) mod edit;
pub(crate) mod events;
pub(crate) mod ownership;
pub(crate) mod people;
pub(crate) mod records;
pub(crate) mod request;
pub(crate) mod rollback;
mod textures;
