//! The rules of a commit, with no IO, clock or hash order. Control and the simulator each put a store around them:
//!
//! 1. [`check_epoch`] and [`check_sequence`] say whether the commit is to run at all.
//! 2. [`Needs`] lists what its actions name, and the store loads that into an [`Input`].
//! 3. [`run`] applies the actions, each whole or not at all.
//! 4. The store saves the [`Changes`] and the [`Receipt`] in the same transaction, and then sends the [`Notices`].
//!
//! All of it is public for Hexshard's other crates alone, and any release may change it.
#![doc(hidden)]

pub mod avatars;
mod blocks;
mod chat;
mod checks;
mod draft;
mod events;
mod fencing;
mod geometry;
mod inventories;
mod ledger;
mod mail;
mod needs;
mod orders;
mod payments;
mod petitions;
mod posting;
mod records;
pub mod refusals;
mod roster;
mod safeguards;
mod scores;
mod staged;
mod transaction;

pub use blocks::{
    BlockChanges, ChunkEditor, ChunkPlacers, Concealment, Doors, EditedChunk, Overlay, OverlayEffect,
    Placers, ZoneRow,
};
pub use chat::{ChatNeeds, StoredChat};
pub use checks::MAX_KEY_BYTES;
pub use draft::run;
pub use events::GameEvent;
pub use fencing::{Receipt, Sequence, check_epoch, check_sequence};
pub use geometry::ZoneGeometry;
pub use ledger::{EntryRow, LedgerBatch, Payment, PaymentPurpose};
pub use mail::{MAILBOX_LETTERS, MailChanges, MailRow, Party, SetAside};
pub use needs::{GrantNeeds, Needs};
pub use orders::Order;
pub use petitions::SCORE_KEY_PREFIX;
pub use records::{
    Change, ChangeHead, ChangeTable, ChangeTableUpdate, News, RecordNeeds, RecordSort, RecordWrites,
    StoredRecords,
};
pub use roster::{Departure, Player, Server};
pub use safeguards::{Safeguard, Safeguards};
pub use scores::{BoardQuery, ScoreChanges, ScoreWrite, StoredScores};
pub use transaction::{Changes, Context, Input, Notices, Reply, Rows, Trust};
