//! What a transaction asks for that cannot be taken back, and so waits for its commit.

use hexshard_protocol::{EntityId, PlayerId, Ride};
use hexshard_world::Position;

use super::Viewer;
use super::journal::TransactionId;
use crate::attack::{Attacker, Hit, Impact, Injury, Projectile, Shot};

pub(crate) enum Effect {
    /// Wire messages for one player, or for all.
    Show(Option<PlayerId>, Vec<u8>),
    /// Wire messages for those who can see a place, or only for those near it.
    ShowAt {
        at: Position,
        near_only: bool,
        frame: Vec<u8>,
    },
    /// Applies the change to a screen that the transaction has left in the journal.
    Screen {
        viewer: Viewer,
        id: String,
        transaction: TransactionId,
    },
    /// Applies the oldest `BodyChange` that the transaction has left in the journal for the entity.
    Body {
        entity: EntityId,
        transaction: TransactionId,
    },
    /// The same, for a change that is harm.
    Harm {
        entity: EntityId,
        transaction: TransactionId,
        by: Option<EntityId>,
        is_shown: bool,
    },
    /// Shows a hit whose harm has been dealt, and throws its victim.
    Landed(Box<Hit>),
    /// For a victim that another hex holds.
    Injure(Box<(Injury, Option<Attacker>)>),
    Shot(Box<Shot>),
    Launch(Box<Projectile>),
    Impact(Box<Impact>),
    Say {
        player_id: PlayerId,
        text: String,
    },
    /// In millimetres a second.
    Push(EntityId, [i32; 3]),
    Board(PlayerId, Ride),
    Dismount(PlayerId),
}

impl Effect {
    pub(super) fn only_shows(&self) -> bool {
        matches!(self, Self::Show(..) | Self::ShowAt { .. } | Self::Screen { .. })
    }
}
