//! Colliders for the blocks near bodies that are awake, made a tile at a time and dropped when left behind.

use std::collections::BTreeMap;

use hexshard_world::{CellBox, Form};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::*;

use crate::shape::{box_in, cell_of};

/// For blocks, and whatever else no body can move.
pub(crate) const IMMOVABLE: InteractionGroups = InteractionGroups::all().with_memberships(Group::GROUP_2);
/// For a collider that passes through all of those.
pub(crate) const AGAINST_MOVABLE: InteractionGroups = InteractionGroups::all().with_filter(Group::GROUP_1);

pub(crate) const FRICTION: f32 = 0.6;
const SIDE: usize = 8;
const KEPT_TICKS: u32 = 40;

struct Tile {
    /// `None` if nothing in it is solid.
    collider: Option<ColliderHandle>,
    idle_ticks: u32,
}

#[derive(Default)]
pub(crate) struct Tiles(BTreeMap<[i32; 3], Tile>);

fn tile_of(cell: IVector) -> IVector {
    cell.div_euclid(IVector::splat(SIDE as i32))
}

impl Tiles {
    pub(crate) fn cover(
        &mut self,
        world: &mut PhysicsWorld,
        region: &Aabb,
        blocks: &mut impl FnMut(IVector) -> Form,
    ) {
        let (low, high) = (tile_of(cell_of(region.mins)), tile_of(cell_of(region.maxs)));
        for x in low.x..=high.x {
            for z in low.z..=high.z {
                for y in low.y..=high.y {
                    let tile = self.0.entry([x, y, z]).or_insert_with(|| {
                        let collider = collider(IVector::new(x, y, z) * SIDE as i32, blocks);
                        Tile {
                            collider: collider.map(|made| world.insert_collider(made, None)),
                            idle_ticks: 0,
                        }
                    });
                    tile.idle_ticks = 0;
                }
            }
        }
    }

    /// Drops the tiles that hold any of these cells.
    pub(crate) fn forget(&mut self, world: &mut PhysicsWorld, min: IVector, max: IVector) {
        let (low, high) = (tile_of(min), tile_of(max));
        self.drop_if(world, |at, _| at.cmpge(low).all() && at.cmple(high).all());
    }

    pub(crate) fn age(&mut self, world: &mut PhysicsWorld) {
        self.drop_if(world, |_, tile| {
            tile.idle_ticks += 1;
            tile.idle_ticks > KEPT_TICKS
        });
    }

    fn drop_if(&mut self, world: &mut PhysicsWorld, mut is_stale: impl FnMut(IVector, &mut Tile) -> bool) {
        self.0.retain(|&at, tile| {
            let stale = is_stale(at.into(), tile);
            if stale && let Some(collider) = tile.collider {
                world.remove_collider(collider);
            }
            !stale
        });
    }
}

/// Some of a tile's cells: by y and z, with a bit for each x.
type Cells = [[u8; SIDE]; SIDE];

/// A tile's solid boxes, merged into a few.
fn collider(corner: IVector, blocks: &mut impl FnMut(IVector) -> Form) -> Option<ColliderBuilder> {
    let mut cells_by_part: Vec<(CellBox, Cells)> = Vec::new();
    for (y, z, x) in (0..SIDE.pow(3)).map(|n| (n / SIDE / SIDE, n / SIDE % SIDE, n % SIDE)) {
        for part in blocks(corner + IVector::new(x as i32, y as i32, z as i32)).solid_boxes() {
            let place = cells_by_part.iter().position(|&(known, _)| known == part).unwrap_or_else(|| {
                cells_by_part.push((part, Cells::default()));
                cells_by_part.len() - 1
            });
            cells_by_part[place].1[y][z] |= 1 << x;
        }
    }
    let boxes = cells_by_part.into_iter().flat_map(|(part, cells)| merged(part, cells));
    let shapes = Vec::from_iter(boxes.map(|merged| {
        let half = merged.half_extents();
        (Pose::from_translation(merged.center()), SharedShape::cuboid(half.x, half.y, half.z))
    }));
    (!shapes.is_empty()).then(|| {
        ColliderBuilder::compound(shapes)
            .translation(corner.as_vec3())
            .friction(FRICTION)
            .collision_groups(IMMOVABLE)
    })
}

/// Joins the same part of neighbouring cells, along each axis on which that part spans its cell.
fn merged(part: CellBox, mut rows: Cells) -> Vec<Aabb> {
    let most = |axis: usize| if (part.min[axis], part.max[axis]) == (0, 1000) { SIDE } else { 1 };
    let mut boxes = Vec::new();
    for (y, z) in (0..SIDE * SIDE).map(|n| (n / SIDE, n % SIDE)) {
        while rows[y][z] != 0 {
            let x = rows[y][z].trailing_zeros();
            let length = (rows[y][z] >> x).trailing_ones().min(most(0) as u32);
            let run = u8::MAX >> (u8::BITS - length) << x;
            let holds_run = |row: &u8| row & run == run;
            let width = rows[y][z..].iter().take(most(2)).take_while(|row| holds_run(row)).count();
            let layers = rows[y..].iter().take(most(1));
            let height = layers.take_while(|layer| layer[z..z + width].iter().all(holds_run)).count();
            rows[y..y + height]
                .iter_mut()
                .flat_map(|layer| &mut layer[z..z + width])
                .for_each(|row| *row &= !run);
            let first = IVector::new(x as i32, y as i32, z as i32);
            let last = first + IVector::new(length as i32, height as i32, width as i32) - 1;
            boxes.push(Aabb::new(box_in(first, part).mins, box_in(last, part).maxs));
        }
    }
    boxes
}
