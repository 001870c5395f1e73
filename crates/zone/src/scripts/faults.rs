//! Mistakes in the rules, on their way to the operator. One that keeps happening is not reported each time.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_protocol::api::ScriptFault;

const REPORT_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Faults {
    unsent: VecDeque<ScriptFault>,
    /// Until when each, by hook, file and line, is not reported again.
    reported: BTreeMap<(String, String, u32), Duration>,
}

impl Faults {
    pub(super) fn report(&mut self, now: Duration, fault: ScriptFault) {
        self.reported.retain(|_, until| *until > now);
        if let Entry::Vacant(entry) =
            self.reported.entry((fault.hook.clone(), fault.file.clone(), fault.line))
        {
            entry.insert(now + REPORT_AGAIN_AFTER);
            self.unsent.push_back(fault);
        }
    }

    pub(super) fn poll(&mut self) -> Option<ScriptFault> {
        self.unsent.pop_front()
    }

    pub(super) fn forget_reported(&mut self) {
        self.reported.clear();
    }
}
