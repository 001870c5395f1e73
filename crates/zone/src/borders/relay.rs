//! Passing hits, blasts and projectiles to neighbours, each at most once, and once unless a server ends.
//!
//! A link may lose messages, so these are numbered and sent again until they are acknowledged (go-back-N). One that has
//! been sent to a server that then crashes is never sent to its successor, since the first may have acted on it.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::ServerId;
use hexshard_world::{Direction, Edges};

use super::Links;
use crate::attack::Relayed;
use crate::context::Context;
use crate::io::border::{BorderMessage, RelayBatch};
use crate::retry::RETRY_AFTER;

/// Long enough for a sleeping hex to start.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_QUEUED: usize = 16_384;
const MAX_PER_TICK: usize = 1024;

#[derive(Default)]
pub(crate) struct Relay {
    outgoing: [Outgoing; 6],
    /// The server behind each edge, and the number that is expected of it next.
    expected: [Option<(ServerId, u64)>; 6],
}

#[derive(Default)]
struct Outgoing {
    /// Each with the time at which it is given up.
    queue: VecDeque<(Duration, Relayed)>,
    /// The number of the queue's first.
    oldest: u64,
    /// The number to send next, and the first that has never been sent.
    next: u64,
    unsent: u64,
    sent_to: Option<ServerId>,
    resend_at: Duration,
}

impl Outgoing {
    fn drop_before(&mut self, number: u64) {
        let count = number.saturating_sub(self.oldest).min(self.queue.len() as u64);
        self.queue.drain(..count as usize);
        self.oldest += count;
        (self.next, self.unsent) = (self.next.max(self.oldest), self.unsent.max(self.oldest));
    }

    fn next_batch(&mut self, now: Duration, to: Option<ServerId>) -> Option<RelayBatch> {
        let lapsed = self.queue.iter().take_while(|(deadline, _)| *deadline <= now).count();
        self.drop_before(self.oldest + lapsed as u64);
        if self.sent_to.replace(to?) != to {
            self.drop_before(self.unsent);
        }
        if self.next == self.oldest || self.resend_at <= now {
            (self.next, self.resend_at) = (self.oldest, now + RETRY_AFTER);
        }
        let due = self.queue.range((self.next - self.oldest) as usize..).take(MAX_PER_TICK);
        let batch = RelayBatch {
            oldest: self.oldest,
            first: self.next,
            items: due.map(|(_, it)| it.clone()).collect(),
        };
        self.next += batch.items.len() as u64;
        self.unsent = self.unsent.max(self.next);
        Some(batch).filter(|batch| !batch.items.is_empty())
    }
}

impl Relay {
    pub(crate) fn send(&mut self, now: Duration, edge: Direction, item: Relayed) {
        let queue = &mut self.outgoing[edge.index()].queue;
        if queue.len() < MAX_QUEUED {
            queue.push_back((now + PATIENCE, item));
        }
    }

    /// The edges behind which a server is needed.
    pub(crate) fn awaited_edges(&self) -> Edges {
        Direction::ALL.into_iter().filter(|edge| !self.outgoing[edge.index()].queue.is_empty()).collect()
    }

    pub(crate) fn flush(&mut self, cx: &mut Context, links: &mut Links) {
        for (edge, outgoing) in Direction::ALL.into_iter().zip(&mut self.outgoing) {
            if let Some(batch) = outgoing.next_batch(cx.now, links.partner(edge).map(|it| it.server_id)) {
                links.tell(&mut cx.outbox, edge, BorderMessage::Relay(batch));
            }
        }
    }

    /// The neighbour has taken all before `next`.
    pub(crate) fn acknowledged(&mut self, now: Duration, edge: Direction, next: u64) {
        let outgoing = &mut self.outgoing[edge.index()];
        if next > outgoing.oldest {
            outgoing.drop_before(next.min(outgoing.unsent));
            outgoing.resend_at = now + RETRY_AFTER;
        }
    }

    /// The neighbour has stopped, and all its acknowledgements have come. The rest are for its successor.
    pub(crate) fn neighbour_stopped(&mut self, edge: Direction) {
        let outgoing = &mut self.outgoing[edge.index()];
        (outgoing.next, outgoing.unsent) = (outgoing.oldest, outgoing.oldest);
    }

    /// Gives those that are new. A server that cannot act on them yet takes none, and they come again.
    pub(crate) fn receive(
        &mut self,
        cx: &mut Context,
        links: &mut Links,
        edge: Direction,
        RelayBatch { oldest, first, items }: RelayBatch,
    ) -> Vec<Relayed> {
        let can_act = cx.is_running() && cx.scripts.has_rules() && !cx.lifecycle.is_deregistering();
        let Some(sender) = links.partner(edge).filter(|_| can_act) else { return Vec::new() };
        cx.lifecycle.keep_running(cx.now);
        let known = self.expected[edge.index()].filter(|&(server_id, _)| server_id == sender.server_id);
        let expected = known.map_or(oldest, |(_, next)| next.max(oldest));
        let repeats = expected.checked_sub(first).unwrap_or(u64::MAX);
        let new: Vec<_> = items.into_iter().skip(repeats.try_into().unwrap_or(usize::MAX)).collect();
        let next = expected.saturating_add(new.len() as u64);
        self.expected[edge.index()] = Some((sender.server_id, next));
        links.tell(&mut cx.outbox, edge, BorderMessage::RelayTaken { next });
        new
    }
}
