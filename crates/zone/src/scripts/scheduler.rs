//! Sharing a zone's script time between its players, timers and mail.
//!
//! The zone has a budget for each tick, and each player a share of that. Work runs at once while there is time and
//! nobody waits. Otherwise its payer joins a round-robin queue, in which a turn lasts one time slice. A hook cannot
//! be paused, so time that is overspent is taken from the following ticks.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::Direction;

use crate::attack::{Hit, Impact};
use crate::io::border::CheckedRequest;
use crate::origin::GameEvent;
use crate::rules::DamageCause;
use crate::world::DataKey;

/// Long enough for many ordinary hooks, so that they do not each wait for a slow one.
const TIME_SLICE: Duration = Duration::from_millis(1);
/// A player earns one part in this many of each tick's budget.
const PLAYER_SHARES: u32 = 8;
/// The ticks' earnings that a player may spend at once.
const BURST_TICKS: u32 = 16;
/// As many as a player's requests that may wait. Further swings are lost.
const MAX_WAITING_SWINGS: usize = 128;
/// A few blasts in a crowd make many hits at once.
const MAX_WAITING_HITS: usize = 8192;

/// Work that runs hooks, and so may have to wait for script time.
pub(crate) enum Task {
    Event(GameEvent),
    Hit(Hit),
    Impact(Box<Impact>),
    /// A request of a neighbour's player, with the edge that it came over.
    GuestRequest(Direction, CheckedRequest),
    /// Looks again for the payer's timers, letters, crossings and the like, which wait where they are.
    Poll,
}

/// Nothing else runs until these have.
pub(crate) enum UrgentTask {
    /// Brings data up to the game's version.
    Migrate(DataKey),
    Wake,
}

/// Whose time a hook takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Payer {
    Player(PlayerId),
    Timers,
    Mail,
    /// For hooks that are nobody else's, such as `tick`.
    Zone,
}

impl From<EntityId> for Payer {
    fn from(entity: EntityId) -> Self {
        entity.player().map_or(Self::Zone, Self::Player)
    }
}

struct Turn {
    payer: Payer,
    used: Duration,
    /// The payer had more to do when its time was up.
    is_cut_short: bool,
}

pub(crate) struct Scheduler {
    per_tick: Duration,
    /// Spent and not yet earned back: by the whole zone, and by each player.
    used: Duration,
    used_by: BTreeMap<PlayerId, Duration>,
    urgent: VecDeque<UrgentTask>,
    /// Each payer that waits, with its tasks. It is also in `queue` or `held_back`, or has the turn.
    waiting: BTreeMap<Payer, VecDeque<Task>>,
    queue: VecDeque<Payer>,
    /// Players who have spent their share.
    held_back: Vec<Payer>,
    turn: Option<Turn>,
    /// Events that wait for new rules, each until a deadline.
    postponed: Vec<(Duration, GameEvent)>,
}

impl Scheduler {
    pub(super) fn new(per_tick: Duration) -> Self {
        let (used, used_by, urgent, waiting, queue, held_back, turn, postponed) = Default::default();
        Self { per_tick, used, used_by, urgent, waiting, queue, held_back, turn, postponed }
    }

    fn player_share(&self) -> Duration {
        self.per_tick / PLAYER_SHARES
    }

    fn has_overspent(&self, payer: Payer) -> bool {
        let Payer::Player(player) = payer else { return false };
        self.used_by.get(&player).is_some_and(|&used| used >= self.player_share() * BURST_TICKS)
    }

    fn has_time(&self) -> bool {
        self.used < self.per_tick
    }

    /// Whether one more of the payer's hooks may run now.
    pub(crate) fn may_run(&self, payer: Payer) -> bool {
        let is_next = match &self.turn {
            Some(turn) => turn.payer == payer && turn.used < TIME_SLICE,
            None => self.queue.is_empty() && !self.waiting.contains_key(&payer),
        };
        is_next && self.urgent.is_empty() && self.has_time() && !self.has_overspent(payer)
    }

    /// For work that stays where it is until it is done. If it cannot run now, it is looked for in the payer's turn.
    pub(crate) fn has_turn(&mut self, payer: Payer) -> bool {
        let may_run = self.may_run(payer);
        if !may_run && self.turn.as_ref().is_none_or(|turn| turn.payer == payer) {
            let tasks = self.wait(payer);
            if !tasks.iter().any(|task| matches!(task, Task::Poll)) {
                tasks.push_back(Task::Poll);
            }
        }
        may_run
    }

    pub(crate) fn await_turn(&mut self, payer: Payer) {
        self.wait(payer);
    }

    pub(crate) fn defer(&mut self, payer: Payer, task: Task) {
        let tasks = self.wait(payer);
        let most = match task {
            Task::Hit(Hit { cause: DamageCause::Swing, .. }) => MAX_WAITING_SWINGS,
            Task::Hit(_) => MAX_WAITING_HITS,
            _ => usize::MAX,
        };
        if tasks.len() < most {
            tasks.push_back(task);
        }
    }

    /// Sees to it that the payer gets a turn, and gives the tasks that wait for it.
    fn wait(&mut self, payer: Payer) -> &mut VecDeque<Task> {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.payer == payer) {
            turn.is_cut_short = true;
        }
        let has_overspent = self.has_overspent(payer);
        match self.waiting.entry(payer) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                if has_overspent {
                    self.held_back.push(payer);
                } else {
                    self.queue.push_back(payer);
                }
                entry.insert(VecDeque::new())
            }
        }
    }

    pub(crate) fn postpone(&mut self, deadline: Duration, event: GameEvent) {
        self.postponed.push((deadline, event));
    }

    /// Those whose deadline is no later than `by`.
    pub(crate) fn take_postponed(&mut self, by: Duration) -> Vec<GameEvent> {
        self.postponed.extract_if(.., |(deadline, _)| *deadline <= by).map(|(_, event)| event).collect()
    }

    pub(super) fn replace_urgent(&mut self, tasks: impl Iterator<Item = UrgentTask>) {
        self.urgent = tasks.collect();
    }

    pub(crate) fn defer_urgent(&mut self, task: UrgentTask) {
        self.urgent.push_back(task);
    }

    pub(crate) fn next_urgent(&mut self) -> Option<UrgentTask> {
        if self.has_time() { self.urgent.pop_front() } else { None }
    }

    /// Ends the turn under way, and begins the next if there is time for one.
    pub(crate) fn next_turn(&mut self) -> Option<Payer> {
        if let Some(Turn { payer, is_cut_short, .. }) = self.turn.take()
            && let Some(tasks) = self.waiting.remove(&payer)
            && (is_cut_short || !tasks.is_empty())
        {
            *self.wait(payer) = tasks;
        }
        let payer =
            if self.has_time() && self.urgent.is_empty() { self.queue.pop_front()? } else { return None };
        self.turn = Some(Turn { payer, used: Duration::ZERO, is_cut_short: false });
        Some(payer)
    }

    /// The next task of the payer whose turn it is, while the turn lasts.
    pub(crate) fn next_task(&mut self) -> Option<Task> {
        let payer = self.turn.as_ref().map(|turn| turn.payer).filter(|&payer| self.may_run(payer))?;
        self.waiting.get_mut(&payer)?.pop_front()
    }

    pub(super) fn charge(&mut self, payer: Payer, time: Duration) {
        self.used += time;
        if let Some(turn) = &mut self.turn {
            turn.used += time;
        }
        if let Payer::Player(player) = payer
            && !time.is_zero()
        {
            *self.used_by.entry(player).or_default() += time;
        }
    }

    /// Lets none of the player's hooks run for some ticks.
    pub(crate) fn hold_back(&mut self, player: PlayerId, ticks: u32) {
        let debt = self.player_share() * (BURST_TICKS + ticks);
        let used = self.used_by.entry(player).or_default();
        *used = debt.max(*used);
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.urgent.is_empty() && self.waiting.is_empty()
    }

    pub(crate) fn end_tick(&mut self) {
        let share = self.player_share();
        self.used = self.used.saturating_sub(self.per_tick);
        self.used_by.retain(|_, used| {
            *used = used.saturating_sub(share);
            !used.is_zero()
        });
        let (held_back, freed): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.held_back).into_iter().partition(|&payer| self.has_overspent(payer));
        self.held_back = held_back;
        self.queue.extend(freed);
    }
}
