//! Each cell's pages of entities, and their updates, each encoded at most once a tick. A page in which nothing moves
//! is asleep, and costs a tick nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::{Entry, Message, PageId, ServerMessage, write_deltas};

use super::encoder::{Encoder, Piece, Span};
use crate::grid::GridCell;
use crate::table::{Table, TableSet};
use crate::world::{Appearance, EntityTable};

pub(super) struct Page {
    id: PageId,
    /// As of the latest key, exactly as viewers hold them.
    entries: Vec<Entry>,
    /// Filled and emptied within a key tick.
    removed: Vec<u8>,
    added: Vec<Entry>,
}

/// One cell's pages, and what has been encoded of them in this tick.
#[derive(Default)]
pub(super) struct Listing {
    pages: Vec<Page>,
    /// The description of each entity added by this key, and the cell that listed it before.
    pub(super) introductions: Vec<(Option<GridCell>, Piece)>,
    pub(super) key: Span,
    motion: Option<Span>,
    snapshot: Option<Piece>,
}

#[derive(Default)]
pub(super) struct Pages {
    pub(super) cells: BTreeMap<GridCell, Listing>,
    listed: Table<EntityId, (GridCell, PageId)>,
    /// Those that the next keyframe adds.
    unlisted: TableSet<EntityId>,
    /// Of the others, viewers who are sent nothing have every entry right.
    pub(super) awake: TableSet<PageId>,
    free_ids: Vec<PageId>,
    ids_made: u32,
}

impl Pages {
    pub(super) fn cell_of(&self, entity: EntityId) -> Option<GridCell> {
        self.listed.get(&entity).map(|&(cell, _)| cell)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (GridCell, &Page)> {
        self.cells.iter().flat_map(|(&cell, listing)| listing.pages.iter().map(move |page| (cell, page)))
    }

    pub(super) fn is_awake(&self, page: PageId) -> bool {
        self.awake.contains(&page)
    }

    /// Forgets the last tick's encodings and the pages that it emptied, and wakes those in which something has changed.
    pub(super) fn begin_tick(&mut self, entities: &EntityTable) {
        self.cells.retain(|_, listing| {
            self.free_ids
                .extend(listing.pages.extract_if(.., |page| page.entries.is_empty()).map(|page| page.id));
            listing.introductions.clear();
            (listing.key, listing.motion, listing.snapshot) = (0..0, None, None);
            !listing.pages.is_empty()
        });
        let changed = entities
            .active()
            .filter(|(_, it)| it.appearance().is_some_and(Appearance::has_changed_this_tick));
        for id in changed.map(|(id, _)| id).chain(entities.hidden_this_tick().iter().copied()) {
            match self.listed.get(&id) {
                Some(&(_, page)) => self.awake.insert(page),
                None => self.unlisted.insert(id),
            };
        }
    }

    /// Lists every entity in the cell where it now is, and encodes each page's key.
    pub(super) fn key(&mut self, entities: &EntityTable, age: u8, encoder: &mut Encoder) {
        let moved = self.remove_leavers(entities);
        for id in std::mem::take(&mut self.unlisted).into_iter().chain(moved.keys().copied()) {
            let Some(entity) = entities.appearance(id) else { continue };
            let before = moved.get(&id);
            let fresh = Entry { entity: id, pose: entity.pose(), drift: [0, 0] };
            let entry = before.map_or(fresh, |(_, entry)| entry.keyed(entity.pose(), age));
            let piece = encoder.piece(|encoder| encoder.describe(entity, entity.description()));
            self.add(entry).introductions.push((before.map(|(cell, _)| *cell), piece));
        }
        let (bytes, awake) = (&mut encoder.bytes, std::mem::take(&mut self.awake));
        for listing in self.cells.values_mut() {
            let start = bytes.len();
            for page in listing.pages.iter_mut().filter(|page| awake.contains(&page.id)) {
                page.write_key(entities, age, bytes);
                if page.entries.iter().any(|entry| !entry.rests_at(entry.pose)) {
                    self.awake.insert(page.id);
                }
            }
            listing.key = start..bytes.len();
        }
    }

    /// Returns the entries of those that still exist, with the cell that each has left.
    fn remove_leavers(&mut self, entities: &EntityTable) -> BTreeMap<EntityId, (GridCell, Entry)> {
        let mut moved = BTreeMap::new();
        for (&cell, listing) in &mut self.cells {
            for page in listing.pages.iter_mut().filter(|page| self.awake.contains(&page.id)) {
                let mut index = 0;
                page.entries.retain(|entry| {
                    let now_in = entities.appearance(entry.entity).map(|entity| GridCell::of(entity.pose()));
                    if now_in != Some(cell) {
                        page.removed.push(index);
                        self.listed.swap_remove(&entry.entity);
                        moved.extend(now_in.map(|_| (entry.entity, (cell, *entry))));
                    }
                    index += 1;
                    now_in == Some(cell)
                });
            }
        }
        moved
    }

    fn add(&mut self, entry: Entry) -> &mut Listing {
        let cell = GridCell::of(entry.pose);
        let listing = self.cells.entry(cell).or_default();
        let has_room = |page: &Page| page.entries.len() + page.added.len() < Entry::MAX_PER_PAGE;
        let index = listing.pages.iter().position(has_room).unwrap_or_else(|| {
            let id = self.free_ids.pop().unwrap_or_else(|| {
                self.ids_made += 1;
                PageId(self.ids_made)
            });
            listing.pages.push(Page { id, entries: Vec::new(), removed: Vec::new(), added: Vec::new() });
            listing.pages.len() - 1
        });
        let page = &mut listing.pages[index];
        page.added.push(entry);
        self.awake.insert(page.id);
        self.listed.insert(entry.entity, (cell, page.id));
        listing
    }
}

/// Lends `write` the deltas of a page's entries, and whether any has moved. An entity that has gone since
/// the page's key stands still.
fn with_deltas(entries: &[Entry], entities: &EntityTable, age: u8, write: impl FnOnce(&[u8], bool)) {
    let mut has_moved = false;
    let moves = entries.iter().map(|entry| {
        let pose = entities.appearance(entry.entity).map_or(entry.pose, |entity| entity.pose());
        has_moved |= !entry.rests_at(pose);
        (entry, pose)
    });
    let mut deltas = Vec::with_capacity(8 * entries.len());
    write_deltas(moves, age, &mut deltas);
    write(&deltas, has_moved);
}

/// Adds nothing for a page at rest.
pub(super) fn write_motion(
    page: PageId,
    entries: &[Entry],
    entities: &EntityTable,
    age: u8,
    bytes: &mut Vec<u8>,
) -> Span {
    let start = bytes.len();
    with_deltas(entries, entities, age, |deltas, has_moved| {
        if has_moved {
            ServerMessage::Motion { page, deltas }.write(bytes);
        }
    });
    start..bytes.len()
}

impl Page {
    pub(super) fn id(&self) -> PageId {
        self.id
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn write_key(&mut self, entities: &EntityTable, age: u8, bytes: &mut Vec<u8>) {
        with_deltas(&self.entries, entities, age, |deltas, has_moved| {
            if has_moved || !self.removed.is_empty() || !self.added.is_empty() {
                let added = Cow::Borrowed(&self.added[..]);
                ServerMessage::Key { page: self.id, removed: &self.removed, deltas, added }.write(bytes);
            }
        });
        for entry in &mut self.entries {
            *entry = entry.keyed(entities.appearance(entry.entity).map_or(entry.pose, Appearance::pose), age);
        }
        self.entries.append(&mut self.added);
        self.removed.clear();
    }
}

impl Listing {
    pub(super) fn motion(
        &mut self,
        awake: &TableSet<PageId>,
        entities: &EntityTable,
        age: u8,
        bytes: &mut Vec<u8>,
    ) -> Span {
        let encode = || {
            let start = bytes.len();
            for page in self.pages.iter().filter(|page| awake.contains(&page.id)) {
                write_motion(page.id, &page.entries, entities, age, bytes);
            }
            start..bytes.len()
        };
        self.motion.get_or_insert_with(encode).clone()
    }

    /// All that a viewer needs who has not seen the cell before.
    pub(super) fn snapshot(&mut self, entities: &EntityTable, encoder: &mut Encoder) -> Piece {
        let encode = |encoder: &mut Encoder| {
            for page in self.pages.iter().filter(|page| !page.entries.is_empty()) {
                for entity in page.entries.iter().filter_map(|entry| entities.appearance(entry.entity)) {
                    encoder.describe(entity, entity.description());
                }
                let entries = Cow::Borrowed(&page.entries[..]);
                ServerMessage::Snapshot { page: page.id, entries }.write(&mut encoder.bytes);
            }
        };
        self.snapshot.get_or_insert_with(|| encoder.piece(encode)).clone()
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.pages.iter().flat_map(|page| &page.entries).map(|entry| entry.entity)
    }

    pub(super) fn forget(&self, frame: &mut Vec<u8>) {
        self.pages.iter().for_each(|page| ServerMessage::Forget { page: page.id }.write(frame));
    }
}
