//! The live store's rules, as records that do no IO. Expired entries are dropped before any method is called.

mod counts;
mod instances;
mod node;
mod placements;
mod queue;
mod seat_record;
mod server;

pub(super) use self::counts::{AddressSeat, AddressSeats, Fill, LastJoin, Window};
pub(super) use self::node::{Candidate, NodeState};
pub(super) use self::placements::{Placements, sheddable};
pub(super) use self::seat_record::SeatRecord;
