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

#[derive(PartialEq, Eq)]
enum SyncReason {
    Due,
    /// It was sent early, for new lines in the chat channels.
    Chat,
}

pub(crate) struct Syncs {
    under_way: Option<SyncReason>,
    /// Every change to the world's values up to this one has been heard.
    world_revision: u64,
}

impl Syncs {
    /// The time that a crossing's source gets to bring the player itself, fresher than the store has them.
    pub(crate) const ARRIVAL_GRACE: Duration = Duration::from_millis(300);

    pub(crate) fn new(loaded: &Loaded) -> Self {
        let world_revision = loaded.records.world.iter().map(|value| value.revision).max().unwrap_or(0);
        Self { under_way: None, world_revision }
    }

    pub(crate) fn is_due(&self, cx: &Context, has_chat_lines: bool) -> bool {
        self.under_way.is_none() && (cx.sync_at <= cx.now || has_chat_lines)
    }

    pub(crate) fn send(&mut self, cx: &mut Context, log_after: u64, chat_after: Option<u64>) {
        let is_owned = cx.world.area().is_owned();
        if cx.now < cx.sync_at {
            self.under_way = Some(SyncReason::Chat);
        } else {
            self.under_way = Some(SyncReason::Due);
            cx.sync_at = cx.now + if is_owned { OWNED_INTERVAL } else { INTERVAL };
        }
        let request = SyncRequest {
            server_id: cx.identity.server_id,
            held: cx.world.entities().players().map(|player| player.hold().epoch).collect(),
            log_after,
            terms_after: cx.world.terms_version().unwrap_or(0),
            world_after: (!is_owned).then_some(self.world_revision),
            records_after: cx.world.revision(),
            chat_after,
        };
        cx.call(PendingCall::Sync, Call::Sync(request));
    }

    /// A sync for chat leaves arrivals to the next one. Otherwise a busy channel would cut short their grace.
    pub(crate) fn defer_arrivals(&self, cx: &mut Context, reply: &mut Synced) {
        if self.under_way == Some(SyncReason::Chat) && !reply.arrived.is_empty() {
            reply.arrived.clear();
            cx.sync_within(Self::ARRIVAL_GRACE);
        }
    }

    /// `None` if the call failed.
    pub(crate) fn ended(&mut self, cx: &mut Context, reply: Option<&Synced>) {
        self.under_way = None;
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
