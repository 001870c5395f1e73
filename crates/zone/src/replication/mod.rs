//! Turning a tick into frames. Everything is encoded once; the viewers of one cell share one run of bytes,
//! and no work is done for a pair of viewer and entity.

mod cell;
mod pages;

use std::borrow::Cow;
use std::collections::BTreeMap;

use hexshard_protocol::wire::{Message, ServerMessage, Tick};
use hexshard_world::ChunkPos;

use crate::blocks::Blocks;
use crate::entities::Entities;
use crate::io::{ConnectionId, Frame};
pub(crate) use cell::Cell;
use pages::{Pages, Span};

/// Within this range viewers are updated every tick, and beyond it at key ticks.
const NEAR_M: u32 = 48;

#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Everyone,
    InSightOf(Cell),
    Near(Cell),
    InSightOfChunk(ChunkPos),
}

/// The cell that a viewer looked from in the last tick, if any, and the one it looks from now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct View {
    pub(crate) before: Option<Cell>,
    pub(crate) now: Cell,
}

#[derive(Default)]
pub(crate) struct Replication {
    sight_m: u32,
    tick: Tick,
    pages: Pages,
    /// What has been encoded for this tick.
    bytes: Vec<u8>,
    announcements: Vec<(Audience, Span)>,
    /// The finished frames: where each viewer's own and shared parts lie in `outgoing`.
    frames: Vec<(ConnectionId, Span, Span)>,
    shared: BTreeMap<View, Span>,
    outgoing: Vec<u8>,
}

impl Replication {
    pub(crate) fn new(sight_m: u32) -> Self {
        Self { sight_m, ..Self::default() }
    }

    /// Queues a message for the next frames.
    pub(crate) fn announce(&mut self, audience: Audience, message: &ServerMessage<'_>) {
        let start = self.bytes.len();
        message.write(&mut self.bytes);
        self.announcements.push((audience, start..self.bytes.len()));
    }

    /// Queues messages that a neighbour has encoded.
    pub(crate) fn relay(&mut self, audience: Audience, frame: &[u8]) {
        self.announcements.push((audience, self.bytes.len()..self.bytes.len() + frame.len()));
        self.bytes.extend_from_slice(frame);
    }

    pub(crate) fn begin_frames(&mut self, tick: Tick, entities: &Entities) {
        self.discard_frames();
        self.tick = tick;
        self.pages.begin_tick();
        if tick.is_key {
            self.pages.key(entities, tick.key_age, &mut self.bytes);
        }
        for (&id, entity) in entities {
            if let Some(changes) = entity.changes()
                && let Some(cell) = self.pages.cell_of(id)
            {
                self.announce(Audience::InSightOf(cell), &ServerMessage::Describe(Cow::Owned(changes)));
            }
        }
    }

    pub(crate) fn add_frame(
        &mut self,
        connection: ConnectionId,
        view: View,
        (entities, blocks): (&Entities, &Blocks),
        write_own: impl FnOnce(&mut Vec<u8>),
    ) {
        let shared = self.shared.get(&view).cloned().unwrap_or_else(|| {
            let start = self.outgoing.len();
            self.gather_pages(view, entities);
            self.gather_announcements(view.now);
            self.gather_versions(view, blocks);
            self.shared.insert(view, start..self.outgoing.len());
            start..self.outgoing.len()
        });
        let start = self.outgoing.len();
        write_own(&mut self.outgoing);
        self.frames.push((connection, start..self.outgoing.len(), shared));
    }

    pub(crate) fn end_frames(&mut self) {
        self.bytes.clear();
        self.announcements.clear();
    }

    pub(crate) fn discard_frames(&mut self) {
        self.frames.clear();
        self.shared.clear();
        self.outgoing.clear();
    }

    pub(crate) fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.frames.iter().map(|(connection, own, shared)| Frame {
            connection: *connection,
            own: &self.outgoing[own.clone()],
            shared: &self.outgoing[shared.clone()],
        })
    }

    fn gather_pages(&mut self, view: View, entities: &Entities) {
        let Self { sight_m, tick, bytes, outgoing, .. } = self;
        let saw = |cell| view.before.is_some_and(|before| before.reaches(cell, *sight_m));
        for (&cell, listing) in &mut self.pages.cells {
            match (saw(cell), view.now.reaches(cell, *sight_m)) {
                (false, false) => continue,
                (true, false) => {
                    listing.forget(outgoing);
                    continue;
                }
                (false, true) => {
                    let snapshot = listing.snapshot(entities, bytes);
                    outgoing.extend_from_slice(&bytes[snapshot]);
                }
                (true, true) => {
                    for (_, span) in listing.introductions.iter().filter(|(from, _)| !from.is_some_and(saw)) {
                        outgoing.extend_from_slice(&bytes[span.clone()]);
                    }
                    outgoing.extend_from_slice(&bytes[listing.key.clone()]);
                }
            }
            if !tick.is_key && view.now.reaches(cell, NEAR_M) {
                let motion = listing.motion(entities, tick.key_age, bytes);
                outgoing.extend_from_slice(&bytes[motion]);
            }
        }
    }

    fn gather_announcements(&mut self, viewer: Cell) {
        for (audience, span) in &self.announcements {
            let is_included = match *audience {
                Audience::Everyone => true,
                Audience::InSightOf(cell) => viewer.reaches(cell, self.sight_m),
                Audience::Near(cell) => viewer.reaches(cell, NEAR_M.min(self.sight_m)),
                Audience::InSightOfChunk(chunk) => viewer.reaches_chunk(chunk, self.sight_m),
            };
            if is_included {
                self.outgoing.extend_from_slice(&self.bytes[span.clone()]);
            }
        }
    }

    /// Tells a viewer the version of each part that has come into sight, whose edits it has not been hearing.
    fn gather_versions(&mut self, view: View, blocks: &Blocks) {
        if view.before == Some(view.now) {
            return;
        }
        let (min_x, max_x) = view.now.chunk_span(self.sight_m);
        for (chunk, hex, part) in blocks.parts(min_x, max_x) {
            let sees = |cell: Cell| cell.reaches_chunk(chunk, self.sight_m);
            if sees(view.now) && !view.before.is_some_and(sees) {
                ServerMessage::Version { hex, chunk, version: part.version }.write(&mut self.outgoing);
            }
        }
    }
}
