//! What control reads from the operating system.

pub(crate) mod clock;
pub(crate) mod disk;
pub(crate) mod random;
