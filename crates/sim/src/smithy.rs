//! The part of the game with swords, which have data of their own, and with limits on what a bag holds.
//!
//! Each hook that makes, changes or destroys a sword also stores what it did in a value, from which the checks know
//! which swords there must be.

use hexshard_protocol::api::{Bulk, ItemType, Manifest};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId, UniqueId};
use hexshard_world::Block;
use hexshard_zone::{HookError, HookResult, Scene, UniqueView};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::haulage::{Leg, nearest_cart, send};

pub const SWORD: ItemId = ItemId(100);
/// It comes by grants, which often do not fit.
pub const COAL: ItemId = ItemId(101);
/// Each item's stack, and its weight in grams.
pub(crate) const BULKS: [(ItemId, u32, u32); 3] =
    [(SWORD, 4, 1000), (COAL, 5, 500), (ItemId(Block::GRASS.0), 6, 0)];
pub(crate) const CARRY_LIMIT_G: u64 = 5000;

pub(crate) const CRAFT: &str = "craft";
/// Followed by an id, it names the value that has that sword's data, or false once it is destroyed.
pub(crate) const REGISTER: &str = "sword ";

/// What a player can ask of the smithy. A `pick` chooses among the swords with data that are there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Craft {
    /// The `number` is to be like no other.
    Forge {
        number: u32,
    },
    /// Makes a sword with no data.
    Cast,
    /// Adds one to the wear of a sword in the bag, or in the nearest cart.
    Wear {
        pick: u8,
        in_cart: bool,
    },
    Melt {
        pick: u8,
    },
    /// From the bag to the nearest cart, or back. With no pick it moves one by count.
    Load {
        pick: Option<u8>,
        into_cart: bool,
    },
    /// Sends one sword by count.
    Ship {
        leg: Leg,
    },
    Burn {
        coal: u32,
    },
}

impl From<Craft> for Request {
    fn from(craft: Craft) -> Self {
        Self::Game { name: CRAFT.into(), json: json!(craft).to_string() }
    }
}

pub(crate) fn add_items(manifest: &mut Manifest) {
    for (id, name) in [(SWORD, "sword"), (COAL, "coal")] {
        let item = json!({"id": id, "name": name, "colour": "#808080"});
        manifest
            .items
            .push(serde_json::from_value::<ItemType>(item).expect("the other fields have defaults"));
    }
    for (id, stack, weight_g) in BULKS {
        let of_items = manifest.items.iter_mut().map(|item| (item.id, &mut item.bulk));
        let of_blocks = manifest.blocks.iter_mut().map(|block| (block.id.into(), &mut block.bulk));
        if let Some((_, bulk)) = of_items.chain(of_blocks).find(|&(other, _)| other == id) {
            *bulk = Bulk { stack: Some(stack), weight_g };
        }
    }
    manifest.carry_limit_g = Some(CARRY_LIMIT_G);
}

fn register(scene: &mut dyn Scene, id: UniqueId, data: Value) -> HookResult {
    scene.set_value(&format!("{REGISTER}{}", id.0), data)
}

fn picked(scene: &mut dyn Scene, holder: EntityId, pick: u8) -> HookResult<UniqueView> {
    let mut swords = scene.uniques(holder, Some(SWORD))?;
    let place =
        usize::from(pick).checked_rem(swords.len()).ok_or_else(|| HookError::refuse("there is no sword"))?;
    Ok(swords.swap_remove(place))
}

/// For a cart that is about to be destroyed with its cargo.
pub(crate) fn note_scrapping(scene: &mut dyn Scene, cart: EntityId) -> HookResult {
    scene.uniques(cart, None)?.into_iter().try_for_each(|sword| register(scene, sword.id, false.into()))
}

pub(crate) fn craft(scene: &mut dyn Scene, player: EntityId, craft: Craft) -> HookResult {
    match craft {
        Craft::Forge { number } => {
            let data = json!({"name": format!("blade {number}"), "wear": 0});
            let id = scene.make_unique(player, SWORD, data.clone())?;
            register(scene, id, data)
        }
        Craft::Cast => scene.issue(player, SWORD, 1),
        Craft::Wear { pick, in_cart } => {
            let holder = if in_cart { nearest_cart(scene, player)? } else { player };
            let UniqueView { id, mut data, .. } = picked(scene, holder, pick)?;
            data["wear"] = json!(data["wear"].as_u64().unwrap_or(0) + 1);
            scene.set_item_data(holder, id, data.clone())?;
            register(scene, id, data)
        }
        Craft::Melt { pick } => {
            let id = picked(scene, player, pick)?.id;
            scene.destroy_unique(player, id)?;
            register(scene, id, false.into())
        }
        Craft::Load { pick, into_cart } => {
            let cart = nearest_cart(scene, player)?;
            let (from, to) = if into_cart { (player, cart) } else { (cart, player) };
            let Some(pick) = pick else { return scene.move_items(from, to, SWORD, 1) };
            let id = picked(scene, from, pick)?.id;
            scene.move_unique(from, to, id)
        }
        Craft::Ship { leg } => send(scene, &leg, player, [(SWORD, 1)].into()),
        Craft::Burn { coal } => scene.issue(player, COAL, -i64::from(coal)),
    }
}
