//! What a tick thread needs of a zone. Tests put a faulty one in its place.

use std::time::Duration;

use hexshard_zone::{ConnectionId, Event, Frame, Output, Zone};

pub(crate) trait Simulation: Send {
    fn handle(&mut self, now: Duration, event: Event);
    fn receive(&mut self, now: Duration, connection: ConnectionId, frame: &[u8]);
    /// Ticks, and passes on the tick's frames.
    fn tick(&mut self, now: Duration, last_cost: Duration, send: &mut dyn FnMut(&mut [Frame<'_>]));
    fn poll_output(&mut self) -> Option<Output>;
    fn vitals(&self, now: Duration) -> Vitals;
}

pub(crate) struct Vitals {
    pub(crate) period: Duration,
    pub(crate) players: u32,
    pub(crate) commit_lag: Duration,
}

impl Simulation for Zone {
    fn handle(&mut self, now: Duration, event: Event) {
        Zone::handle(self, now, event);
    }

    fn receive(&mut self, now: Duration, connection: ConnectionId, frame: &[u8]) {
        Zone::receive(self, now, connection, frame);
    }

    fn tick(&mut self, now: Duration, last_cost: Duration, send: &mut dyn FnMut(&mut [Frame<'_>])) {
        Zone::tick(self, now, last_cost);
        send(&mut self.frames().collect::<Vec<_>>());
    }

    fn poll_output(&mut self) -> Option<Output> {
        Zone::poll_output(self)
    }

    fn vitals(&self, now: Duration) -> Vitals {
        Vitals { period: self.period(), players: self.player_count(), commit_lag: self.commit_lag(now) }
    }
}
