//! A player's transient state. It goes with them over a border, and never to the store.
//!
//! The order of fields is the border link's format.

mod adjustments;
mod fall;
mod gear;
mod lag;

use adjustments::Adjustments;
use fall::Fall;
use gear::Gear;
pub(crate) use gear::Magazine;
use hexshard_protocol::wire::Held;
use hexshard_world::{Pitch, Stance};
use lag::Lag;
pub(crate) use lag::TICK_PARTS;
use serde::{Deserialize, Serialize};

use crate::attack::ItemUse;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transient {
    /// As the latest input has them. The bag may not have the item.
    pub(crate) held: Option<Held>,
    pub(crate) pitch: Pitch,
    pub(crate) stance: Stance,
    pub(crate) adjustments: Adjustments,
    pub(crate) fall: Fall,
    pub(crate) gear: Gear,
    pub(crate) lag: Lag,
    /// Those whose hooks have yet to run. They wait here while the player is crossing.
    pub(crate) uses: Vec<ItemUse>,
}
