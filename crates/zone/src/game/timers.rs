//! Firing timers. A timer is removed by the transaction of its own hook, so it takes effect once.

use std::time::Duration;

use hexshard_protocol::api::{Action, Operation, Outcome, Timer};
use hexshard_protocol::{Code, Refusal};

use super::transaction::{Cause, current};
use crate::scheduler::Payer;
use crate::state::changes::{Changes, Record};
use crate::state::commits::Purpose;
use crate::zone::Zone;

const MAX_PER_TICK: usize = 64;
/// How long an idle hex is left alone, at least and at most, for a timer that keeps failing.
const MIN_POSTPONEMENT_MS: u64 = 60_000;
const MAX_POSTPONEMENT_MS: u64 = 3_600_000;

/// Whether a hook did not go through only because of what happened just before it.
pub(crate) fn has_lost_a_race(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::NotHeld | Code::Undone)
}

/// How long to leave a timer or a letter whose hook did not go through.
pub(super) fn rest_after(refusal: &Refusal) -> Duration {
    if has_lost_a_race(refusal) { Duration::from_millis(250) } else { Duration::from_secs(5) }
}

impl Zone {
    fn due_ms(&self, name: &str, timer: &Timer) -> u64 {
        self.play.resting_timers.get(name).map_or(timer.due_ms, |&until| until.max(timer.due_ms))
    }

    pub(super) fn has_timer_due(&mut self) -> bool {
        let now_ms = self.play.time_ms(self.now);
        if self.play.timers_due_ms <= now_ms {
            self.play.resting_timers.retain(|_, until| *until > now_ms);
            let due = self.play.timers.iter().map(|(name, timer)| self.due_ms(name, timer)).min();
            self.play.timers_due_ms = due.unwrap_or(u64::MAX);
        }
        self.play.timers_due_ms <= now_ms && self.play.rules.is_some()
    }

    pub(super) fn fire_timers(&mut self) {
        if !self.has_timer_due() || !self.has_turn(Payer::Timers) {
            return;
        }
        let (now_ms, version) = (self.play.time_ms(self.now), self.play.manifest.version);
        let timers = self.play.timers.iter().filter(|(name, timer)| self.due_ms(name, timer) <= now_ms);
        let mut due: Vec<_> = timers.map(|(name, timer)| (timer.due_ms, name.clone())).collect();
        due.sort();
        for (due_ms, name) in due.into_iter().take(MAX_PER_TICK) {
            if !self.has_turn(Payer::Timers) {
                return;
            }
            // An earlier one's hook may have changed it.
            let Some(timer) = self.play.timers.get(&name).filter(|timer| timer.due_ms == due_ms) else {
                continue;
            };
            let data = current(timer.saved.version, &timer.saved.data, version).cloned();
            let fired = self.transact(Cause::new("timer", Payer::Timers), |rules, scene| {
                scene.cancel_timer(&name)?;
                rules.timer(scene, &name, data?)
            });
            match fired {
                Ok(((), changes)) => {
                    self.needed_at = self.now;
                    self.commit_with(Action::default(), Purpose::Timer(name), changes);
                }
                Err(refusal) => self.rest_timer(name, &refusal),
            }
        }
    }

    pub(crate) fn timer_committed(&mut self, name: String, outcome: &Outcome) {
        if let Outcome::Refused(refusal) = outcome {
            self.rest_timer(name, refusal);
        }
    }

    /// Has control wake the hex for each failed timer only after as long again as that has been due.
    pub(super) fn postpone_stuck_timers(&mut self) {
        let (now_ms, is_stored) = (self.play.time_ms(self.now), self.place.as_hex().is_some());
        for name in self.play.resting_timers.keys().filter(|_| is_stored).cloned().collect::<Vec<_>>() {
            let Some(timer) = self.play.timers.get(&name).filter(|timer| timer.due_ms <= now_ms) else {
                continue;
            };
            let delay_ms = (now_ms - timer.due_ms).clamp(MIN_POSTPONEMENT_MS, MAX_POSTPONEMENT_MS);
            let timer = Some(Timer { wake_ms: Some(now_ms + delay_ms), ..timer.clone() });
            let changes = Changes { read: [Record::Timer(name.clone())].into(), ..Changes::default() };
            let action =
                Action { operations: vec![Operation::PutTimer { name, timer }], ..Action::default() };
            self.commit_with(action, Purpose::Unawaited, changes);
        }
    }

    fn rest_timer(&mut self, name: String, refusal: &Refusal) {
        self.play.resting_timers.insert(name, self.play.time_ms(self.now + rest_after(refusal)));
    }
}
