//! The stages that run a game's hooks. Each is also run in a payer's turn, if it had to wait for script time.

use hexshard_protocol::wire::{Mechanics, ServerMessage};

use super::Zone;
use crate::events::{self, TickHook};
use crate::interface::Interface;
use crate::mail;
use crate::origin::GameEvent;
use crate::outbox::Reach;
use crate::rules::{Entrance, Game};
use crate::scripts::{Payer, Task, UrgentTask};
use crate::sessions::clock;
use crate::store::Checkpoints;
use crate::timers::Timers;

impl Zone {
    pub(super) fn install_game(&mut self, Game { manifest, rules }: Game) {
        let (cx, max_health) = (&mut self.cx, manifest.combat.max_health);
        self.replication.set_audiences(&manifest);
        cx.world.set_manifest(manifest);
        if cx.world.entities().player_count() > 0 {
            cx.outbox.broadcast(
                Reach::Zone,
                &ServerMessage::GameChanged { movement: cx.world.movement(), max_health },
            );
            cx.outbox.broadcast(
                Reach::Zone,
                &ServerMessage::Mechanics(Box::new(Mechanics::of(cx.world.manifest()))),
            );
            if let Some(clock) = clock(&cx.world) {
                cx.outbox.broadcast(Reach::Zone, &clock);
            }
        }
        Interface::hide_all(cx, &mut self.sessions);
        cx.scripts.install(rules, &cx.world);
        // What the last rules could not take may suit these.
        self.game_mail.retry_all(cx.now);
        self.timers = Timers::default();
        self.run_urgent_tasks();
        if self.cx.is_running() {
            self.wake();
            events::raise_postponed(&mut self.cx);
            for hold in
                self.cx.world.entities().players_where(|player| player.is_staying() && !player.is_offline())
            {
                events::raise(&mut self.cx, GameEvent::Join(hold, Entrance::Reload));
            }
        }
    }

    fn wake(&mut self) {
        self.cx.lifecycle.set_awake(true);
        self.tick_hook = TickHook::starting(&self.cx);
        self.cx.scripts.scheduler().defer_urgent(UrgentTask::Wake);
        self.run_urgent_tasks();
    }

    /// Before the zone deregisters. Things stand still from here on, so that what is saved is final.
    pub(super) fn fall_asleep(&mut self) {
        if self.cx.lifecycle.is_awake() {
            self.cx.lifecycle.set_awake(false);
            events::run(&mut self.cx, GameEvent::Sleep);
            Checkpoints::save_things(&mut self.cx);
        }
        // A retry that is still under way may yet fail, so this waits for it.
        let has_settled = self.cx.world.has_committed_everything() && self.cx.lifecycle.take_has_woken();
        if has_settled && self.cx.is_running() && !self.cx.world.has_other_instances() {
            // Otherwise control would start the zone again for them at once.
            self.game_mail.set_aside_stuck(&mut self.cx);
            self.timers.postpone_failing(&mut self.cx);
        }
    }

    pub(super) fn run_game(&mut self) {
        events::expire_postponed(&mut self.cx);
        if !self.cx.can_commit() {
            return;
        }
        let has_work = !self.cx.world.has_other_instances()
            && (self.game_mail.has_due(&self.cx) || self.timers.has_due(&self.cx));
        if !self.cx.lifecycle.is_awake() && (has_work || self.cx.is_needed()) {
            self.wake();
        }
        if self.cx.lifecycle.is_awake() {
            self.game_mail.deliver(&mut self.cx);
            self.timers.fire(&mut self.cx);
            events::raise_overdue_deaths(&mut self.cx);
            self.tick_hook.run_if_due(&mut self.cx);
        }
    }

    pub(super) fn release_the_absent(&mut self) {
        self.roster.release_the_absent(&mut self.cx, &mut self.sessions, &self.mailboxes);
    }

    pub(super) fn take_player_mail(&mut self) {
        mail::take_player_mail(
            &mut self.cx,
            &self.sessions,
            &self.requests,
            &mut self.mailboxes,
            &mut self.game_mail,
        );
    }

    pub(super) fn tend_crossings(&mut self) {
        self.approaches.tend(&mut self.cx, &mut self.sessions, &self.links);
        self.crossings.begin(
            &mut self.cx,
            &self.links,
            &mut self.approaches,
            &self.mailboxes,
            self.physics.moving().union(self.walkers.moving()).copied(),
        );
    }

    fn run_urgent_tasks(&mut self) {
        while let Some(task) = self.cx.scripts.scheduler().next_urgent() {
            match task {
                UrgentTask::Migrate(key) => self.cx.scripts.migrate(&mut self.cx.world, &key),
                UrgentTask::Wake => events::run(&mut self.cx, GameEvent::Wake),
            }
        }
    }

    pub(super) fn run_waiting_tasks(&mut self) {
        self.run_urgent_tasks();
        while let Some(payer) = self.cx.scripts.scheduler().next_turn() {
            while let Some(task) = self.cx.scripts.scheduler().next_task() {
                self.run_task(payer, task);
            }
            if let Payer::Player(player_id) = payer {
                self.combat().resume_uses(player_id);
                self.requests().resume(player_id);
            }
        }
    }

    fn run_task(&mut self, payer: Payer, task: Task) {
        match task {
            Task::Event(event) => events::run(&mut self.cx, event),
            Task::Hit(hit) => self.combat().judge_hit(hit),
            Task::Impact(impact) => self.combat().judge_impact(*impact),
            Task::GuestRequest(edge, request) => self.requests().decide_for_guest(edge, request),
            Task::Poll if !self.cx.is_running() => {}
            Task::Poll if matches!(payer, Payer::Player(_)) => {
                self.release_the_absent();
                self.take_player_mail();
                self.tend_crossings();
            }
            Task::Poll => {
                self.run_game();
                self.combat().shatter_blocks();
            }
        }
    }
}
