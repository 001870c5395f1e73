//! Why a zone takes nobody now, in words.

use hexshard_protocol::{Code, Refusal, ZoneId};

use crate::store::live::Shut;

pub(super) fn explain(shut: Shut, zone: ZoneId) -> Refusal {
    let (code, state) = match shut {
        Shut::Idle => (Code::NoServer, "has no server, and none can be started for it now"),
        Shut::Starting => (Code::ZoneStarting, "is starting"),
        Shut::Draining => (Code::ZoneDraining, "is moving to another server"),
        Shut::Full => (Code::ZoneFull, "is full"),
    };
    Refusal::new(code, format!("{} {zone} {state}", if zone.world().is_some() { "hex" } else { "zone" }))
}
