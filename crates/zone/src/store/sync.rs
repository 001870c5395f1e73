//! Asking control what has changed behind the zone's back. Events only bring the next sync forward, so a
//! lost one costs time and nothing else.

use std::time::Duration;

use hexshard_protocol::api::{Loaded, SyncRequest, Synced};

use crate::context::Context;
use crate::io::Call;
use crate::outbox::PendingCall;
use crate::retry::RETRY_AFTER;

const INTERVAL: Duration = Duration::from_secs(10);
/// A change of rights must hold within two seconds, even if its event is lost.
const OWNED_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Syncs {
    is_under_way: bool,
    /// Every change to the world's values up to this one has been heard.
    world_revision: u64,
}

impl Syncs {
    /// The time that a crossing's source gets to bring the player itself, fresher than the store has them.
    pub(crate) const ARRIVAL_GRACE: Duration = Duration::from_millis(300);

    pub(crate) fn new(loaded: &Loaded) -> Self {
        let world_revision = loaded.records.world.iter().map(|value| value.revision).max().unwrap_or(0);
        Self { is_under_way: false, world_revision }
    }

    pub(crate) fn send_if_due(&mut self, cx: &mut Context, log_after: u64) {
        if self.is_under_way || cx.now < cx.sync_at {
            return;
        }
        let is_owned = cx.world.area().is_owned();
        (self.is_under_way, cx.sync_at) = (true, cx.now + if is_owned { OWNED_INTERVAL } else { INTERVAL });
        let request = SyncRequest {
            server_id: cx.identity.server_id,
            held: cx.world.entities().players().map(|player| player.hold().epoch).collect(),
            log_after,
            terms_after: cx.world.terms_version().unwrap_or(0),
            world_after: (!is_owned).then_some(self.world_revision),
            records_after: cx.world.revision(),
            chat_after: None,
        };
        cx.call(PendingCall::Sync, Call::Sync(request));
    }

    /// `None` if the call failed.
    pub(crate) fn ended(&mut self, cx: &mut Context, reply: Option<&Synced>) {
        self.is_under_way = false;
        match reply {
            Some(Synced { world, instances, .. }) => {
                self.world_revision =
                    world.iter().map(|value| value.revision).fold(self.world_revision, u64::max);
                cx.world.set_instances(instances, cx.identity.server_id);
            }
            None => cx.sync_at = cx.now + RETRY_AFTER,
        }
    }
}
