//! The checks that the simulator takes out, one at a time, to prove that it would notice their loss.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Safeguard {
    /// Only a live server writes, and only to players whom it holds.
    Epochs,
    /// An action's key applies once.
    RetryKeys,
    /// An action falls with those that it builds on.
    Dependencies,
    /// An action that was made from an old revision of a record is refused.
    Revisions,
    /// A record is kept for the instance that has waited for it longest.
    WaitQueue,
}

/// All of them, unless the crate is built with its `flaws` feature.
#[derive(Debug, Clone, Copy, Default)]
pub struct Safeguards {
    #[cfg(feature = "flaws")]
    removed: Option<Safeguard>,
}

#[cfg(not(feature = "flaws"))]
impl Safeguards {
    pub(crate) fn has(self, _: Safeguard) -> bool {
        true
    }
}

#[cfg(feature = "flaws")]
impl Safeguards {
    pub fn without(removed: Safeguard) -> Self {
        Self { removed: Some(removed) }
    }

    pub(crate) fn has(self, safeguard: Safeguard) -> bool {
        self.removed != Some(safeguard)
    }
}
