//! The live store: what expires, and can be lost without breaking an invariant.
//!
//! Its rules are written once, in `records`: small state machines, one for each zone, node, player and address,
//! which are told the time. A `backing`, in this process or in Redis, only keeps records and changes one at a
//! time atomically. So whatever must be exact, such as a zone's count of seats, lies within one record.

mod backing;
mod nodes;
mod records;
mod seating;
mod servers;
mod starts;
mod store;
#[cfg(test)]
mod suite;
mod types;

pub(crate) use self::store::Live;
pub(crate) use self::types::*;
