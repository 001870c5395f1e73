//! Sub-zones, their leases and the rent on them. Whatever depends on the time takes it as an argument.

pub(crate) mod archives;
mod billing;
mod calendar;
pub(crate) mod leases;
pub(crate) mod notices;
pub(crate) mod rent;
pub(crate) mod runs;
pub(crate) mod sub_zones;
#[cfg(test)]
mod tests;
mod vacating;
