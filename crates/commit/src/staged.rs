//! Rows that an action changes on trial.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Staged<K, V> {
    rows: BTreeMap<K, V>,
    /// What the action in hand found: one copy of a row, however often it changes it.
    before: BTreeMap<K, Option<V>>,
    changed: BTreeSet<K>,
}

impl<K, V> Default for Staged<K, V> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), before: BTreeMap::new(), changed: BTreeSet::new() }
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for Staged<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(rows: I) -> Self {
        Self { rows: rows.into_iter().collect(), ..Self::default() }
    }
}

impl<K: Ord + Clone, V: Clone> Staged<K, V> {
    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.rows.get(key)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn set(&mut self, key: K, value: V) {
        let before = self.rows.insert(key.clone(), value);
        self.before.entry(key).or_insert(before);
    }

    pub(crate) fn change(&mut self, key: K, change: impl FnOnce(&mut V)) {
        if let Some(row) = self.rows.get_mut(&key) {
            self.before.entry(key).or_insert_with(|| Some(row.clone()));
            change(row);
        }
    }

    /// For a change.
    pub(crate) fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.before.entry(key.clone()).or_insert_with(|| self.rows.get(&key).cloned());
        self.rows.entry(key).or_default()
    }

    /// Each row that the action in hand has changed, as it was and as it is.
    pub(crate) fn on_trial(&self) -> impl Iterator<Item = (Option<&V>, &V)> {
        self.before.iter().filter_map(|(key, before)| Some((before.as_ref(), self.rows.get(key)?)))
    }

    /// Keeps the action's changes, or undoes them.
    pub(crate) fn settle(&mut self, keep: bool) {
        while let Some((key, before)) = self.before.pop_first() {
            if keep {
                self.changed.insert(key);
            } else if let Some(row) = before {
                self.rows.insert(key, row);
            } else {
                self.rows.remove(&key);
            }
        }
    }

    pub(crate) fn into_changed(self) -> impl Iterator<Item = (K, V)> {
        self.rows.into_iter().filter(move |(key, _)| self.changed.contains(key))
    }
}

/// A list that an action adds to on trial.
pub(crate) struct StagedList<T> {
    items: Vec<T>,
    /// How many came before the action in hand.
    settled: usize,
}

impl<T> Default for StagedList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), settled: 0 }
    }
}

impl<T> StagedList<T> {
    pub(crate) fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Keeps what the action added, or drops it.
    pub(crate) fn settle(&mut self, keep: bool) {
        if !keep {
            self.items.truncate(self.settled);
        }
        self.settled = self.items.len();
    }

    pub(crate) fn into_kept(self) -> Vec<T> {
        self.items
    }
}
