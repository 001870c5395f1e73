//! The hooks. Each runs as a transaction: if it returns an error, all that it did is undone.

use std::time::Duration;

use hexshard_protocol::api::{Channel, ScriptFault};
use hexshard_protocol::wire::ItemAction;
use hexshard_protocol::{EntityId, ItemId, Items, PlayerId, Refusal, SubZoneId, UniqueId, ZoneId};
use hexshard_world::{Block, BlockPos, Hex, Position};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scene::{HookError, HookResult, RayHit, Scene};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entrance {
    Login,
    Crossing,
    /// They were here already when these rules came into force.
    Reload,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// A kick or a teleport to another zone too.
    Logout,
    Crossing,
    /// A login elsewhere has taken them. They can still be read, but not changed.
    Lost,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Shipment {
    /// `None` for mail from an outside server.
    pub from: Option<ZoneId>,
    pub data: Value,
    /// The hook must put these somewhere with [`super::Inventories::unload`].
    pub items: Items,
    /// It is one of this zone's own, which an operator has sent back because `from` could not take it.
    pub is_returned: bool,
}

/// What came of a request for credits, to the world's values or to a leaderboard.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    pub key: String,
    /// Whose credits it concerns, or who asked for a page of a leaderboard with their own row.
    pub player: Option<EntityId>,
    pub refusal: Option<Refusal>,
    /// The world's value as it then stood. For a score, the player's row: `{rank, player, name, score}`, where `player`
    /// is an entity's id. For a page of a leaderboard, a list of rows.
    pub value: Value,
    /// With a page of a leaderboard: the row of the player that was asked for, if they have a score. Otherwise null.
    pub own: Value,
    pub note: Value,
}

/// What has done harm. The order of variants is the border link's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DamageCause {
    /// With no weapon in hand.
    Swing,
    /// A melee or hitscan weapon.
    Weapon(ItemId),
    /// A direct hit, by the projectile's id. It includes any blast.
    Projectile(u16),
    Blast(u16),
    Fall,
}

/// Harm that the rules may change or refuse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blow {
    pub victim: EntityId,
    /// `None` for a fall, and for a projectile that nobody fired.
    pub by: Option<EntityId>,
    pub amount: u16,
    pub cause: DamageCause,
    /// Where it struck.
    pub position: Position,
}

/// Whose data is being migrated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'a> {
    Player,
    /// By the name of its kind.
    Thing(&'a str),
    Value(&'a str),
    WorldValue(&'a str),
    Timer(&'a str),
    Shipment,
    /// Of a request that has been answered.
    Note,
    /// One that has data of its own.
    Item(ItemId),
}

/// A game's rules. Every hook has a default, which is how a game without it plays.
///
/// Whatever a value of this type remembers by itself is neither undone nor saved.
#[expect(unused_variables, reason = "the defaults name what each hook is given")]
pub trait Rules: Send {
    /// The zone has started, or these rules have come into force.
    fn wake(&mut self, scene: &mut dyn Scene) -> HookResult {
        Ok(())
    }

    /// The zone is about to go idle or to move. A crash gives no notice.
    fn sleep(&mut self, scene: &mut dyn Scene) -> HookResult {
        Ok(())
    }

    /// Five times a second.
    fn tick(&mut self, scene: &mut dyn Scene, elapsed: Duration) -> HookResult {
        Ok(())
    }

    fn join(&mut self, scene: &mut dyn Scene, player: EntityId, how: Entrance) -> HookResult {
        Ok(())
    }

    /// It commits together with the player's leaving, or not at all.
    fn leave(&mut self, scene: &mut dyn Scene, player: EntityId, how: Exit) -> HookResult {
        Ok(())
    }

    /// Where a newcomer or a dead player appears: anywhere in the world.
    fn spawn_point(&mut self, scene: &mut dyn Scene, player: EntityId) -> HookResult<Option<Position>> {
        Ok(None)
    }

    /// May refuse. The player may be a neighbouring hex's, whose items alone can be changed.
    fn build(&mut self, scene: &mut dyn Scene, player: EntityId, cell: BlockPos, block: Block) -> HookResult {
        Ok(())
    }

    /// As [`Self::build`], with the block that is being taken.
    fn remove(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        cell: BlockPos,
        block: Block,
    ) -> HookResult {
        Ok(())
    }

    /// Before a player's gift, whose items have not moved yet. May refuse. The giver may be a neighbouring hex's.
    fn give(
        &mut self,
        scene: &mut dyn Scene,
        from: EntityId,
        to: EntityId,
        item: ItemId,
        count: u32,
    ) -> HookResult {
        Ok(())
    }

    /// As [`Self::give`], for the gift of one item by its id.
    fn give_unique(
        &mut self,
        scene: &mut dyn Scene,
        from: EntityId,
        to: EntityId,
        item: ItemId,
        id: UniqueId,
    ) -> HookResult {
        self.give(scene, from, to, item, 1)
    }

    /// Before a player leaves for another zone by a join or by [`super::Entities::teleport`], even one who has logged
    /// out. May refuse. It commits together with their leaving, or not at all.
    fn travel(&mut self, scene: &mut dyn Scene, player: EntityId, to: ZoneId) -> HookResult {
        Ok(())
    }

    /// Gives the damage that a blow does. If it refuses or fails, the blow does none.
    fn damage(
        &mut self,
        scene: &mut dyn Scene,
        victim: EntityId,
        by: EntityId,
        amount: u16,
    ) -> HookResult<u16> {
        Ok(amount)
    }

    /// As [`Self::damage`], with all that is known of the blow. By default it asks that, with the victim as `by` for
    /// harm that nobody did.
    fn blow(&mut self, scene: &mut dyn Scene, blow: Blow) -> HookResult<u16> {
        self.damage(scene, blow.victim, blow.by.unwrap_or(blow.victim), blow.amount)
    }

    /// An action with the held item. A weapon fires unless this refuses, and its ammunition has been taken already.
    fn use_item(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        item: ItemId,
        action: ItemAction,
    ) -> HookResult {
        Ok(())
    }

    /// A projectile has struck something, or has burst in the air. If this refuses or fails, it does no harm.
    fn impact(
        &mut self,
        scene: &mut dyn Scene,
        hit: RayHit,
        projectile: u16,
        by: Option<EntityId>,
    ) -> HookResult {
        Ok(())
    }

    /// Damage has broken a block, whose cell is already empty. If this refuses, the block stays.
    fn shatter(
        &mut self,
        scene: &mut dyn Scene,
        cell: BlockPos,
        block: Block,
        by: Option<EntityId>,
    ) -> HookResult {
        Ok(())
    }

    /// A player opens or shuts a door. May refuse. The player may be a neighbouring hex's.
    fn open(&mut self, scene: &mut dyn Scene, player: EntityId, cell: BlockPos, open: bool) -> HookResult {
        Ok(())
    }

    /// A thing stays, with no health, unless this despawns it.
    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, by: Option<EntityId>) -> HookResult {
        Ok(())
    }

    /// A thing has come to where it was walking, or has caught up with what it follows.
    fn arrived(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        Ok(())
    }

    /// A thing can get no nearer to where it was walking.
    fn blocked(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        Ok(())
    }

    /// Gives what is said in place of the line, or an empty one to say nothing. May refuse.
    fn chat(&mut self, scene: &mut dyn Scene, player: EntityId, text: &str) -> HookResult<Option<String>> {
        Ok(None)
    }

    /// The same for a line in a channel. By default it asks [`Self::chat`].
    fn channel_chat(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        text: &str,
        channel: Channel,
    ) -> HookResult<Option<String>> {
        self.chat(scene, player, text)
    }

    fn interact(&mut self, scene: &mut dyn Scene, player: EntityId, entity: EntityId) -> HookResult {
        Ok(())
    }

    /// A player has used a widget of what they are shown under `id`, or has closed a window. `values` is an object of its
    /// inputs' values, each of which has been checked against its widget.
    fn ui(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        id: &str,
        action: &str,
        values: Value,
    ) -> HookResult {
        Ok(())
    }

    /// A player has moved items between two grids. If this refuses, they stay. `values` has the `item`'s name, its `count`,
    /// the entities `from` and `to`, and the `id` of one that has data. By default it asks [`Self::ui`].
    fn items_moved(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        id: &str,
        action: &str,
        values: Value,
    ) -> HookResult {
        self.ui(scene, player, id, action, values)
    }

    /// A player says that they are stuck. May refuse, or give a place to put them. With none they die, and so respawn.
    fn rescue(&mut self, scene: &mut dyn Scene, player: EntityId) -> HookResult<Option<Position>> {
        Ok(None)
    }

    /// One of the game's own messages from a client, which may have sent anything. The data of a command that has
    /// arguments has been checked against them.
    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, name: &str, data: Value) -> HookResult {
        Err(HookError::refuse("this game has no such command"))
    }

    /// Asked as a player nears a border, and again as they cross it. Gives their priority in the queue, or refuses.
    fn crossing(&mut self, scene: &mut dyn Scene, player: EntityId, to: Hex) -> HookResult<i32> {
        Ok(0)
    }

    /// Until this succeeds the timer stays, and is tried again.
    fn timer(&mut self, scene: &mut dyn Scene, name: &str, data: Value) -> HookResult {
        Ok(())
    }

    /// Until this succeeds the shipment stays in the mail, and is tried again. One that keeps failing is set aside.
    fn shipment(&mut self, scene: &mut dyn Scene, shipment: Shipment) -> HookResult {
        Ok(())
    }

    /// Runs once for each request: for credits, wherever the player then is, and else in the zone that asked.
    fn result(&mut self, scene: &mut dyn Scene, answer: Answer) -> HookResult {
        Ok(())
    }

    /// A running hex hears this within moments. An idle one reads the value when it wakes.
    fn world_changed(&mut self, scene: &mut dyn Scene, name: &str) -> HookResult {
        Ok(())
    }

    /// In an owned zone, once, when it next runs.
    fn eviction(&mut self, scene: &mut dyn Scene, sub_zone: SubZoneId, tenant: PlayerId) -> HookResult {
        Ok(())
    }

    /// Brings data that version `from` of the game saved up to this version.
    fn migrate(&mut self, subject: Subject<'_>, data: Value, from: u32) -> Result<Value, ScriptFault> {
        Ok(data)
    }

    /// False if [`Self::travel`] does nothing, which saves starting a player's last zone only to ask it.
    fn has_travel_hook(&self) -> bool {
        true
    }

    /// False if these rules never cast a ray, follow an entity or ask what is near across a border. A hex then tells a
    /// neighbour of its entities only while a player there can see them.
    fn looks_across_borders(&self) -> bool {
        true
    }

    /// The time that hooks have taken since this was last called. The zone holds them to its budgets by it.
    fn take_time_used(&mut self) -> Duration {
        Duration::ZERO
    }
}
