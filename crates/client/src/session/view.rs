//! What a game reads from a session.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::wire::{Description, Mechanics, Terms, Tick, Welcome, You};
use hexshard_protocol::{EntityId, ItemId, Ride};
use hexshard_world::{
    Block, BlockPos, Body, Chunk, ChunkPos, Cuboid, Direction, Form, Hex, Position, Stance,
};

use super::{Session, SessionPhase};
use crate::entities::Entity;
use crate::event::{Border, Ending};
use crate::interface::{Contents, Shown, UniqueItem};
use crate::projectiles::Projectile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    Joining,
    /// Crossings included.
    Playing,
    Reconnecting,
    Closed,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames that told the player where they are: one for each of a server's ticks.
    pub updates: u64,
    pub last_update_at: Option<Duration>,
    pub last_tick: Option<Tick>,
    /// None come over WebSocket.
    pub datagrams_received: u64,
    /// In frames and datagrams, on all connections. Chunks are not counted.
    pub bytes_received: u64,
    /// Frames and chunks that could not be read.
    pub decode_errors: u64,
    pub failed_fetches: u64,
    /// Smoothed. It includes the wait for the server's next tick.
    pub round_trip: Option<Duration>,
    /// How often the server's word has moved the predicted body, or what it drives. Warps are not counted.
    pub corrections: u64,
    pub largest_correction_mm: i64,
}

/// The vehicle or mount that the player's controls steer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Driven {
    pub entity: EntityId,
    pub kind: u16,
    /// After the latest input. Where chunks are not loaded, it follows the server.
    pub body: Body,
}

impl Session {
    pub fn status(&self) -> Status {
        match self.phase {
            SessionPhase::Closed(_) => Status::Closed,
            _ if self.prediction.you().is_none() => Status::Joining,
            _ if self.joining.is_reconnecting() => Status::Reconnecting,
            _ => Status::Playing,
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        if let SessionPhase::Closed(ending) = &self.phase { Some(ending) } else { None }
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The latest server's: its id and node, the player's entity and rights, and the rules. Rights and
    /// movement follow the terms, and the reach follows the game.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_deref()
    }

    /// What the movement step needs of the game.
    pub fn mechanics(&self) -> &Mechanics {
        self.rules.mechanics()
    }

    /// The hex whose server owns the player. `None` in an owned zone.
    pub fn hex(&self) -> Option<Hex> {
        Some(self.welcome()?.place?.hex)
    }

    /// An owned zone's: the player's rights, flight, PvP and the sub-zones. `None` in a world.
    pub fn terms(&self) -> Option<&Terms> {
        self.terms.as_deref()
    }

    /// Whether the player's rights, and an owned zone's bounds and sub-zones, let them build in this cell.
    pub fn may_build(&self, cell: BlockPos) -> bool {
        let Some(welcome) = self.welcome() else { return false };
        let mut sub_zones = self.terms().into_iter().flat_map(|terms| &terms.sub_zones);
        let sub_zone = sub_zones.find(|(outline, _)| outline.cells().contains(cell));
        welcome.movement.bounds.is_none_or(|size| Cuboid::of_size(size).contains(cell))
            && sub_zone.map_or(welcome.rights.can_build, |&(_, may_build)| may_build)
    }

    /// The server's last word on the player: body, health and open edges.
    pub fn confirmed(&self) -> Option<&You> {
        self.prediction.you()
    }

    /// The body after the latest input. Until the player has joined, it is at the origin.
    pub fn body(&self) -> Body {
        self.prediction.body()
    }

    /// After the latest input. While the body is not predicted, it is the server's word.
    pub fn stance(&self) -> Stance {
        if self.is_predicting() {
            return self.prediction.stance();
        }
        self.confirmed_me().map_or(Stance::Standing, |me| me.stance)
    }

    /// After the latest input, and so where the next shot starts. For a camera, raise
    /// [`Self::shown_position`] by the stance's eye height.
    pub fn eye(&self) -> Position {
        self.prediction.feet_at_next_input().raised(self.stance().eye_height_mm())
    }

    /// Where to draw the player: between the last two steps, with corrections smoothed over.
    pub fn shown_position(&self, now: Duration) -> Position {
        self.prediction.shown_position(now)
    }

    /// The player's seat in a vehicle. From seat 0 the controls drive it.
    pub fn ride(&self) -> Option<Ride> {
        self.confirmed()?.ride
    }

    pub fn driven(&self) -> Option<Driven> {
        let (ride, (kind, confirmed)) = (self.ride()?, self.confirmed()?.driven?);
        let body = self.prediction.driven().map_or(confirmed, |(_, body)| body);
        Some(Driven { entity: ride.vehicle, kind, body })
    }

    /// False while the player is a passenger or the chunks around the body are not loaded, and it follows the server.
    pub fn is_predicting(&self) -> bool {
        self.prediction.is_predicting()
    }

    /// The number of the latest input.
    pub fn last_input(&self) -> u32 {
        self.prediction.last_number()
    }

    /// The player as an entity, with their faction and properties. `None` until they have joined.
    pub fn me(&self, now: Duration) -> Option<Entity<'_>> {
        Some(Entity {
            position: self.shown_position(now),
            yaw: self.body().yaw,
            pitch: self.controls().pitch,
            stance: self.stance(),
            held: self.held().map(|held| held.item).filter(|item| self.inventory.contains_key(item)),
            ..self.confirmed_me()?
        })
    }

    fn confirmed_me(&self) -> Option<Entity<'_>> {
        let (id, body) = (self.welcome()?.entity, self.confirmed()?.body);
        Some(Entity::described(
            id,
            (body.position, body.yaw),
            self.stats.last_tick?.number,
            self.description(id),
        ))
    }

    /// Every other player and thing in sight, in order of id.
    pub fn entities(&self, now: Duration) -> impl ExactSizeIterator<Item = Entity<'_>> {
        self.entities.all(now, self.prediction.shown_vehicle(now))
    }

    pub fn entity(&self, now: Duration, id: EntityId) -> Option<Entity<'_>> {
        self.entities.get(now, id, self.prediction.shown_vehicle(now))
    }

    /// Those in sight, in order of id.
    pub fn projectiles(&self, now: Duration) -> impl Iterator<Item = Projectile> {
        self.projectiles.shown(now)
    }

    /// Also for the player's own entity.
    pub fn description(&self, id: EntityId) -> Option<&Description> {
        self.entities.description(id)
    }

    /// With the player's unanswered edits. `None` if its chunk is not loaded.
    pub fn block(&self, cell: BlockPos) -> Option<Block> {
        self.blocks.get(cell)
    }

    /// The boxes and the nature of [`Self::block`].
    pub fn form(&self, cell: BlockPos) -> Option<Form> {
        self.block(cell).map(|block| self.form_of(block))
    }

    /// For a mesher. It may change with [`crate::Event::GameChanged`].
    pub fn form_of(&self, block: Block) -> Form {
        self.rules.form(block)
    }

    /// Committed blocks only: lay [`Self::predicted_edits`] over it.
    pub fn chunk(&self, at: ChunkPos) -> Option<&Chunk> {
        self.blocks.chunk(at)
    }

    pub fn chunks(&self) -> impl Iterator<Item = (ChunkPos, &Chunk)> {
        self.blocks.chunks()
    }

    /// Oldest first.
    pub fn predicted_edits(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.blocks.guesses()
    }

    /// How many chunks around the player are missing, or known to be out of date.
    pub fn chunks_outstanding(&self) -> usize {
        self.blocks.outstanding()
    }

    /// The committed contents of the bag.
    pub fn inventory(&self) -> &BTreeMap<ItemId, u32> {
        &self.inventory
    }

    /// [`Self::inventory`] counts these too.
    pub fn unique_items(&self) -> &[UniqueItem] {
        &self.unique_items
    }

    /// The windows, HUD parts and labels, oldest first.
    pub fn shown(&self) -> &[Shown] {
        self.interface.shown()
    }

    /// Of a thing that an item grid shows.
    pub fn contents(&self, thing: EntityId) -> Option<&Contents> {
        self.interface.contents(thing)
    }

    /// Control's time in milliseconds since 1970, in a game that has day and night. `Sky::hour_at` takes it.
    pub fn unix_ms(&self, now: Duration) -> Option<u64> {
        self.unix_clock.map(|(unix_ms, at)| unix_ms.saturating_add(now.saturating_sub(at).as_millis() as u64))
    }

    pub fn unanswered_requests(&self) -> usize {
        self.requests.len()
    }

    pub fn border(&self, direction: Direction) -> &Border {
        &self.borders[direction.index()]
    }
}
