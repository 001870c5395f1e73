//! The part of the game in which the instances of an owned zone race: for one count, one vendor, one kill and each timer.

use std::time::Duration;

use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId};
use hexshard_world::{Block, Yaw};
use hexshard_zone::{HookError, HookResult, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const VENDOR: u16 = 3;
pub(crate) const DUMMY: u16 = 4;
pub(crate) const DUMMY_HEALTH: u16 = 20;
const BLOW: u16 = 10;
pub(crate) const WARES: ItemId = ItemId(Block::BRICK.0);
const PRICE: ItemId = ItemId(Block::GRASS.0);
const STOCK: u32 = 1000;

pub(crate) const TRADE: &str = "trade";
/// The value that [`Trade::Add`] adds to.
pub(crate) const COUNT: &str = "count";
/// The count of all the alarms that have rung. Each also has a count of its own, named as its timer is.
pub(crate) const RINGS: &str = "rings";
pub(crate) const ALARM: &str = "alarm ";
/// The counts of the blows that their hooks took for fatal, of the `death` hooks, and of those that had no killer.
pub(crate) const KILLS: &str = "kills";
pub(crate) const DEATHS: &str = "deaths";
pub(crate) const UNCLAIMED_DEATHS: &str = "unclaimed deaths";

/// What a player can ask of the market.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Trade {
    Add,
    /// Swaps a block of grass for a brick from the one vendor, whom the first buyer sets up.
    Buy,
    /// Hurts the one dummy, which the first attacker sets up. It heals when it dies.
    Strike,
    /// The `number` is to be like no other.
    Alarm {
        number: u32,
        after: Duration,
    },
    /// Is refused, with what the instance has of the shared records as the reason.
    Look,
}

impl From<Trade> for Request {
    fn from(trade: Trade) -> Self {
        Self::Game { name: TRADE.into(), json: json!(trade).to_string() }
    }
}

/// What [`Trade::Look`] tells.
pub(crate) fn view(count: u64, rings: u64, stock: &[u32], things: usize) -> String {
    format!("count {count}, rings {rings}, stock {stock:?}, things {things}")
}

pub(crate) fn add_one(scene: &mut dyn Scene, name: &str) -> HookResult {
    let before = number(scene, name)?;
    scene.set_value(name, json!(before + 1))
}

fn number(scene: &mut dyn Scene, name: &str) -> HookResult<u64> {
    Ok(scene.value(name)?.as_u64().unwrap_or(0))
}

fn vendor(scene: &mut dyn Scene) -> HookResult<EntityId> {
    if let Some(&vendor) = scene.entities(Some(VENDOR)).first() {
        return Ok(vendor);
    }
    let place = scene.spawn_point(scene.zone_id().part());
    let vendor = scene.spawn(VENDOR, place, Yaw::default())?;
    scene.issue(vendor, WARES, STOCK.into()).map(|()| vendor)
}

pub(crate) fn trade(scene: &mut dyn Scene, player: EntityId, trade: Trade) -> HookResult {
    match trade {
        Trade::Add => add_one(scene, COUNT),
        Trade::Buy => {
            let vendor = vendor(scene)?;
            scene.move_items(player, vendor, PRICE, 1)?;
            scene.move_items(vendor, player, WARES, 1)
        }
        Trade::Strike => strike(scene, player),
        Trade::Alarm { number, after } => scene.after(&format!("{ALARM}{number}"), after, Value::Null),
        Trade::Look => {
            let vendors = scene.entities(Some(VENDOR)).into_iter();
            let stock = vendors.map(|vendor| scene.count(vendor, WARES)).collect::<HookResult<Vec<_>>>()?;
            let things = scene.entities(None).iter().filter(|id| id.player().is_none()).count();
            Err(HookError::refuse(view(number(scene, COUNT)?, number(scene, RINGS)?, &stock, things)))
        }
    }
}

fn strike(scene: &mut dyn Scene, player: EntityId) -> HookResult {
    let dummy = match scene.entities(Some(DUMMY)).first() {
        Some(&dummy) => dummy,
        None => scene.spawn(DUMMY, scene.spawn_point(scene.zone_id().part()), Yaw::default())?,
    };
    match scene.look(dummy).map_or(0, |dummy| dummy.health) {
        0 => return Err(HookError::refuse("the dummy is down")),
        1..=BLOW => add_one(scene, KILLS)?,
        _ => {}
    }
    scene.hurt(dummy, BLOW.into(), Some(player))
}

pub(crate) fn revive(scene: &mut dyn Scene, dummy: EntityId, killer: Option<EntityId>) -> HookResult {
    add_one(scene, DEATHS)?;
    if killer.is_none() {
        add_one(scene, UNCLAIMED_DEATHS)?;
    }
    scene.hurt(dummy, -i32::from(DUMMY_HEALTH), None)
}

pub(crate) fn ring(scene: &mut dyn Scene, alarm: &str) -> HookResult {
    add_one(scene, alarm)?;
    add_one(scene, RINGS)
}
