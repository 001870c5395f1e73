//! Running a game's rules: each hook as a step of a transaction, within the zone's budget of script time.

mod faults;
mod item_migration;
mod scene;
mod scheduler;

use std::time::Duration;

use faults::Faults;
use hexshard_protocol::api::{Hold, ScriptFault};
use hexshard_protocol::{Code, GameState, Items, PlayerId, Refusal, Uniques};
pub(crate) use scene::{HookScene, current_data};
use scheduler::Scheduler;
pub(crate) use scheduler::{Payer, Task, UrgentTask};

use crate::rules::{HookError, HookResult, Rules, Subject};
use crate::world::{DataKey, Transaction, World};

/// Why a hook runs.
pub(crate) struct Cause {
    hook: &'static str,
    payer: Payer,
    /// The player whose request it answers, who may be a neighbour's.
    actor: Option<Hold>,
    /// A shipment's items, until they are unloaded.
    parcel: Items,
    parcel_uniques: Uniques,
    is_for_all_instances: bool,
}

impl Cause {
    pub(crate) fn new(hook: &'static str, payer: Payer) -> Self {
        Self {
            hook,
            payer,
            actor: None,
            parcel: Items::new(),
            parcel_uniques: Uniques::default(),
            is_for_all_instances: false,
        }
    }

    /// For a hook that concerns a player, who has not asked for it.
    pub(crate) fn about(hook: &'static str, player_id: PlayerId) -> Self {
        Self::new(hook, Payer::Player(player_id))
    }

    pub(crate) fn with_parcel(self, parcel: Items, parcel_uniques: Uniques) -> Self {
        Self { parcel, parcel_uniques, ..self }
    }

    /// For a hook that runs on one instance on behalf of all: what it tells everyone reaches the others too.
    pub(crate) fn for_all_instances(self, is_for_all_instances: bool) -> Self {
        Self { is_for_all_instances, ..self }
    }
}

/// The rules of a zone that has been given none.
struct NoRules;

impl Rules for NoRules {}

pub(crate) struct Scripts {
    rules: Option<Box<dyn Rules>>,
    scheduler: Scheduler,
    faults: Faults,
}

/// A failure's own words are for the operator alone.
fn for_player(error: HookError) -> Refusal {
    match error {
        HookError::Refused(refusal) => refusal,
        HookError::Failed(_) => {
            Refusal::new(Code::ScriptFailed, "the game's rules failed, and nothing was done")
        }
    }
}

impl Scripts {
    pub(crate) fn new(time_per_tick: Duration) -> Self {
        Self { rules: None, scheduler: Scheduler::new(time_per_tick), faults: Faults::default() }
    }

    pub(crate) fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    pub(crate) fn looks_across_borders(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.looks_across_borders())
    }

    /// No other hook runs until the world's data is migrated, which takes several ticks if there is much.
    pub(crate) fn install(&mut self, rules: Box<dyn Rules>, world: &World) {
        self.rules = Some(rules);
        self.faults.forget_reported();
        self.scheduler.replace_urgent(world.data_keys().map(UrgentTask::Migrate));
    }

    /// Runs a hook. If it refuses or fails the transaction is as it was, and a failure has been reported.
    pub(crate) fn try_run<T>(
        &mut self,
        tx: &mut Transaction<'_>,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut HookScene<'_, '_>) -> HookResult<T>,
    ) -> HookResult<T> {
        let (name, payer, start) = (cause.hook, cause.payer, tx.savepoint());
        let mut scene = HookScene::new(tx, cause, start);
        let result = hook(self.rules.as_deref_mut().unwrap_or(&mut NoRules), &mut scene);
        let result = result.and_then(|value| scene.check_end().map(|()| value));
        self.charge(payer);
        match &result {
            Ok(_) if tx.has_written_since(start) => tx.set_hook(name),
            Ok(_) => {}
            Err(error) => {
                if let HookError::Failed(fault) = error {
                    self.faults.report(tx.now(), ScriptFault { hook: name.into(), ..fault.clone() });
                }
                tx.roll_back(start);
            }
        }
        result
    }

    /// As [`Self::try_run`], with a refusal that a player may be told.
    pub(crate) fn run<T>(
        &mut self,
        tx: &mut Transaction<'_>,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut HookScene<'_, '_>) -> HookResult<T>,
    ) -> Result<T, Refusal> {
        self.try_run(tx, cause, hook).map_err(for_player)
    }

    /// Runs the hook that answers a player's request. After a refusal the transaction must be dropped.
    ///
    /// If the hook sends that player to another hex, `travel` is asked on trial, so that they do not pay for a journey
    /// which is then refused.
    pub(crate) fn run_for_request<T>(
        &mut self,
        tx: &mut Transaction<'_>,
        name: &'static str,
        actor: Hold,
        hook: impl FnOnce(&mut dyn Rules, &mut HookScene<'_, '_>) -> HookResult<T>,
    ) -> Result<T, Refusal> {
        let cause = Cause { actor: Some(actor), ..Cause::about(name, actor.player_id) };
        let (value, journeys) =
            self.run(tx, cause, |rules, scene| Ok((hook(rules, scene)?, scene.take_journeys())))?;
        for to in journeys {
            let (trial, cause) = (tx.savepoint(), Cause::about("travel", actor.player_id));
            self.run(tx, cause, |rules, scene| rules.travel(scene, actor.player_id.into(), to))?;
            tx.roll_back(trial);
            tx.set_hook(name);
        }
        Ok(value)
    }

    /// Upgrades data that an older version of the game saved. It happens in memory, and reaches the store when the
    /// record is next written. Data that cannot be upgraded keeps its version, so that hooks cannot misread it and
    /// mended rules can try again.
    pub(crate) fn migrate(&mut self, world: &mut World, key: &DataKey) {
        let (now, latest) = (world.now(), world.manifest().version);
        world.migrate(key, |subject, version, data| self.migrate_data(now, latest, subject, version, data));
        if let DataKey::Entity(id) = *key {
            self.migrate_items_of(world, id);
        }
    }

    pub(crate) fn migrate_data(
        &mut self,
        now: Duration,
        latest: u32,
        subject: Subject<'_>,
        version: &mut u32,
        data: &mut GameState,
    ) {
        // Version 0 is not this game's, but an outside server's.
        let is_old = (1..latest).contains(version) && !data.0.is_null();
        let Some(rules) = self.rules.as_mut().filter(|_| is_old) else { return };
        match rules.migrate(subject, data.0.clone(), *version) {
            Ok(upgraded) => (*version, data.0) = (latest, upgraded),
            Err(fault) => self.faults.report(now, ScriptFault { hook: "migrate".into(), ..fault }),
        }
        self.charge(Payer::Zone);
    }

    fn charge(&mut self, payer: Payer) {
        if let Some(rules) = &mut self.rules {
            self.scheduler.charge(payer, rules.take_time_used());
        }
    }

    /// For a mistake of the rules' that has no file and line.
    pub(crate) fn report(&mut self, now: Duration, hook: &str, message: String) {
        self.faults.report(now, ScriptFault { hook: hook.into(), file: String::new(), line: 0, message });
    }

    pub(crate) fn poll_fault(&mut self) -> Option<ScriptFault> {
        self.faults.poll()
    }

    pub(crate) fn scheduler(&mut self) -> &mut Scheduler {
        &mut self.scheduler
    }
}
