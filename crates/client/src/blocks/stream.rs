//! The sphere of chunks by itself, for the client of an engine whose own server carries the live edits.

use std::time::Duration;

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::ServedChunk;
use hexshard_protocol::wire::{ServerMessage, WireError, read_frame};
use hexshard_world::{Chunk, ChunkPos};

use super::Blocks;
use crate::event::Event;
use crate::io::{Action, CallId, Failure, Outbox};

/// It has no IO, like a [`crate::Session`]. Its only action is [`Action::FetchChunks`], and its only events
/// are [`Event::ChunkChanged`] and [`Event::ChunkUnloaded`].
pub struct ChunkStream {
    zone: ZoneId,
    blocks: Blocks,
    out: Outbox,
}

impl ChunkStream {
    pub fn new(zone: ZoneId, view_distance_m: u32) -> Self {
        Self { zone, blocks: Blocks::new(Some(view_distance_m)), out: Outbox::default() }
    }

    pub fn centre_on(&mut self, centre: ChunkPos) {
        self.blocks.centre_on(centre, &mut self.out);
    }

    /// Starts, times out and retries fetches. Call it often.
    pub fn handle_time(&mut self, now: Duration) {
        self.blocks.maintain(now, self.zone, &mut self.out);
    }

    pub fn handle_chunks(&mut self, now: Duration, call: CallId, answer: Result<Vec<ServedChunk>, Failure>) {
        self.blocks.receive(now, call, answer, &mut self.out);
    }

    /// Takes the `Edits` of a frame. Known ones are skipped, and a gap has the chunk fetched again. A
    /// `Version` does that only if it is ahead of the copy, since engines deliver old news late.
    pub fn handle_frame(&mut self, frame: &[u8]) -> Result<(), WireError> {
        for message in read_frame(frame) {
            match message? {
                ServerMessage::Edits { hex, chunk, version, cells } => {
                    self.blocks.edit(hex, chunk, version, &cells, &mut self.out);
                }
                ServerMessage::Version { hex, chunk, version }
                    if self.blocks.slots.get(&chunk).is_some_and(|slot| slot.version(hex) < version) =>
                {
                    self.blocks.announce(hex, chunk, version);
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn poll_action(&mut self) -> Option<Action> {
        self.out.actions.pop_front()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.out.events.pop_front()
    }

    pub fn chunk(&self, at: ChunkPos) -> Option<&Chunk> {
        self.blocks.chunk(at)
    }
}
