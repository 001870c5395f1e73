//! Opening the data folder and the stores, and checking that they belong together.

pub(crate) mod backends;
pub(crate) mod error;
pub(crate) mod folder;
pub(crate) mod marker;
pub(crate) mod master_keys;
