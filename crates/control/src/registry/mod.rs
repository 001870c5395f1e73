//! Which nodes and servers are alive. The durable store decides; the live store knows when each last spoke.

mod addresses;
pub(crate) mod alarms;
pub(crate) mod claims;
pub(crate) mod draining;
pub(crate) mod ending;
pub(crate) mod loading;
pub(crate) mod nodes;
pub(crate) mod servers;
pub(crate) mod starts;
pub(crate) mod watch;
