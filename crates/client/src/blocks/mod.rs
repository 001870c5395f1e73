//! The blocks around the player: a sphere of chunks, fetched nearest first and kept current by live edits.

mod guesses;
mod slot;
mod stream;

use std::collections::BTreeMap;
use std::time::Duration;

use guesses::Guesses;
use hexshard_protocol::api::ServedChunk;
use hexshard_protocol::{Code, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex};
use slot::{Edit, Slot, State};
pub use stream::ChunkStream;

use crate::event::Event;
use crate::io::{Action, CallId, Failure, Outbox};
use crate::requests::RequestId;

const MAX_VIEW_DISTANCE_M: u32 = 384;
/// From a chunk's centre to its corners. The sphere is wider by this, as it is measured between centres.
const HALF_DIAGONAL_M: i64 = 28;
/// Chunks stay this far beyond the sphere, so that walking to and fro fetches nothing.
const KEEP_MARGIN_M: i64 = 32;
const CHUNKS_PER_FETCH: usize = 32;
const MAX_FETCHES: usize = 2;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
/// How long forbidden chunks are left alone. They become visible as the player comes nearer.
const HORIZON_LIFE: Duration = Duration::from_secs(5);

/// A world without free travel forbids far chunks, and one of them fails its whole fetch. So each such failure
/// draws the sphere in a little, until the rest get through.
#[derive(Clone, Copy)]
struct Horizon {
    squared_distance_m: i64,
    until: Duration,
}

struct Fetch {
    call: CallId,
    chunks: Vec<ChunkPos>,
    started_at: Duration,
}

#[derive(Default)]
pub(crate) struct Blocks {
    radius_m: Option<i64>,
    centre: Option<ChunkPos>,
    slots: BTreeMap<ChunkPos, Slot>,
    fetches: Vec<Fetch>,
    /// When it is next worth looking for chunks to fetch.
    plan_at: Option<Duration>,
    horizon: Option<Horizon>,
    guesses: Guesses,
}

fn squared_distance_m(a: ChunkPos, b: ChunkPos) -> i64 {
    [a.x - b.x, a.y - b.y, a.z - b.z].iter().map(|&chunks| (i64::from(chunks) * 32).pow(2)).sum()
}

fn stored(slots: &BTreeMap<ChunkPos, Slot>, cell: BlockPos) -> Option<Block> {
    Some(slots.get(&cell.chunk())?.chunk.as_ref()?.get(cell))
}

impl Blocks {
    pub(crate) fn new(view_distance_m: Option<u32>) -> Self {
        let radius =
            |metres: u32| i64::from(metres.min(MAX_VIEW_DISTANCE_M)).max(HALF_DIAGONAL_M) + HALF_DIAGONAL_M;
        Self { radius_m: view_distance_m.map(radius), ..Self::default() }
    }

    pub(crate) fn get(&self, cell: BlockPos) -> Option<Block> {
        stored(&self.slots, cell).map(|block| self.guesses.get(cell).unwrap_or(block))
    }

    pub(crate) fn chunk(&self, at: ChunkPos) -> Option<&Chunk> {
        self.slots.get(&at)?.chunk.as_deref()
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = (ChunkPos, &Chunk)> {
        self.slots.iter().filter_map(|(&at, slot)| Some((at, slot.chunk.as_deref()?)))
    }

    pub(crate) fn guesses(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.guesses.all()
    }

    pub(crate) fn outstanding(&self) -> usize {
        self.slots
            .iter()
            .filter(|&(&at, slot)| slot.state != State::Current && self.is_within_horizon(at))
            .count()
    }

    fn is_within_horizon(&self, at: ChunkPos) -> bool {
        let limit = self.centre.zip(self.horizon);
        limit.is_none_or(|(centre, horizon)| squared_distance_m(at, centre) < horizon.squared_distance_m)
    }

    pub(crate) fn centre_on(&mut self, centre: ChunkPos, out: &mut Outbox) {
        let Some(radius_m) = self.radius_m.filter(|_| self.centre != Some(centre)) else { return };
        (self.centre, self.plan_at) = (Some(centre), Some(Duration::ZERO));
        let is_within = |at: ChunkPos, metres: i64| squared_distance_m(at, centre) <= metres.pow(2);
        let far = self.slots.extract_if(.., |&at, _| !is_within(at, radius_m + KEEP_MARGIN_M));
        far.filter(|(_, slot)| slot.chunk.is_some()).for_each(|(at, _)| out.tell(Event::ChunkUnloaded(at)));
        // A reply for a chunk that was dropped meanwhile would lack the edits that were ignored since.
        self.fetches.iter_mut().for_each(|fetch| fetch.chunks.retain(|at| self.slots.contains_key(at)));

        let reach = (radius_m / 32) as i32;
        let around = |middle: i32| middle - reach..=middle + reach;
        for x in around(centre.x) {
            for y in around(centre.y) {
                let row = around(centre.z).map(|z| ChunkPos::new(x, y, z));
                for at in row.filter(|&at| is_within(at, radius_m) && at.is_in_range()) {
                    self.slots.entry(at).or_default();
                }
            }
        }
    }

    /// Times out, retries and starts fetches, and drops guesses that have served their purpose.
    pub(crate) fn maintain(&mut self, now: Duration, zone: ZoneId, out: &mut Outbox) {
        for cell in self.guesses.settle(now, |cell| stored(&self.slots, cell)) {
            self.tell_changed(cell, out);
        }
        if let Some(late) = self.fetches.iter().find(|fetch| now >= fetch.started_at + FETCH_TIMEOUT) {
            self.receive(now, late.call, Ok(Vec::new()), out);
        }
        if self.horizon.take_if(|horizon| now >= horizon.until).is_some() {
            self.plan_at = Some(now);
        }
        if self.fetches.len() < MAX_FETCHES && self.plan_at.is_some_and(|at| at <= now) {
            self.start_fetches(now, zone, out);
        }
    }

    fn start_fetches(&mut self, now: Duration, zone: ZoneId, out: &mut Outbox) {
        let Some(centre) = self.centre else { return };
        let mut due = Vec::new();
        self.plan_at = None;
        for (&at, slot) in &self.slots {
            match slot.state {
                State::Waiting { until } if until > now => {
                    self.plan_at = Some(self.plan_at.map_or(until, |earliest| earliest.min(until)));
                }
                State::Wanted | State::Waiting { .. } if self.is_within_horizon(at) => due.push(at),
                _ => {}
            }
        }
        due.sort_by_key(|&at| squared_distance_m(at, centre));
        for chunks in due.chunks(CHUNKS_PER_FETCH).take(MAX_FETCHES - self.fetches.len()) {
            for &at in chunks {
                self.slots.entry(at).or_default().state = State::Fetching;
            }
            let call = out.new_call();
            self.fetches.push(Fetch { call, chunks: chunks.to_vec(), started_at: now });
            out.actions.push_back(Action::FetchChunks { call, zone, chunks: chunks.to_vec() });
        }
    }

    /// Whatever was asked for and is not in the answer is tried again later. Returns how many chunks
    /// could not be decoded.
    pub(crate) fn receive(
        &mut self,
        now: Duration,
        call: CallId,
        answer: Result<Vec<ServedChunk>, Failure>,
        out: &mut Outbox,
    ) -> u64 {
        let Some(index) = self.fetches.iter().position(|fetch| fetch.call == call) else { return 0 };
        self.plan_at = Some(Duration::ZERO);
        let mut malformed = 0;
        let asked = self.fetches.remove(index).chunks;
        if matches!(&answer, Err(Failure::Refused(refusal)) if refusal.code == Code::Forbidden) {
            self.stop_short_of(now, &asked);
        }
        let mut served = answer.unwrap_or_default();
        for at in asked {
            let slot = self.slots.entry(at).or_default();
            let found = served.iter_mut().find(|chunk| chunk.position == at);
            match found.map(|found| (Chunk::decode(&found.data), std::mem::take(&mut found.versions))) {
                Some((Ok(chunk), versions)) => {
                    slot.load(now, chunk, versions);
                    out.tell(Event::ChunkChanged(at));
                }
                unusable => {
                    malformed += u64::from(unusable.is_some());
                    slot.fail(now);
                }
            }
        }
        malformed
    }

    fn stop_short_of(&mut self, now: Duration, forbidden: &[ChunkPos]) {
        let Some(centre) = self.centre else { return };
        let farthest = forbidden.iter().max_by_key(|&&at| squared_distance_m(at, centre));
        if let Some(&at) = farthest.filter(|&&at| self.is_within_horizon(at)) {
            let squared_distance_m = squared_distance_m(at, centre);
            self.horizon = Some(Horizon { squared_distance_m, until: now + HORIZON_LIFE });
        }
    }

    /// Edits outside the sphere need no keeping: they are committed, so any later fetch has them.
    pub(crate) fn edit(
        &mut self,
        hex: Hex,
        at: ChunkPos,
        first: u64,
        cells: &[(u16, Block)],
        out: &mut Outbox,
    ) {
        let Some(slot) = self.slots.get_mut(&at) else { return };
        let mut has_changed = false;
        for (&(index, block), version) in cells.iter().zip(first..=u64::MAX) {
            let cell = at.cell_at(index);
            has_changed |= slot.edit(Edit { hex, version, cell, block });
            if version <= slot.version(hex) {
                self.guesses.echo(cell, block);
            }
        }
        if slot.state == State::Wanted {
            self.plan_at = Some(Duration::ZERO);
        }
        if has_changed {
            out.tell(Event::ChunkChanged(at));
        }
    }

    pub(crate) fn announce(&mut self, hex: Hex, at: ChunkPos, version: u64) {
        let Some(slot) = self.slots.get_mut(&at) else { return };
        slot.announce(hex, version);
        // A copy that is ahead of the server may date from before a restore.
        if version < slot.version(hex) {
            slot.distrust();
        }
        if slot.state == State::Wanted {
            self.plan_at = Some(Duration::ZERO);
        }
    }

    pub(crate) fn clear(&mut self, out: &mut Outbox) {
        self.chunks().for_each(|(at, _)| out.tell(Event::ChunkUnloaded(at)));
        *self = Self { radius_m: self.radius_m, ..Self::default() };
    }

    pub(crate) fn rejoined(&mut self) {
        self.slots.values_mut().for_each(Slot::forget_announcements);
    }

    /// Shows an edit at once, unless it is plain that the server will refuse it.
    pub(crate) fn guess(&mut self, request: RequestId, cell: BlockPos, block: Block, out: &mut Outbox) {
        if self.get(cell).is_some_and(|there| there.is_solid() != block.is_solid()) {
            self.guesses.add(request, cell, block);
            self.tell_changed(cell, out);
        }
    }

    pub(crate) fn accept(&mut self, now: Duration, request: RequestId) {
        self.guesses.accept(now, request);
    }

    pub(crate) fn refuse(&mut self, request: RequestId, out: &mut Outbox) {
        if let Some(cell) = self.guesses.refuse(request) {
            self.tell_changed(cell, out);
        }
    }

    fn tell_changed(&self, cell: BlockPos, out: &mut Outbox) {
        if self.chunk(cell.chunk()).is_some() {
            out.tell(Event::ChunkChanged(cell.chunk()));
        }
    }
}
