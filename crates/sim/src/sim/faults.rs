//! Making things go wrong.

use hexshard_model::{Fate, Fault, Host, Packet};

use std::time::Duration;

use super::state::Sim;
use crate::checks::Breach;
use crate::coverage::Probe;

impl Sim {
    /// From now on the rule sees each packet as it is sent, and may decide its fate.
    pub fn add_rule(&mut self, rule: impl FnMut(&Packet) -> Option<Fate> + 'static) {
        self.history.is_disturbed = true;
        self.cluster.add_rule(rule);
    }

    pub fn inject(&mut self, fault: Fault) {
        self.history.is_disturbed = true;
        match fault {
            Fault::Crash(Host::Control, _) | Fault::PowerCut(Host::Control, _) => {
                self.history.coverage.add(Probe::ControlCrash)
            }
            Fault::Crash(Host::Node(_), _) | Fault::PowerCut(Host::Node(_), _) => {
                self.history.coverage.add(Probe::NodeCrash)
            }
            Fault::TrimChangeTable => self.history.coverage.add(Probe::ChangeTableTrimmed),
            _ => {}
        }
        self.cluster.inject(fault);
    }

    /// Lets the next packet arrive, which is a commit, and crashes control or its sender before the reply.
    pub fn crash_before_reply(&mut self, host: Host, span: Duration) -> Result<(), Breach> {
        self.history.coverage.add(Probe::CrashBeforeReply);
        if host == Host::Control {
            self.cluster.step_unanswered();
            self.check(Host::Control)?;
        } else {
            self.step()?;
        }
        self.inject(Fault::Crash(host, span));
        Ok(())
    }
}
