//! The bodies of the HTTP API that more than one crate reads or writes.

mod accounts;
mod chunks;
mod commit;
mod credits;
mod crossing;
mod mail;
mod nodes;
mod servers;
mod terms;
mod worlds;

pub use accounts::*;
pub use chunks::*;
pub use commit::*;
pub use credits::*;
pub use crossing::*;
pub use mail::*;
pub use nodes::*;
pub use servers::*;
pub use terms::*;
pub use worlds::*;
