//! Each cell's pages of entities, and their updates, each encoded at most once a tick.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::{Entry, Message, PageId, ServerMessage, write_deltas};

use super::cell::Cell;
use super::encoder::{Encoder, Piece, Span};
use crate::entities::Entities;
use crate::table::Table;

struct Page {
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
    pub(super) introductions: Vec<(Option<Cell>, Piece)>,
    pub(super) key: Span,
    motion: Option<Span>,
    snapshot: Option<Piece>,
}

#[derive(Default)]
pub(super) struct Pages {
    pub(super) cells: BTreeMap<Cell, Listing>,
    listed: Table<EntityId, Cell>,
    free_ids: Vec<PageId>,
    ids_made: u32,
}

impl Pages {
    pub(super) fn cell_of(&self, entity: EntityId) -> Option<Cell> {
        self.listed.get(&entity).copied()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (Cell, PageId, &[Entry])> {
        let cells = self.cells.iter();
        cells.flat_map(|(&cell, listing)| {
            listing.pages.iter().map(move |page| (cell, page.id, &page.entries[..]))
        })
    }

    /// Forgets the last tick's encodings, and the pages that it emptied.
    pub(super) fn begin_tick(&mut self) {
        self.cells.retain(|_, listing| {
            self.free_ids
                .extend(listing.pages.extract_if(.., |page| page.entries.is_empty()).map(|page| page.id));
            listing.introductions.clear();
            (listing.key, listing.motion, listing.snapshot) = (0..0, None, None);
            !listing.pages.is_empty()
        });
    }

    /// Lists every entity in the cell where it now is, and encodes each page's key.
    pub(super) fn key(&mut self, entities: &Entities, age: u8, encoder: &mut Encoder) {
        let moved = self.remove_leavers(entities);
        for (&id, entity) in entities {
            if self.listed.contains_key(&id) {
                continue;
            }
            let before = moved.get(&id);
            let fresh = Entry { entity: id, pose: entity.pose, drift: [0, 0] };
            let entry = before.map_or(fresh, |(_, entry)| entry.keyed(entity.pose, age));
            let piece = encoder.piece(|encoder| encoder.describe(entity, entity.description()));
            self.add(entry).introductions.push((before.map(|(cell, _)| *cell), piece));
        }
        let bytes = &mut encoder.bytes;
        for listing in self.cells.values_mut() {
            let start = bytes.len();
            listing.pages.iter_mut().for_each(|page| page.write_key(entities, age, bytes));
            listing.key = start..bytes.len();
        }
    }

    /// Returns the entries of those that still exist, with the cell that each has left.
    fn remove_leavers(&mut self, entities: &Entities) -> BTreeMap<EntityId, (Cell, Entry)> {
        let mut moved = BTreeMap::new();
        for (&cell, listing) in &mut self.cells {
            for page in &mut listing.pages {
                let mut index = 0;
                page.entries.retain(|entry| {
                    let now_in = entities.get(&entry.entity).map(|entity| Cell::of(entity.pose));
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
        let cell = Cell::of(entry.pose);
        self.listed.insert(entry.entity, cell);
        let listing = self.cells.entry(cell).or_default();
        match listing
            .pages
            .iter_mut()
            .find(|page| page.entries.len() + page.added.len() < Entry::MAX_PER_PAGE)
        {
            Some(page) => page.added.push(entry),
            None => {
                let id = self.free_ids.pop().unwrap_or_else(|| {
                    self.ids_made += 1;
                    PageId(self.ids_made)
                });
                listing.pages.push(Page { id, entries: Vec::new(), removed: Vec::new(), added: vec![entry] });
            }
        }
        listing
    }
}

/// Lends `write` the deltas of a page's entries, and whether any has moved. An entity that has gone since
/// the page's key stands still.
fn with_deltas(entries: &[Entry], entities: &Entities, age: u8, write: impl FnOnce(&[u8], bool)) {
    let mut has_moved = false;
    let moves = entries.iter().map(|entry| {
        let pose = entities.get(&entry.entity).map_or(entry.pose, |entity| entity.pose);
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
    entities: &Entities,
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
    fn write_key(&mut self, entities: &Entities, age: u8, bytes: &mut Vec<u8>) {
        with_deltas(&self.entries, entities, age, |deltas, has_moved| {
            if has_moved || !self.removed.is_empty() || !self.added.is_empty() {
                let added = Cow::Borrowed(&self.added[..]);
                ServerMessage::Key { page: self.id, removed: &self.removed, deltas, added }.write(bytes);
            }
        });
        for entry in &mut self.entries {
            *entry = entry.keyed(entities[&entry.entity].pose, age);
        }
        self.entries.append(&mut self.added);
        self.removed.clear();
    }
}

impl Listing {
    pub(super) fn motion(&mut self, entities: &Entities, age: u8, bytes: &mut Vec<u8>) -> Span {
        let encode = || {
            let start = bytes.len();
            for page in &self.pages {
                write_motion(page.id, &page.entries, entities, age, bytes);
            }
            start..bytes.len()
        };
        self.motion.get_or_insert_with(encode).clone()
    }

    /// All that a viewer needs who has not seen the cell before.
    pub(super) fn snapshot(&mut self, entities: &Entities, encoder: &mut Encoder) -> Piece {
        let encode = |encoder: &mut Encoder| {
            for page in self.pages.iter().filter(|page| !page.entries.is_empty()) {
                for entity in page.entries.iter().filter_map(|entry| entities.get(&entry.entity)) {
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
