//! Calling a hook, and the hooks that follow the zone's own life.

use std::time::Duration;

use hexshard_protocol::api::{Action, ScriptFault};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, Refusal};

use super::transaction::{Cause, Transaction};
use crate::io::Output;
use crate::replication::Audience;
use crate::rules::{Entrance, Game, Halt, Hooked, Rules, Scene};
use crate::scheduler::Payer;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::tasks::{GameEvent, Task};
use crate::zone::{Phase, Zone};

const REPORT_AGAIN_AFTER: Duration = Duration::from_secs(5);
/// The `tick` hook runs once in the time of this many ticks, however long they really take.
const TICKS_PER_HOOK: u32 = 4;

/// The rules of a zone that has been given none.
struct Plain;

impl Rules for Plain {}

impl Zone {
    /// Runs a hook, and gives its changes for the caller to commit before any other hook runs. If it halts,
    /// the zone is as it was, and a failure has been reported.
    pub(super) fn try_hook<T>(
        &mut self,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> Hooked<T>,
    ) -> Hooked<(T, Changes)> {
        let (mut rules, payer, actor) = (self.play.rules.take(), cause.payer, cause.actor);
        let mut transaction = Transaction::begin(self, cause);
        let result = hook(rules.as_deref_mut().unwrap_or(&mut Plain), &mut transaction);
        let (result, changes) = transaction.end(result);
        self.play.rules = rules;
        self.charge_script_time(payer);
        let result = result.and_then(|value| {
            actor.map_or(Ok(()), |hold| self.check_own_journey(hold, &changes)).map_err(Halt::Refused)?;
            Ok(value)
        });
        match result {
            Ok(value) => {
                self.show_written(&changes);
                Ok((value, changes))
            }
            Err(halt) => {
                if let Halt::Failed(fault) = &halt {
                    self.report(ScriptFault { hook: changes.hook.into(), ..fault.clone() });
                }
                self.undo(changes);
                Err(halt)
            }
        }
    }

    /// As [`Self::try_hook`], with a refusal that a player may be told.
    pub(crate) fn transact<T>(
        &mut self,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> Hooked<T>,
    ) -> Result<(T, Changes), Refusal> {
        self.try_hook(cause, hook).map_err(|halt| match halt {
            Halt::Refused(refusal) => refusal,
            Halt::Failed(_) => {
                Refusal::new(Code::ScriptFailed, "the game's rules failed, and nothing was done")
            }
        })
    }

    pub(super) fn charge_script_time(&mut self, payer: Payer) {
        if let Some(rules) = &mut self.play.rules {
            self.scheduler.charge(payer, rules.take_time_used());
        }
    }

    /// Runs a hook that cannot wait, and whose changes commit by themselves.
    pub(crate) fn run_hook(
        &mut self,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> Hooked,
    ) {
        if let Ok(((), changes)) = self.transact(cause, hook) {
            self.commit_unawaited(changes);
        }
    }

    pub(crate) fn commit_unawaited(&mut self, changes: Changes) {
        if changes.must_wait() {
            self.commit_with(Action::default(), Purpose::Unawaited, changes);
        } else {
            self.changes_applied(changes);
        }
    }

    pub(crate) fn report(&mut self, fault: ScriptFault) {
        let now = self.now;
        self.play.reported.retain(|_, until| *until > now);
        let place = (fault.hook.clone(), fault.file.clone(), fault.line);
        if let std::collections::btree_map::Entry::Vacant(entry) = self.play.reported.entry(place) {
            entry.insert(now + REPORT_AGAIN_AFTER);
            self.outputs.push_back(Output::Fault(fault));
        }
    }

    pub(crate) fn install_game(&mut self, Game { manifest, rules }: Game) {
        self.replication.set_audiences(&manifest);
        self.place.set_movement(manifest.movement);
        let (movement, max_health) = (self.place.movement(), manifest.combat.max_health);
        if !self.players.is_empty() {
            self.replication
                .announce(Audience::Everyone, &ServerMessage::GameChanged { movement, max_health });
        }
        (self.play.manifest, self.play.rules) = (manifest, Some(rules));
        self.play.reported.clear();
        self.scheduler.urgent().clear();
        self.migrate_all();
        // What the last rules could not take may suit these.
        self.retry_letters();
        self.play.resting_timers.clear();
        self.play.timers_due_ms = 0;

        self.players
            .values_mut()
            .for_each(|player| player.state.health = player.state.health.min(max_health));
        let players = self.players.keys().map(|&player| player.into());
        for id in self.play.things.keys().copied().chain(players).collect::<Vec<_>>() {
            self.show_entity(id);
        }
        if self.phase == Phase::Running {
            self.wake();
            for hold in self.players_where(|player| player.is_held() && !player.is_passing_through) {
                self.raise(GameEvent::Join(hold, Entrance::Reload));
            }
        }
    }

    fn wake(&mut self) {
        (self.play.is_awake, self.play.ticked_at) = (true, self.now);
        self.play.tick_due_at = self.now + self.settings.tick * TICKS_PER_HOOK;
        self.scheduler.urgent().push_back(Task::Event(GameEvent::Wake));
        self.run_urgent_tasks();
    }

    /// Before the zone deregisters. Things stand still from here on, so that what is saved is final.
    pub(crate) fn fall_asleep(&mut self) {
        if std::mem::take(&mut self.play.is_awake) {
            self.run_hook(Cause::new("sleep", Payer::Zone), |rules, scene| rules.sleep(scene));
            self.checkpoint_things();
            if self.phase == Phase::Running {
                // Otherwise control would start the zone again for them at once.
                self.set_aside_stuck_letters();
                self.postpone_stuck_timers();
            }
        }
    }

    pub(crate) fn tend_game(&mut self) {
        if !self.can_commit() {
            return;
        }
        let has_work = self.has_letter_due() || self.has_timer_due();
        if !self.play.is_awake && (has_work || self.now - self.needed_at < self.settings.idle_after) {
            self.wake();
        }
        if self.play.is_awake {
            self.deliver_letters();
            self.fire_timers();
            self.tick_game();
        }
    }

    fn tick_game(&mut self) {
        // Half a tick early counts, so that a tick's jitter does not skip a beat.
        let is_due = self.now + self.settings.tick / 2 >= self.play.tick_due_at;
        if is_due && self.play.rules.is_some() && self.has_turn(Payer::Zone) {
            self.play.tick_due_at = (self.play.tick_due_at + self.settings.tick * TICKS_PER_HOOK)
                .max(self.now + self.settings.tick);
            let elapsed = self.now - std::mem::replace(&mut self.play.ticked_at, self.now);
            self.raise(GameEvent::Tick(elapsed));
        }
    }
}
