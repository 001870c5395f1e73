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

type Pages = BTreeMap<PageId, Vec<Entry>>;

#[derive(Debug, Clone, Default)]
pub struct Mirror {
    tick: Tick,
    pages: Pages,
    /// The key tick before the latest, and the pages as they were then. Datagrams may build on it.
    earlier: Option<(u32, Pages)>,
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
        let (Tick { number, key_age, .. }, keyed_at) = (self.tick, self.tick.latest_key());
        let mut report = |entry: &Entry, tick, pose| report(Sample { entity: entry.entity, tick, pose });
        match message {
            ServerMessage::Welcome(_) => (self.pages, self.earlier) = Default::default(),
            ServerMessage::Tick(tick) => {
                if tick.is_key {
                    self.earlier = Some((keyed_at, self.pages.clone()));
                }
                self.tick = *tick;
            }
            ServerMessage::Forget { page } => drop(self.pages.remove(page)),
            ServerMessage::Snapshot { page, entries } => {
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

    /// Reports the poses of a `Motion` that came in a datagram with this `Tick`. There are none if the key that
    /// it builds on has not come yet, or is long past.
    pub fn glimpse(
        &mut self,
        tick: Tick,
        page: PageId,
        deltas: &[u8],
        mut report: impl FnMut(Sample),
    ) -> Result<(), WireError> {
        let pages = match &mut self.earlier {
            _ if tick.latest_key() == self.tick.latest_key() => &mut self.pages,
            Some((keyed_at, pages)) if tick.latest_key() == *keyed_at => pages,
            _ => return Ok(()),
        };
        let entries = pages.get_mut(&page).map(Vec::as_mut_slice).unwrap_or_default();
        read_deltas(entries, deltas, tick.key_age, |entry, pose| {
            report(Sample { entity: entry.entity, tick: tick.number, pose });
        })
    }
}
