//! Attacks on their way: from the input that makes one to the hex that decides what it does.
//!
//! Those that derive `Serialize` travel on the border link, whose format is the order of their fields.

use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_protocol::{EntityId, FactionId, PlayerId};
use hexshard_world::{Block, BlockPos, Hex, Pitch, Position, Yaw};
use serde::{Deserialize, Serialize};

use crate::rules::{DamageCause, EntityView, RayHit};

/// Who made an attack, as they were then. By the time that it lands they may be far away, or gone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Attacker {
    pub(crate) id: EntityId,
    pub(crate) kind: u16,
    pub(crate) name: Option<String>,
    pub(crate) position: Position,
    pub(crate) health: u16,
    pub(crate) faction: Option<FactionId>,
    pub(crate) owner: Option<PlayerId>,
    /// What they rode.
    pub(crate) vehicle: Option<EntityId>,
}

impl Attacker {
    pub(crate) fn new(id: EntityId, view: EntityView) -> Self {
        let EntityView { kind, name, position, health, faction, owner, ride, .. } = view;
        Self { id, kind, name, position, health, faction, owner, vehicle: ride.map(|ride| ride.vehicle) }
    }
}

/// An action with the held item, which the player's cooldown and magazine have allowed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ItemUse {
    pub(crate) player_id: PlayerId,
    pub(crate) held: Held,
    pub(crate) action: ItemAction,
    pub(crate) feet: Position,
    pub(crate) eye: Position,
    pub(crate) yaw: Yaw,
    pub(crate) pitch: Pitch,
    /// The tick that took its input, and how far behind that the client was drawing others, in 256ths of a tick.
    pub(crate) tick: u32,
    pub(crate) lag: u16,
}

/// All that a use does once its hook has allowed it and its ammunition is spent.
pub(crate) struct Shot {
    pub(crate) item_use: ItemUse,
    pub(crate) attacker: Attacker,
    /// Of a hitscan weapon's rays.
    pub(crate) ends: Vec<Position>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) block_damage: Vec<(BlockPos, u16)>,
    pub(crate) projectiles: Vec<Projectile>,
}

/// A blow that has reached its victim, and that the rules have yet to judge.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Hit {
    pub(crate) attacker: Option<EntityId>,
    pub(crate) victim: EntityId,
    pub(crate) cause: DamageCause,
    /// Where it came from, and where it struck.
    pub(crate) from: Position,
    pub(crate) at: Position,
    pub(crate) damage: u16,
    pub(crate) knockback_mm_s: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Injury {
    Hit(Hit),
    /// By a script, so no hook judges it. A negative amount heals.
    Hurt {
        victim: EntityId,
        amount: i32,
    },
}

/// An injury that is looking for the hex that holds its victim.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RoutedInjury {
    pub(crate) injury: Injury,
    pub(crate) attacker: Option<Attacker>,
    /// The borders that it may yet pass and the ticks that it may yet wait, together.
    pub(crate) tries_left: u8,
}

/// One hex has it at a time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Projectile {
    /// 0 until it is launched.
    pub(crate) id: u32,
    pub(crate) kind: u16,
    pub(crate) position: Position,
    pub(crate) velocity_mm_s: [i32; 3],
    pub(crate) age_ticks: u16,
    pub(crate) attacker: Option<Attacker>,
}

/// The end of a projectile's flight. One that has burst in the air has hit neither an entity nor a block.
#[derive(Clone)]
pub(crate) struct Impact {
    pub(crate) projectile: Projectile,
    pub(crate) hit: RayHit,
}

/// A blast. It visits the hexes that it reaches one after another, so that none judges whom another has.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Explosion {
    pub(crate) projectile: u16,
    pub(crate) at: Position,
    pub(crate) attacker: Option<Attacker>,
    /// Struck or sheltered. The walls that sheltered them may be gone by the time that the next hex looks.
    pub(crate) judged: Vec<EntityId>,
    pub(crate) hexes_left: Vec<Hex>,
    /// The first hex judges ghosts too, and the others only their own.
    pub(crate) is_passed_on: bool,
}

/// What one hex passes to another, to take effect there once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Relayed {
    Injury(RoutedInjury),
    Projectile(Projectile),
    Explosion(Explosion),
    BlockDamage { cell: BlockPos, damage: u16, attacker: Option<Attacker> },
}

/// A block whose health is gone, until its removal has committed.
#[derive(Clone)]
pub(crate) struct BrokenBlock {
    pub(crate) cell: BlockPos,
    pub(crate) block: Block,
    pub(crate) by: Option<EntityId>,
    pub(crate) tries_left: u8,
}
