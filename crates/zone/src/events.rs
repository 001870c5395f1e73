//! The hooks that tell a game what has happened. One that falls with an earlier transaction runs again.

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_protocol::api::Outcome;

use crate::context::Context;
use crate::origin::{GameEvent, Origin, WalkOutcome};
use crate::retry::is_aborted;
use crate::scripts::{Cause, Payer, Task};

/// The `tick` hook runs once in the time of this many ticks, however long they really take.
const TICKS_PER_HOOK: u32 = 4;

const MAX_WAIT_FOR_RULES: Duration = Duration::from_secs(10);

/// When the `tick` hook runs.
#[derive(Default)]
pub(crate) struct TickHook {
    ran_at: Duration,
    due_at: Duration,
}

impl TickHook {
    pub(crate) fn starting(cx: &Context) -> Self {
        Self { ran_at: cx.now, due_at: cx.now + cx.settings.tick * TICKS_PER_HOOK }
    }

    pub(crate) fn run_if_due(&mut self, cx: &mut Context) {
        let tick = cx.settings.tick;
        // Half a tick early counts, so that a tick's jitter does not skip a beat.
        if cx.now + tick / 2 >= self.due_at
            && cx.scripts.has_rules()
            && cx.scripts.scheduler().has_turn(Payer::Zone)
        {
            self.due_at = (self.due_at + tick * TICKS_PER_HOOK).max(cx.now + tick);
            run(cx, GameEvent::Tick(cx.now - std::mem::replace(&mut self.ran_at, cx.now)));
        }
    }
}

fn payer_of(event: &GameEvent) -> Payer {
    match *event {
        GameEvent::Wake | GameEvent::Sleep | GameEvent::Tick(_) | GameEvent::WorldChanged(_) => Payer::Zone,
        GameEvent::Join(hold, _) | GameEvent::Spawn(hold) => Payer::Player(hold.player_id),
        GameEvent::Death { victim, .. } | GameEvent::DeathRefused(victim) => victim.into(),
        GameEvent::Walked { thing, .. } => thing.into(),
    }
}

/// Runs the event's hook now, or else in its payer's turn.
pub(crate) fn raise(cx: &mut Context, event: GameEvent) {
    let payer = payer_of(&event);
    if cx.scripts.scheduler().may_run(payer) {
        run(cx, event);
    } else {
        cx.scripts.scheduler().defer(payer, Task::Event(event));
    }
}

pub(crate) fn run(cx: &mut Context, event: GameEvent) {
    if matches!(event, GameEvent::Join(hold, _) | GameEvent::Spawn(hold) if cx.world.entities().held(hold).is_none())
    {
        return;
    }
    let (cause, scripts) = (|hook| Cause::new(hook, payer_of(&event)), &mut cx.scripts);
    let (mut tx, mut spawn) = (cx.world.begin(), None);
    let ran = match event {
        GameEvent::Wake => scripts.run(&mut tx, cause("wake"), |rules, scene| rules.wake(scene)),
        GameEvent::Sleep => scripts.run(&mut tx, cause("sleep"), |rules, scene| rules.sleep(scene)),
        GameEvent::Tick(elapsed) => {
            scripts.run(&mut tx, cause("tick"), |rules, scene| rules.tick(scene, elapsed))
        }
        GameEvent::WorldChanged(ref name) => {
            scripts.run(&mut tx, cause("world_changed"), |rules, scene| rules.world_changed(scene, name))
        }
        GameEvent::Join(hold, how) => {
            scripts.run(&mut tx, cause("join"), |rules, scene| rules.join(scene, hold.player_id.into(), how))
        }
        GameEvent::Spawn(hold) => scripts.run(&mut tx, cause("spawn_point"), |rules, scene| {
            let id = hold.player_id.into();
            if let Some(wish) = rules.spawn_point(scene, id)? {
                spawn = scene.spawn_player(id, wish)?.map(|position| (id, position));
            }
            Ok(())
        }),
        GameEvent::Death { victim, .. } if !tx.claim_death(victim) || tx.view(victim).is_none() => Ok(()),
        GameEvent::Death { victim, by } => {
            let ran = scripts.run(&mut tx, cause("death"), |rules, scene| rules.death(scene, victim, by));
            if tx.has_writes() {
                // Saves the victim too, so that a crash cannot keep the reward and bring them back.
                tx.record_mut(victim);
            }
            ran
        }
        GameEvent::DeathRefused(victim) => {
            tx.claim_death(victim);
            Ok(())
        }
        GameEvent::Walked { thing, walk, .. } if !tx.is_on_walk(thing, walk) => Ok(()),
        GameEvent::Walked { thing, outcome, is_over, .. } => {
            // In the hook's transaction, so that a crash cannot keep what the hook did and the walk as well.
            if is_over {
                tx.set_walk(thing, None);
            }
            match outcome {
                WalkOutcome::Arrived => {
                    scripts.run(&mut tx, cause("arrived"), |rules, scene| rules.arrived(scene, thing))
                }
                WalkOutcome::Blocked => {
                    scripts.run(&mut tx, cause("blocked"), |rules, scene| rules.blocked(scene, thing))
                }
            }
        }
    };
    let can_wait = matches!(event, GameEvent::Join(..) | GameEvent::Spawn(_) | GameEvent::Death { .. });
    if can_wait && ran.as_ref().is_err_and(|refusal| refusal.code == Code::Undone) {
        // It has met data of a later version of the game, which another server has taken up first.
        return scripts.scheduler().postpone(cx.now + MAX_WAIT_FOR_RULES, event);
    }
    let is_committing = tx.commit_if_needed(Origin::Event(event.clone()));
    if let Some((id, position)) = spawn.filter(|_| ran.is_ok()) {
        cx.world.teleport(id, position);
    }
    if !is_committing {
        end(cx, &event);
    }
}

pub(crate) fn committed(cx: &mut Context, event: GameEvent, outcome: &Outcome) {
    let runs_again = match (outcome, &event) {
        (Outcome::Refused(refusal), &GameEvent::Death { victim, .. })
            if !is_aborted(refusal) && cx.world.is_shared(victim) =>
        {
            return cx.scripts.scheduler().defer(victim.into(), Task::Event(GameEvent::DeathRefused(victim)));
        }
        // As when the hook fails, the walk ends without it.
        (Outcome::Refused(refusal), &GameEvent::Walked { thing, walk, is_over: true, .. })
            if !is_aborted(refusal) =>
        {
            if cx.world.begin().is_on_walk(thing, walk) {
                cx.world.send_thing(thing, None, None);
            }
            false
        }
        // A zone that is stopping does not wait to see whether its players' requests fail again.
        (Outcome::Refused(refusal), GameEvent::Sleep) => refusal.code == Code::Changed,
        (Outcome::Refused(refusal), _) => is_aborted(refusal),
        _ => false,
    };
    if runs_again {
        cx.scripts.scheduler().defer(payer_of(&event), Task::Event(event));
    } else {
        end(cx, &event);
    }
}

/// For new rules.
pub(crate) fn raise_postponed(cx: &mut Context) {
    for event in cx.scripts.scheduler().take_postponed(Duration::MAX) {
        raise(cx, event);
    }
}

pub(crate) fn expire_postponed(cx: &mut Context) {
    for event in cx.scripts.scheduler().take_postponed(cx.now) {
        end(cx, &event);
    }
}

/// For the things of an owned zone whose killer's instance has not run the hook in time, as when it has crashed.
pub(crate) fn raise_overdue_deaths(cx: &mut Context) {
    for victim in cx.world.take_overdue_deaths() {
        raise(cx, GameEvent::Death { victim, by: None });
    }
}

fn end(cx: &mut Context, event: &GameEvent) {
    if let GameEvent::Death { victim, .. } | GameEvent::DeathRefused(victim) = *event {
        cx.world.end_death(victim);
    }
}
