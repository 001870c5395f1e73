//! Letting time pass, with the checks after every step.

use std::time::Duration;

use hexshard_client::Event;
use hexshard_model::{Host, Packet};
use hexshard_protocol::Code;

use super::state::Sim;
use crate::checks::{Breach, Invariant, all_agree, all_idle, stored_view};
use crate::market::Trade;

/// How often a condition that is waited for is looked at.
const POLL: Duration = Duration::from_millis(10);
const SLOW_POLL: Duration = Duration::from_millis(500);

impl Sim {
    /// Lets the next packet arrive.
    pub(crate) fn step(&mut self) -> Result<(), Breach> {
        self.cluster.step(Duration::MAX).map_or(Ok(()), |host| self.check(host))
    }

    /// After the host has had a packet.
    pub(super) fn check(&mut self, host: Host) -> Result<(), Breach> {
        match host {
            Host::Control => self.history.check_control(self.now(), self.cluster.control_mut()),
            Host::Node(_) => match self.cluster.take_script_fault() {
                Some((zone, fault)) => Err(Breach {
                    invariant: Invariant::NoPanic,
                    detail: format!("the rules of {zone} failed: {fault}"),
                }),
                None => Ok(()),
            },
            Host::Client(client) => self.history.check_client(&self.cluster.clients()[client]),
        }
    }

    pub fn run_for(&mut self, span: Duration) -> Result<(), Breach> {
        self.run_to_packet(span, |_| false).map(drop)
    }

    /// Stops just before a packet that is wanted arrives. False if none does within `span`.
    pub fn run_to_packet(
        &mut self,
        span: Duration,
        mut is_wanted: impl FnMut(&Packet) -> bool,
    ) -> Result<bool, Breach> {
        let limit = self.now() + span;
        while !self.cluster.peek(limit).is_some_and(&mut is_wanted) {
            let Some(host) = self.cluster.step(limit) else { return Ok(false) };
            self.check(host)?;
        }
        Ok(true)
    }

    /// It is a breach if that takes longer than `patience`.
    pub fn run_until(
        &mut self,
        patience: Duration,
        what: &str,
        mut is_so: impl FnMut(&Self) -> bool,
    ) -> Result<(), Breach> {
        let late = || Breach {
            invariant: Invariant::Converges,
            detail: format!("waited {patience:?} until {what}"),
        };
        self.wait(patience, POLL, |sim| if is_so(sim) { Ok(()) } else { Err(late()) })
    }

    /// Runs until every live client plays, and agrees with its server and the store.
    pub fn converge(&mut self, patience: Duration) -> Result<(), Breach> {
        self.wait(patience, SLOW_POLL, Self::check_agreement)
    }

    pub(crate) fn check_agreement(&self) -> Result<(), Breach> {
        all_agree(&self.cluster, self.history.is_disturbed)
    }

    /// Runs until every consignment has gone all its way, and every petition has had its ruling.
    pub fn finish_game(&mut self, patience: Duration) -> Result<(), Breach> {
        self.wait(patience, SLOW_POLL, |sim| sim.history.check_game_finished(sim.cluster.control()))
    }

    /// Lets the timers fire. Then each live client asks its instance for the shared records, which must be the store's.
    pub fn compare_instances(&mut self, patience: Duration) -> Result<(), Breach> {
        self.finish_game(patience)?;
        self.run_for(SLOW_POLL)?;
        for client in 0..self.clients().len() {
            let Some(told) = self.look(client, patience)? else { continue };
            let stored = stored_view(self.store());
            if told != stored {
                let detail = format!("client{client} is told {told:?}, and the store has {stored:?}");
                return Err(Breach { invariant: Invariant::Converges, detail });
            }
        }
        Ok(())
    }

    /// What the client's instance says of the shared records, unless the client has gone.
    fn look(&mut self, client: usize, patience: Duration) -> Result<Option<String>, Breach> {
        let deadline = self.now() + patience;
        while let Some(asked) = self.request(client, Trade::Look.into()) {
            let reply = |sim: &Self| {
                sim.clients()[client].events.iter().rev().find_map(|(_, event)| match event {
                    Event::Refused { id, refusal } if *id == asked => Some(refusal.clone()),
                    _ => None,
                })
            };
            self.run_until(patience, "a look is answered", |sim| reply(sim).is_some())?;
            match reply(self) {
                // Its node has yet to get its lease back.
                Some(refusal) if refusal.code == Code::Unavailable && self.now() < deadline => {
                    self.run_for(SLOW_POLL)?
                }
                refusal => return Ok(refusal.map(|refusal| refusal.message)),
            }
        }
        Ok(None)
    }

    /// Logs everyone out, and runs until every hex is idle.
    pub(crate) fn wind_down(&mut self, patience: Duration) -> Result<(), Breach> {
        (0..self.clients().len()).for_each(|client| self.log_out(client));
        self.finish_game(patience)?;
        self.wait(patience, SLOW_POLL, |sim| all_idle(&sim.cluster))?;
        self.history.check_shells_landed()
    }

    fn wait(
        &mut self,
        patience: Duration,
        poll: Duration,
        mut check: impl FnMut(&Self) -> Result<(), Breach>,
    ) -> Result<(), Breach> {
        let deadline = self.now() + patience;
        loop {
            match check(self) {
                Err(_) if self.now() < deadline => self.run_for(poll)?,
                result => return result,
            }
        }
    }
}
