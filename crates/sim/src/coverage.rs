//! Counts what a run got to do, so that a simulator which passes by doing nothing is noticed.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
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
    WalkerCrossing,
    /// In `arrived` or `blocked`.
    WalkEnded,
    /// Its round was spent.
    Shot,
    RifleHit,
    RifleHitAcrossBorder,
    /// Of a shell.
    Impact,
    ImpactAcrossBorder,
    /// By the shell itself or by its blast.
    ShellHit,
    ShellHitAcrossBorder,
    /// A survey was paid for.
    Reward,
    /// A survey fell with an action whose work it had read.
    RewardUndone,
    /// An action was refused because of another instance.
    Conflict,
    /// Of an owned zone's shared count.
    SharedAdd,
    SharedTimerFired,
    Sale,
    SharedDeath,
    /// Its hook was run by another instance than the killer's.
    DeathTakenOver,
    ChangeTableTrimmed,
    /// An item with data left a bag.
    UniqueTaken,
    UniqueGivenAcrossBorder,
    /// In a shipment, or in a thing that crossed.
    UniquePosted,
    UniqueChanged,
    /// A request was refused for a bag's limits.
    BagFull,
    GrantTakenInPart,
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
pub struct Coverage(BTreeMap<Probe, u64>);

impl Coverage {
    pub fn count(&self, probe: Probe) -> u64 {
        self.0.get(&probe).copied().unwrap_or(0)
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&probe, count)| *self.0.entry(probe).or_default() += count);
    }

    pub(crate) fn add(&mut self, probe: Probe) {
        self.add_many(probe, 1);
    }

    pub(crate) fn add_many(&mut self, probe: Probe, count: u64) {
        if count > 0 {
            *self.0.entry(probe).or_default() += count;
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(probe, count)| writeln!(f, "{count:>10} {probe:?}"))
    }
}
