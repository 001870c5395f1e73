//! The calls to control that await an answer.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_world::Direction;

use crate::io::{CallId, ConnectionId};

/// The wait before a call whose outcome is unknown is made again.
pub(crate) const RETRY_AFTER: Duration = Duration::from_millis(250);
const TIMEOUT: Duration = Duration::from_secs(5);

/// Why a call was made, and so where its answer goes.
pub(crate) enum Errand {
    Redeem(ConnectionId),
    Commit,
    Sync,
    Load,
    Wake(Direction),
    Reserve(Direction, Vec<Hold>),
    Unreserve,
    Deregister,
}

#[derive(Default)]
pub(crate) struct Calls {
    made: u64,
    waiting: BTreeMap<CallId, (Errand, Duration)>,
}

impl Calls {
    pub(crate) fn begin(&mut self, errand: Errand, now: Duration) -> CallId {
        self.made += 1;
        self.waiting.insert(CallId(self.made), (errand, now + TIMEOUT));
        CallId(self.made)
    }

    pub(crate) fn end(&mut self, id: CallId) -> Option<Errand> {
        self.waiting.remove(&id).map(|(errand, _)| errand)
    }

    pub(crate) fn end_overdue(&mut self, now: Duration) -> Option<Errand> {
        let oldest = self.waiting.first_entry().filter(|entry| entry.get().1 <= now)?;
        Some(oldest.remove().0)
    }
}
