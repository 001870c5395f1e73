//! What every subject is lent: the time, the world, the game's scripts, and the ways out of the zone.

use std::time::Duration;

use hexshard_protocol::api::Peer;

use crate::io::Call;
use crate::lifecycle::{Lifecycle, RunState};
use crate::outbox::{Outbox, PendingCall};
use crate::scripts::Scripts;
use crate::settings::ZoneSettings;
use crate::world::World;

/// Once a commit has waited this long, new durable work is refused rather than queued.
const MAX_COMMIT_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Context {
    pub(crate) now: Duration,
    pub(crate) settings: ZoneSettings,
    pub(crate) identity: Peer,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) outbox: Outbox,
    pub(crate) scripts: Scripts,
    pub(crate) world: World,
    /// When control is next asked what has changed.
    pub(crate) sync_at: Duration,
}

impl Context {
    pub(crate) fn is_running(&self) -> bool {
        self.lifecycle.state() == RunState::Running
    }

    /// False once nobody has needed the zone for long enough that it may go idle.
    pub(crate) fn is_needed(&self) -> bool {
        self.lifecycle.unneeded_for(self.now) < self.settings.idle_after
    }

    pub(crate) fn can_commit(&self) -> bool {
        self.lifecycle.has_lease() && self.world.commit_wait().is_none_or(|waited| waited < MAX_COMMIT_WAIT)
    }

    pub(crate) fn call(&mut self, pending: PendingCall, call: Call) {
        self.outbox.call(self.now, pending, call);
    }

    pub(crate) fn sync_within(&mut self, wait: Duration) {
        self.sync_at = self.sync_at.min(self.now + wait);
    }

    pub(crate) fn sync_soon(&mut self) {
        self.sync_within(Duration::ZERO);
    }
}
