//! What Hexshard's processes say to each other: API bodies, token claims and the game wire.

mod allowance;
pub mod api;
mod bag_limits;
#[doc(hidden)]
pub mod checks;
mod event_lines;
#[doc(hidden)]
pub mod growth;
mod ids;
#[doc(hidden)]
pub mod key_guard;
mod player;
mod property;
mod refusal;
mod token;
mod uniques;
pub mod widget;
pub mod wire;

#[doc(hidden)]
pub use bag_limits::BagLimits;
#[doc(hidden)]
pub use event_lines::EventLines;
pub use ids::{ArchiveId, FactionId, GameId, KeyId, LeaseId, TransactionId};
pub use ids::{
    BadId, ChatGroupId, EntityId, Epoch, ItemId, MailId, NodeId, OwnedZoneId, PlayerId, ServerId, SubZoneId,
    UniqueId, WebhookId, WorldId, ZoneId,
};
pub use player::{Character, GameState, Home, Inventory, Items, PlayerState, Ride, Rights};
pub use refusal::{Code, Refusal};
pub use token::VisitClaims;
pub use uniques::{Unique, Uniques};
