//! The part of the simulated game in which consignments go from hex to hex, and carts drive over borders.
//!
//! It counts all that arrives in stored values, from which the checks can tell what happened twice or never. It pays
//! for surveys, and stores with each reward what its hook had read.

use std::time::Duration;

use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId, Items, ZoneId};
use hexshard_world::{Block, BlockPos, Hex, Position, Yaw};
use hexshard_zone::{Answer, HookError, HookResult, Scene, Shipment};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::market::add_one;

pub(crate) const DEPOT: u16 = 1;
pub(crate) const CART: u16 = 2;
const GOODS: ItemId = ItemId(Block::BRICK.0);
const CART_SPEED_MM_S: u32 = 6000;
const REACH_MM: i64 = 12_000;
const REWARD: ItemId = ItemId(Block::SLATE.0);

/// The world's count of the legs that have arrived.
pub(crate) const ARRIVALS: &str = "arrivals";
/// Each hex's count of the rulings on those, and each player's of the rulings on their fares.
pub(crate) const RULINGS: &str = "rulings";

/// What a player can ask of the game. Each `number` is to be like no other.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Haul {
    /// Sends bricks from the bag on their first leg.
    Ship { leg: Leg, bricks: u32 },
    /// Makes a cart, and puts a brick from the bag in it beside a new one.
    Cart,
    /// Sends the nearest cart off. A player who rides is paid a credit.
    Drive { number: u32, to: Position, ride: bool },
    /// Takes a brick from the nearest cart, and destroys it with the rest.
    Scrap,
    /// Pays for a look at something.
    Survey { number: u32, of: Subject },
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Subject {
    /// It must be in the player's hex.
    Cell(BlockPos),
    /// How many of the item the player has.
    Bag(ItemId),
    /// Which carts are in the hex.
    Carts,
}

/// What a survey was paid for.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Finding {
    Cell(BlockPos, Block),
    Bag(ItemId, u32),
    Carts(Vec<EntityId>),
}

impl Finding {
    /// What a stored value holds, if it is a survey's.
    pub(crate) fn stored_as(name: &str, data: &Value) -> Option<Self> {
        name.starts_with("survey ").then(|| read(data.clone()).expect("a survey stores its finding"))
    }
}

/// A consignment's way to `to`, where it rests on a timer before each leg that is `onward`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Leg {
    pub number: u32,
    pub to: Hex,
    pub onward: Vec<(Duration, Hex)>,
}

impl Leg {
    /// That of the value in which its hex counts its arrivals.
    pub(crate) fn name(&self) -> String {
        format!("leg {}.{}", self.number, self.onward.len())
    }

    pub(crate) fn next(&self) -> Option<(Duration, Self)> {
        let (&(rest, to), onward) = self.onward.split_first()?;
        Some((rest, Self { number: self.number, to, onward: onward.into() }))
    }
}

impl From<Haul> for Request {
    fn from(haul: Haul) -> Self {
        Self::Game { name: "haul".into(), json: json!(haul).to_string() }
    }
}

pub(crate) fn read<T: serde::de::DeserializeOwned>(data: Value) -> HookResult<T> {
    serde_json::from_value(data).map_err(|error| HookError::fail(error.to_string()))
}

pub(crate) fn send(scene: &mut dyn Scene, leg: &Leg, from: EntityId, items: Items) -> HookResult {
    let world = scene.zone_id().world().ok_or_else(|| HookError::fail("simulations have only hexes"))?;
    scene.send(ZoneId::Hex(world, leg.to), json!(leg), Some((from, items)))
}

fn depot(scene: &mut dyn Scene) -> HookResult<EntityId> {
    if let Some(id) = scene.value("depot")?.as_u64() {
        return Ok(EntityId(id));
    }
    let place = scene.spawn_point(scene.zone_id().part());
    let id = scene.spawn(DEPOT, place, Yaw::default())?;
    scene.set_value("depot", json!(id.0)).map(|()| id)
}

/// Reads nothing but its subject, so that nothing else can make it fall.
fn survey(scene: &mut dyn Scene, player: EntityId, number: u32, subject: Subject) -> HookResult {
    let finding = match subject {
        Subject::Cell(cell)
            if scene.world().is_some_and(|(grid, _)| grid.owner_of(cell) == scene.zone_id().part()) =>
        {
            Finding::Cell(cell, scene.block(cell)?)
        }
        Subject::Cell(_) => return Err(HookError::refuse("that cell is another hex's")),
        Subject::Bag(item) if number.is_multiple_of(2) => Finding::Bag(item, scene.count(player, item)?),
        Subject::Bag(item) => Finding::Bag(item, scene.items(player)?.get(&item).copied().unwrap_or(0)),
        Subject::Carts => Finding::Carts(scene.entities(Some(CART))),
    };
    scene.issue(player, REWARD, 1)?;
    scene.set_value(&format!("survey {number}"), json!(finding))
}

pub(crate) fn nearest_cart(scene: &mut dyn Scene, player: EntityId) -> HookResult<EntityId> {
    let at = position_of(scene, player)?;
    scene.near(at, REACH_MM, Some(CART)).first().copied().ok_or_else(|| HookError::refuse("no cart is near"))
}

fn position_of(scene: &mut dyn Scene, player: EntityId) -> HookResult<Position> {
    Ok(scene.look(player).ok_or_else(|| HookError::fail("the player cannot be seen"))?.position)
}

pub(crate) fn haul(scene: &mut dyn Scene, player: EntityId, haul: Haul) -> HookResult {
    match haul {
        Haul::Ship { leg, bricks } => send(scene, &leg, player, [(GOODS, bricks)].into()),
        Haul::Cart => {
            let at = position_of(scene, player)?;
            let cart = scene.spawn(CART, at, Yaw::default())?;
            scene.move_items(player, cart, GOODS, 1)?;
            scene.issue(cart, GOODS, 1)
        }
        Haul::Drive { number, to, ride } => {
            let cart = nearest_cart(scene, player)?;
            scene.set_data(cart, "journey", json!(number))?;
            if let Some(payee) = player.player().filter(|_| ride) {
                scene.board(player, cart, None)?;
                scene.pay(&format!("fare {number}"), payee, 1, Value::Null)?;
            }
            scene.move_to(cart, to, CART_SPEED_MM_S)
        }
        Haul::Scrap => {
            let cart = nearest_cart(scene, player)?;
            scene.move_items(cart, player, GOODS, 1)?;
            scene.despawn(cart)
        }
        Haul::Survey { number, of } => survey(scene, player, number, of),
    }
}

pub(crate) fn receive(scene: &mut dyn Scene, shipment: Shipment) -> HookResult {
    let (leg, depot): (Leg, _) = (read(shipment.data)?, depot(scene)?);
    scene.unload(depot)?;
    add_one(scene, &leg.name())?;
    if let Some((rest, next)) = leg.next() {
        scene.after(&next.name(), rest, json!((&next, shipment.items)))?;
    }
    scene.add_to_world_value(&leg.name(), ARRIVALS, 1, Value::Null)
}

/// For a consignment that has had its rest.
pub(crate) fn send_on(scene: &mut dyn Scene, data: Value) -> HookResult {
    let ((leg, items), depot) = (read(data)?, depot(scene)?);
    send(scene, &leg, depot, items)
}

pub(crate) fn count_ruling(scene: &mut dyn Scene, answer: Answer) -> HookResult {
    if let Some(refusal) = answer.refusal {
        return Err(HookError::fail(format!("{} was asked for twice: {refusal}", answer.key)));
    }
    let Some(player) = answer.player else { return add_one(scene, RULINGS) };
    let before = scene.data(player, RULINGS)?;
    scene.set_data(player, RULINGS, json!(before.as_u64().unwrap_or(0) + 1))
}
