//! The game that simulations play: consignments go from hex to hex, and carts drive over borders.
//!
//! It counts all that arrives in stored values, from which the checks can tell what happened twice or never.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Kind, Manifest};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId, Items, ZoneId};
use hexshard_world::{Block, Hex, Position, Yaw};
use hexshard_zone::{Answer, Game, Halt, Hooked, Rules, Scene, Shipment};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const DEPOT: u16 = 1;
const CART: u16 = 2;
const GOODS: ItemId = ItemId(Block::BRICK.0);
const CART_SPEED_MM_S: u32 = 6000;
const REACH_MM: i64 = 12_000;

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

pub(crate) fn game() -> Game {
    let kind = |id, name: &str, seats_mm| Kind {
        id,
        name: name.into(),
        label: name.into(),
        size_mm: [1000; 3],
        model: None,
        colour: "#808080".into(),
        health: 0,
        cargo: u32::MAX,
        mass_kg: 0,
        seats_mm,
        speed_mm_s: 0,
        action: None,
    };
    let kinds =
        vec![kind(DEPOT, "depot", Vec::new()), kind(CART, "cart", vec![[0, 500, -300], [0, 500, 300]])];
    Game { manifest: Arc::new(Manifest { kinds, ..Manifest::default() }), rules: Box::new(Haulage) }
}

struct Haulage;

fn read<T: serde::de::DeserializeOwned>(data: Value) -> Hooked<T> {
    serde_json::from_value(data).map_err(|error| Halt::fail(error.to_string()))
}

fn one_more(count: Value) -> Value {
    json!(count.as_u64().unwrap_or(0) + 1)
}

fn count(scene: &mut dyn Scene, name: &str) -> Hooked {
    let before = scene.value(name)?;
    scene.set_value(name, one_more(before))
}

fn send(scene: &mut dyn Scene, leg: &Leg, from: EntityId, items: Items) -> Hooked {
    let world = scene.zone_id().world().ok_or_else(|| Halt::fail("simulations have only hexes"))?;
    scene.send(ZoneId::Hex(world, leg.to), json!(leg), Some((from, items)))
}

fn depot(scene: &mut dyn Scene) -> Hooked<EntityId> {
    if let Some(id) = scene.value("depot")?.as_u64() {
        return Ok(EntityId(id));
    }
    let place = scene.spawn_point(scene.zone_id().part());
    let id = scene.spawn(DEPOT, place, Yaw::default())?;
    scene.set_value("depot", json!(id.0)).map(|()| id)
}

impl Rules for Haulage {
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, _: &str, data: Value) -> Hooked {
        let at = scene.look(player).ok_or_else(|| Halt::fail("the player cannot be seen"))?.position;
        let cart = scene.near(at, REACH_MM, Some(CART)).first().copied();
        let cart = cart.ok_or_else(|| Halt::refuse("no cart is near"));
        match read(data)? {
            Haul::Ship { leg, bricks } => send(scene, &leg, player, [(GOODS, bricks)].into()),
            Haul::Cart => {
                let cart = scene.spawn(CART, at, Yaw::default())?;
                scene.move_items(player, cart, GOODS, 1)?;
                scene.issue(cart, GOODS, 1)
            }
            Haul::Drive { number, to, ride } => {
                let cart = cart?;
                scene.set_data(cart, "journey", json!(number))?;
                if let Some(payee) = player.player().filter(|_| ride) {
                    scene.board(player, cart, None)?;
                    scene.pay(&format!("fare {number}"), payee, 1, Value::Null)?;
                }
                scene.move_to(cart, to, CART_SPEED_MM_S)
            }
            Haul::Scrap => {
                let cart = cart?;
                scene.move_items(cart, player, GOODS, 1)?;
                scene.despawn(cart)
            }
        }
    }

    fn shipment(&mut self, scene: &mut dyn Scene, shipment: Shipment) -> Hooked {
        let (leg, depot): (Leg, _) = (read(shipment.data)?, depot(scene)?);
        scene.unload(depot)?;
        count(scene, &leg.name())?;
        if let Some((rest, next)) = leg.next() {
            scene.after(&next.name(), rest, json!((&next, shipment.items)))?;
        }
        scene.add_to_world_value(&leg.name(), ARRIVALS, 1, Value::Null)
    }

    fn timer(&mut self, scene: &mut dyn Scene, _: &str, data: Value) -> Hooked {
        let ((leg, items), depot) = (read(data)?, depot(scene)?);
        send(scene, &leg, depot, items)
    }

    fn result(&mut self, scene: &mut dyn Scene, answer: Answer) -> Hooked {
        if let Some(refusal) = answer.refusal {
            return Err(Halt::fail(format!("{} was asked for twice: {refusal}", answer.key)));
        }
        let Some(player) = answer.player else { return count(scene, RULINGS) };
        let before = scene.data(player, RULINGS)?;
        scene.set_data(player, RULINGS, one_more(before))
    }
}
