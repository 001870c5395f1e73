//! Turning a tick into frames, with interest management. Everything is encoded once; the viewers of one grid cell share one run of bytes,
//! and no work is done for a pair of viewer and entity.

mod anchors;
mod encoder;
mod pages;

use std::borrow::Cow;
use std::ops::Range;

use hexshard_protocol::FactionId;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{Message, ServerMessage, Tick, You};
use hexshard_world::{ChunkPos, Hex};

use crate::grid::{GridCell, NEAR_M};
use crate::io::border::ChunkEdits;
use crate::io::{ConnectionId, Frame};
use crate::table::Table;
use crate::world::{Blocks, EntityTable, Player, World};
use anchors::Anchors;
use encoder::{Encoder, Piece, Span, Viewer};
use pages::Pages;

/// Past this many edits at once, fetching the chunk again costs viewers less than hearing them.
const MAX_ANNOUNCED_EDITS: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Everyone,
    InSightOf(GridCell),
    Near(GridCell),
    InSightOfChunk(ChunkPos),
}

/// What a client's last frame was made for.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    cell: GridCell,
    /// Datagrams build on the keyframe before the latest, so they begin once the client has had two.
    takes_datagrams: bool,
    /// The one whose secrets it has been told.
    faction: Option<FactionId>,
}

/// The cell that a viewer looked from in the last tick, if any, and the one it looks from now.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct View {
    before: Option<GridCell>,
    now: GridCell,
    takes_datagrams: bool,
}

/// What a tick has for one viewer alone.
pub(crate) struct ViewerFrame<'a> {
    pub(crate) connection: ConnectionId,
    pub(crate) has_datagrams: bool,
    /// What opens a connection's first frame. It is empty for any other.
    pub(crate) welcome: Vec<u8>,
    pub(crate) you: You,
    /// It is emptied.
    pub(crate) outbox: &'a mut Vec<u8>,
}

/// What all viewers with one view are sent, as stretches of [`Outgoing`]'s lists.
#[derive(Clone)]
struct Shared {
    bytes: Span,
    secrets: Range<usize>,
    datagrams: Range<usize>,
}

/// Where a frame's parts lie in the outgoing bytes.
struct Finished {
    connection: ConnectionId,
    own: Span,
    shared: Span,
    is_datagram: bool,
}

#[derive(Default)]
pub(crate) struct Replication {
    sight_m: u32,
    tick: Tick,
    /// The `Tick` message that opens this tick's frames.
    heading: Vec<u8>,
    pages: Pages,
    anchors: Anchors,
    encoder: Encoder,
    announcements: Vec<(Audience, Piece)>,
    frames: Vec<Finished>,
    shared: Table<View, Shared>,
    outgoing: Outgoing,
}

#[derive(Default)]
struct Outgoing {
    bytes: Vec<u8>,
    /// Places among the encoder's secrets.
    secrets: Vec<usize>,
    /// Stretches of `bytes`, each the shared part of one datagram.
    datagrams: Vec<Span>,
}

impl Outgoing {
    fn add(&mut self, encoder: &Encoder, piece: &Piece) {
        self.bytes.extend_from_slice(&encoder.bytes[piece.span.clone()]);
        self.secrets.extend(piece.secrets.clone());
    }
}

impl Replication {
    pub(crate) fn new(sight_m: u32) -> Self {
        Self { sight_m, ..Self::default() }
    }

    pub(crate) fn set_audiences(&mut self, manifest: &Manifest) {
        self.encoder.set_audiences(manifest);
    }

    /// Queues encoded messages for the next frames.
    pub(crate) fn announce(&mut self, audience: Audience, frame: &[u8]) {
        self.announcements.push((audience, self.encoder.piece(|encoder| encoder.bytes.extend(frame))));
    }

    pub(crate) fn announce_version(&mut self, hex: Hex, chunk: ChunkPos, version: u64) {
        self.announce(
            Audience::InSightOfChunk(chunk),
            &ServerMessage::Version { hex, chunk, version }.to_frame(),
        );
    }

    pub(crate) fn announce_edits(&mut self, hex: Hex, edits: &ChunkEdits) {
        let ChunkEdits { chunk, version, ref cells } = *edits;
        if cells.len() > MAX_ANNOUNCED_EDITS {
            return self.announce_version(hex, chunk, edits.last_version());
        }
        let cells = Cow::Owned(cells.iter().map(|&(cell, block)| (cell.index(), block)).collect());
        self.announce(
            Audience::InSightOfChunk(chunk),
            &ServerMessage::Edits { hex, chunk, version, cells }.to_frame(),
        );
    }

    /// The queued messages about chunks in sight.
    pub(crate) fn block_updates(&self, Viewpoint { cell: viewer, .. }: Viewpoint) -> Vec<u8> {
        let mut frame = Vec::new();
        for (audience, piece) in &self.announcements {
            if matches!(*audience, Audience::InSightOfChunk(chunk) if viewer.reaches_chunk(chunk, self.sight_m))
            {
                frame.extend_from_slice(&self.encoder.bytes[piece.span.clone()]);
            }
        }
        frame
    }

    pub(crate) fn begin_frames(&mut self, tick: Tick, entities: &EntityTable, has_datagrams: bool) {
        self.discard_frames();
        self.tick = tick;
        self.heading.clear();
        ServerMessage::Tick(tick).write(&mut self.heading);
        self.pages.begin_tick(entities);
        self.anchors.begin_tick(tick, has_datagrams.then_some(&self.pages));
        if tick.is_key {
            self.pages.key(entities, tick.key_age, &mut self.encoder);
        }
        for (id, entity) in entities.active() {
            if let Some(entity) = entity.appearance()
                && let Some(changes) = entity.changes()
                && let Some(cell) = self.pages.cell_of(id)
            {
                let piece = self.encoder.piece(|encoder| encoder.describe(entity, &changes));
                self.announcements.push((Audience::InSightOf(cell), piece));
            }
        }
    }

    /// For a viewer who has changed faction: what they may now know of all in sight, and what no longer.
    fn retell_secrets(
        &mut self,
        viewer: Viewer,
        from: GridCell,
        entities: &EntityTable,
        frame: &mut Vec<u8>,
    ) {
        let in_sight = self.pages.cells.iter().filter(|&(&cell, _)| from.reaches(cell, self.sight_m));
        let seen =
            in_sight.flat_map(|(_, listing)| listing.entities()).filter_map(|id| entities.appearance(id));
        let piece =
            self.encoder.piece(|encoder| seen.for_each(|it| encoder.add_secrets(it, it.description(), true)));
        self.encoder.secrets[piece.secrets].iter().for_each(|secret| frame.extend(secret.for_viewer(viewer)));
    }

    /// `last` is what this gave for the client in the tick before.
    pub(crate) fn add_frames(
        &mut self,
        world: &World,
        player: &Player,
        last: Option<Viewpoint>,
        own: ViewerFrame<'_>,
    ) -> Viewpoint {
        let (entities, is_key) = (world.entities(), self.tick.is_key);
        // A view moves only with the keyframes, when the pages change too.
        let cell =
            last.filter(|_| !is_key).map_or_else(|| GridCell::at(own.you.body.position), |last| last.cell);
        let takes_datagrams = last.is_some_and(|last| last.takes_datagrams || is_key && own.has_datagrams);
        let (player_id, faction) = (player.hold().player_id, player.faction());
        let (viewer, view) = (
            Viewer { player_id, faction },
            View { before: last.map(|it| it.cell), now: cell, takes_datagrams },
        );
        if last.is_some_and(|last| last.faction != faction) {
            self.retell_secrets(viewer, cell, entities, own.outbox);
        }
        let shared =
            self.shared.get(&view).cloned().unwrap_or_else(|| self.gather(view, entities, world.blocks()));
        self.assemble(viewer, view, shared, own);
        Viewpoint { cell, takes_datagrams, faction }
    }

    fn assemble(
        &mut self,
        viewer: Viewer,
        view: View,
        shared: Shared,
        ViewerFrame { connection, welcome, you, outbox, .. }: ViewerFrame<'_>,
    ) {
        let Outgoing { bytes, secrets, datagrams } = &mut self.outgoing;
        if view.takes_datagrams {
            let start = bytes.len();
            ServerMessage::Tick(self.anchors.tick()).write(bytes);
            ServerMessage::You(you).write(bytes);
            let finished = |shared: &Span| Finished {
                connection,
                own: start..bytes.len(),
                shared: shared.clone(),
                is_datagram: true,
            };
            self.frames.extend(datagrams[shared.datagrams].iter().map(finished));
            if !self.tick.is_key && outbox.is_empty() && shared.bytes.is_empty() {
                return;
            }
        }
        let start = bytes.len();
        bytes.extend_from_slice(&welcome);
        bytes.extend_from_slice(&self.heading);
        ServerMessage::You(you).write(bytes);
        bytes.append(outbox);
        for &secret in &secrets[shared.secrets] {
            bytes.extend_from_slice(self.encoder.secrets[secret].for_viewer(viewer));
        }
        self.frames.push(Finished {
            connection,
            own: start..bytes.len(),
            shared: shared.bytes,
            is_datagram: false,
        });
    }

    pub(crate) fn end_frames(&mut self) {
        self.encoder.clear();
        self.announcements.clear();
    }

    pub(crate) fn discard_frames(&mut self) {
        self.frames.clear();
        self.shared.clear();
        self.outgoing.bytes.clear();
        self.outgoing.secrets.clear();
        self.outgoing.datagrams.clear();
    }

    pub(crate) fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.frames.iter().map(|Finished { connection, own, shared, is_datagram }| Frame {
            connection: *connection,
            is_datagram: *is_datagram,
            own: &self.outgoing.bytes[own.clone()],
            shared: &self.outgoing.bytes[shared.clone()],
        })
    }

    fn gather(&mut self, view: View, entities: &EntityTable, blocks: &Blocks) -> Shared {
        let (start, first_secret) = (self.outgoing.bytes.len(), self.outgoing.secrets.len());
        self.gather_pages(view, entities);
        self.gather_announcements(view.now);
        self.gather_versions(view, blocks);
        let Outgoing { bytes: out, secrets, datagrams } = &mut self.outgoing;
        let (bytes, first_datagram) = (start..out.len(), datagrams.len());
        if view.takes_datagrams {
            self.anchors.pack(view.now, NEAR_M.min(self.sight_m), &self.pages, entities, out, datagrams);
        }
        let shared = Shared {
            bytes,
            secrets: first_secret..secrets.len(),
            datagrams: first_datagram..datagrams.len(),
        };
        self.shared.insert(view, shared.clone());
        shared
    }

    fn gather_pages(&mut self, view: View, entities: &EntityTable) {
        let Self { sight_m, tick, encoder, outgoing, .. } = self;
        let saw = |cell| view.before.is_some_and(|before| before.reaches(cell, *sight_m));
        // Between keys, a view that has not moved has only motion to hear of.
        let has_moved = view.before != Some(view.now);
        let range_m = if tick.is_key || has_moved { *sight_m } else { NEAR_M.min(*sight_m) };
        let (now, before) = (view.now.span(range_m), view.before.unwrap_or(view.now).span(range_m));
        for (&cell, listing) in self.pages.cells.range_mut(now.0.min(before.0)..=now.1.max(before.1)) {
            let is_in_range = view.now.reaches(cell, range_m);
            let was_in_range = if has_moved { saw(cell) } else { is_in_range };
            match (was_in_range, is_in_range) {
                (false, false) => continue,
                (true, false) => {
                    listing.forget(&mut outgoing.bytes);
                    continue;
                }
                (false, true) => {
                    let snapshot = listing.snapshot(entities, encoder);
                    outgoing.add(encoder, &snapshot);
                }
                (true, true) => {
                    for (_, piece) in listing.introductions.iter().filter(|(from, _)| !from.is_some_and(saw))
                    {
                        outgoing.add(encoder, piece);
                    }
                    outgoing.bytes.extend_from_slice(&encoder.bytes[listing.key.clone()]);
                }
            }
            if !tick.is_key && !view.takes_datagrams && view.now.reaches(cell, NEAR_M) {
                let motion = listing.motion(&self.pages.awake, entities, tick.key_age, &mut encoder.bytes);
                outgoing.bytes.extend_from_slice(&encoder.bytes[motion]);
            }
        }
    }

    pub(crate) fn includes(&self, audience: Audience, viewer: GridCell) -> bool {
        match audience {
            Audience::Everyone => true,
            Audience::InSightOf(cell) => viewer.reaches(cell, self.sight_m),
            Audience::Near(cell) => viewer.reaches(cell, NEAR_M.min(self.sight_m)),
            Audience::InSightOfChunk(chunk) => viewer.reaches_chunk(chunk, self.sight_m),
        }
    }

    fn gather_announcements(&mut self, viewer: GridCell) {
        for (audience, piece) in &self.announcements {
            if self.includes(*audience, viewer) {
                self.outgoing.add(&self.encoder, piece);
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
            let sees = |cell: GridCell| cell.reaches_chunk(chunk, self.sight_m);
            if sees(view.now) && !view.before.is_some_and(sees) {
                ServerMessage::Version { hex, chunk, version: part.version }.write(&mut self.outgoing.bytes);
            }
        }
    }
}
