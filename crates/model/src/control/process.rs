//! The model of control as a host on the network: it keeps joins waiting, sends events, and can crash.

use std::time::Duration;

use hexshard_protocol::api::ControlEvent;
use hexshard_protocol::{Code, Refusal};

use super::state::{Control, Live};
use crate::api::Request;
use crate::net::{Body, Clock, Host, Net, Packet};

const JOIN_WAIT: Duration = Duration::from_secs(5);
const SWEEP_EVERY: Duration = Duration::from_millis(500);
const LATE_SWEEP: Duration = Duration::from_millis(1750);

struct Asked {
    by: Host,
    number: u64,
    request: Request,
    at: Duration,
}

pub(crate) struct ControlProcess {
    pub(crate) model: Control,
    pub(crate) clock: Clock,
    /// Set while it is about to crash: it still acts, and nothing of that gets out.
    pub(crate) is_mute: bool,
    is_up: bool,
    /// For the next sweep, or while down for the restart.
    timer: u64,
    swept_at: Duration,
    waiting_joins: Vec<Asked>,
}

impl ControlProcess {
    pub(crate) fn new(model: Control, net: &mut Net) -> Self {
        let (clock, timer) = (net.new_clock(), net.set_timer(Host::Control, net.now));
        Self {
            model,
            clock,
            is_mute: false,
            is_up: true,
            timer,
            swept_at: Duration::ZERO,
            waiting_joins: Vec::new(),
        }
    }

    pub(crate) fn crash(&mut self, down_for: Duration, net: &mut Net) {
        (self.is_up, self.timer) = (false, net.set_timer(Host::Control, net.now + down_for));
        self.model.events.clear();
        self.lose_live_store();
        std::mem::take(&mut self.waiting_joins).into_iter().for_each(|asked| self.serve(asked, net));
    }

    pub(crate) fn lose_live_store(&mut self) {
        self.model.live = Live::default();
    }

    /// Silence while time is skipped is nobody's fault.
    pub(crate) fn skip(&mut self, span: Duration) {
        self.clock.skip(span);
        self.model.live.nodes_heard.clear();
    }

    pub(crate) fn receive(&mut self, Packet { from, body, .. }: Packet, net: &mut Net) {
        match body {
            Body::Request(number, request) => {
                self.serve(Asked { by: from, number, request: *request, at: net.now }, net);
            }
            Body::Timer(timer) if timer == self.timer => {
                self.timer = net.set_timer(Host::Control, net.now + SWEEP_EVERY);
                if !std::mem::replace(&mut self.is_up, true) {
                    let streams: Vec<_> = self.model.online_nodes().collect();
                    self.model.events.extend(streams.into_iter().map(|node| (node, ControlEvent::Ready)));
                }
                let now = self.clock.wall(net.now);
                // Silence while control was paused, or its clock was set ahead, is nobody's fault.
                if now > std::mem::replace(&mut self.swept_at, now) + LATE_SWEEP {
                    self.model.live.nodes_heard.clear();
                    self.model.live.servers_heard.clear();
                }
                self.model.sweep(now);
            }
            _ => return,
        }
        std::mem::take(&mut self.waiting_joins).into_iter().for_each(|asked| self.serve(asked, net));
        self.publish(net);
    }

    pub(crate) fn publish(&mut self, net: &mut Net) {
        for (node, event) in self.model.events.drain(..).filter(|_| !self.is_mute) {
            net.send(Host::Control, Host::at(&self.model.store.nodes[&node].name), Body::Event(node, event));
        }
    }

    fn serve(&mut self, asked: Asked, net: &mut Net) {
        let answer = self.is_up.then(|| self.model.answer(self.clock.wall(net.now), &asked.request));
        let broken = || Err(Refusal::new(Code::Unavailable, "the connection to control broke"));
        let answer = answer.filter(|_| !self.is_mute).unwrap_or_else(broken);
        let has_no_server = answer.as_ref().is_err_and(|refusal| refusal.code == Code::NoServer);
        if has_no_server && matches!(asked.request, Request::Join(..)) && net.now < asked.at + JOIN_WAIT {
            return self.waiting_joins.push(asked);
        }
        net.send(Host::Control, asked.by, Body::Response(asked.number, Box::new(answer)));
    }
}
