//! A client's inputs that have not been applied yet.

use std::collections::VecDeque;

use hexshard_protocol::wire::Input;

const MAX_QUEUED: usize = 64;

/// In order of number, with no repeats: around a crossing an input can come twice, or late.
#[derive(Default)]
pub(super) struct InputQueue(VecDeque<Input>);

impl InputQueue {
    pub(super) fn push(&mut self, input: Input) {
        if let Err(place) = self.0.binary_search_by_key(&input.number, |queued| queued.number) {
            self.0.insert(place, input);
        }
        if self.0.len() > MAX_QUEUED {
            self.0.pop_front();
        }
    }

    pub(super) fn peek_after(&self, last_applied: u32) -> Option<&Input> {
        self.0.iter().find(|input| input.number > last_applied)
    }

    pub(super) fn pop_after(&mut self, last_applied: u32) -> Option<Input> {
        std::iter::from_fn(|| self.0.pop_front()).find(|input| input.number > last_applied)
    }
}
