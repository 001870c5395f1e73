//! A zone's whole state, and the few helpers that every subject uses.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use hexshard_physics::Physics;
use hexshard_protocol::api::{Hold, Loaded, Peer};
use hexshard_protocol::{Code, EntityId, Epoch, ItemId, PlayerId, Refusal, ZoneId};
use hexshard_world::{Chunk, ChunkError, ChunkPos, Direction, Fence};

use crate::blocks::{Blocks, Part};
use crate::entities::Entities;
use crate::io::border::Ask;
use crate::io::{Call, ConnectionId, Output};
use crate::pace::Pace;
use crate::place::{HexPlace, Place};
use crate::replication::Replication;
use crate::scheduler::Scheduler;
use crate::settings::{STEP, ZoneSettings};
use crate::state::calls::{Calls, Errand};
use crate::state::claims::Claims;
use crate::state::commits::Commits;
use crate::state::connection::Connection;
use crate::state::game::Play;
use crate::state::neighbour::Neighbour;
use crate::state::player::Player;
use crate::state::tasks::Task;

/// Once a commit has waited this long, new durable work is refused rather than queued.
const MAX_COMMIT_WAIT: Duration = Duration::from_secs(5);

pub(crate) fn storage_away() -> Refusal {
    Refusal::new(Code::Unavailable, "the world's storage is out of reach for now: try again shortly")
}

#[derive(Debug, thiserror::Error)]
#[error("chunk {}, {}, {} of zone {zone_id} cannot be read: {source}", chunk.x, chunk.y, chunk.z)]
pub struct LoadError {
    zone_id: ZoneId,
    chunk: ChunkPos,
    source: ChunkError,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Running,
    /// Bodies stand still and nothing new is begun, so that what is saved is what clients last saw.
    Draining,
    Stopped,
}

/// The server of one zone.
pub struct Zone {
    pub(crate) settings: ZoneSettings,
    pub(crate) identity: Peer,
    pub(crate) node_name: String,
    pub(crate) place: Place,

    pub(crate) now: Duration,
    pub(crate) ticked_at: Duration,
    pub(crate) pace: Pace,
    pub(crate) phase: Phase,
    pub(crate) has_lease: bool,
    pub(crate) needed_at: Duration,
    /// The earliest time to deregister. `None` while that call is under way.
    pub(crate) deregister_at: Option<Duration>,
    pub(crate) sync_at: Duration,
    pub(crate) is_syncing: bool,
    pub(crate) checkpoint_at: Duration,

    pub(crate) players: BTreeMap<PlayerId, Player>,
    pub(crate) connections: BTreeMap<ConnectionId, Connection>,
    pub(crate) with_datagrams: BTreeSet<ConnectionId>,
    /// The last epoch at which each recent player was held here, and until when to remember it. It stops a
    /// late answer from bringing back someone who has left.
    pub(crate) departed: BTreeMap<PlayerId, (Epoch, Duration)>,
    /// The crossing tokens that have been shown, and until when to remember each.
    pub(crate) used_tokens: BTreeMap<String, Duration>,
    pub(crate) entities: Entities,
    /// `None` at the world's rim.
    pub(crate) neighbours: [Option<Neighbour>; 6],
    /// Since when the first of each group has stood past an edge, waiting for the rest.
    pub(crate) groups_waiting: BTreeMap<(Direction, u32), Duration>,

    pub(crate) blocks: Blocks,
    pub(crate) block_count: u64,
    pub(crate) block_limit: u64,
    /// The last log entry followed, and the last that a load included, whose edits need no following.
    pub(crate) log_head: u64,
    pub(crate) loaded_head: u64,
    pub(crate) is_reloading: bool,
    pub(crate) claims: Claims,
    /// Neighbours' requests that are being committed, with the latest attempt of each.
    pub(crate) guest_deeds: BTreeMap<Ask, u32>,

    pub(crate) play: Play,
    pub(crate) scheduler: Scheduler<Task>,
    pub(crate) physics: Physics,
    /// The vehicles that were steered in the last tick.
    pub(crate) driven: Vec<EntityId>,
    /// The things whose crossing has committed, which leave after the tick's frames.
    pub(crate) crossed_things: Vec<EntityId>,

    pub(crate) calls: Calls,
    pub(crate) commits: Commits,
    pub(crate) replication: Replication,
    pub(crate) outputs: VecDeque<Output>,
}

impl Zone {
    /// Starts from what control loaded for the server `identity`. Every `now` is the time since one fixed
    /// instant of the host's choice.
    pub fn new(
        settings: ZoneSettings,
        identity: Peer,
        node_name: String,
        loaded: Loaded,
        now: Duration,
    ) -> Result<Self, LoadError> {
        let Loaded { zone_id, space, block_count, block_limit, log_head, chunks, records, .. } = loaded;
        let (place, hex) = (Place::new(zone_id, space), zone_id.part());
        let mut blocks = Blocks::new(place.terrain().clone());
        for stored in chunks {
            let chunk = stored.position;
            let edits =
                Chunk::decode(&stored.edits).map_err(|source| LoadError { zone_id, chunk, source })?;
            blocks.replace_part(chunk, hex, Part { version: stored.version, edits: Some(edits) });
        }
        let neighbours = Direction::ALL.map(|edge| hex.neighbour(edge)).map(|hex| {
            let HexPlace { world, grid, rings, .. } = place.as_hex()?;
            (hex.ring() <= rings.into()).then(|| Neighbour {
                zone_id: ZoneId::Hex(world, hex),
                fence: Fence::new(grid, hex),
                epoch: Epoch::default(),
                sent: 0,
                heard: 0,
                is_wanted: false,
                wake_at: Some(now),
                link: None,
            })
        });
        Ok(Self {
            identity,
            node_name,

            now,
            ticked_at: now,
            pace: Pace::new(settings.tick),
            phase: Phase::Running,
            has_lease: true,
            needed_at: now,
            deregister_at: Some(now),
            sync_at: now,
            is_syncing: false,
            checkpoint_at: now,
            physics: Physics::new(place.centre(), STEP),
            scheduler: Scheduler::new(settings.script_time_per_tick),
            settings,
            players: BTreeMap::new(),
            connections: BTreeMap::new(),
            with_datagrams: BTreeSet::new(),
            departed: BTreeMap::new(),
            used_tokens: BTreeMap::new(),
            entities: Entities::default(),
            neighbours,
            groups_waiting: BTreeMap::new(),
            blocks,
            block_count,
            block_limit,
            log_head,
            loaded_head: log_head,
            is_reloading: false,
            claims: Claims::default(),
            guest_deeds: BTreeMap::new(),
            play: Play::new(records, now),
            driven: Vec::new(),
            crossed_things: Vec::new(),
            calls: Calls::default(),
            commits: Commits::default(),
            replication: Replication::new(place.sight_m()),
            place,
            outputs: VecDeque::new(),
        })
    }

    pub(crate) fn call(&mut self, errand: Errand, call: Call) {
        let id = self.calls.begin(errand, self.now);
        self.outputs.push_back(Output::Call { id, call });
    }

    /// The player, unless they have left or come back since.
    pub(crate) fn holder_of(&mut self, hold: Hold) -> Option<&mut Player> {
        self.players.get_mut(&hold.player_id).filter(|player| player.hold == hold)
    }

    pub(crate) fn players_where(&self, test: impl Fn(&Player) -> bool) -> Vec<Hold> {
        self.players.values().filter(|player| test(player)).map(|player| player.hold).collect()
    }

    pub(crate) fn item_name(&self, item: ItemId) -> String {
        self.play.manifest.item_name(item).map_or_else(|| format!("of item {}", item.0), Into::into)
    }

    pub(crate) fn can_commit(&self) -> bool {
        self.has_lease && self.commits.waited(self.now).is_none_or(|waited| waited < MAX_COMMIT_WAIT)
    }
}
