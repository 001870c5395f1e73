//! Firing timers. A timer is removed by the transaction of its own hook, so it takes effect once.

use std::collections::BTreeMap;

use hexshard_protocol::Refusal;
use hexshard_protocol::api::{Outcome, Timer};

use crate::context::Context;
use crate::origin::Origin;
use crate::retry::backoff;
use crate::rules::Memory;
use crate::scripts::{Cause, Payer, current_data};

const MAX_PER_TICK: usize = 64;
/// How long an idle zone is left alone, at least and at most, for a timer that keeps failing.
const MIN_POSTPONEMENT_MS: u64 = 60_000;
const MAX_POSTPONEMENT_MS: u64 = 3_600_000;

#[derive(Default)]
pub(crate) struct Timers {
    /// No timer needs looking at before this, by control's clock.
    next_due_ms: u64,
    /// When each timer whose hook failed is tried again.
    retries: BTreeMap<String, u64>,
}

/// Timers that are due by this time may be fired.
fn horizon_ms(cx: &Context) -> u64 {
    cx.world.time_ms().saturating_sub(cx.world.follower_delay().as_millis() as u64)
}

impl Timers {
    pub(crate) fn note_due(&mut self, due_ms: u64) {
        self.next_due_ms = self.next_due_ms.min(due_ms);
    }

    fn due_ms(&self, name: &str, timer: &Timer) -> u64 {
        self.retries.get(name).map_or(timer.due_ms, |&retry_ms| retry_ms.max(timer.due_ms))
    }

    pub(crate) fn has_due(&mut self, cx: &Context) -> bool {
        let now_ms = horizon_ms(cx);
        if self.next_due_ms <= now_ms {
            self.retries.retain(|name, _| cx.world.timer(name).is_some());
            self.next_due_ms =
                cx.world.timers().map(|(name, timer)| self.due_ms(name, timer)).min().unwrap_or(u64::MAX);
        }
        self.next_due_ms <= now_ms && cx.scripts.has_rules()
    }

    pub(crate) fn fire(&mut self, cx: &mut Context) {
        if !self.has_due(cx) || !cx.scripts.scheduler().has_turn(Payer::Timers) {
            return;
        }
        let (now_ms, version) = (horizon_ms(cx), cx.world.manifest().version);
        let timers = cx.world.timers().filter(|(name, timer)| self.due_ms(name, timer) <= now_ms);
        let mut due: Vec<_> = timers.map(|(name, timer)| (timer.due_ms, name.clone())).collect();
        due.sort();
        for (due_ms, name) in due.into_iter().take(MAX_PER_TICK) {
            if !cx.scripts.scheduler().has_turn(Payer::Timers) {
                return;
            }
            // An earlier one's hook may have changed it.
            let Some(timer) = cx.world.timer(&name).filter(|timer| timer.due_ms == due_ms) else { continue };
            let data = current_data(timer.saved.version, &timer.saved.data, version).cloned();
            let is_shared = cx.world.has_other_instances();
            let (mut tx, cause) =
                (cx.world.begin(), Cause::new("timer", Payer::Timers).for_all_instances(is_shared));
            let fired = cx.scripts.run(&mut tx, cause, |rules, scene| {
                scene.cancel_timer(&name)?;
                rules.timer(scene, &name, data?)
            });
            if let Err(refusal) = fired {
                drop(tx);
                self.retry_later(cx, name, &refusal);
                continue;
            }
            let is_retry = self.retries.remove(&name).is_some();
            tx.commit(Origin::Timer(name));
            // An instance that nobody plays on leaves the timers to one that is in use. A retry may be refused for ever.
            if !is_shared && !is_retry {
                cx.lifecycle.keep_running(cx.now);
            }
        }
    }

    pub(crate) fn committed(&mut self, cx: &Context, name: String, outcome: &Outcome) {
        if let Outcome::Refused(refusal) = outcome {
            self.retry_later(cx, name, refusal);
        }
    }

    fn retry_later(&mut self, cx: &Context, name: String, refusal: &Refusal) {
        self.retries.insert(name, horizon_ms(cx) + backoff(refusal).as_millis() as u64);
    }

    /// Has control wake the zone for each failed timer only after as long again as that has been due.
    pub(crate) fn postpone_failing(&self, cx: &mut Context) {
        let now_ms = cx.world.time_ms();
        for name in self.retries.keys() {
            let mut tx = cx.world.begin();
            let Some(timer) = tx.timer(name).filter(|timer| timer.due_ms <= now_ms) else { continue };
            let delay_ms = (now_ms - timer.due_ms).clamp(MIN_POSTPONEMENT_MS, MAX_POSTPONEMENT_MS);
            if tx.set_timer(name, Some(Timer { wake_ms: Some(now_ms + delay_ms), ..timer.clone() })).is_ok() {
                tx.commit(Origin::Unawaited);
            }
        }
    }
}
