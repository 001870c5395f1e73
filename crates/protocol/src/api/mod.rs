//! The bodies of the HTTP API that more than one crate reads or writes.

mod accounts;
mod assets;
mod builds;
mod chunks;
mod commit;
mod credits;
mod crossing;
mod land;
mod mail;
mod nodes;
mod people;
mod roles;
mod servers;
mod terms;
mod worlds;
mod zones;

pub use accounts::*;
pub use assets::*;
pub use builds::*;
pub use chunks::*;
pub use commit::*;
pub use credits::*;
pub use crossing::*;
pub use land::*;
pub use mail::*;
pub use nodes::*;
pub use people::*;
pub use roles::*;
pub use servers::*;
pub use terms::*;
pub use worlds::*;
pub use zones::*;
