//! Making one walker's route, in small steps: finding the ground at its goal, searching, and smoothing.

use hexshard_world::{Mover, Position, level_distance_mm};

use super::ground::{Ground, Things};
use super::route::{End, Route};
use super::search::{Found, Search};
use super::smoothing::Smoothing;
use super::target::Target;

/// A goal that is further off is reached in legs, each of which ends `LEG_MM` nearer to it.
const MAX_DIRECT_MM: i64 = 96_000;
const LEG_MM: i64 = 48_000;
/// A goal that is further than this above or below the ground has only a rough height.
const ROUGH_MM: i64 = 1500;
/// After so much work a search gives up. It is some 70,000 spots for a body of a player's size.
const MAX_WORK: i64 = 12_000_000;
/// How long a way round solid things is looked for, before they are taken to be movable again.
const MAX_VISITS_ROUND_THINGS: usize = 2000;

/// What a walker wants a route for.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub(super) mover: Mover,
    pub(super) from: Position,
    /// A `Floor` here is the goal as the script gave it, which may be off the ground.
    pub(super) target: Target,
    pub(super) things: Things,
}

pub(super) struct Planned {
    /// `None` if the body could get to no spot.
    pub(super) route: Option<Route>,
    pub(super) work: i64,
}

enum Stage {
    Starting,
    /// The goal on its way to the ground.
    Settling(Position),
    Searching(Box<Search>),
    Smoothing(Smoothing, End),
}

pub(super) struct Plan {
    query: Query,
    stage: Stage,
    /// Apart from generating chunks.
    work: i64,
}

impl Plan {
    pub(super) fn new(query: Query) -> Self {
        Self { query, stage: Stage::Starting, work: 0 }
    }

    pub(super) fn mover(&self) -> Mover {
        self.query.mover
    }

    pub(super) fn work(&self) -> i64 {
        self.work
    }

    /// Takes one step, which is a short one. `None` while there is more to do.
    pub(super) fn advance(&mut self, ground: &mut Ground) -> Option<Planned> {
        let before = ground.work();
        ground.add_work(1);
        let result = self.advance_stage(ground);
        self.work += ground.work() - before;
        result.map(|route| Planned { route, work: self.work })
    }

    fn advance_stage(&mut self, ground: &mut Ground) -> Option<Option<Route>> {
        let Query { from, target, things, .. } = self.query;
        let (goal, distance_mm) = (target.position(), level_distance_mm(from, target.position()));
        let next = match &mut self.stage {
            Stage::Starting if distance_mm > MAX_DIRECT_MM => {
                self.search(Target::Nearer { goal, within_mm: distance_mm - LEG_MM }, things, ground)
            }
            Stage::Starting if matches!(target, Target::Floor(_)) => {
                Some(Stage::Settling(Position { y: goal.y.clamp(0, ground.limits().top_mm()), ..goal }))
            }
            Stage::Starting => self.search(target, things, ground),
            Stage::Settling(point) => {
                let floor = ground.settle(point).then_some(*point)?;
                self.search(Target::Floor(floor), things, ground)
            }
            Stage::Searching(search) => {
                let (target, is_wary) = (search.target(), search.things() == Things::Impassable);
                let is_spent = self.work > MAX_WORK;
                let gives_up = is_spent || is_wary && search.visits() > MAX_VISITS_ROUND_THINGS;
                match (search.advance(ground).or(gives_up.then_some(Found::Nothing))?, target) {
                    (Found::Path(path), Target::Nearer { .. }) => {
                        Some(Stage::Smoothing(Smoothing::new(from, path), End::Leg))
                    }
                    (Found::Path(mut path), _) => {
                        path.extend(path.last().and_then(|&last| ground.approach(last, goal)));
                        Some(Stage::Smoothing(Smoothing::new(from, path), End::Goal))
                    }
                    (Found::Nothing, _) if is_wary && !is_spent => {
                        self.search(target, Things::Avoided, ground)
                    }
                    // A rough height may have led to the top of a tree, or into a cave.
                    (Found::Nothing, Target::Floor(floor))
                        if (floor.y - goal.y).abs() > ROUGH_MM && !is_spent =>
                    {
                        self.search(Target::Column(goal), things, ground)
                    }
                    (Found::Nothing, _) => {
                        Some(Stage::Smoothing(Smoothing::new(from, search.nearest_path()), End::Nearest))
                    }
                }
            }
            Stage::Smoothing(smoothing, end) => {
                let corners = smoothing.advance(ground)?;
                return Some(Some(Route::new(corners, *end, goal, &self.query.mover, ground.limits())));
            }
        };
        let Some(next) = next else { return Some(None) };
        self.stage = next;
        None
    }

    fn search(&self, target: Target, things: Things, ground: &mut Ground) -> Option<Stage> {
        Search::new(self.query.from, target, things, ground).map(|search| Stage::Searching(Box::new(search)))
    }
}
