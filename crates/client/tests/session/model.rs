//! How the scripted server moves the player, by the rules of docs/wire.md.

use hexshard_client::protocol::wire::{Adjust, Input, Mechanics, You};
use hexshard_client::world::{
    Block, BlockPos, Form, Forms, Movement, MovementOverrides, Mover, Obstacle, Solids,
};

use crate::harness::TERRAIN;

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) mechanics: Mechanics,
    pub(crate) edits: Vec<(BlockPos, Block)>,
    pub(crate) obstacles: Vec<Obstacle>,
    /// Those that no input has named yet, oldest first.
    pub(crate) adjusts: Vec<Adjust>,
    pub(crate) overrides: MovementOverrides,
}

struct Ground<'a>(&'a [(BlockPos, Block)], Forms);

impl Solids for Ground<'_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let edit = self.0.iter().find(|(edited, _)| *edited == cell);
        self.1.get(edit.map_or_else(|| TERRAIN.block_at(cell), |&(_, block)| block))
    }
}

impl Model {
    pub(crate) fn apply(&mut self, you: &mut You, input: Input) {
        you.last_input = input.number;
        let named = self.adjusts.iter().position(|adjust| adjust.number == input.adjusted);
        for adjust in self.adjusts.drain(..named.map_or(0, |index| index + 1)) {
            self.overrides = adjust.overrides;
            you.body.add_impulse(adjust.impulse);
        }
        let ground = &mut Ground(&self.edits, self.mechanics.forms.iter().copied().collect());
        let (movement, modes, controls) = (Movement::default(), self.mechanics.modes, input.controls);
        if let Some((kind, body)) = &mut you.driven {
            let kind = self.mechanics.kinds.iter().find(|known| known.kind == *kind).unwrap();
            kind.drive.unwrap().step(
                kind.size_mm,
                movement,
                modes,
                body,
                controls,
                None,
                ground,
                &self.obstacles,
            );
            (you.body.position, you.body.yaw) = (body.seat(kind.seat_mm), controls.yaw);
        } else {
            let mover = Mover::player(self.overrides.applied_to(movement), modes);
            mover.step(&mut you.body, controls, None, ground, &self.obstacles);
        }
    }
}
