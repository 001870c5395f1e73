//! What random play has reached. A seed that passes says nothing of the code that it never ran.

use std::collections::BTreeMap;

/// Each of the game's commands, and each of the tests' actions and sources, by the words that say it was missed.
#[derive(Debug, Clone, Default)]
pub struct Coverage(BTreeMap<String, Reached>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reached {
    Yes,
    /// With what last stood in the way, if it was tried.
    No(Option<String>),
}

impl Coverage {
    /// What has once been reached stays so.
    pub(crate) fn note(&mut self, miss: String, reached: Reached) {
        let known = self.0.entry(miss).or_insert(Reached::No(None));
        if *known != Reached::Yes && reached != Reached::No(None) {
            *known = reached;
        }
    }

    pub(crate) fn note_command(&mut self, name: &str, reached: Reached) {
        self.note(format!("/{name} was never accepted"), reached);
    }

    pub fn add(&mut self, other: Self) {
        for (miss, reached) in other.0 {
            self.note(miss, reached);
        }
    }

    /// A line for each thing that was not reached.
    pub fn misses(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(miss, reached)| match reached {
            Reached::Yes => None,
            Reached::No(None) => Some(miss.clone()),
            Reached::No(Some(why)) => Some(format!("{miss}: {why}")),
        })
    }
}
