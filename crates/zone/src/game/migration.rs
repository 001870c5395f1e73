//! Upgrading data that an older version of the game saved.
//!
//! It happens in memory, and reaches the store when the record is next written. Data that cannot be upgraded
//! keeps its version, so that hooks cannot misread it and mended rules can try again.

use hexshard_protocol::api::{ScriptFault, Thing};
use hexshard_protocol::{GameState, PlayerState};

use crate::rules::Subject;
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

    pub(crate) fn migrate_all(&mut self) {
        let mut values = std::mem::take(&mut self.play.values);
        for (name, saved) in &mut values {
            self.migrate(Subject::Value(name), &mut saved.version, &mut saved.data);
        }
        let mut timers = std::mem::take(&mut self.play.timers);
        for (name, timer) in &mut timers {
            self.migrate(Subject::Timer(name), &mut timer.saved.version, &mut timer.saved.data);
        }
        let mut world = std::mem::take(&mut self.play.world);
        for (name, value) in &mut world {
            self.migrate(Subject::WorldValue(name), &mut value.saved.version, &mut value.saved.data);
        }
        let mut things = std::mem::take(&mut self.play.things);
        things.values_mut().for_each(|kept| self.migrate_thing(&mut kept.thing));
        let mut players = std::mem::take(&mut self.players);
        players.values_mut().for_each(|player| self.migrate_player(&mut player.state));
        (self.play.values, self.play.timers, self.play.world) = (values, timers, world);
        (self.play.things, self.players) = (things, players);
    }
}
