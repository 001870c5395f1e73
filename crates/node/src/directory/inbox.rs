//! A tick thread's one queue, and what can be put in it.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::Peer;
use hexshard_protocol::{ServerId, VisitClaims};
use hexshard_zone::Event;
use parking_lot::{Condvar, Mutex};

use super::Simulation;
use crate::meters::Gauges;
use crate::socket::ClientSocket;

/// Beyond this many commands, those that can be repeated or refused are turned away.
const CAPACITY: usize = 16_384;

pub(crate) enum Command {
    Host { identity: Peer, zone: Box<dyn Simulation>, gauges: Arc<Gauges> },
    Admit(ServerId, Box<Visitor>),
    Tell(ServerId, Box<Event>),
    Quit,
}

/// A client whose `Hello` was in order.
pub(crate) struct Visitor {
    pub(crate) socket: ClientSocket,
    pub(crate) claims: VisitClaims,
    pub(crate) token: String,
    pub(crate) session: u32,
}

#[derive(Default)]
pub(crate) struct Inbox {
    commands: Mutex<Vec<Command>>,
    urgent: Condvar,
}

impl Inbox {
    pub(crate) fn has_room(&self) -> bool {
        self.commands.lock().len() < CAPACITY
    }

    /// Always succeeds, so callers with no bound of their own ask [`Self::has_room`] first.
    pub(crate) fn push(&self, command: Command) {
        self.commands.lock().push(command);
        self.urgent.notify_one();
    }

    pub(crate) fn tell(&self, server: ServerId, event: Event) {
        use hexshard_protocol::api::ControlEvent::{Gone, Ready};

        // Zones repeat calls and envelopes. Nothing repeats these, and they are few.
        let is_vital = matches!(
            event,
            Event::Drain | Event::Game(_) | Event::Lease { .. } | Event::Control(Gone { .. } | Ready)
        );
        // An envelope shows only in a tick, and the thread looks here before each.
        let can_wait = matches!(event, Event::Border(_));
        let mut commands = self.commands.lock();
        if is_vital || commands.len() < CAPACITY {
            commands.push(Command::Tell(server, Box::new(event)));
        }
        drop(commands);
        if !can_wait {
            self.urgent.notify_one();
        }
    }

    /// Swaps the commands into the empty `taken`, waiting up to `patience` if there are none.
    pub(crate) fn take(&self, patience: Duration, taken: &mut Vec<Command>) {
        let mut commands = self.commands.lock();
        if commands.is_empty() && !patience.is_zero() {
            self.urgent.wait_for(&mut commands, patience);
        }
        std::mem::swap(&mut *commands, taken);
    }
}

#[cfg(test)]
mod tests {
    use hexshard_protocol::api::ControlEvent;
    use hexshard_zone::{Game, Rules};

    use super::*;

    struct Plain;

    impl Rules for Plain {}

    #[test]
    fn a_full_inbox_still_takes_a_new_game() {
        let (inbox, server_id, mut taken) = (Inbox::default(), ServerId(1), Vec::new());
        for _ in 0..=CAPACITY {
            inbox.tell(server_id, Event::Control(ControlEvent::Changed { server_id }));
        }
        inbox.tell(server_id, Event::Game(Game { manifest: Arc::default(), rules: Box::new(Plain) }));
        inbox.take(Duration::ZERO, &mut taken);
        assert_eq!(taken.len(), CAPACITY + 1);
        assert!(matches!(taken.last(), Some(Command::Tell(_, event)) if matches!(**event, Event::Game(_))));
    }
}
