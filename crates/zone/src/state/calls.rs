//! The calls to control that await an answer.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_world::Direction;

use crate::io::{CallId, ConnectionId};

/// The wait before a call whose outcome is unknown is made again.
pub(crate) const RETRY_AFTER: Duration = Duration::from_millis(250);
const TIMEOUT: Duration = Duration::from_secs(5);
/// As long as a zone's first load gets.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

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
        let timeout = if matches!(errand, Errand::Load) { LOAD_TIMEOUT } else { TIMEOUT };
        self.waiting.insert(CallId(self.made), (errand, now + timeout));
        CallId(self.made)
    }

    pub(crate) fn end(&mut self, id: CallId) -> Option<Errand> {
        self.waiting.remove(&id).map(|(errand, _)| errand)
    }

    pub(crate) fn end_overdue(&mut self, now: Duration) -> Option<Errand> {
        let (&id, _) = self.waiting.iter().find(|(_, (_, deadline))| *deadline <= now)?;
        self.end(id)
    }
}
