//! A model of the node, around real zones.

mod hosting;
mod life;
mod state;

use std::time::Duration;

use hexshard_protocol::ServerId;
use hexshard_zone::Event;
pub use state::EarlyReply;
use state::Process;
pub(crate) use state::{Node, NodeSetup};

use crate::net::{Body, Net, Packet};

const UPKEEP_EVERY: Duration = Duration::from_millis(100);

impl Node {
    pub(crate) fn receive(&mut self, Packet { from, body, .. }: Packet, net: &mut Net) {
        match body {
            Body::Timer(timer) if timer == self.timer => {
                if !std::mem::replace(&mut self.is_up, true) {
                    (self.process.report_at, self.has_power) = (Some(net.now), true);
                }
                self.timer = net.set_timer(self.host, net.now + UPKEEP_EVERY);
                self.upkeep(net);
            }
            Body::Open(socket, ..) | Body::Frame(socket, _) if !self.is_up && self.has_power => {
                net.send(self.host, from, Body::Closed(socket));
            }
            _ if !self.is_up => {}
            Body::Timer(timer) => self.tick(timer, net),
            Body::Response(number, answer) => self.answered(number, *answer, net),
            Body::Event(node, event) => self.take_event(node, event, net),
            Body::Border(to, bytes) => {
                let envelope = postcard::from_bytes(&bytes).expect("an envelope decodes as it was encoded");
                self.tell(to, Event::Border(envelope), net);
            }
            Body::Open(socket, hello, has_datagrams) => {
                self.admit((from, socket), &hello, has_datagrams, net)
            }
            Body::Datagram(socket, _) if !self.process.connections.contains_key(&(from, socket)) => {}
            Body::Frame(socket, frame) | Body::Datagram(socket, frame) => {
                self.read((from, socket), &frame, net)
            }
            Body::Closed(socket) => self.hang_up((from, socket), net),
            Body::Request(..) => {}
        }
        if self.is_up {
            self.report(net);
        }
        if let Some(down_for) = self.process.drain.filter(|_| self.is_emptied()) {
            self.leave(net);
            self.crash(down_for, true, net);
        }
    }

    pub(crate) fn crash(&mut self, down_for: Duration, has_power: bool, net: &mut Net) {
        let Process { connections, .. } = std::mem::take(&mut self.process);
        for (client, socket) in connections.into_keys().filter(|_| has_power) {
            net.send(self.host, client, Body::Closed(socket));
        }
        (self.is_up, self.has_power) = (false, has_power);
        self.timer = net.set_timer(self.host, net.now + down_for);
    }

    /// Control ends it when the heartbeats have left it out for long enough.
    pub(crate) fn crash_server(&mut self, server: ServerId, net: &mut Net) {
        let Some(hosted) = self.process.zones.remove(&server) else { return };
        for (client, socket) in hosted.sockets.into_values() {
            self.process.connections.remove(&(client, socket));
            net.send(self.host, client, Body::Closed(socket));
        }
    }

    pub(crate) fn drain(&mut self, down_for: Duration) {
        if self.is_up {
            self.process.drain = Some(down_for);
            self.report_soon();
        }
    }

    pub(crate) fn break_sockets(&mut self, net: &mut Net) {
        while let Some(&(client, socket)) = self.process.connections.keys().next() {
            net.send(self.host, client, Body::Closed(socket));
            self.hang_up((client, socket), net);
        }
    }
}
