//! One row of the entity table: a player or a thing that this zone holds, or a neighbour's ghost.
//!
//! An entity keeps its row and its appearance when it changes hands, so watchers see no flicker and no twin.

use std::time::Duration;

use hexshard_protocol::api::{self, Goal, Hold, PlayerTerms, Walk};
use hexshard_protocol::wire::{Description, Rotation};
use hexshard_protocol::{
    Character, EntityId, Epoch, FactionId, GameState, Home, Inventory, Items, PlayerId, Refusal, Ride,
    Rights, ServerId, Uniques, ZoneId,
};
use hexshard_world::{Body, Direction, MovementOverrides, Position};

use super::appearance::Appearance;
use super::posture::Posture;
use crate::grid::GridCell;
use crate::io::border::Hearing;

pub(crate) struct Entity {
    /// Of two claims to an entity, the later epoch wins. A thing's is the number of borders that it has crossed.
    pub(super) epoch: Epoch,
    pub(super) role: Role,
    /// `None` while nobody is to see it.
    pub(super) appearance: Option<Appearance>,
    pub(super) grid_cell: GridCell,
}

pub(super) enum Role {
    Player(Box<Player>),
    Thing(Box<Thing>),
    Ghost(Ghost),
}

#[derive(Clone, Copy)]
pub(super) struct Ghost {
    pub(super) edge: Direction,
    pub(super) heard_at: Duration,
    /// Whether the neighbour's whole description has come, which its changes build on.
    pub(super) is_described: bool,
}

/// What the players and things that this zone holds have in common.
pub(crate) struct Local {
    pub(super) kind: u16,
    pub(super) body: Body,
    pub(super) health: u16,
    /// As committed. `None` until the transaction that made it has been.
    pub(super) record: Option<Box<EntityRecord>>,
    /// Copies of the latest record's, since a tick asks for them.
    pub(super) departure: Option<Box<Departure>>,
    pub(super) faction: Option<FactionId>,
    /// The `death` hooks that have yet to commit. Until then it neither respawns nor leaves.
    pub(super) pending_deaths: u32,
}

/// The part of an entity that only transactions change.
#[derive(Clone, Default)]
pub(crate) struct EntityRecord {
    /// Its `ride` and `chat_cursor` are unused: [`Player`] has those.
    pub(crate) character: Character,
    pub(crate) game: GameState,
    pub(crate) owner: Option<PlayerId>,
    pub(crate) cargo: Items,
    /// Those of `cargo` that have data.
    pub(crate) uniques: Uniques,
    pub(super) departure: Option<Departure>,
    /// Of an owned zone's thing: [`Local::pending_deaths`], across all the instances.
    pub(super) pending_deaths: u8,
}

/// How an entity is leaving. It moves on meanwhile, and no transaction can change it.
#[derive(Clone)]
pub(crate) enum Departure {
    /// The player is let go, at a place of their own if they are being teleported. Their client is told the reason.
    Release {
        reason: Refusal,
        to: Option<(ZoneId, Position)>,
    },
    Crossing {
        edge: Direction,
        zone_id: ZoneId,
        server_id: ServerId,
    },
    /// Another login has the player already.
    Lost,
}

pub(crate) struct Player {
    pub(super) local: Local,
    pub(super) hold: Hold,
    pub(super) name: String,
    pub(super) rights: Rights,
    pub(super) is_muted: bool,
    pub(super) hearing: Hearing,
    /// In an owned zone, with their version.
    pub(super) terms: Option<Box<(u64, PlayerTerms)>>,
    /// As committed.
    pub(super) inventory: Inventory,
    pub(super) ride: Option<Ride>,
    pub(super) group: u32,
    pub(super) home: Option<Home>,
    /// Counts the jumps that a client must not smooth over.
    pub(super) warps: u8,
    /// Until when the body stays though the player leaves.
    pub(super) in_combat_until: Duration,
    /// The same outside a fight: while leaving would cut short a reload.
    pub(super) stays_until: Duration,
    pub(super) posture: Posture,
    /// A copy of the latest record's, since a tick asks for it.
    pub(super) movement: MovementOverrides,
    /// Until when the letter of a teleport to another hex is awaited.
    pub(super) journey_until: Duration,
    /// They had logged out, and are held only so that the rules can judge their journey. Nobody sees them.
    pub(super) is_offline: bool,
}

pub(crate) struct Thing {
    pub(super) local: Local,
    /// It has a goal or a walk, or neither.
    pub(super) goal: Option<Goal>,
    pub(super) walk: Option<Walk>,
    /// Of a body that tumbles, once it has moved.
    pub(super) rotation: Option<Rotation>,
    /// In an owned zone: what the store last had, to tell what another instance has changed.
    pub(super) stored: Option<BodyState>,
    /// Whether another instance is moving it. Its body here is then only an estimate.
    pub(super) is_remote: bool,
}

/// The part of a thing that changes outside transactions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BodyState {
    pub(super) body: Body,
    pub(super) goal: Option<Goal>,
    pub(super) walk: Option<Walk>,
    pub(super) rotation: Option<Rotation>,
    pub(super) health: u16,
}

impl BodyState {
    /// Of a player, or of a thing whose motion is of no concern.
    pub(super) fn of(local: &Local) -> Self {
        Self { body: local.body, goal: None, walk: None, rotation: None, health: local.health }
    }

    pub(super) fn moves_as(self, other: Self) -> bool {
        Self { health: other.health, ..self } == other
    }
}

impl From<&api::Thing> for BodyState {
    fn from(thing: &api::Thing) -> Self {
        let &api::Thing { body, goal, walk, rotation, health, .. } = thing;
        Self { body, goal, walk, rotation, health }
    }
}

impl Entity {
    pub(crate) fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub(crate) fn appearance(&self) -> Option<&Appearance> {
        self.appearance.as_ref()
    }

    /// For a ghost, the edge behind which its owner is.
    pub(crate) fn owner_edge(&self) -> Option<Direction> {
        match self.role {
            Role::Ghost(ghost) => Some(ghost.edge),
            Role::Player(_) | Role::Thing(_) => None,
        }
    }

    pub(crate) fn local(&self) -> Option<&Local> {
        match &self.role {
            Role::Player(player) => Some(&player.local),
            Role::Thing(thing) => Some(&thing.local),
            Role::Ghost(_) => None,
        }
    }

    pub(super) fn local_mut(&mut self) -> Option<&mut Local> {
        match &mut self.role {
            Role::Player(player) => Some(&mut player.local),
            Role::Thing(thing) => Some(&mut thing.local),
            Role::Ghost(_) => None,
        }
    }

    /// A ghost's is known to the centimetre.
    pub(crate) fn position(&self) -> Option<Position> {
        self.local().map(|local| local.body.position).or_else(|| Some(self.appearance()?.pose().position()))
    }
}

impl Local {
    pub(super) fn new(kind: u16, body: Body, health: u16, record: Option<Box<EntityRecord>>) -> Self {
        Self { kind, body, health, record, departure: None, faction: None, pending_deaths: 0 }
    }

    pub(crate) fn kind(&self) -> u16 {
        self.kind
    }

    pub(crate) fn body(&self) -> Body {
        self.body
    }

    pub(crate) fn health(&self) -> u16 {
        self.health
    }

    pub(crate) fn departure(&self) -> Option<&Departure> {
        self.departure.as_deref()
    }

    pub(crate) fn is_staying(&self) -> bool {
        self.departure.is_none()
    }

    pub(crate) fn crossing_edge(&self) -> Option<Direction> {
        match self.departure() {
            Some(&Departure::Crossing { edge, .. }) => Some(edge),
            _ => None,
        }
    }

    pub(crate) fn is_dying(&self) -> bool {
        self.pending_deaths > 0
    }

    pub(super) fn is_player(&self) -> bool {
        self.kind == Description::PLAYER
    }
}

impl Player {
    pub(crate) fn local(&self) -> &Local {
        &self.local
    }

    pub(crate) fn hold(&self) -> Hold {
        self.hold
    }

    pub(crate) fn id(&self) -> EntityId {
        self.hold.player_id.into()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn body(&self) -> Body {
        self.local.body
    }

    pub(crate) fn health(&self) -> u16 {
        self.local.health
    }

    pub(crate) fn is_staying(&self) -> bool {
        self.local.is_staying()
    }

    pub(crate) fn faction(&self) -> Option<FactionId> {
        self.local.faction
    }

    pub(crate) fn rights(&self) -> Rights {
        self.rights
    }

    pub(crate) fn terms(&self) -> Option<&PlayerTerms> {
        self.terms.as_deref().map(|(_, terms)| terms)
    }

    /// Everywhere, or in this zone alone.
    pub(crate) fn is_muted(&self) -> bool {
        self.is_muted || self.terms().is_some_and(|terms| terms.muted)
    }

    pub(crate) fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    pub(crate) fn ride(&self) -> Option<Ride> {
        self.ride
    }

    pub(crate) fn group(&self) -> u32 {
        self.group
    }

    pub(crate) fn warps(&self) -> u8 {
        self.warps
    }

    pub(crate) fn is_offline(&self) -> bool {
        self.is_offline
    }

    pub(crate) fn eye(&self) -> Position {
        self.body().position.raised(self.posture.stance.eye_height_mm())
    }

    pub(crate) fn posture(&self) -> Posture {
        self.posture
    }

    pub(crate) fn movement(&self) -> MovementOverrides {
        self.movement
    }

    /// Whether the body must stay, though the player leaves.
    pub(crate) fn must_stay(&self, now: Duration) -> bool {
        self.posture.is_falling || !self.stay_left(now).is_zero()
    }

    /// The time until they are out of their fight, and leaving would hurry no reload.
    pub(crate) fn stay_left(&self, now: Duration) -> Duration {
        let other = if self.health() == 0 { Duration::ZERO } else { self.stays_until.saturating_sub(now) };
        self.combat_left(now).max(other)
    }

    /// The time until they are out of their fight.
    pub(crate) fn combat_left(&self, now: Duration) -> Duration {
        if self.health() == 0 { Duration::ZERO } else { self.in_combat_until.saturating_sub(now) }
    }
}

impl Thing {
    /// The caller puts the record into the thing if it is committed, and else into the journal.
    pub(super) fn from_stored(stored: api::Thing) -> (Self, Box<EntityRecord>) {
        let BodyState { body, goal, walk, rotation, health } = BodyState::from(&stored);
        let api::Thing { kind, pending_deaths, owner, cargo, uniques, character, game, .. } = stored;
        let local = Local::new(kind, body, health, None);
        let thing = Self { local, goal, walk, rotation, stored: None, is_remote: false };
        (
            thing,
            Box::new(EntityRecord {
                character,
                game,
                owner,
                cargo,
                uniques,
                departure: None,
                pending_deaths,
            }),
        )
    }

    pub(crate) fn local(&self) -> &Local {
        &self.local
    }

    pub(crate) fn goal(&self) -> Option<Goal> {
        self.goal
    }

    pub(crate) fn walk(&self) -> Option<Walk> {
        self.walk
    }

    pub(crate) fn rotation(&self) -> Option<Rotation> {
        self.rotation
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.is_remote
    }

    pub(super) fn body_state(&self) -> BodyState {
        BodyState { goal: self.goal, walk: self.walk, rotation: self.rotation, ..BodyState::of(&self.local) }
    }
}
