//! Keeping track of the entity that a walker follows.

use hexshard_protocol::EntityId;
use hexshard_world::{Body, Mover, Position, level_distance_mm};

use super::ground::Ground;
use super::limits::Limits;
use super::target::{BESIDE_HEIGHT_MM, Target};
use crate::world::World;

/// These are between the two bodies. A follower has caught up at `NEAR_MM`, goes on closing to `CLOSE_MM`, and has
/// fallen behind again at `BEHIND_MM`.
const CLOSE_MM: i64 = 750;
const NEAR_MM: i64 = 1500;
const BEHIND_MM: i64 = 3000;
/// How long a leader may go unseen that was last seen in this zone.
const LOST_TICKS: u64 = 60;
/// The same for one whose server, or this one, may be starting again.
const LOST_ABROAD_TICKS: u64 = 600;
/// A larger leader counts as this.
const MAX_HALF_WIDTH_MM: i64 = 8000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sighting {
    /// Near enough to stand still.
    Close,
    Near,
    Far,
    Unseen,
    Lost,
}

pub(super) struct Pursuit {
    leader: EntityId,
    /// Both bodies' half widths together.
    girth_mm: i64,
    chest_mm: i64,
    /// The tick from which it counts as lost.
    lost_at: u64,
    has_caught_up: bool,
}

impl Pursuit {
    pub(super) fn new(leader: EntityId, mover: &Mover, tick: u64) -> Self {
        Self {
            leader,
            girth_mm: mover.half_width_mm + Body::HALF_WIDTH_MM,
            chest_mm: Body::HEIGHT_MM * 3 / 4,
            lost_at: tick + LOST_ABROAD_TICKS,
            has_caught_up: false,
        }
    }

    /// For a leader whose feet are there.
    pub(super) fn target(&self, feet: Position) -> Target {
        Target::Beside { feet, reach_mm: self.girth_mm + NEAR_MM - 300, chest_mm: self.chest_mm }
    }

    /// Millimetres a step. It eases off as it closes, and so trails a slower leader at that one's pace.
    pub(super) fn speed_limit(&self, at: Position, leader_at: Position) -> i64 {
        (at.distance_mm(leader_at) - self.girth_mm - CLOSE_MM).max(0) / 3 + 80
    }

    /// Where the leader is, if it is in sight.
    pub(super) fn find(
        &mut self,
        world: &World,
        limits: &Limits,
        mover: &Mover,
        tick: u64,
    ) -> Option<Position> {
        let entity = world.entities().get(self.leader)?;
        let (kind, at) = (entity.appearance()?.description().kind, entity.position()?);
        let (half_width_mm, height_mm) =
            match world.manifest().kind(kind).map(|kind| kind.size_mm.map(i64::from)) {
                Some([length, height, width]) => (length.max(width) / 2, height),
                None => (Body::HALF_WIDTH_MM, Body::HEIGHT_MM),
            };
        self.girth_mm = mover.half_width_mm + half_width_mm.min(MAX_HALF_WIDTH_MM);
        self.chest_mm = height_mm.min(Body::HEIGHT_MM) * 3 / 4;
        let is_abroad = entity.owner_edge().is_some() || limits.edges_past(at, 0).0 != 0;
        self.lost_at = tick + if is_abroad { LOST_ABROAD_TICKS } else { LOST_TICKS };
        Some(at)
    }

    /// Also says whether the follower has just caught up.
    pub(super) fn judge(
        &mut self,
        ground: &mut Ground,
        at: Position,
        leader_at: Position,
    ) -> (Sighting, bool) {
        let gap_mm = level_distance_mm(at, leader_at) - self.girth_mm;
        let height_mm = (at.y - leader_at.y).abs();
        if gap_mm > NEAR_MM
            || height_mm > BESIDE_HEIGHT_MM
            || !ground.sees(at, leader_at.raised(self.chest_mm))
        {
            self.has_caught_up &= gap_mm <= BEHIND_MM && height_mm <= BESIDE_HEIGHT_MM + BEHIND_MM;
            return (Sighting::Far, false);
        }
        let sighting = if gap_mm <= CLOSE_MM { Sighting::Close } else { Sighting::Near };
        (sighting, !std::mem::replace(&mut self.has_caught_up, true))
    }

    /// For a leader that is not in sight.
    pub(super) fn miss(&self, tick: u64) -> Sighting {
        if tick < self.lost_at { Sighting::Unseen } else { Sighting::Lost }
    }
}
