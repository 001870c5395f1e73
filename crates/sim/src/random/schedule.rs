//! The faults of a random run, and the moments at which they strike.

use std::time::Duration;

use hexshard_model::{Fault, Host, Packet, Venue};
use hexshard_protocol::api::Operation;

use super::workload::Workload;
use crate::checks::Breach;
use crate::sim::Sim;

/// Left to chance, few faults would fall within the milliseconds that a commit takes.
#[derive(Clone, Copy)]
enum Trigger {
    Request,
    HandOff,
    Record,
    Mail,
}

impl Trigger {
    fn matches(self, packet: &Packet) -> bool {
        packet.commits(|operation| match self {
            Self::Request => operation.bags().next().is_some(),
            Self::Record => matches!(operation, Operation::PutValue { .. } | Operation::PutThing { .. }),
            Self::HandOff => matches!(operation, Operation::HandOff { .. } | Operation::RemoveThing { .. }),
            Self::Mail => matches!(operation, Operation::Take { .. }),
        })
    }
}

pub(super) struct FaultSchedule {
    nodes: usize,
    /// The mean time between faults. `None` for a calm run.
    interval: Option<Duration>,
    trigger: Option<Trigger>,
    pub(super) healed_at: Duration,
}

impl FaultSchedule {
    pub(super) fn new(nodes: usize, interval: Option<Duration>) -> Self {
        Self { nodes, interval, trigger: None, healed_at: Duration::ZERO }
    }

    /// Runs for about `span`, in which a fault may strike.
    pub(super) fn run(
        &mut self,
        sim: &mut Sim,
        workload: &mut Workload,
        span: Duration,
    ) -> Result<(), Breach> {
        if self.interval.is_some_and(|interval| workload.rng.u128(..interval.as_micros()) < span.as_micros())
        {
            match workload.rng.u8(..10) {
                ..2 if sim.venue() == Venue::OwnedZone => self.trigger = Some(Trigger::Record),
                ..2 => self.trigger = Some(Trigger::HandOff),
                2 => self.trigger = Some(Trigger::Request),
                3 => self.trigger = Some(Trigger::Mail),
                _ => self.strike(sim, workload, None),
            }
        }
        let mut sender = None;
        sim.run_to_packet(span, |packet| {
            sender = self.trigger.take_if(|trigger| trigger.matches(packet)).map(|_| packet.from);
            sender.is_some()
        })?;
        let Some(sender) = sender else { return Ok(()) };
        match workload.rng.u8(..6) {
            choice @ ..2 => {
                let down_for = span_of(workload);
                self.healed_at = self.healed_at.max(sim.now() + down_for * 2);
                return sim.crash_before_reply(if choice == 0 { Host::Control } else { sender }, down_for);
            }
            2 => {}
            3 => sim.step()?,
            _ => sim.run_for(Duration::from_millis(workload.rng.u64(..120)))?,
        }
        let suspect = workload.rng.bool().then_some(sender);
        self.strike(sim, workload, suspect);
        Ok(())
    }

    fn strike(&mut self, sim: &mut Sim, workload: &mut Workload, suspect: Option<Host>) {
        let (span, index) = (span_of(workload), workload.rng.usize(..self.nodes));
        let node = suspect.unwrap_or(Host::Node(index));
        let client = Workload::client_of(sim, workload.anyone()).map_or(node, Host::Client);
        let any = [Host::Control, node, node, client][workload.rng.usize(..4)];
        let fault = match workload.rng.u8(..24) {
            ..3 => Fault::Crash(any, span),
            3 => Fault::PowerCut(any, span),
            4..8 => Fault::Pause(any, span),
            8..10 => Fault::Partition(node, Host::Control, span),
            10..12 => Fault::Partition(node, Host::Node(workload.rng.usize(..self.nodes)), span),
            12 => Fault::Partition(client, node, span),
            13 => Fault::Partition(client, Host::Control, span),
            14..18 => Fault::Flaky(any, span),
            18 => Fault::BreakSockets(node),
            19 => Fault::BreakSockets(client),
            20 => Fault::Skew(any, workload.rng.i32(-10..=10)),
            21 => Fault::LoseLiveStore,
            22 => Fault::Drain(index, span),
            _ => Fault::Overload(index, span),
        };
        self.healed_at = self.healed_at.max(sim.now() + fault.lasts());
        sim.inject(fault);
        if sim.venue() == Venue::OwnedZone && workload.rng.u8(..3) == 0 {
            sim.inject(Fault::TrimChangeTable);
        }
    }
}

/// A blip, or about as long as the timeouts, or past a node's lease.
fn span_of(workload: &mut Workload) -> Duration {
    let most_ms = [400, 3000, 7000, 12_000][workload.rng.usize(..4)];
    Duration::from_millis(workload.rng.u64(most_ms / 4..most_ms))
}
