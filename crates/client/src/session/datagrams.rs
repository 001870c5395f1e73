//! Movement as datagrams, of which each supersedes those before it.

use std::time::Duration;

use hexshard_protocol::wire::{ClientMessage, DATAGRAM_BYTES, Message, ServerMessage, WireError, read_frame};

use super::Session;
use crate::event::Interruption;
use crate::io::{Action, SocketId};
use crate::links::Role;

impl Session {
    /// Datagrams may be given late, twice or out of order.
    pub fn handle_datagram(&mut self, now: Duration, socket: SocketId, datagram: &[u8]) {
        self.stats.bytes_received += datagram.len() as u64;
        self.stats.datagrams_received += 1;
        if self.links.get(socket).is_none_or(|link| link.role != Role::Active) {
            return;
        }
        self.has_datagrams = true;
        if let Err(error) = self.read_datagram(now, datagram) {
            self.stats.decode_errors += 1;
            self.lose(now, socket, Interruption::Malformed(error));
        }
    }

    fn read_datagram(&mut self, now: Duration, datagram: &[u8]) -> Result<(), WireError> {
        let mut messages = read_frame(datagram);
        let Some(ServerMessage::Tick(tick)) = messages.next().transpose()? else {
            return Err(WireError::Malformed("a datagram opens with its tick"));
        };
        let is_news = self.take_tick(now, tick);
        let Some(clock) = self.clock.filter(|clock| clock.number() == tick.number) else { return Ok(()) };
        let mut you = None;
        for message in messages {
            match message? {
                ServerMessage::You(news) if is_news => you = Some(super::frames::in_range(news)?),
                ServerMessage::Motion { page, deltas } if self.config.follow_entities => {
                    self.entities.glimpse(tick, page, deltas)?;
                }
                _ => {}
            }
        }
        self.entities.end_datagram(now, clock, self.viewpoint(you));
        if let Some(you) = you {
            self.announce(you);
            self.reconcile(now, you);
        }
        self.heard(now);
        Ok(())
    }

    /// All that the server has not confirmed, so that any one datagram that arrives is enough. Only a long backlog
    /// takes several.
    pub(super) fn send_inputs_as_datagram(&mut self) {
        let Some(active) = self.links.find(Role::Active) else { return };
        let mut datagram = Vec::new();
        for &input in self.prediction.unacknowledged() {
            let length = datagram.len();
            ClientMessage::Input(input).write(&mut datagram);
            if datagram.len() > DATAGRAM_BYTES {
                let rest = datagram.split_off(length);
                let datagram = std::mem::replace(&mut datagram, rest);
                self.out.actions.push_back(Action::SendDatagram { socket: active.socket, datagram });
            }
        }
        self.out.actions.push_back(Action::SendDatagram { socket: active.socket, datagram });
    }
}
