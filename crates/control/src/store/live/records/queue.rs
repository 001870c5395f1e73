//! The groups that wait at a hex's border for seats.

use hexshard_protocol::{PlayerId, ServerId};
use serde::{Deserialize, Serialize};

use crate::store::live::types::Group;
use crate::system::clock::Time;

#[derive(Serialize, Deserialize)]
pub(super) struct Waiting {
    pub(super) from: ServerId,
    pub(super) players: Vec<PlayerId>,
    pub(super) priority: i32,
    pub(super) until: Time,
}

impl Waiting {
    pub(super) fn overlaps(&self, group: Group) -> bool {
        self.players.iter().any(|player| group.players.contains(player))
    }
}

/// Takes the group out of the queue, and gives its place: the one that it had, as far as its priority allows.
pub(super) fn step_out(queue: &mut Vec<Waiting>, group: Group) -> usize {
    let had = queue.iter().position(|waiting| waiting.overlaps(group)).unwrap_or(queue.len());
    queue.retain(|waiting| !waiting.overlaps(group));
    let first = queue.partition_point(|waiting| waiting.priority > group.priority);
    had.min(queue.partition_point(|waiting| waiting.priority >= group.priority)).max(first)
}

/// The seats that a queue is owed. A group too large for the server holds nobody up.
pub(super) fn owed(queue: &[Waiting], max_players: u32) -> u32 {
    queue.iter().map(|waiting| waiting.players.len() as u32).filter(|&size| size <= max_players).sum()
}
