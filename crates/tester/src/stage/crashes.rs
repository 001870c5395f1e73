//! Crashing a zone's server, at once or at one of its commits.

use std::time::Duration;

use hexshard_model::{Fault, Host};
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Action, Operation};

use super::Stage;
use super::venue::zone_name;
use crate::failure::Done;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// The commit is lost on its way to the store.
    BeforeCommit,
    /// The store has the commit, and the server never hears so.
    AfterCommit,
}

pub(super) struct PlannedCrash {
    moment: Moment,
    zone: Option<ZoneId>,
    /// How many commits to let through first.
    spared: u32,
}

/// Whether it does more than save where bodies are.
pub(super) fn is_eventful(action: &Action) -> bool {
    let is_save = |operation: &Operation| {
        matches!(operation, Operation::SavePlayer { .. } | Operation::PutThing { .. })
    };
    !action.operations.is_empty() && (action.key.is_some() || !action.operations.iter().all(is_save))
}

impl Stage {
    /// It takes the place of any that was planned before. With no zone, it is for whichever commits next.
    pub(crate) fn plan_crash(&mut self, moment: Moment, zone: Option<ZoneId>, spared: u32) {
        self.crash = Some(PlannedCrash { moment, zone, spared });
    }

    /// With no zone, it is for all that run.
    pub(crate) fn crash_now(&mut self, zone: Option<ZoneId>) -> Done {
        let servers = self.store().servers.iter().filter(|(_, row)| zone.is_none_or(|zone| zone == row.zone));
        let servers = Vec::from_iter(servers.map(|(&server, row)| (server, row.zone)));
        if servers.is_empty() {
            let zone = zone.map_or("no zone is".into(), |zone| format!("{} is not", zone_name(zone)));
            return Err(format!("there is nothing to crash: {zone} running").into());
        }
        for (server, zone) in servers {
            self.log.note(format_args!("{} crashes", zone_name(zone)));
            self.cluster.inject(Fault::CrashServer(server));
        }
        Ok(())
    }

    pub(crate) fn has_planned_crash(&self) -> bool {
        self.crash.is_some()
    }

    pub(crate) fn cancel_crash(&mut self) {
        self.crash = None;
    }

    /// Lets the next packet arrive, as [`hexshard_model::Cluster::step`] does, unless a planned crash takes it.
    pub(super) fn step(&mut self, limit: Duration) -> Option<Host> {
        let Some(plan) = &mut self.crash else { return self.cluster.step(limit) };
        let commit = self.cluster.peek(limit).and_then(|packet| packet.commit());
        let server =
            commit.filter(|commit| commit.actions.iter().any(is_eventful)).map(|commit| commit.server_id);
        let zone = server.and_then(|server| Some(self.cluster.control().store.servers.get(&server)?.zone));
        let Some((server, zone)) =
            server.zip(zone).filter(|&(_, zone)| plan.zone.is_none_or(|it| it == zone))
        else {
            return self.cluster.step(limit);
        };
        if plan.spared > 0 {
            plan.spared -= 1;
            return self.cluster.step(limit);
        }
        let when = if plan.moment == Moment::BeforeCommit {
            self.cluster.lose_packet();
            "before its commit is stored"
        } else {
            self.cluster.step(limit);
            "between its commit and the reply"
        };
        self.crash = None;
        self.log.note(format_args!("{} crashes {when}", zone_name(zone)));
        self.cluster.inject(Fault::CrashServer(server));
        Some(Host::Control)
    }
}
