//! Work that runs hooks, and so may have to wait for script time.

use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Hold;
use hexshard_world::{Direction, Position};

use super::changes::Record;
use crate::io::border::Deed;
use crate::rules::Entrance;

pub(crate) enum Task {
    Event(GameEvent),
    /// Brings a record up to the game's version.
    Migrate(Record),
    MigrateWorldValue(String),
    /// A request of a neighbour's player, with the edge that it came over.
    GuestRequest(Direction, Deed),
    /// Looks again for the payer's timers, letters, crossings and the like, which wait where they are.
    Poll,
}

/// Something that has happened, whose hook is to take effect once. If the hook falls with an earlier action, it
/// runs again.
#[derive(Clone)]
pub(crate) enum GameEvent {
    Wake,
    Tick(Duration),
    WorldChanged(String),
    Join(Hold, Entrance),
    /// The player stands at the zone's spawn point, and the rules may want them elsewhere.
    Spawn(Hold),
    Hit {
        attacker: EntityId,
        from: Position,
        victim: EntityId,
    },
    Death {
        victim: EntityId,
        by: Option<EntityId>,
    },
}
