//! Running hooks when the scheduler has time for them.

use hexshard_protocol::api::{Action, Outcome};
use hexshard_protocol::{Code, EntityId};

use super::transaction::Cause;
use crate::scheduler::Payer;
use crate::state::changes::{Changes, Record};
use crate::state::commits::Purpose;
use crate::state::tasks::{GameEvent, Task};
use crate::zone::{Phase, Zone};

/// As many as a player's requests that may wait. Further blows are lost.
const MAX_WAITING_HITS: usize = 128;

fn payer_for(id: EntityId) -> Payer {
    id.player().map_or(Payer::Zone, Payer::Player)
}

fn payer_of(event: &GameEvent) -> Payer {
    match *event {
        GameEvent::Wake | GameEvent::Tick(_) | GameEvent::WorldChanged(_) => Payer::Zone,
        GameEvent::Join(hold, _) | GameEvent::Spawn(hold) => Payer::Player(hold.player_id),
        GameEvent::Hit { attacker, .. } => payer_for(attacker),
        GameEvent::Death { victim, .. } => payer_for(victim),
    }
}

impl Zone {
    /// For work that stays where it is until it is done. If it cannot run now, it is looked for in the payer's turn.
    pub(crate) fn has_turn(&mut self, payer: Payer) -> bool {
        let may_run = self.scheduler.may_run(payer);
        if !may_run && !self.scheduler.is_anothers_turn(payer) {
            let tasks = self.scheduler.wait(payer);
            if !tasks.iter().any(|task| matches!(task, Task::Poll)) {
                tasks.push_back(Task::Poll);
            }
        }
        may_run
    }

    /// Runs the event's hook now, or else in its payer's turn.
    pub(crate) fn raise(&mut self, event: GameEvent) {
        let payer = payer_of(&event);
        if self.scheduler.may_run(payer) {
            return self.run_event(event);
        }
        let tasks = self.scheduler.wait(payer);
        if tasks.len() < MAX_WAITING_HITS || !matches!(event, GameEvent::Hit { .. }) {
            tasks.push_back(Task::Event(event));
        }
    }

    pub(super) fn run_urgent_tasks(&mut self) {
        while let Some(task) = self.scheduler.next_urgent() {
            self.run_task(Payer::Zone, task);
        }
    }

    pub(crate) fn run_waiting_tasks(&mut self) {
        self.run_urgent_tasks();
        while let Some(payer) = self.scheduler.next_turn() {
            while let Some(task) = self.scheduler.next_task() {
                self.run_task(payer, task);
            }
            if let Payer::Player(player_id) = payer {
                self.resume_requests(player_id);
            }
        }
    }

    fn run_task(&mut self, payer: Payer, task: Task) {
        match task {
            Task::Event(event) => self.run_event(event),
            Task::Migrate(record) => self.migrate_record(&record),
            Task::MigrateWorldValue(name) => self.migrate_world_value(&name),
            Task::GuestRequest(edge, deed) => self.decide_for_guest(edge, deed),
            Task::Poll if self.phase != Phase::Running => {}
            Task::Poll if matches!(payer, Payer::Player(_)) => {
                self.release_the_absent();
                self.take_mail();
                self.tend_approaches();
                self.begin_crossings();
            }
            Task::Poll => self.tend_game(),
        }
    }

    fn run_event(&mut self, event: GameEvent) {
        let cause = |hook| Cause::new(hook, payer_of(&event));
        let ran = match event {
            GameEvent::Wake => self.transact(cause("wake"), |rules, scene| rules.wake(scene)),
            GameEvent::Tick(elapsed) => {
                self.transact(cause("tick"), |rules, scene| rules.tick(scene, elapsed))
            }
            GameEvent::WorldChanged(ref name) => {
                self.transact(cause("world_changed"), |rules, scene| rules.world_changed(scene, name))
            }
            GameEvent::Join(hold, _) | GameEvent::Spawn(hold) if self.holder_of(hold).is_none() => return,
            GameEvent::Join(hold, how) => {
                self.transact(cause("join"), |rules, scene| rules.join(scene, hold.player_id.into(), how))
            }
            GameEvent::Spawn(hold) => self.choose_spawn(hold).map(|changes| ((), changes)),
            GameEvent::Hit { attacker, from, victim } => {
                Ok(((), self.judge_hit(cause("damage"), attacker, from, victim)))
            }
            GameEvent::Death { victim, by } => {
                let mut ran = self.transact(cause("death"), |rules, scene| match scene.look(victim) {
                    Some(_) => rules.death(scene, victim, by),
                    None => Ok(()),
                });
                // So that a crash cannot keep the reward and bring back the victim.
                if let Some(((), changes)) = ran.as_mut().ok().filter(|(_, changes)| changes.needs_commit()) {
                    changes.written.insert(Record::Entity(victim));
                }
                ran
            }
        };
        let changes = ran.map_or_else(|_| Changes::default(), |((), changes)| changes);
        if changes.must_wait() {
            self.commit_with(Action::default(), Purpose::Event(event), changes);
        } else {
            self.changes_applied(changes);
            self.end_event(&event);
        }
    }

    pub(crate) fn event_committed(&mut self, event: GameEvent, outcome: &Outcome) {
        match outcome {
            Outcome::Refused(refusal) if refusal.code == Code::Undone => {
                self.scheduler.wait(payer_of(&event)).push_back(Task::Event(event));
            }
            _ => self.end_event(&event),
        }
    }

    fn end_event(&mut self, event: &GameEvent) {
        if let GameEvent::Death { victim, .. } = event {
            self.play.dying.remove(victim);
        }
    }
}
