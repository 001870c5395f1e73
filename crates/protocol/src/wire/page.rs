//! Pages: short lists of entities that all their viewers hold alike, and the deltas that move them.
//!
//! A delta names no entity. It is the difference between an entry's pose and the pose that the entry's
//! last key predicts, in the order of the page.

use hexshard_world::{Position, Yaw};
use serde::{Deserialize, Serialize};

use super::WireError;
use super::bits::{BitReader, BitWriter, ORDER_BITS, best_order};
use crate::EntityId;

/// Names a page within one server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PageId(pub u32);

/// Where others see an entity: centimetres, and 256ths of a turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pose {
    pub x: i64,
    pub y: i64,
    pub z: i64,
    pub yaw: u8,
}

impl Pose {
    pub fn new(position: Position, yaw: Yaw) -> Self {
        let cm = |mm: i64| (mm + 5).div_euclid(10);
        Self {
            x: cm(position.x),
            y: cm(position.y),
            z: cm(position.z),
            yaw: (yaw.0.wrapping_add(128) >> 8) as u8,
        }
    }

    pub fn position(self) -> Position {
        Position::new(self.x.saturating_mul(10), self.y.saturating_mul(10), self.z.saturating_mul(10))
    }

    pub fn facing(self) -> Yaw {
        Yaw(u16::from(self.yaw) << 8)
    }
}

/// An entity as of a key tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub entity: EntityId,
    pub pose: Pose,
    /// Centimetres moved along x and z in four ticks, at the pace kept between the last two keys.
    pub drift: [i16; 2],
}

impl Entry {
    /// The most that a page holds, which keeps its `Motion` within one datagram.
    pub const MAX_PER_PAGE: usize = 64;

    /// The entry once it has reached `pose` at the next key tick, `age` ticks on.
    pub fn keyed(self, pose: Pose, age: u8) -> Self {
        let pace = |to: i64, from: i64| {
            (to.wrapping_sub(from).wrapping_mul(4) / i64::from(age.max(1))).clamp(-1000, 1000) as i16
        };
        Self { entity: self.entity, pose, drift: [pace(pose.x, self.pose.x), pace(pose.z, self.pose.z)] }
    }

    /// Whether a viewer who is sent nothing has this entry right.
    pub fn rests_at(&self, pose: Pose) -> bool {
        self.pose == pose && self.drift == [0, 0]
    }

    fn predicted(&self, age: u8) -> Pose {
        let ahead = |from: i64, drift: i16| from.wrapping_add(i64::from(drift) * i64::from(age) / 4);
        Pose { x: ahead(self.pose.x, self.drift[0]), z: ahead(self.pose.z, self.drift[1]), ..self.pose }
    }

    fn residuals(&self, pose: Pose, age: u8) -> [u32; 4] {
        let guess = self.predicted(age);
        let turn = i64::from(pose.yaw.wrapping_sub(guess.yaw) as i8);
        [pose.x - guess.x, pose.y - guess.y, pose.z - guess.z, turn].map(|n| (n << 1 ^ n >> 63) as u32)
    }
}

/// Appends the deltas that take each entry to its pose, `age` ticks after its key.
///
/// Poses must lie within 10,000 km of their entries, and only a page's worth is written.
pub fn write_deltas<'a>(moves: impl IntoIterator<Item = (&'a Entry, Pose)>, age: u8, out: &mut Vec<u8>) {
    let mut rows = [[0; 4]; Entry::MAX_PER_PAGE];
    let mut count = 0;
    for (row, (entry, pose)) in rows.iter_mut().zip(moves) {
        *row = entry.residuals(pose, age);
        count += 1;
    }
    let rows = &rows[..count];
    if rows.is_empty() {
        return;
    }
    let orders: [u32; 4] = std::array::from_fn(|field| best_order(rows.iter().map(|row| row[field])));
    let mut writer = BitWriter::new(out);
    orders.iter().for_each(|&order| writer.bits(order.into(), ORDER_BITS));
    for row in rows {
        row.iter().zip(orders).for_each(|(&value, order)| writer.code(value, order));
    }
    writer.finish();
}

/// Gives each entry to `found` with the pose that the deltas put it at.
pub(super) fn read_deltas(
    entries: &mut [Entry],
    deltas: &[u8],
    age: u8,
    mut found: impl FnMut(&mut Entry, Pose),
) -> Result<(), WireError> {
    if entries.is_empty() {
        return Ok(());
    }
    let mut reader = BitReader::new(deltas);
    let mut orders = [0; 4];
    for order in &mut orders {
        *order = reader.bits(ORDER_BITS)? as u32;
    }
    for entry in entries {
        let mut next =
            |field: usize| reader.code(orders[field]).map(|n| i64::from(n >> 1) ^ -i64::from(n & 1));
        let guess = entry.predicted(age);
        let pose = Pose {
            x: guess.x.wrapping_add(next(0)?),
            y: guess.y.wrapping_add(next(1)?),
            z: guess.z.wrapping_add(next(2)?),
            yaw: guess.yaw.wrapping_add(next(3)? as u8),
        };
        found(entry, pose);
    }
    Ok(())
}
