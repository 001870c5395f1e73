//! Upgrading data that an older version of the game saved.
//!
//! It happens in memory, and reaches the store when the record is next written. Data that cannot be upgraded
//! keeps its version, so that hooks cannot misread it and mended rules can try again.

use hexshard_protocol::api::{ScriptFault, Thing};
use hexshard_protocol::{GameState, PlayerState};

use crate::rules::Subject;
use crate::scheduler::Payer;
use crate::state::changes::Record;
use crate::state::tasks::Task;
use crate::zone::Zone;

impl Zone {
    pub(super) fn migrate(&mut self, subject: Subject<'_>, version: &mut u32, data: &mut GameState) {
        let latest = self.play.manifest.version;
        // Version 0 is not this game's, but an outside server's.
        let Some(rules) =
            self.play.rules.as_mut().filter(|_| (1..latest).contains(version) && !data.0.is_null())
        else {
            return;
        };
        match rules.migrate(subject, data.0.clone(), *version) {
            Ok(upgraded) => (*version, data.0) = (latest, upgraded),
            Err(fault) => self.report(ScriptFault { hook: "migrate".into(), ..fault }),
        }
        self.charge_script_time(Payer::Zone);
    }

    pub(crate) fn migrate_player(&mut self, state: &mut PlayerState) {
        self.migrate(Subject::Player, &mut state.character.version, &mut state.game);
    }

    pub(crate) fn migrate_thing(&mut self, thing: &mut Thing) {
        let manifest = self.play.manifest.clone();
        if let Some(kind) = manifest.kind(thing.kind) {
            self.migrate(Subject::Thing(&kind.name), &mut thing.character.version, &mut thing.game);
        }
    }

    /// No other hook runs until all is done, which takes several ticks if there is much.
    pub(super) fn migrate_all(&mut self) {
        let values = self.play.values.keys().cloned().map(Record::Value);
        let timers = self.play.timers.keys().cloned().map(Record::Timer);
        let entities =
            self.play.things.keys().copied().chain(self.players.keys().map(|&player| player.into()));
        let records = values.chain(timers).chain(entities.map(Record::Entity)).map(Task::Migrate);
        self.scheduler
            .urgent()
            .extend(records.chain(self.play.world.keys().cloned().map(Task::MigrateWorldValue)));
        self.run_urgent_tasks();
    }

    pub(super) fn migrate_world_value(&mut self, name: &str) {
        if let Some((name, mut value)) = self.play.world.remove_entry(name) {
            self.migrate(Subject::WorldValue(&name), &mut value.saved.version, &mut value.saved.data);
            self.play.world.insert(name, value);
        }
    }

    pub(crate) fn migrate_record(&mut self, record: &Record) {
        match record {
            Record::Value(name) if let Some((name, mut saved)) = self.play.values.remove_entry(name) => {
                self.migrate(Subject::Value(&name), &mut saved.version, &mut saved.data);
                self.play.values.insert(name, saved);
            }
            Record::Timer(name) if let Some((name, mut timer)) = self.play.timers.remove_entry(name) => {
                self.migrate(Subject::Timer(&name), &mut timer.saved.version, &mut timer.saved.data);
                self.play.timers.insert(name, timer);
            }
            Record::Entity(id) if let Some(mut kept) = self.play.things.remove(id) => {
                self.migrate_thing(&mut kept.thing);
                self.play.things.insert(*id, kept);
            }
            Record::Entity(id)
                if let Some(mut player) = id.player().and_then(|id| self.players.remove(&id)) =>
            {
                self.migrate_player(&mut player.state);
                self.players.insert(player.hold.player_id, player);
            }
            _ => {}
        }
    }
}
