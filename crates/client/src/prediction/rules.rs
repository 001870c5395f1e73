//! What a server has said of how bodies move.

use hexshard_protocol::wire::{KindBody, Mechanics, Welcome};
use hexshard_world::{Block, Fence, Form, Forms, HexGrid, Movement};

#[derive(Default)]
pub(crate) struct Rules {
    movement: Movement,
    /// An owned zone has none.
    fence: Option<Fence>,
    passable: Vec<Block>,
    mechanics: Mechanics,
    forms: Forms,
}

impl Rules {
    pub(crate) fn of(welcome: &Welcome) -> Self {
        let fence = welcome.place.map(|place| Fence::new(HexGrid::new(place.radius_m), place.hex));
        let passable = welcome.passable.clone();
        let mut rules = Self { movement: welcome.movement, fence, passable, ..Self::default() };
        rules.list_forms();
        rules
    }

    pub(crate) fn set_movement(&mut self, movement: Movement) {
        self.movement = movement;
    }

    pub(crate) fn set_mechanics(&mut self, mechanics: Mechanics) {
        self.mechanics = mechanics;
        self.list_forms();
    }

    /// The Welcome's `passable` may date from an earlier game.
    pub(crate) fn forget_passable(&mut self) {
        self.passable.clear();
    }

    fn list_forms(&mut self) {
        let passable = self.passable.iter().filter(|&&block| Form::usual(block).is_solid());
        let passable = passable.map(|&block| (block, Form::AIR));
        self.forms = passable.chain(self.mechanics.forms.iter().copied()).collect();
    }

    pub(crate) fn mechanics(&self) -> &Mechanics {
        &self.mechanics
    }

    pub(crate) fn form(&self, block: Block) -> Form {
        self.forms.get(block)
    }

    pub(super) fn movement(&self) -> Movement {
        self.movement
    }

    pub(super) fn fence(&self) -> Option<Fence> {
        self.fence
    }

    pub(super) fn kind(&self, kind: u16) -> Option<KindBody> {
        self.mechanics.kinds.iter().find(|known| known.kind == kind).copied()
    }
}
