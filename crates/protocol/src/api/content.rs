//! A game's blocks, items, weapons and projectiles.

use hexshard_world::{Block, Form, Nature, Shape};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::growth::is_default;
use crate::{ItemId, Items};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BlockType {
    /// Of its first variant, which is also its id as an item.
    #[schema(value_type = u16)]
    pub id: Block,
    pub name: String,
    /// `#rrggbb`, as every colour of a game.
    pub colour: String,
    /// Whether it can be carried and placed. All but water can.
    pub solid: bool,
    /// `cube`, `slab`, `stairs`, `panel`, `door` or `post`. They take 1, 2, 4, 4, 8 and 1 ids.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = String)]
    pub shape: Shape,
    /// `solid`, `passable`, `liquid` or `climbable`. None for the usual one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Option<String>)]
    pub nature: Option<Nature>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub see_through: bool,
    /// How many cells far it lights, up to 15.
    #[serde(default, skip_serializing_if = "is_default")]
    pub light: u8,
    /// The damage that breaks it: 100 if there is none, and at 0 nothing does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub health: Option<u16>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digging: Digging,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bulk: Bulk,
}

impl BlockType {
    pub const USUAL_HEALTH: u16 = 100;

    pub fn variants(&self) -> impl Iterator<Item = Block> + use<> {
        (self.id.0..=u16::MAX).take(self.shape.variants().into()).map(Block)
    }

    /// Which of its variants the block is, if any.
    pub fn variant_of(&self, block: Block) -> Option<u16> {
        block.0.checked_sub(self.id.0).filter(|&variant| variant < self.shape.variants())
    }

    pub fn form(&self, variant: u16) -> Form {
        self.shape.form(variant, self.nature.unwrap_or(Form::usual(self.id).nature))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Digging {
    /// Without the tool.
    pub time_ms: u32,
    /// The sort of tool that digs it faster.
    pub tool: Option<String>,
    /// Whether nothing else digs it at all.
    pub needs_tool: bool,
    /// What the digger gets in a hex. With none, the block itself.
    #[schema(value_type = Option<BTreeMap<String, u32>>)]
    pub drops: Option<Items>,
}

/// How much of an item a player can carry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Bulk {
    /// The most of it that a bag holds.
    pub stack: Option<u32>,
    /// Of one. It counts towards the game's `carry_limit_g`.
    pub weight_g: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ItemType {
    pub id: ItemId,
    pub name: String,
    pub colour: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bulk: Bulk,
    /// Between two uses. With none, [`ItemType::USUAL_COOLDOWN_TICKS`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooldown_ticks: Option<u16>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: Option<Tool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub weapon: Option<Weapon>,
}

impl ItemType {
    pub const USUAL_COOLDOWN_TICKS: u16 = 10;

    /// One that is only carried.
    pub fn plain(id: ItemId, name: String, colour: String) -> Self {
        Self { id, name, colour, bulk: Bulk::default(), cooldown_ticks: None, tool: None, weapon: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tool {
    /// As blocks name it.
    pub sort: String,
    /// At 400 it digs those blocks in a quarter of their time.
    pub speed_percent: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Weapon {
    pub attack: Attack,
    /// A projectile's own takes its place.
    pub harm: Harm,
    /// Of a melee or hitscan weapon.
    pub range_mm: u32,
    /// The widest angle between a shot and the aim, in thousandths of a degree.
    pub spread_mdeg: u32,
    /// The rays or projectiles of one shot. 0 counts as 1.
    pub pellets: u8,
    /// The shots between two reloads. 0 if it needs none.
    pub magazine: u16,
    pub reload_ticks: u16,
    /// Each shot takes one from the bag.
    pub ammo: Option<ItemId>,
    /// Whether it can be used from a seat.
    pub mounted: bool,
}

impl Weapon {
    pub const MAX_MELEE_RANGE_MM: u32 = 6000;
    /// Of a hitscan weapon or a script's ray: as far as players see.
    pub const MAX_RANGE_MM: u32 = 128_000;
    pub const MAX_PELLETS: u8 = 16;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attack {
    #[default]
    Melee,
    Hitscan,
    /// By the projectile's id.
    Projectile(u16),
}

/// What a hit does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Harm {
    pub damage: u16,
    pub block_damage: u16,
    /// The speed at which it throws its victim back.
    pub knockback_mm_s: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ProjectileType {
    /// From 1.
    pub id: u16,
    pub name: String,
    pub colour: String,
    /// As it is drawn. It hits as a point.
    pub size_mm: u32,
    /// From a weapon.
    pub speed_mm_s: u32,
    pub gravity_mm_s2: u32,
    /// After so long it is gone. One with a blast explodes then.
    pub lifetime_ms: u32,
    /// To what it strikes.
    pub harm: Harm,
    pub blast: Option<Blast>,
}

impl ProjectileType {
    pub const MAX_SPEED_MM_S: u32 = 500_000;
    pub const MAX_LIFETIME_MS: u32 = 60_000;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Blast {
    pub radius_mm: u32,
    /// At its middle. It falls evenly to nothing at the radius.
    pub harm: Harm,
}

impl Blast {
    pub const MAX_RADIUS_MM: u32 = 12_000;
}
