//! The outbox: mail that waits in the durable store until a commit takes it, and so counts exactly once.

use hexshard_world::Position;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{GameState, ItemId, MailId, PlayerId, ZoneId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    Player(PlayerId),
    /// Control turns this into `player` when the mail is posted.
    PlayerNamed(String),
    Zone(ZoneId),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mail {
    /// Refused with `player_offline` unless a server holds the recipient.
    Whisper {
        from: PlayerId,
        name: String,
        text: String,
    },
    /// Taking it puts the items in the recipient's bag.
    Grant {
        item: ItemId,
        count: u32,
    },
    /// Dropped if the player logs in again before it is taken.
    Kick {
        reason: String,
    },
    Mute {
        muted: bool,
    },
    Teleport {
        zone_id: ZoneId,
        /// World millimetres.
        #[schema(value_type = [i64; 3])]
        position: Position,
    },
    /// A game's own message.
    Game(GameState),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Letter {
    pub id: MailId,
    pub to: Recipient,
    pub mail: Mail,
}
