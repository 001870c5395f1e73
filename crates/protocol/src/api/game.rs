//! A game as control hands it out: its checked settings, its scripts and its models.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockKind, Movement, Terrain};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Tier;
use crate::property::Property;
use crate::{FactionId, GameState, ItemId, Items};

/// All of a game folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GameBundle {
    pub manifest: Manifest,
    /// Luau source by its path in the folder, such as `scripts/main.luau`, which runs first.
    pub scripts: BTreeMap<String, String>,
    /// By the name that kinds give.
    pub models: BTreeMap<String, Model>,
    /// What the game's scripts read as `hexshard.settings`.
    pub settings: GameState,
    /// For new worlds, each with its own seed. A world keeps the terrain that it was made with.
    #[schema(value_type = Option<Object>)]
    pub terrain: Option<Terrain>,
    /// Empty for the operator's own.
    pub tiers: Vec<Tier>,
}

/// `GET /api/game/bundle`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PublishedGame {
    /// Grows whenever a different bundle is published.
    pub revision: u64,
    pub bundle: GameBundle,
}

/// What servers and clients both know of a game, with every name resolved to its id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Manifest {
    pub name: String,
    /// Of the state that the scripts save. Older state goes through their `migrate` hook.
    pub version: u32,
    /// The built-in blocks, then the game's.
    pub blocks: Vec<BlockType>,
    /// Items that are not blocks. The two share one range of ids.
    pub items: Vec<ItemType>,
    /// What a new player's bag holds.
    #[schema(value_type = BTreeMap<String, u32>)]
    pub starting_items: Items,
    pub factions: Vec<Faction>,
    pub properties: Vec<PropertyType>,
    pub kinds: Vec<Kind>,
    pub commands: Vec<Command>,
    #[schema(value_type = Object)]
    pub movement: Movement,
    pub combat: Combat,
}

/// A game with the built-in blocks and nothing else.
impl Default for Manifest {
    fn default() -> Self {
        let block = |kind: &BlockKind| BlockType {
            id: kind.block,
            name: kind.name.into(),
            colour: format!("#{:06x}", kind.colour),
            solid: kind.block.is_solid(),
        };
        Self {
            name: "Hexshard".into(),
            version: 1,
            blocks: BlockKind::ALL.iter().map(block).collect(),
            items: Vec::new(),
            starting_items: Items::new(),
            factions: Vec::new(),
            properties: Vec::new(),
            kinds: Vec::new(),
            commands: Vec::new(),
            movement: Movement::default(),
            combat: Combat::default(),
        }
    }
}

impl Manifest {
    /// The ids that a game may give its own blocks and items.
    pub const OWN_ITEMS: std::ops::RangeInclusive<u16> = 100..=0x7fff;

    pub fn kind(&self, id: u16) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.id == id)
    }

    /// Each block and item by id and name.
    pub fn item_names(&self) -> impl Iterator<Item = (ItemId, &str)> {
        let blocks = self.blocks.iter().map(|block| (block.id.into(), block.name.as_str()));
        blocks.chain(self.items.iter().map(|item| (item.id, item.name.as_str())))
    }

    pub fn item_name(&self, id: ItemId) -> Option<&str> {
        self.item_names().find(|&(known, _)| known == id).map(|(_, name)| name)
    }

    /// Whether a player may put the block in a cell.
    pub fn is_placeable(&self, block: Block) -> bool {
        block.is_solid() && (block.colour().is_some() || self.blocks.iter().any(|known| known.id == block))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BlockType {
    #[schema(value_type = u16)]
    pub id: Block,
    pub name: String,
    /// `#rrggbb`, as every colour of a game.
    pub colour: String,
    /// All but water are.
    pub solid: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ItemType {
    pub id: ItemId,
    pub name: String,
    pub colour: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Faction {
    pub id: FactionId,
    pub name: String,
    pub label: String,
    pub colour: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PropertyType {
    /// From 16.
    #[schema(value_type = u16)]
    pub id: Property,
    pub name: String,
    pub audience: Audience,
    /// The stock page shows a property that has one, on the player and on what they look at.
    pub label: Option<String>,
}

/// Who is sent a property.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    Everyone,
    /// Players of the entity's faction, and its owner.
    Faction,
    /// A player owns themselves.
    Owner,
}

impl Audience {
    /// For a kind that names none.
    pub fn of_cargo() -> Self {
        Self::Faction
    }
}

/// A kind of entity.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Kind {
    /// From 1: players are of kind 0.
    pub id: u16,
    pub name: String,
    pub label: String,
    /// Its box: length along its facing, height and width. Its position is the middle of the box's floor.
    pub size_mm: [u32; 3],
    /// Stretched to fill the box, with the model's +x ahead. Without one it is a box of `colour`.
    pub model: Option<String>,
    pub colour: String,
    /// 0 if it cannot be hit.
    pub health: u16,
    /// How many items it holds.
    pub cargo: u32,
    /// Who is sent what it holds. `faction`, the default, means everyone while it has no faction.
    #[serde(default = "Audience::of_cargo")]
    pub cargo_audience: Audience,
    /// Makes it a rigid body. 0 if it stays where scripts put it.
    pub mass_kg: u32,
    /// Where riders' feet are: ahead of, above and to the right of its position. The first one drives.
    pub seats_mm: Vec<[i32; 3]>,
    /// Its top speed. 0 if it cannot be driven.
    pub speed_mm_s: u32,
    /// What interacting does, as the stock page offers it.
    pub action: Option<String>,
}

/// A message that the stock page offers as a button, and as `/name` in chat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Command {
    pub name: String,
    pub label: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Combat {
    pub max_health: u16,
    pub damage: u16,
    /// Up to 4,000.
    pub reach_mm: u32,
    pub cooldown_ticks: u8,
    pub respawn_ms: u32,
    /// Whether members of one faction can hurt each other.
    pub friendly_fire: bool,
    /// How long after a blow, struck or taken, a player's body stays though they log out.
    #[serde(default = "default_linger_ms")]
    pub linger_ms: u32,
}

fn default_linger_ms() -> u32 {
    10_000
}

impl Default for Combat {
    fn default() -> Self {
        Self {
            max_health: 100,
            damage: 20,
            reach_mm: 3000,
            cooldown_ticks: 10,
            respawn_ms: 3000,
            friendly_fire: false,
            linger_ms: default_linger_ms(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Model {
    /// Voxels along `[x, y, z]`. Y is up.
    pub size: [u32; 3],
    /// Each as `[x, y, z, 0xRRGGBB]`.
    pub voxels: Vec<[u32; 4]>,
}

/// A script that would not load, threw or overran: `POST /api/zones/servers/report`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct ScriptFault {
    /// The hook that was running, or `load`.
    pub hook: String,
    /// Within the game's folder.
    pub file: String,
    /// From 1, or 0 if it is not known.
    pub line: u32,
    pub message: String,
}
