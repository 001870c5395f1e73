//! Applying one input as the server will, among the blocks and things that the client knows of.

use hexshard_protocol::wire::{KindBody, You};
use hexshard_world::{BlockPos, Body, Controls, Edges, Form, Mover, Obstacle, Position, Solids, Stance};

use super::adjustments::Adjusted;
use super::rules::Rules;
use crate::blocks::Blocks;
use crate::entities::Entities;

#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) blocks: &'a Blocks,
    pub(crate) entities: &'a Entities,
}

/// All that an input moves.
#[derive(Default, Clone, Copy)]
pub(super) struct Bodies {
    pub(super) player: Body,
    pub(super) stance: Stance,
    pub(super) driven: Option<(KindBody, Body)>,
}

impl Bodies {
    pub(super) fn turned(self, controls: Controls) -> Self {
        Self { player: Body { yaw: controls.yaw, ..self.player }, ..self }
    }
}

/// Notes whether a step has asked about a chunk that is not loaded.
struct LoadedSolids<'a> {
    around: Surroundings<'a>,
    is_known: bool,
}

impl Solids for LoadedSolids<'_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let block = self.around.blocks.get(cell);
        self.is_known &= block.is_some();
        block.map_or(Form::CUBE, |block| self.around.rules.form(block))
    }
}

pub(super) struct Stepper<'a> {
    around: Surroundings<'a>,
    you: You,
    /// Every solid thing in sight, but for the player's own vehicle.
    obstacles: Vec<Obstacle>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(around: Surroundings<'a>, you: You) -> Self {
        let mut obstacles = Vec::new();
        if around.rules.mechanics().kinds.iter().any(|kind| kind.is_solid) {
            for (id, kind, pose) in around.entities.latest_things() {
                if let Some(KindBody { size_mm, is_solid: true, .. }) = around.rules.kind(kind)
                    && you.ride.is_none_or(|ride| ride.vehicle != id)
                {
                    obstacles.push(Obstacle { position: pose.position(), yaw: pose.facing(), size_mm });
                }
            }
        }
        Self { around, you, obstacles }
    }

    fn obstacles_near(&self, at: Position, size_mm: [u32; 3]) -> Vec<Obstacle> {
        self.obstacles.iter().filter(|obstacle| obstacle.is_near(at, size_mm)).copied().collect()
    }

    /// `None` if the step touches a chunk that is not loaded.
    pub(super) fn step(&self, from: Bodies, controls: Controls, adjusted: &Adjusted) -> Option<Bodies> {
        let rules = self.around.rules;
        let (movement, modes) = (rules.movement(), rules.mechanics().modes);
        let fence = rules.fence().map(|fence| fence.with_open(Edges(self.you.open_edges)));
        let mut solids = LoadedSolids { around: self.around, is_known: true };
        let mut to = Bodies { stance: Stance::Standing, ..from.turned(controls) };
        if self.you.health == 0 {
            return Some(to);
        }
        if let Some((KindBody { size_mm, drive: Some(drive), seat_mm, .. }, body)) = &mut to.driven {
            let obstacles = self.obstacles_near(body.position, *size_mm);
            drive.step(*size_mm, movement, modes, body, controls, fence.as_ref(), &mut solids, &obstacles);
            to.player = Body { position: body.seat(*seat_mm), velocity: body.velocity, ..to.player };
        } else if self.you.ride.is_none() {
            for &impulse in &adjusted.impulses {
                to.player.add_impulse(impulse);
            }
            let mover = Mover::player(adjusted.overrides.applied_to(movement), modes);
            let obstacles = self.obstacles_near(to.player.position, Body::SIZE_MM);
            to.stance = mover.step(&mut to.player, controls, fence.as_ref(), &mut solids, &obstacles);
        }
        solids.is_known.then_some(to)
    }
}
