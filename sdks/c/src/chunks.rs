//! The blocks around a player of an engine's own server: chunks over HTTP, and live edits by way of the engine.

use std::mem::MaybeUninit;
use std::time::Instant;

use hexshard_client::{Action, CallId, ChunkStream, Event as StreamEvent, Failure};
use hexshard_protocol::api::ServedChunk;

use crate::account::{HsAccount, LoggingIn, create_from};
use crate::boundary::{Fault, FfiResult, Guarded, HsResult, bad, destroy, give, given};
use crate::event::{Event, HsEvent, HsEventKind};
use crate::space::{HsCell, HsChunk, write_chunk};
use crate::text::{HsText, Texts};
use crate::worker::Tasks;

/// A sphere of chunks, fetched nearest first. Its events are `CHUNK_CHANGED` and `CHUNK_UNLOADED`.
pub struct HsChunks(Guarded<State>);

struct State {
    stream: ChunkStream,
    login: LoggingIn,
    fetches: Tasks<(CallId, Result<Vec<ServedChunk>, Failure>)>,
    started: Instant,
    texts: Texts,
}

fn with(chunks: Option<&mut HsChunks>, work: impl FnOnce(&mut State) -> FfiResult) -> HsResult {
    Guarded::call(chunks.map(|chunks| &mut chunks.0), work)
}

/// `view_distance` is in metres, and counts up to 384.
#[unsafe(no_mangle)]
pub extern "C" fn hs_chunks_create(
    account: Option<&mut HsAccount>,
    zone_id: HsText,
    view_distance: u32,
    chunks: Option<&mut MaybeUninit<*mut HsChunks>>,
) -> HsResult {
    create_from(account, chunks, |login, worker| {
        let stream = ChunkStream::new(zone_id.parsed("zone_id")?, view_distance);
        let (fetches, started, texts) = (Tasks::new(worker), Instant::now(), Texts::default());
        Ok(HsChunks(Guarded::new(State { stream, login, fetches, started, texts })))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_chunks_destroy(chunks: Option<Box<HsChunks>>) {
    destroy(chunks);
}

/// Moves the sphere to the cell that the player is in.
#[unsafe(no_mangle)]
pub extern "C" fn hs_chunks_follow(chunks: Option<&mut HsChunks>, cell: HsCell) -> HsResult {
    with(chunks, |state| cell.to_cell().map(|cell| state.stream.centre_on(cell.chunk())))
}

/// Takes what `hs_server_chunk_news` gave on the server. News may be lost, repeated or out of order: the
/// latest is enough. That of a chunk outside the sphere is dropped, so hand it in again once the chunk loads.
///
/// # Safety
/// `news` points to `length` bytes, or `length` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hs_chunks_hear(
    chunks: Option<&mut HsChunks>,
    news: *const u8,
    length: usize,
) -> HsResult {
    with(chunks, |state| {
        if length == 0 {
            return Ok(());
        }
        given((!news.is_null()).then_some(()), "news")?;
        // SAFETY: the caller promises as much.
        let news = unsafe { std::slice::from_raw_parts(news, length) };
        state.stream.handle_frame(news).map_err(|error| bad("news", error))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_chunks_poll(
    chunks: Option<&mut HsChunks>,
    event: Option<&mut MaybeUninit<HsEvent>>,
) -> HsResult {
    with(chunks, |state| give(event, || Ok(state.poll().ok_or(Fault::Nothing)?.export(&mut state.texts))))
}

/// `HS_RESULT_NONE` unless the chunk is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn hs_chunks_read(
    chunks: Option<&mut HsChunks>,
    at: HsCell,
    chunk: Option<&mut MaybeUninit<HsChunk>>,
) -> HsResult {
    with(chunks, |state| {
        write_chunk(given(chunk, "chunk")?, state.stream.chunk(at.to_chunk()?).ok_or(Fault::Nothing)?);
        Ok(())
    })
}

impl State {
    fn poll(&mut self) -> Option<Event> {
        let now = self.started.elapsed();
        while let Some((call, answer)) = self.fetches.poll() {
            self.stream.handle_chunks(now, call, answer);
        }
        self.stream.handle_time(now);
        while let Some(Action::FetchChunks { call, zone, chunks }) = self.stream.poll_action() {
            let login = self.login.clone();
            self.fetches
                .spawn(async move { (call, async { login.await?.chunks(zone, &chunks).await }.await) });
        }
        std::iter::from_fn(|| self.stream.poll_event()).find_map(|event| match event {
            StreamEvent::ChunkChanged(at) => Some(Event::at(HsEventKind::ChunkChanged, at)),
            StreamEvent::ChunkUnloaded(at) => Some(Event::at(HsEventKind::ChunkUnloaded, at)),
            _ => None,
        })
    }
}
