//! Making things go wrong.

use std::time::Duration;

use super::state::Sim;
use crate::checks::Breach;
use crate::coverage::Probe;
use crate::fault::Fault;
use crate::net::{Fate, Host, Packet};

impl Sim {
    /// From now on the rule sees each packet as it is sent, and may decide its fate.
    pub fn add_rule(&mut self, rule: impl FnMut(&Packet) -> Option<Fate> + 'static) {
        self.history.is_disturbed = true;
        self.net.rules.push(Box::new(rule));
    }

    pub fn inject(&mut self, fault: Fault) {
        let net = &mut self.net;
        net.note(|| format!("FAULT {fault:?}"));
        self.history.is_disturbed = true;
        let (until, has_power) = (net.now + fault.lasts(), !matches!(fault, Fault::PowerCut(..)));
        match fault {
            Fault::Crash(host, span) | Fault::PowerCut(host, span) => match host {
                Host::Control => {
                    self.history.coverage.add(Probe::ControlCrash);
                    self.control.crash(span, net);
                }
                Host::Node(node) => {
                    self.history.coverage.add(Probe::NodeCrash);
                    self.nodes[node].crash(span, has_power, net);
                }
                Host::Client(client) => self.clients[client].crash(has_power, net),
            },
            Fault::Pause(host, _) => {
                let end = net.pauses.entry(host).or_default();
                *end = until.max(*end);
            }
            Fault::Partition(a, b, span) => net.partition(a, b, span),
            Fault::Flaky(host, _) => drop(net.flaky.insert(host, until)),
            Fault::BreakSockets(Host::Node(node)) => self.nodes[node].break_sockets(net),
            Fault::BreakSockets(Host::Client(client)) => self.clients[client].break_sockets(net),
            Fault::BreakSockets(Host::Control) => {}
            Fault::Skew(Host::Control, seconds) => self.control.clock.skew_s = seconds,
            Fault::Skew(Host::Node(node), seconds) => self.nodes[node].clock.skew_s = seconds,
            Fault::Skew(Host::Client(client), seconds) => self.clients[client].clock.skew_s = seconds,
            Fault::LoseLiveStore => self.control.lose_live_store(),
            Fault::TrimChangeTable => {
                self.history.coverage.add(Probe::ChangeTableTrimmed);
                self.control.model.store.records.trim_change_table();
            }
            Fault::Drain(node, span) => self.nodes[node].drain(span),
            Fault::Overload(node, _) => self.nodes[node].overloaded_until = until,
        }
    }

    /// Lets the next packet arrive, which is a commit, and crashes control or its sender before the reply.
    pub fn crash_before_reply(&mut self, host: Host, span: Duration) -> Result<(), Breach> {
        self.history.coverage.add(Probe::CrashBeforeReply);
        self.control.is_mute = host == Host::Control;
        self.step()?;
        self.control.is_mute = false;
        self.inject(Fault::Crash(host, span));
        Ok(())
    }
}
