//! Why a zone takes nobody now, in words.

use hexshard_protocol::{Code, Refusal, ZoneId};

use crate::store::live::NoSeat;

pub(super) fn explain(no_seat: NoSeat, zone: ZoneId) -> Refusal {
    let (code, state) = match no_seat {
        NoSeat::Idle => (Code::NoServer, "has no server, and none can be started for it now"),
        NoSeat::Starting => (Code::ZoneStarting, "is starting"),
        NoSeat::Draining => (Code::ZoneDraining, "is moving to another server"),
        NoSeat::Full => (Code::ZoneFull, "is full"),
    };
    Refusal::new(code, format!("{} {zone} {state}", if zone.world().is_some() { "hex" } else { "zone" }))
}
