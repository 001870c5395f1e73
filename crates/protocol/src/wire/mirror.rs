//! A viewer's copy of the pages that one connection has sent.

use std::collections::BTreeMap;

use super::page::read_deltas;
use super::{Entry, PageId, Pose, ServerMessage, Tick, WireError};
use crate::EntityId;

/// Where an entity was at one of the server's ticks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    pub entity: EntityId,
    pub tick: u32,
    pub pose: Pose,
}

#[derive(Debug, Clone, Default)]
pub struct Mirror {
    tick: Tick,
    pages: BTreeMap<PageId, Vec<Entry>>,
}

impl Mirror {
    /// The latest `Tick` message.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Every entity in sight, the viewer's own among them, as of the latest key tick. Read it between
    /// frames: within one, an entity that changes page may be in both or in neither.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.pages.values().flatten()
    }

    /// Follows a message if it concerns pages, and reports each pose that it holds.
    pub fn apply(
        &mut self,
        message: &ServerMessage<'_>,
        mut report: impl FnMut(Sample),
    ) -> Result<(), WireError> {
        let Tick { number, key_age, is_key, .. } = self.tick;
        let mut report = |entry: &Entry, tick, pose| report(Sample { entity: entry.entity, tick, pose });
        match message {
            ServerMessage::Welcome(_) => self.pages.clear(),
            ServerMessage::Tick(tick) => self.tick = *tick,
            ServerMessage::Forget { page } => drop(self.pages.remove(page)),
            ServerMessage::Snapshot { page, entries } => {
                let keyed_at = if is_key { number } else { number.wrapping_sub(key_age.into()) };
                entries.iter().for_each(|entry| report(entry, keyed_at, entry.pose));
                self.pages.insert(*page, entries.to_vec());
            }
            ServerMessage::Motion { page, deltas } => {
                let entries =
                    self.pages.get_mut(page).ok_or(WireError::Malformed("motion of an unknown page"))?;
                read_deltas(entries, deltas, key_age, |entry, pose| report(entry, number, pose))?;
            }
            ServerMessage::Key { page, removed, deltas, added } => {
                let entries = self.pages.entry(*page).or_default();
                for &index in removed.iter().rev() {
                    if usize::from(index) >= entries.len() {
                        return Err(WireError::Malformed("a key removes an entry that its page lacks"));
                    }
                    entries.remove(index.into());
                }
                read_deltas(entries, deltas, key_age, |entry, pose| *entry = entry.keyed(pose, key_age))?;
                entries.extend_from_slice(added);
                entries.iter().for_each(|entry| report(entry, number, entry.pose));
                if entries.is_empty() {
                    self.pages.remove(page);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
