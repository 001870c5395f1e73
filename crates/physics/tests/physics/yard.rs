//! Some bodies on some ground, ticked as a zone would.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_physics::{Jolt, Moved, Physics, Shape};
use hexshard_world::{BlockPos, Body, Controls, Drive, Fence, Form, Modes, Movement, Position, Solids, Yaw};

pub(crate) const CRATE: Shape = Shape::new([1000; 3], 40);
pub(crate) const TRUCK: Shape = Shape { has_wheels: true, ..Shape::new([4800, 2400, 2400], 2000) };
/// 12 m/s.
const DRIVE: Drive = Drive::Vehicle { speed: 600 };

pub(crate) struct Ground {
    pub(crate) is_cube: Box<dyn Fn(BlockPos) -> bool>,
    /// These take the place of a cube or of air.
    pub(crate) forms: BTreeMap<BlockPos, Form>,
    /// How many cells have been asked about.
    pub(crate) lookups: usize,
}

impl Solids for Ground {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        self.lookups += 1;
        self.forms.get(&cell).copied().unwrap_or(if (self.is_cube)(cell) { Form::CUBE } else { Form::AIR })
    }
}

pub(crate) struct Yard {
    pub(crate) physics: Physics,
    pub(crate) ground: Ground,
    pub(crate) fence: Option<Fence>,
    pub(crate) bodies: BTreeMap<u64, Body>,
    pub(crate) rotations: BTreeMap<u64, [f32; 4]>,
    /// What the driver of each truck that has one holds down.
    pub(crate) drivers: BTreeMap<u64, Controls>,
    pub(crate) jolts: usize,
}

pub(crate) fn at(x: f64, y: f64, z: f64) -> Body {
    Body { position: Position::from_metres(x, y, z).unwrap(), ..Body::default() }
}

pub(crate) fn resting(x: f64, y: f64, z: f64) -> Body {
    Body { grounded: true, ..at(x, y, z) }
}

pub(crate) fn facing(yaw: u16, body: Body) -> Body {
    Body { yaw: Yaw(yaw), ..body }
}

impl Yard {
    pub(crate) fn around(origin: Position, ground: impl Fn(BlockPos) -> bool + 'static) -> Self {
        let physics = Physics::new(origin, Duration::from_millis(50));
        let ground = Ground { is_cube: Box::new(ground), forms: BTreeMap::new(), lookups: 0 };
        let (fence, bodies, rotations, drivers, jolts) = Default::default();
        Self { physics, ground, fence, bodies, rotations, drivers, jolts }
    }

    pub(crate) fn new(ground: impl Fn(BlockPos) -> bool + 'static) -> Self {
        Self::around(Position::default(), ground)
    }

    /// Level at a height of 10 m.
    pub(crate) fn flat() -> Self {
        Self::new(|cell| cell.y < 10)
    }

    pub(crate) fn put(&mut self, id: u64, shape: Shape, body: Body) {
        self.physics.put(id, shape, body, None);
        self.bodies.insert(id, body);
    }

    /// Fills the cells from `min` to `max`, both included.
    pub(crate) fn build(&mut self, min: [i32; 3], max: [i32; 3], form: Form) {
        for x in min[0]..=max[0] {
            for y in min[1]..=max[1] {
                self.ground.forms.extend((min[2]..=max[2]).map(|z| (BlockPos::new(x, y, z), form)));
            }
        }
        self.physics.wake_near(min.into(), max.into());
    }

    /// The driver gets out.
    pub(crate) fn leave(&mut self, id: u64) {
        self.drivers.remove(&id);
        self.put(id, TRUCK, self.bodies[&id]);
    }

    /// Returns who was driven to another place, and who was reported.
    pub(crate) fn tick(&mut self) -> Vec<u64> {
        let mut reported = Vec::new();
        for (&id, &controls) in &self.drivers {
            let (mut body, movement, modes) = (self.bodies[&id], Movement::default(), Modes::default());
            DRIVE.step(TRUCK.size_mm, movement, modes, &mut body, controls, None, &mut self.ground, &[]);
            self.physics.move_kinematic(id, TRUCK, body);
            if self.bodies.insert(id, body) != Some(body) {
                reported.push(id);
            }
        }
        let report = self.physics.step(&mut self.ground, |_| self.fence);
        for Moved { id, body, rotation } in report.moved {
            reported.push(id);
            self.bodies.insert(id, body);
            self.rotations.extend(rotation.map(|rotation| (id, rotation)));
        }
        for Jolt { id, impulse } in report.jolts {
            let velocity = &mut self.bodies.get_mut(&id).unwrap().velocity;
            *velocity = std::array::from_fn(|axis| velocity[axis] + impulse[axis]);
            self.jolts += 1;
        }
        reported
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| drop(self.tick()));
    }

    #[track_caller]
    pub(crate) fn settle(&mut self) {
        assert!((0..300).any(|_| self.tick().is_empty()), "still moving: {:?}", self.bodies);
        assert!(self.bodies.values().all(|body| body.grounded && body.velocity == [0; 3]));
    }

    pub(crate) fn position(&self, id: u64) -> Position {
        self.bodies[&id].position
    }
}
