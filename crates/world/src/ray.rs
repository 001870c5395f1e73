//! Rays through blocks and boxes.

use crate::form::Solids;
use crate::form::{CellBox, Form};
use crate::position::{BlockPos, Position};

/// Where a ray meets something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contact {
    /// Of the ray's length, from 0 to 1.
    pub share: f64,
    /// Out of the face that it met. Zero if the ray starts inside.
    pub normal: [f64; 3],
}

impl Contact {
    const INSIDE: Self = Self { share: 0.0, normal: [0.0; 3] };

    fn on_face(share: f64, axis: usize, travel: [f64; 3]) -> Self {
        let mut normal = [0.0; 3];
        normal[axis] = -travel[axis].signum();
        Self { share, normal }
    }

    /// On the ray from one point to another.
    pub fn position(self, from: Position, to: Position) -> Position {
        from.along(travel(from, to), self.share)
    }
}

impl Position {
    /// Moved by a vector so many times over, to the nearest millimetre.
    pub fn along(self, vector: [f64; 3], times: f64) -> Self {
        let [x, y, z] = vector.map(|part| (part * times).round() as i64);
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y), self.z.saturating_add(z))
    }
}

fn travel(from: Position, to: Position) -> [f64; 3] {
    [to.x - from.x, to.y - from.y, to.z - from.z].map(|mm| mm as f64)
}

/// Where the ray from `start` to `start + travel` enters a box whose sides lie along the axes.
pub fn enter_box(start: [f64; 3], travel: [f64; 3], min: [f64; 3], max: [f64; 3]) -> Option<Contact> {
    let (mut entry, mut exit) = (Contact::INSIDE, 1.0_f64);
    for axis in 0..3 {
        if travel[axis] == 0.0 {
            if !(min[axis]..max[axis]).contains(&start[axis]) {
                return None;
            }
            continue;
        }
        let [low, high] = [min[axis], max[axis]].map(|face| (face - start[axis]) / travel[axis]);
        if low.min(high) >= entry.share {
            entry = Contact::on_face(low.min(high), axis, travel);
        }
        exit = exit.min(low.max(high));
    }
    (entry.share < exit).then_some(entry)
}

/// Where the ray enters the boxes of a cell that is not wholly solid.
fn enter_form(from: Position, travel: [f64; 3], cell: BlockPos, form: Form) -> Option<Contact> {
    let start = self::travel(cell.centre(), from).map(|mm| mm + 500.0);
    let entries = form
        .solid_boxes()
        .filter_map(|it| enter_box(start, travel, it.min.map(f64::from), it.max.map(f64::from)));
    entries.min_by(|a, b| a.share.total_cmp(&b.share))
}

/// The first block that the straight line between two points meets. Work grows with their distance.
pub fn trace_blocks(from: Position, to: Position, solids: &mut impl Solids) -> Option<(BlockPos, Contact)> {
    let (start, travel) = (<[i64; 3]>::from(from), travel(from, to));
    let (mut cell, last): ([i32; 3], [i32; 3]) = (from.block().into(), to.block().into());
    // The share of the line at which it leaves a cell along an axis. A quotient of whole numbers is rounded exactly, so
    // every machine visits the same cells.
    let exit = |axis: usize, metre: i32| {
        let face = i64::from(metre + i32::from(travel[axis] > 0.0)) * 1000;
        if metre == last[axis] { f64::INFINITY } else { ((face - start[axis]) as f64 / travel[axis]).abs() }
    };
    let (mut exits, mut entered) = ([0, 1, 2].map(|axis| exit(axis, cell[axis])), None);
    loop {
        let form = solids.form(cell.into());
        if form.is_solid() {
            let contact = if form.first == CellBox::WHOLE {
                Some(entered.map_or(Contact::INSIDE, |(share, axis)| Contact::on_face(share, axis, travel)))
            } else {
                enter_form(from, travel, cell.into(), form)
            };
            if let Some(contact) = contact {
                return Some((cell.into(), contact));
            }
        }
        if cell == last {
            return None;
        }
        let axis = if exits[0] <= exits[1].min(exits[2]) { 0 } else { 1 + usize::from(exits[2] < exits[1]) };
        entered = Some((exits[axis], axis));
        cell[axis] += (last[axis] - cell[axis]).signum();
        exits[axis] = exit(axis, cell[axis]);
    }
}

pub fn is_clear_line(from: Position, to: Position, solids: &mut impl Solids) -> bool {
    trace_blocks(from, to, solids).is_none()
}
