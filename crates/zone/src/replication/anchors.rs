//! Motion for datagrams. It builds on the key before the latest, so a key that was lost has the time between two
//! keys to be sent again, and viewers go on seeing others move meanwhile.

use hexshard_protocol::wire::{DATAGRAM_BYTES, Entry, PageId, Tick};

use super::encoder::Span;
use super::pages::{Page, Pages, write_motion};
use crate::grid::GridCell;
use crate::world::EntityTable;

/// What a datagram has left after the longest `Tick` and `You`.
const ROOM: usize = DATAGRAM_BYTES - 136;

/// A page as it was.
struct Anchor {
    cell: GridCell,
    page: PageId,
    entries: Vec<Entry>,
    /// Whether anything in it had moved by the latest keyframe.
    was_awake: bool,
    /// In this tick's bytes, once it is encoded.
    motion: Option<Span>,
}

#[derive(Default)]
pub(super) struct Anchors {
    anchors: Vec<Anchor>,
    tick: Tick,
    bytes: Vec<u8>,
}

impl Anchors {
    /// Call it before the pages are keyed. There are none if no viewer takes datagrams.
    pub(super) fn begin_tick(&mut self, tick: Tick, pages: Option<&Pages>) {
        let key_age = if tick.is_key { tick.key_age } else { self.tick.key_age.saturating_add(1) };
        self.tick = Tick { key_age, is_key: false, ..tick };
        self.bytes.clear();
        if tick.is_key {
            let anchor = |(cell, page): (_, &Page)| Anchor {
                cell,
                page: page.id(),
                entries: page.entries().into(),
                was_awake: pages.is_some_and(|pages| pages.is_awake(page.id())),
                motion: None,
            };
            self.anchors = pages.into_iter().flat_map(Pages::all).map(anchor).collect();
        }
        self.anchors.iter_mut().for_each(|anchor| anchor.motion = None);
    }

    /// What dates this tick's datagrams.
    pub(super) fn tick(&self) -> Tick {
        self.tick
    }

    /// Writes the motion of all pages in range of `viewer` to `out`, and notes where each datagram's share lies.
    /// There is always one, for the viewer's own body.
    pub(super) fn pack(
        &mut self,
        viewer: GridCell,
        range_m: u32,
        pages: &Pages,
        entities: &EntityTable,
        out: &mut Vec<u8>,
        datagrams: &mut Vec<Span>,
    ) {
        let mut start = out.len();
        for anchor in self.anchors.iter_mut().filter(|anchor| viewer.reaches(anchor.cell, range_m)) {
            if !anchor.was_awake && !pages.is_awake(anchor.page) {
                continue;
            }
            let encode =
                || write_motion(anchor.page, &anchor.entries, entities, self.tick.key_age, &mut self.bytes);
            let motion = anchor.motion.get_or_insert_with(encode).clone();
            // Only a page full of teleports is this long, and its next key tells of them.
            if motion.len() > ROOM {
                continue;
            }
            if out.len() - start + motion.len() > ROOM {
                datagrams.push(start..out.len());
                start = out.len();
            }
            out.extend_from_slice(&self.bytes[motion]);
        }
        datagrams.push(start..out.len());
    }
}
