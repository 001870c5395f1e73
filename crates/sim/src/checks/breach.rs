//! What the checks can find.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Invariant {
    OneWriter,
    OneBody,
    AcceptedIsDurable,
    AppliesOnce,
    RefusedNeverApplies,
    ItemsConserved,
    /// Each item with data is in one place, with the data that it was last given.
    UniquesIntact,
    BagsWithinLimits,
    SeatsNotOversold,
    LettersCountOnce,
    ShipmentsArriveOnce,
    /// Each thing is in one hex or one letter.
    OneThing,
    /// What a hook was paid for reading is in the store when the payment is.
    RewardsAreEarned,
    /// No instance of an owned zone overwrites another's work unseen.
    NoLostUpdate,
    /// A timer of an owned zone fires once, however many instances it has.
    TimersFireOnce,
    /// One blow kills an owned zone's thing, and its `death` hook commits once.
    KillsCountOnce,
    /// A walk to a place ends in one hook, which is stored together with its end.
    WalksEndOnce,
    /// A shot hits or lands at most once, and only after its round is spent. With no fault, every shell lands.
    HitsCountOnce,
    FramesDecode,
    /// A session ends only for a reason that is true.
    EndingsAreTrue,
    /// With no fault, nobody reconnects but for a teleport or another login.
    CalmIsSeamless,
    NoPanic,
    /// What was waited for came about in time.
    Converges,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{invariant:?} is broken: {detail}")]
pub struct Breach {
    pub invariant: Invariant,
    pub detail: String,
}

/// Returns a breach of the invariant unless the condition holds.
macro_rules! require {
    ($invariant:ident, $condition:expr, $($detail:tt)+) => {
        if !$condition {
            let invariant = $crate::checks::Invariant::$invariant;
            return Err($crate::checks::Breach { invariant, detail: format!($($detail)+) });
        }
    };
}

pub(super) use require;
