//! The map for what a tick looks up thousands of times.

/// Its order is that of its insertions and removals, and so the same on every machine. Its hash has no secret, so its
/// keys must not be ones that a client can choose at will.
pub(crate) type Table<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
