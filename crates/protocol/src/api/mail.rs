//! The outbox: mail that waits in the durable store until a commit takes it, and so counts exactly once.

use hexshard_world::Position;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Portal, Ruling, Saved, Thing};
use crate::growth::json_only;
use crate::{Epoch, GameState, ItemId, Items, MailId, PlayerId, Refusal, SubZoneId, Uniques, ZoneId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    Player(PlayerId),
    /// Control turns this into `player` when the mail is posted.
    PlayerNamed(String),
    /// An idle hex is woken for its mail. An owned zone's waits for its next visitor.
    Zone(ZoneId),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mail {
    /// Refused with `player_offline` unless a server holds the recipient. Dropped if they have blocked `from`.
    Whisper {
        from: PlayerId,
        name: String,
        text: String,
    },
    /// Taking it puts as many of the items in the recipient's bag as fit, and posts a new grant of the rest. Refused
    /// with `bag_full` if none do.
    Grant {
        item: ItemId,
        count: u32,
        /// Those of `count` that have data of their own.
        #[serde(default, skip_serializing_if = "Uniques::is_empty", with = "json_only")]
        uniques: Uniques,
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
    /// From one zone's rules to another's, with the items that it carries.
    Shipment {
        from: ZoneId,
        saved: Saved,
        #[schema(value_type = BTreeMap<String, u32>)]
        items: Items,
        /// An operator has sent it back, because `from` could not take it.
        #[serde(default)]
        returned: bool,
        /// Those of `items` that have data of their own.
        #[serde(default, skip_serializing_if = "Uniques::is_empty", with = "json_only")]
        uniques: Uniques,
    },
    /// A thing that has crossed into the hex.
    Thing(Box<Thing>),
    /// Posted by control alone.
    Ruling(Box<Ruling>),
    /// To an owned zone, from control alone: a tenant has been evicted.
    Eviction {
        sub_zone_id: SubZoneId,
        tenant_id: PlayerId,
    },
    /// A teleport by the game's own rules, which `on.travel` may still refuse.
    Travel {
        zone_id: ZoneId,
        /// World millimetres.
        #[schema(value_type = [i64; 3])]
        position: Position,
    },
    /// To a player on a node, from control alone: they have shown a visit token at another server, and their
    /// holder is to answer.
    Departure {
        to: ZoneId,
        /// The token's number.
        ticket: u64,
        /// Of the hold that is asked. A later holder drops the question, as nobody may be waiting any more.
        epoch: Epoch,
        /// They had logged out, and the server holds them only to answer this.
        is_offline: bool,
    },
    /// Posted by the holder to the player, for control to read. With no refusal, the same action releases them.
    DepartureAnswer {
        to: ZoneId,
        ticket: u64,
        refusal: Option<Refusal>,
    },
    /// A line to show the player, from control: of a friend request, an invite, a zone or a lease.
    Notice {
        text: String,
    },
    /// To a player, from control alone: their holder is to let them go through it, if `on.travel` allows.
    Portal(Box<Portal>),
    /// Posted by the holder to the player, in the action that releases them. Their next join goes through the portal.
    PortalPass(Box<Portal>),
    /// From control alone: the player's whole block list, which has changed.
    Blocks {
        blocked: Vec<PlayerId>,
    },
}

impl Mail {
    /// A grant of items that have no data.
    pub fn grant(item: ItemId, count: u32) -> Self {
        Self::Grant { item, count, uniques: Uniques::default() }
    }

    /// The counts of the items that it carries, and those of them that have data.
    pub fn contents(&self) -> Option<(Items, &Uniques)> {
        match self {
            Self::Grant { item, count, uniques } => Some(([(*item, *count)].into(), uniques)),
            Self::Shipment { items, uniques, .. } => Some((items.clone(), uniques)),
            Self::Thing(thing) => Some((thing.cargo.clone(), &thing.uniques)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Letter {
    pub id: MailId,
    pub to: Recipient,
    pub mail: Mail,
}
