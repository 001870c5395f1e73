//! How far a server is trusted, for the rules that depend on what a transaction reads.

/// The kind of key that a call came with. `keys::scope` checks the rest before the call begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    /// The server key or the admin key.
    Cluster,
    /// A key that was issued for one zone or world.
    Issued,
}
