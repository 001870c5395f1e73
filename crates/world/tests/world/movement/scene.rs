//! One body among blocks and obstacles, on ground that ends at y = 0.

use std::ops::RangeInclusive;

use hexshard_world::*;
use serde::Serialize;

pub(super) const IDLE: Controls = Controls {
    forward: 0,
    right: 0,
    yaw: Yaw(0),
    jump: false,
    run: false,
    lift: None,
    pitch: Pitch(0),
    crouch: false,
};
/// Towards +x.
pub(super) const AHEAD: Controls = Controls { forward: 127, ..IDLE };
pub(super) const BACK: Controls = Controls { forward: -127, ..IDLE };
pub(super) const JUMP: Controls = Controls { jump: true, ..IDLE };
pub(super) const CROUCH: Controls = Controls { crouch: true, ..IDLE };
pub(super) const ALL_MODES: Modes = Modes { crouch_speed: 80, swim_speed: 120, climb_speed: 150 };
pub(super) const TRUCK_MM: [u32; 3] = [4800, 2400, 2400];
pub(super) const HORSE_MM: [u32; 3] = [2400, 2100, 1200];
pub(super) const WIDE: RangeInclusive<i32> = -500..=500;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Material {
    pub(super) shape: Shape,
    pub(super) variant: u16,
    pub(super) nature: Nature,
}

pub(super) const CUBE: Material = solid(Shape::Cube, 0);
pub(super) const AIR: Material = Material { nature: Nature::Passable, ..CUBE };
pub(super) const WATER: Material = Material { nature: Nature::Liquid, ..CUBE };
pub(super) const LADDER: Material = Material { nature: Nature::Climbable, ..solid(Shape::Panel, 0) };
pub(super) const LOWER_SLAB: Material = solid(Shape::Slab, 0);
pub(super) const UPPER_SLAB: Material = solid(Shape::Slab, 1);

pub(super) const fn solid(shape: Shape, variant: u16) -> Material {
    Material { shape, variant, nature: Nature::Solid }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Fill {
    #[serde(flatten)]
    pub(super) cells: Cuboid,
    #[serde(flatten)]
    pub(super) material: Material,
}

/// A later fill replaces an earlier one.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Fills(pub(super) Vec<Fill>);

impl Solids for Fills {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let natural = if cell.y < 0 { CUBE } else { AIR };
        let Material { shape, variant, nature } =
            self.0.iter().rfind(|fill| fill.cells.contains(cell)).map_or(natural, |fill| fill.material);
        shape.form(variant, nature)
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct FencedHex {
    pub(super) radius: u32,
    pub(super) hex: Hex,
    pub(super) open_edges: u8,
}

impl FencedHex {
    pub(super) fn fence(self) -> Fence {
        Fence::new(HexGrid::new(self.radius), self.hex).with_open(Edges(self.open_edges))
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Scene {
    pub(super) movement: Movement,
    pub(super) overrides: MovementOverrides,
    pub(super) modes: Modes,
    /// `None` for a player.
    pub(super) size_mm: Option<[u32; 3]>,
    pub(super) drive: Option<Drive>,
    pub(super) fence: Option<FencedHex>,
    pub(super) fills: Fills,
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) body: Body,
}

impl Scene {
    /// Standing at (500, 0, 500), in a game that has every mode.
    pub(super) fn player() -> Self {
        let body = Body { grounded: true, ..Body::standing_in(BlockPos::default()) };
        Self { modes: ALL_MODES, body, ..Self::default() }
    }

    pub(super) fn walker(size_mm: [u32; 3]) -> Self {
        Self { size_mm: Some(size_mm), ..Self::player() }
    }

    pub(super) fn horse() -> Self {
        Self { drive: Some(Drive::Mount { speed: 500 }), ..Self::walker(HORSE_MM) }
    }

    pub(super) fn truck() -> Self {
        Self { drive: Some(Drive::Vehicle { speed: 600 }), ..Self::walker(TRUCK_MM) }
    }

    pub(super) fn at(mut self, x: i64, y: i64, z: i64) -> Self {
        self.body.position = Position::new(x, y, z);
        self
    }

    pub(super) fn facing(mut self, yaw: u16) -> Self {
        self.body.yaw = Yaw(yaw);
        self
    }

    pub(super) fn fill(
        mut self,
        material: Material,
        x: RangeInclusive<i32>,
        y: RangeInclusive<i32>,
        z: RangeInclusive<i32>,
    ) -> Self {
        let min = BlockPos::new(*x.start(), *y.start(), *z.start());
        let max = BlockPos::new(*x.end(), *y.end(), *z.end());
        self.fills.0.push(Fill { cells: Cuboid { min, max }, material });
        self
    }

    pub(super) fn obstacle(mut self, position: [i64; 3], yaw: u16, size_mm: [u32; 3]) -> Self {
        self.obstacles.push(Obstacle { position: position.into(), yaw: Yaw(yaw), size_mm });
        self
    }

    pub(super) fn position(&self) -> [i64; 3] {
        self.body.position.into()
    }

    pub(super) fn mover(&self) -> Mover {
        let movement = self.overrides.applied_to(self.movement);
        match self.size_mm {
            Some(size_mm) => Mover::of_size(size_mm, movement, self.modes),
            None => Mover::player(movement, self.modes),
        }
    }

    /// What is driven has no stance, and counts as standing.
    pub(super) fn step(&mut self, controls: Controls) -> Stance {
        let (mover, fence) = (self.mover(), self.fence.map(FencedHex::fence));
        let Self { body, fills, obstacles, .. } = self;
        let Some((drive, size_mm)) = self.drive.zip(self.size_mm) else {
            return mover.step(body, controls, fence.as_ref(), fills, obstacles);
        };
        drive.step(size_mm, mover.movement, mover.modes, body, controls, fence.as_ref(), fills, obstacles);
        Stance::Standing
    }

    /// Gives the last step's stance.
    pub(super) fn hold(&mut self, controls: Controls, steps: usize) -> Stance {
        (0..steps).fold(Stance::Standing, |_, _| self.step(controls))
    }

    pub(super) fn hold_until(&mut self, controls: Controls, is_done: impl Fn(&Body, Stance) -> bool) {
        let mut step_is_last = |_| {
            let stance = self.step(controls);
            is_done(&self.body, stance)
        };
        assert!((0..1000).any(&mut step_is_last), "it never came about");
    }

    /// The heights that the body has after a step, without repeats.
    pub(super) fn heights(&mut self, controls: Controls, steps: usize) -> Vec<i64> {
        let mut heights = Vec::new();
        for _ in 0..steps {
            self.step(controls);
            heights.push(self.body.position.y);
        }
        heights.dedup();
        heights
    }
}

/// Blocks of every shape and nature, and obstacles of any yaw, within 7 m of the body along x and z.
pub(super) fn cluttered(mut scene: Scene, random: &mut fastrand::Rng, blocks: usize) -> Scene {
    let (at, cell) = (scene.body.position, scene.body.position.block());
    for _ in 0..blocks {
        let shape = [Shape::Cube, Shape::Slab, Shape::Stairs, Shape::Panel, Shape::Door, Shape::Post]
            [random.usize(..6)];
        let (x, y, z) = (cell.x + random.i32(-7..=7), random.i32(-3..3).max(0), cell.z + random.i32(-7..=7));
        scene = match random.u8(..10) {
            0 => scene.fill(WATER, x..=x + 2, -2..=y - 1, z..=z + 2),
            1 => scene.fill(LADDER, x..=x, 0..=3, z..=z),
            _ => {
                let material = solid(shape, random.u16(..shape.variants()));
                scene.fill(material, x..=x, y..=y + random.i32(0..2), z..=z)
            }
        };
    }
    for _ in 0..blocks / 8 {
        let position =
            [at.x + random.i64(-7000..7000), random.i64(-1500..1500).max(0), at.z + random.i64(-7000..7000)];
        scene = scene.obstacle(position, random.u16(..), [(); 3].map(|()| random.u32(50..3000)));
    }
    scene
}

/// Changes the controls now and then, as a restless player does, and sometimes gives an impulse.
pub(super) fn fidget(controls: &mut Controls, random: &mut fastrand::Rng) -> Option<[i16; 3]> {
    if random.u8(..8) == 0 {
        *controls = Controls {
            forward: [127, 127, 127, -128, 0, random.i8(..)][random.usize(..6)],
            right: [0, random.i8(..)][random.usize(..2)],
            yaw: Yaw(random.u16(..)),
            jump: random.u8(..5) == 0,
            run: random.bool(),
            lift: (random.u8(..6) == 0).then(|| random.i8(..)),
            crouch: random.u8(..5) == 0,
            ..IDLE
        };
    }
    (random.u8(..25) == 0).then(|| [random.i16(-1200..1200), random.i16(-300..400), random.i16(-1200..1200)])
}
