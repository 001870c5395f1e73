//! The live store's rules, as records that do no IO. Each is rid of what has lapsed before any method is called.

mod counts;
mod hall;
mod instances;
mod node;
mod placements;
mod queue;
mod server;

pub(super) use self::counts::{AddressSeat, AddressSeats, Fill, LastJoin, Window};
pub(super) use self::hall::Hall;
pub(super) use self::node::{Candidate, NodeState};
pub(super) use self::placements::{Placements, sheddable};
