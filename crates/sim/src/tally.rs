//! Counts what a run got to do, so that a simulator which passes by doing nothing is noticed.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feat {
    Crossing,
    GroupCrossing,
    ActionAccepted,
    ActionAcrossBorder,
    /// A copy of a request was caught by its key.
    RequestRetried,
    /// A copy of a commit was caught by its number.
    CommitRetried,
    /// A commit came from a server that had ended.
    CommitFenced,
    LetterTaken,
    Shipment,
    TimerFired,
    ThingCrossing,
    /// Of a thing with riders.
    RiddenCrossing,
    /// A survey was paid for.
    Reward,
    /// A survey fell with an action whose work it had read.
    RewardUndone,
    Queued,
    Hit,
    Reconnect,
    LoginReplaced,
    NodeCrash,
    ControlCrash,
    CrashBeforeReply,
    DatagramDropped,
    DatagramRepeated,
    DatagramHeldBack,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<Feat, u64>);

impl Tally {
    pub fn count(&self, feat: Feat) -> u64 {
        self.0.get(&feat).copied().unwrap_or(0)
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&feat, count)| *self.0.entry(feat).or_default() += count);
    }

    pub(crate) fn add(&mut self, feat: Feat) {
        *self.0.entry(feat).or_default() += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(feat, count)| writeln!(f, "{count:>10} {feat:?}"))
    }
}
