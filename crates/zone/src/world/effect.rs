//! What a transaction asks for that cannot be taken back, and so waits for its commit.

use hexshard_protocol::{EntityId, PlayerId, Ride};

use super::journal::TransactionId;
use crate::origin::Hit;

pub(crate) enum Effect {
    /// Wire messages for one player, or for all.
    Show(Option<PlayerId>, Vec<u8>),
    /// Applies the oldest `BodyChange` that the transaction has left in the journal for the entity.
    Body {
        entity: EntityId,
        transaction: TransactionId,
        by: Option<EntityId>,
    },
    /// Shows a blow to those near it.
    Swing {
        hit: Hit,
        damage: u16,
    },
    Say {
        player_id: PlayerId,
        text: String,
    },
    Push(EntityId, [i32; 3]),
    Board(PlayerId, Ride),
    Dismount(PlayerId),
}
