//! What the checks remember of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::Operation;
use hexshard_protocol::{Epoch, PlayerId, ServerId, ZoneId};

use super::bags::Bags;
use super::game::Shipments;
use super::market::Trades;
use super::rewards::Rewards;
use super::shots::Shots;
use super::walks::Walks;
use crate::coverage::Coverage;

/// A request, by its player and the key that it has in the store.
pub(super) type Key = (PlayerId, String);

#[derive(Default)]
pub(crate) struct History {
    pub(crate) coverage: Coverage,
    /// Whether there has been any fault, or any rule about packets.
    pub(crate) is_disturbed: bool,
    /// The reason of every kick that was ordered, and the number of teleports.
    pub(crate) kicks: BTreeSet<(PlayerId, String)>,
    pub(crate) teleports: BTreeMap<PlayerId, usize>,
    /// Those who have pulled a trigger.
    pub(crate) shooters: BTreeSet<PlayerId>,
    pub(super) live_servers: BTreeMap<ServerId, ZoneId>,
    /// The server that each epoch of each player was made for.
    pub(super) epochs: BTreeMap<(PlayerId, Epoch), ServerId>,
    /// The epoch at which each player is held.
    pub(super) held: BTreeMap<PlayerId, Epoch>,
    /// When each visit token was redeemed.
    pub(super) logins: Vec<(PlayerId, u64, Duration)>,
    pub(super) applied: BTreeMap<Key, Vec<Operation>>,
    pub(super) refused: BTreeSet<Key>,
    /// Whispers, grants' notices and kicks' reasons, each of which is worded like no other.
    pub(super) delivered: BTreeSet<(PlayerId, String)>,
    /// How many notices of gifts each player has had. Two gifts may be worded alike.
    pub(super) gifts_told: BTreeMap<PlayerId, usize>,
    pub(super) shipments: Shipments,
    pub(super) bags: Bags,
    pub(super) trades: Trades,
    pub(super) rewards: Rewards,
    pub(super) walks: Walks,
    pub(super) shots: Shots,
    /// How many of each client's events have been checked.
    pub(super) events_read: BTreeMap<u32, usize>,
}
