//! Letting the game's time pass, a tick at a time, and taking in what has happened.

use std::time::Duration;

use hexshard_model::{Fact, Host};
use hexshard_rules::testing::Observation;

use super::Stage;
use super::crashes::is_eventful;
use super::venue::zone_name;
use crate::failure::{Done, Failure, Stop};

pub(super) const TICK: Duration = Duration::from_millis(50);
/// For an answer or a login. It outlasts a crash, and the start of the zone's next server.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);
/// Long enough for mail to be taken, and for the next keyframe to reach every client.
const QUIET: Duration = Duration::from_millis(400);
/// A game that commits all the time is never quiet.
const MOST_SETTLING: Duration = Duration::from_secs(2);
/// Time is skipped up to this near to the next thing that is due, which control then notices by itself.
const SKIP_MARGIN: Duration = Duration::from_secs(1);

impl Stage {
    pub(crate) fn set_limit(&mut self, limit: Duration) {
        self.limit = limit;
    }

    fn past_limit(&self) -> Stop {
        let seconds = self.limit.as_secs_f64();
        let remedy =
            "look for a wait that never ends, pass long times with `test.skip`, or raise `test.limit`";
        format!("the test needs over {seconds} s of game time: {remedy}").into()
    }

    pub(crate) fn tick(&mut self) -> Done {
        let end = self.cluster.now() + TICK;
        if end > self.limit {
            return Err(self.past_limit());
        }
        if let Some(mut background) = self.background.take() {
            background.act(self);
            self.background = Some(background);
        }
        self.steer_walkers();
        while let Some(host) = self.step(end) {
            if host == Host::Control {
                self.read_facts();
            }
        }
        self.log.set_time(self.elapsed());
        self.read_events();
        self.read_scripts()
    }

    fn read_facts(&mut self) {
        let is_change = |fact: &Fact| match fact {
            Fact::Committed { actions, .. } => actions.iter().any(|(action, _)| is_eventful(action)),
            Fact::Started(..) | Fact::Admitted { .. } => true,
            _ => false,
        };
        if self.cluster.control_mut().take_facts().iter().any(is_change) {
            self.changed_at = self.cluster.now();
        }
    }

    fn read_events(&mut self) {
        for actor in self.actors.values_mut() {
            let Some(client) = actor.client else { continue };
            let client = self.cluster.client_mut(client);
            client.requests.clear();
            for (_, event) in client.events.drain(..) {
                actor.note_command(&event, &mut self.coverage);
                self.accepted += u64::from(actor.take(event, &mut self.log));
            }
        }
    }

    fn read_scripts(&mut self) -> Done {
        while let Ok((zone, observation)) = self.observations.try_recv() {
            match observation {
                Observation::Printed { file, line, text } => {
                    self.log.note(format_args!("{file}:{line} prints in {}: {text}", zone_name(zone)));
                }
                Observation::Hook(record) if self.checks_sources => {
                    self.sources.check(self.game.names(), &record)?
                }
                Observation::Hook(_) => {}
            }
        }
        self.cluster.take_script_fault().map_or(Ok(()), |(_, fault)| Err(Failure::from(fault).into()))
    }

    /// Time in which nobody is online and no zone runs takes no ticks.
    pub(crate) fn wait(&mut self, span: Duration) -> Done {
        if self.actors.values().any(|actor| actor.is_online()) && self.cluster.now() + span > self.limit {
            return Err(self.past_limit());
        }
        let end = self.cluster.wall_clock() + span;
        while self.cluster.wall_clock() < end {
            if let Some(due) = self.dormant_until() {
                self.cluster.skip(due.min(end).saturating_sub(self.cluster.wall_clock() + SKIP_MARGIN));
            }
            self.tick()?;
        }
        Ok(())
    }

    /// When the next timer starts a zone, if nothing can happen before then.
    fn dormant_until(&self) -> Option<Duration> {
        let store = self.store();
        let is_dormant = store.servers.is_empty()
            && self.cluster.running_servers().next().is_none()
            && self.background.is_none()
            && self.actors.values().all(|actor| !actor.is_online())
            && store.zones_with_work(self.cluster.wall_clock()).is_empty();
        is_dormant.then(|| store.records.wakings().map(|(_, at)| at).min().unwrap_or(Duration::MAX))
    }

    /// False if it is still not so after [`PATIENCE`].
    pub(crate) fn wait_for(&mut self, is_so: impl Fn(&Self) -> bool) -> Done<bool> {
        let deadline = self.cluster.now() + PATIENCE;
        while !is_so(self) && self.cluster.now() < deadline {
            self.tick()?;
        }
        Ok(is_so(self))
    }

    /// Waits until all that a player has set off has run its course, and whoever had to join again has.
    pub(crate) fn settle(&mut self) -> Done {
        // Among random players it is never quiet.
        if self.background.is_some() {
            return self.tick();
        }
        let is_in_place =
            |stage: &Self| stage.players().all(|(player, it)| !it.is_online() || stage.is_playing(player));
        for _ in 0..2 {
            let began = self.cluster.now();
            while self.cluster.now() < (self.changed_at.max(began) + QUIET).min(began + MOST_SETTLING) {
                self.tick()?;
            }
            if is_in_place(self) || !self.wait_for(is_in_place)? {
                break;
            }
        }
        Ok(())
    }
}
