//! A game as control hands it out: its checked settings, its scripts and its models.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockKind, Drive, Form, Modes, Movement, Shape, Terrain};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    BlockType, Bulk, Command, FileContents, GameFile, ImportRule, ItemType, Presentation, ProjectileType,
    Tier,
};
use crate::growth::is_default;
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
    /// The game's own choice of blocks for Minecraft's, in the order written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub imports: Vec<ImportRule>,
    /// Empty for the operator's own.
    pub tiers: Vec<Tier>,
    /// What the terrain is made from, by any names. Players are not told of these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub map_files: BTreeMap<String, GameFile>,
    /// Of its files, in a bundle that has just been read from a folder. They are uploaded one by one.
    #[serde(skip)]
    pub contents: FileContents,
}

impl GameBundle {
    /// All that it has in the asset store, each with its path.
    pub fn files(&self) -> impl Iterator<Item = (&String, &GameFile)> {
        self.manifest.presentation.files.iter().chain(&self.map_files)
    }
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
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Object)]
    pub modes: Modes,
    #[serde(default, skip_serializing_if = "is_default")]
    pub projectiles: Vec<ProjectileType>,
    /// From the eye, for building and giving. With none, [`Manifest::MAX_REACH_MM`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub reach_mm: Option<u32>,
    /// The weight that a bag holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carry_limit_g: Option<u64>,
    /// Whether each world that is made from now on gives players a bag and a state of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub world_inventories: bool,
    /// The shaped blocks of earlier revisions that this one lacks, each as `[id, shape]`, since zones may still hold
    /// their variants. Control sets it when a game is published.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Vec<Vec<Object>>)]
    pub dropped_shapes: Vec<(Block, Shape)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub presentation: Presentation,
}

/// A game with the built-in blocks and nothing else.
impl Default for Manifest {
    fn default() -> Self {
        let block = |kind: &BlockKind| BlockType {
            id: kind.block,
            name: kind.name.into(),
            colour: format!("#{:06x}", kind.colour),
            solid: kind.block.is_solid(),
            ..BlockType::default()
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
            modes: Modes::default(),
            projectiles: Vec::new(),
            reach_mm: None,
            carry_limit_g: None,
            world_inventories: false,
            dropped_shapes: Vec::new(),
            presentation: Presentation::default(),
        }
    }
}

impl Manifest {
    /// The ids that a game may give its own blocks and items.
    pub const OWN_ITEMS: std::ops::RangeInclusive<u16> = 100..=0x7fff;

    pub const MAX_REACH_MM: u32 = 20_000;

    /// The type that the block is a variant of.
    pub fn block(&self, block: Block) -> Option<&BlockType> {
        self.blocks.iter().find(|known| known.variant_of(block).is_some())
    }

    /// The item that a player places as this block, and gets for it unless it has drops.
    pub fn item_of(&self, block: Block) -> ItemId {
        let has_block = |&(first, shape): &(Block, Shape)| {
            block.0.checked_sub(first.0).is_some_and(|variant| variant < shape.variants())
        };
        self.shapes().find(has_block).map_or(block, |(first, _)| first).into()
    }

    /// Each block that is not a cube, by its first variant, whether the game has it or has dropped it.
    pub fn shapes(&self) -> impl Iterator<Item = (Block, Shape)> {
        let own = self.blocks.iter().map(|block| (block.id, block.shape));
        own.filter(|&(_, shape)| shape != Shape::Cube).chain(self.dropped_shapes.iter().copied())
    }

    /// Of the blocks whose form is not [`Form::usual`].
    pub fn forms(&self) -> impl Iterator<Item = (Block, Form)> {
        let variants =
            self.blocks.iter().flat_map(|it| it.variants().zip(0..).map(|(id, n)| (id, it.form(n))));
        variants.filter(|&(block, form)| form != Form::usual(block))
    }

    /// Whether nothing behind the block can be seen or reached.
    pub fn hides_neighbours(&self, block: Block) -> bool {
        let is_opaque_cube = |it: &BlockType| it.form(0) == Form::CUBE && !it.see_through;
        block.is_solid() && self.block(block).is_none_or(is_opaque_cube)
    }

    /// `None` for a block.
    pub fn item(&self, id: ItemId) -> Option<&ItemType> {
        self.items.iter().find(|item| item.id == id)
    }

    /// Of a block or an item.
    pub fn bulk(&self, id: ItemId) -> Bulk {
        let of_block = || self.block(Block(id.0)).map(|block| block.bulk);
        self.item(id).map(|item| item.bulk).or_else(of_block).unwrap_or_default()
    }

    pub fn projectile(&self, id: u16) -> Option<&ProjectileType> {
        self.projectiles.iter().find(|projectile| projectile.id == id)
    }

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

    /// What players call it.
    pub fn item_label(&self, id: ItemId) -> String {
        let Some(name) = self.item_name(id) else { return "of an unknown item".into() };
        let look = self.presentation.items.get(name).or(self.presentation.blocks.get(name));
        look.and_then(|look| look.label.clone()).unwrap_or_else(|| name.replace('_', " "))
    }

    pub fn item_named(&self, name: &str) -> Option<ItemId> {
        self.item_names().find(|&(_, known)| known == name).map(|(id, _)| id)
    }

    /// Whether a player may put the block in a cell.
    pub fn is_placeable(&self, block: Block) -> bool {
        block.is_solid() && (block.colour().is_some() || self.block(block).is_some())
    }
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
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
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
    /// Its top speed. 0 if it cannot be driven. With a mass it is a vehicle, and with none a mount.
    pub speed_mm_s: u32,
    /// What interacting does, as the stock page offers it.
    pub action: Option<String>,
    /// Whether it stops players and walkers, who can stand on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solid: bool,
    /// Whether a rigid body turns about every axis, and does not stay upright.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tumbles: bool,
}

impl Kind {
    pub fn drive(&self) -> Option<Drive> {
        let speed = u16::try_from(self.speed_mm_s / 20).unwrap_or(u16::MAX);
        let drive = if self.mass_kg > 0 { Drive::Vehicle { speed } } else { Drive::Mount { speed } };
        (speed > 0).then_some(drive)
    }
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
    /// Whether the dead wait for the game's rules to respawn them, in place of `respawn_ms`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual_respawn: bool,
    /// With none, no fall hurts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fall: Option<FallDamage>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FallDamage {
    /// The highest fall that does not hurt.
    pub safe_mm: u32,
    /// For each metre past that.
    pub damage: u16,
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
            manual_respawn: false,
            fall: None,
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
