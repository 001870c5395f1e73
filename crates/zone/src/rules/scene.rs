//! What a hook can see and do.
//!
//! A change to stored state shows to the hook at once. What is marked *once committed* happens only after
//! the hook's changes are durable, and so never if they are undone.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Manifest, Mark, Permission, ScriptFault, SubZoneOutline};
use hexshard_protocol::wire::{self, Held, Property};
use hexshard_protocol::{
    Code, EntityId, FactionId, ItemId, Items, PlayerId, Refusal, Ride, UniqueId, ZoneId,
};
use hexshard_world::{Block, BlockPos, Hex, HexGrid, MovementOverrides, Pitch, Position, Stance, Yaw};
use serde_json::Value;

use super::{Announcing, Leaderboards, Presenting, UniqueItems, Worlds};

/// Why a hook ends without effect.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HookError {
    /// A plain no, which the player who asked is told.
    #[error(transparent)]
    Refused(Refusal),
    /// A mistake in the rules, which is logged and shown in the console.
    #[error(transparent)]
    Failed(ScriptFault),
}

impl HookError {
    pub fn refuse(message: impl Into<String>) -> Self {
        Self::Refused(Refusal::new(Code::Refused, message))
    }

    /// A mistake at no known place.
    pub fn fail(message: impl Into<String>) -> Self {
        Self::Failed(ScriptFault {
            hook: String::new(),
            file: String::new(),
            line: 0,
            message: message.into(),
        })
    }
}

pub type HookResult<T = ()> = Result<T, HookError>;

/// A player or a thing, here or in sight across a border.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityView {
    /// 0 for a player.
    pub kind: u16,
    pub name: Option<String>,
    pub position: Position,
    /// Where it looks from, along its yaw and its pitch.
    pub eye: Position,
    pub yaw: Yaw,
    pub pitch: Pitch,
    pub health: u16,
    pub faction: Option<FactionId>,
    pub owner: Option<PlayerId>,
    pub ride: Option<Ride>,
    /// Across a border, only the item is known.
    pub held: Option<Held>,
    pub stance: Stance,
    /// Whether this zone holds it, and it is not just leaving. Only then can it be changed.
    pub is_here: bool,
    /// Whether it is a player of this zone who has struck or taken a blow within the game's `linger`.
    pub is_in_combat: bool,
}

/// What a ray or a projectile has met: an entity, or a block.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    pub position: Position,
    /// Out of the face that it met. Zero if it began inside.
    pub normal: [f64; 3],
    pub entity: Option<EntityId>,
    pub block: Option<(BlockPos, Block)>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RayOptions<'a> {
    pub ignore: &'a [EntityId],
    /// A player of this zone. The ray then meets entities where their client drew them, and never that player.
    pub seen_by: Option<EntityId>,
}

/// What a player buys from another.
#[derive(Debug, Clone, Copy)]
pub struct Sale {
    /// The thing or the player that has the items.
    pub from: EntityId,
    /// Who is paid, online or not. By default the owner of `from`, or `from` itself if that is a player.
    pub seller: Option<PlayerId>,
    pub items: SaleItems,
    /// In credits, for all the items together.
    pub price: u64,
}

#[derive(Debug, Clone, Copy)]
pub enum SaleItems {
    Counted(ItemId, u32),
    /// One that has data of its own.
    Unique(UniqueId),
}

mod private {
    /// Lets later versions add to the scene.
    pub trait Sealed {}
}
pub(crate) use private::Sealed;

pub trait Scene:
    Land
    + Entities
    + Fighting
    + Inventories
    + UniqueItems
    + Memory
    + Ownership
    + Presenting
    + Announcing
    + Leaderboards
    + Worlds
{
}

/// The zone, its blocks and its mark on the map.
pub trait Land: Sealed {
    fn manifest(&self) -> Arc<Manifest>;
    fn zone_id(&self) -> ZoneId;
    /// The world's grid and its number of rings. `None` in an owned zone.
    fn world(&self) -> Option<(HexGrid, u32)>;
    /// Milliseconds since 1970, by control's clock.
    fn now_ms(&self) -> u64;
    /// Where newcomers to a hex appear unless the rules say otherwise. An owned zone has one such place.
    fn spawn_point(&self, hex: Hex) -> Position;
    /// The first free cell above the ground. Other hexes' edits count only near the border.
    fn ground(&mut self, x: i32, z: i32) -> HookResult<BlockPos>;
    /// The nearest place within 3 m where a player, or else a thing of that kind and facing, has ground and room.
    fn find_place(&mut self, near: Position, kind: Option<u16>, yaw: Yaw) -> HookResult<Option<Position>>;
    fn block(&mut self, cell: BlockPos) -> HookResult<Block>;
    /// The cell must be this zone's. In an owned zone, a player whose request the hook answers must have the right
    /// to build there.
    fn set_block(&mut self, cell: BlockPos, block: Block) -> HookResult;
    /// The same with the zone's own right, as a door needs.
    fn set_block_for_zone(&mut self, cell: BlockPos, block: Block) -> HookResult;
    fn mark(&mut self, hex: Hex, mark: Option<Mark>) -> HookResult;
    /// Once committed: a line for one player, or for all here.
    fn notice(&mut self, to: Option<EntityId>, text: &str) -> HookResult;
    /// Once committed: an event for one player's client, or for all here.
    fn emit(&mut self, to: Option<EntityId>, event: &Value) -> HookResult;
}

/// Players and things.
pub trait Entities: Sealed {
    /// Those that are here, of one kind or of any.
    fn entities(&self, kind: Option<u16>) -> Vec<EntityId>;
    /// The same within a distance, nearest first.
    fn near(&self, position: Position, distance_mm: i64, kind: Option<u16>) -> Vec<EntityId>;
    /// The same, with those that neighbouring hexes hold.
    fn near_across_borders(&self, position: Position, distance_mm: i64, kind: Option<u16>) -> Vec<EntityId>;
    fn look(&mut self, id: EntityId) -> Option<EntityView>;
    /// A rigid body that has no room there is put in the nearest place that has.
    fn spawn(&mut self, kind: u16, position: Position, yaw: Yaw) -> HookResult<EntityId>;
    /// Its cargo is destroyed with it.
    fn despawn(&mut self, thing: EntityId) -> HookResult;
    fn set_faction(&mut self, id: EntityId, faction: Option<FactionId>) -> HookResult;
    fn set_owner(&mut self, thing: EntityId, owner: Option<PlayerId>) -> HookResult;
    fn property(&mut self, id: EntityId, property: Property) -> HookResult<wire::Value>;
    fn set_property(&mut self, id: EntityId, property: Property, value: wire::Value) -> HookResult;
    /// State that goes where the entity goes, and that no client sees. Null stands for none.
    fn data(&mut self, id: EntityId, name: &str) -> HookResult<Value>;
    fn set_data(&mut self, id: EntityId, name: &str, value: Value) -> HookResult;
    /// Once committed. A player can go anywhere in the world, and a thing anywhere in this zone.
    fn teleport(&mut self, id: EntityId, position: Position) -> HookResult;
    /// Once committed: sends a thing that is no rigid body along a straight line, over borders too.
    fn move_to(&mut self, thing: EntityId, position: Position, speed_mm_s: u32) -> HookResult;
    /// Once committed: sends a thing that is no rigid body along a path, round walls and over borders.
    fn walk_to(&mut self, thing: EntityId, position: Position, speed_mm_s: u32) -> HookResult;
    /// The same after an entity, here or across a border, until the thing is stopped or loses it.
    fn follow(&mut self, thing: EntityId, leader: EntityId, speed_mm_s: u32) -> HookResult;
    /// Once committed: ends a walk, or a move along a straight line.
    fn stop(&mut self, thing: EntityId) -> HookResult;
    /// Once committed: adds to the velocity of a player, a rigid body, a mount or a thing that is walking.
    fn push(&mut self, id: EntityId, velocity_mm_s: [i32; 3]) -> HookResult;
    /// Once committed: hurts, or with a negative amount heals, across a border too. It does not go through the `damage` hook.
    fn hurt(&mut self, id: EntityId, amount: i32, by: Option<EntityId>) -> HookResult;
    /// Once committed: seats the player, by default in the first free seat. Refuses if there is none.
    fn board(&mut self, player: EntityId, vehicle: EntityId, seat: Option<u8>) -> HookResult;
    /// Once committed. Refuses if there is nowhere to stand.
    fn dismount(&mut self, player: EntityId) -> HookResult;
    /// In the order of their seats.
    fn riders(&self, vehicle: EntityId) -> Vec<EntityId>;
}

/// Rays, projectiles, and how players move and come back to life.
pub trait Fighting: Sealed {
    /// The first block or entity within 128 m, across borders too. It passes an entity within which it starts.
    fn raycast(
        &mut self,
        from: Position,
        direction: [f64; 3],
        distance_mm: i64,
        options: RayOptions<'_>,
    ) -> HookResult<Option<RayHit>>;
    /// Once committed: fires a projectile of the game's, by its id.
    fn launch(
        &mut self,
        projectile: u16,
        from: Position,
        velocity_mm_s: [i32; 3],
        by: Option<EntityId>,
    ) -> HookResult;
    /// Replaces all of a player's own settings. They are saved with the player.
    fn set_movement(&mut self, player: EntityId, overrides: MovementOverrides) -> HookResult;
    /// Once committed: brings a dead player back, anywhere in the world. With no position, `spawn_point` is asked.
    fn respawn(&mut self, player: EntityId, at: Option<Position>) -> HookResult;
}

/// Items in bags and cargo, and credits. Too few items, or too little room, is a refusal.
///
/// Whatever takes or moves by count has plain items first, and then those with data.
pub trait Inventories: Sealed {
    fn items(&mut self, id: EntityId) -> HookResult<Items>;
    fn count(&mut self, id: EntityId, item: ItemId) -> HookResult<u32>;
    /// How many more fit: within the game's limits for a player, and its kind's `cargo` for a thing.
    fn room(&mut self, id: EntityId, item: ItemId) -> HookResult<u32>;
    /// Makes items from nothing, or with a negative change destroys them.
    fn issue(&mut self, id: EntityId, item: ItemId, change: i64) -> HookResult;
    fn move_items(&mut self, from: EntityId, to: EntityId, item: ItemId, count: u32) -> HookResult;
    /// Sends data, and perhaps an entity's items, to another zone's `shipment` hook: exactly once.
    fn send(&mut self, to: ZoneId, data: Value, load: Option<(EntityId, Items)>) -> HookResult;
    /// In the `shipment` hook: puts all of its items into an entity.
    fn unload(&mut self, into: EntityId) -> HookResult;
    /// Asks for credits from the player whose request this hook is answering. A key works once for each player.
    fn charge(&mut self, key: &str, player: EntityId, amount: u64, note: Value) -> HookResult;
    /// Asks that the game pay any player.
    fn pay(&mut self, key: &str, player: PlayerId, amount: u64, note: Value) -> HookResult;
    /// Moves items to the player whose request this hook is answering, and their credits to the seller. If they cannot
    /// pay, the whole hook is undone and the request is refused with `insufficient_credits`.
    fn buy(&mut self, buyer: EntityId, sale: Sale) -> HookResult;
}

/// The zone's values and timers, and the world's values. Null stands for none.
///
/// An owned zone's instances share its values and timers. It has no world.
pub trait Memory: Sealed {
    fn value(&mut self, name: &str) -> HookResult<Value>;
    fn set_value(&mut self, name: &str, value: Value) -> HookResult;
    /// Replaces any timer of that name. An idle zone is woken for it.
    fn after(&mut self, name: &str, delay: Duration, data: Value) -> HookResult;
    fn cancel_timer(&mut self, name: &str) -> HookResult;
    /// The time until it is due, if there is such a timer.
    fn timer(&mut self, name: &str) -> Option<Duration>;
    /// As this hex last heard it.
    fn world_value(&self, name: &str) -> HookResult<Value>;
    /// Asks for a change. With `if_unchanged` it is refused if the value has moved on from what this hex has.
    fn set_world_value(
        &mut self,
        key: &str,
        name: &str,
        value: Value,
        if_unchanged: bool,
        note: Value,
    ) -> HookResult;
    /// Asks to add to a whole number.
    fn add_to_world_value(&mut self, key: &str, name: &str, amount: i64, note: Value) -> HookResult;
}

/// Who owns the zone, who rents in it, and what a player may do there.
pub trait Ownership: Sealed {
    /// `None` in a hex.
    fn owner(&self) -> Option<PlayerId>;
    /// `cell` matters only for [`Permission::Build`], which is otherwise the right to build outside the sub-zones. In a
    /// hex everyone may build, and nobody has any other permission.
    fn may(&self, player: EntityId, permission: Permission, cell: Option<BlockPos>) -> HookResult<bool>;
    fn sub_zone_at(&self, cell: BlockPos) -> Option<SubZoneOutline>;
}
