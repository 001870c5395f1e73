//! Why a transaction was made, and so who hears its outcome.

use std::time::Duration;

use hexshard_protocol::api::{Hold, Letter, Walk};
use hexshard_protocol::{EntityId, Epoch, MailId, Refusal};
use hexshard_world::Direction;

use crate::attack::{BrokenBlock, Hit, Impact, ItemUse};
use crate::io::border::RequestId;
use crate::rules::Entrance;

pub(crate) enum Origin {
    Request(Requester, RequestKind),
    Event(GameEvent),
    Hit(Hit),
    Use(ItemUse),
    Impact(Box<Impact>),
    Shatter(Vec<BrokenBlock>),
    Checkpoint(EntityId, Epoch),
    Logout(Hold),
    Crossing(Crossing),
    PlayerLetter(Hold, Letter),
    GameLetter(MailId),
    Timer(String),
    /// Nobody waits for it.
    Unawaited,
}

#[derive(Clone, Copy)]
pub(crate) struct Requester {
    pub(crate) id: RequestId,
    /// The edge that it came over, for a neighbour's player.
    pub(crate) via: Option<Direction>,
}

pub(crate) enum RequestKind {
    Write,
    /// Its hook changed nothing, but read what was not yet durable.
    ReadOnly,
    /// Asks whether the store has applied an earlier copy. If not, this refusal stands.
    Probe(Refusal),
}

/// Something that has happened, whose hook is to take effect once.
#[derive(Clone)]
pub(crate) enum GameEvent {
    Wake,
    Sleep,
    Tick(Duration),
    WorldChanged(String),
    Join(Hold, Entrance),
    /// The player stands at the zone's spawn point, and the rules may want them elsewhere.
    Spawn(Hold),
    Death {
        victim: EntityId,
        by: Option<EntityId>,
    },
    /// The store has refused a `death` hook's changes. The death is ended without them, as when the hook fails.
    DeathRefused(EntityId),
    Walked {
        thing: EntityId,
        walk: Walk,
        outcome: WalkOutcome,
        /// Whether the walk ends with the hook. One that follows an entity goes on for as long as it can.
        is_over: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WalkOutcome {
    Arrived,
    Blocked,
}

/// Players, a thing, or a vehicle with its riders.
pub(crate) struct Crossing {
    pub(crate) edge: Direction,
    pub(crate) party: Vec<Hold>,
    pub(crate) thing: Option<EntityId>,
}
