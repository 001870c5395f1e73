//! Hash tables for what a tick looks up thousands of times.
//!
//! They keep their order of insertion, which is the same on every machine. Their hash has no secret, so their keys must
//! not be ones that a client can choose at will.

pub(crate) type Table<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub(crate) type TableSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;
