//! One walk, from when it is given until its end has been reported: when to plan, which way to step, and what to tell
//! the game. None of this is stored. A server that finds a thing with a walk begins a new trip from where it stands.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Walk;
use hexshard_world::{Body, Cuboid, Edges, Fence, Mover, Position, level_distance_mm};

use super::gait::Stride;
use super::ground::{Ground, Things};
use super::limits::Limits;
use super::plan::{Planned, Query};
use super::planner::Planner;
use super::pursuit::{Pursuit, Sighting};
use super::route::{End, Progress, Route};
use super::setbacks::Setbacks;
use super::target::Target;
use crate::origin::{GameEvent, WalkOutcome};
use crate::settings::per_step;
use crate::world::{SAME_GOAL_MM, World};

/// Millimetres a step. Below this the step's rounding would decide the direction.
const MIN_SPEED: i64 = 5;
const WARY_SPEED: i64 = 200;
/// A follower plans again once its leader has moved this far.
const LEADER_MOVED_MM: i64 = 500;
/// The next leg is planned this far from the end of the last.
const NEXT_LEG_MM: i64 = 4000;
/// A neighbour is woken when a walker that needs it is this near.
const WAKE_MM: i64 = 32_000;

/// The least and the most ticks from one plan to the next. Between those, a costly plan makes for a long wait.
const REPLAN_TICKS: std::ops::RangeInclusive<u64> = 4..=100;
const WORK_PER_TICK_OF_WAIT: i64 = 10_000;
/// A walker stands still once its plan has been under way for longer, so that it stays where the route begins.
const OVERLAP_TICKS: u64 = 1;
/// So many routes in a row that fall short are believed, though blocks or the goal have changed since.
const MAX_SHORT_ROUTES: u8 = 3;
/// Before a goal in another hex is given up, that hex has this long to wake and tell of its blocks.
const NEIGHBOUR_TICKS: u64 = 40;
/// How long a follower rests that has been stuck again and again.
const REST_TICKS: u64 = 40;
/// An ending is raised again if the walk outlives it by this long, as when a failed crossing kept its hook from running.
const RAISE_AGAIN_TICKS: u64 = 40;

/// What a trip is lent for one tick.
pub(super) struct TripContext<'a> {
    pub(super) world: &'a mut World,
    pub(super) planner: &'a mut Planner,
    pub(super) limits: &'a Limits,
    pub(super) fence: Option<&'a Fence>,
    pub(super) tick: u64,
    pub(super) id: EntityId,
    pub(super) mover: Mover,
    pub(super) body: Body,
}

enum Phase {
    /// With what a follower has yet to tell the game.
    UnderWay(Option<WalkOutcome>),
    Ended(WalkOutcome),
    /// The walk is the thing's until the hook's transaction has committed.
    Raised(WalkOutcome, u64),
}

pub(super) struct Trip {
    walk: Walk,
    phase: Phase,
    pursuit: Option<Pursuit>,
    route: Option<Route>,
    /// Whether blocks have changed that bear on the route, or on the plan that is under way.
    is_stale: bool,
    replan_at: u64,
    short_routes: u8,
    /// For how many ticks it has stood at the end of a route that falls short.
    ticks_short: u64,
    setbacks: Setbacks,
    /// Whether a follower has said so since it was last near its leader.
    has_told_blocked: bool,
    /// Whether it came to this server with the walk, over a border or from the store.
    is_resumed: bool,
}

impl Trip {
    pub(super) fn new(walk: Walk, mover: &Mover, tick: u64) -> Self {
        Self {
            walk,
            phase: Phase::UnderWay(None),
            pursuit: walk.after.map(|leader| Pursuit::new(leader, mover, tick)),
            route: None,
            is_stale: false,
            replan_at: 0,
            short_routes: 0,
            ticks_short: 0,
            setbacks: Setbacks::default(),
            has_told_blocked: false,
            is_resumed: true,
        }
    }

    /// Takes on the thing's walk if that is much the same as this one, so that a script can repeat it at will.
    pub(super) fn continues_as(&mut self, walk: Walk, was_just_given: bool) -> bool {
        let is_same = match self.phase {
            Phase::UnderWay(_) => {
                walk.after == self.walk.after
                    && (walk.after.is_some() || walk.to.distance_mm(self.walk.to) <= SAME_GOAL_MM)
            }
            Phase::Ended(_) => walk == self.walk,
            Phase::Raised(..) => walk == self.walk && !was_just_given,
        };
        if is_same {
            self.walk = walk;
            self.is_resumed &= !was_just_given;
        }
        is_same
    }

    /// Whether its hex should run on for it with nobody watching. That is so for a walk from one hex to another, and
    /// never for one that a script begins and ends here, as it could do that for ever.
    pub(super) fn keeps_hex_running(&self, limits: &Limits) -> bool {
        self.pursuit.is_none()
            && matches!(limits, Limits::Hex(_))
            && (self.is_resumed || limits.edges_past(self.walk.to, 0).0 != 0)
    }

    /// The edges behind which it needs a server: to cross, to learn of blocks, or to see its leader.
    pub(super) fn edges_needed(&self, limits: &Limits, at: Position) -> Edges {
        let (near, to_goal) = (limits.edges_past(at, -WAKE_MM).0, limits.edges_past(self.walk.to, 0).0);
        let on_route = self.route.as_ref().map_or(0, |route| route.edges().0);
        Edges(near & (on_route | to_goal) | if self.pursuit.is_some() { to_goal } else { 0 })
    }

    pub(super) fn blocks_changed(&mut self, changes: &[Cuboid], is_being_planned: bool) {
        let heeds = |route: &Route| changes.iter().any(|&changed| route.heeds(changed));
        self.is_stale |= is_being_planned || self.route.as_ref().is_some_and(heeds);
    }

    /// It has been moved off its route, or has changed its size.
    pub(super) fn forget_route(&mut self) {
        (self.route, self.replan_at) = (None, 0);
    }

    /// As its plan begins.
    pub(super) fn query(&mut self, mover: Mover, from: Position, tick: u64) -> Query {
        self.is_stale = false;
        let target = self.pursuit.as_ref().map_or(Target::Floor(self.walk.to), |it| it.target(self.walk.to));
        let things = if self.setbacks.is_wary(tick) { Things::Impassable } else { Things::Avoided };
        Query { mover, from, target, things }
    }

    pub(super) fn take_plan(&mut self, Planned { route, work }: Planned, body: &Body, tick: u64) {
        let Some(route) = route else {
            // In the air it keeps what route it has, and asks again.
            if body.grounded {
                self.set_back(body.position, tick);
            }
            return;
        };
        let is_short = route.end() == End::Nearest;
        self.short_routes = if is_short { self.short_routes.saturating_add(1) } else { 0 };
        let for_distance = level_distance_mm(body.position, route.goal()).min(40_000) / 2000;
        let wait = (for_distance + work / WORK_PER_TICK_OF_WAIT) as u64;
        self.replan_at = tick + wait.clamp(*REPLAN_TICKS.start(), *REPLAN_TICKS.end());
        self.route = Some(route);
    }

    /// What to raise now, if anything. `is_overdue` says that all that was raised earlier has had time to take effect.
    pub(super) fn take_event(&mut self, thing: EntityId, tick: u64, is_overdue: bool) -> Option<GameEvent> {
        let (outcome, is_over) = match self.phase {
            Phase::UnderWay(ref mut news) => (news.take()?, false),
            Phase::Ended(outcome) => (outcome, true),
            Phase::Raised(outcome, at) if is_overdue && tick >= at + RAISE_AGAIN_TICKS => (outcome, true),
            Phase::Raised(..) => return None,
        };
        if is_over {
            self.phase = Phase::Raised(outcome, tick);
        }
        Some(GameEvent::Walked { thing, walk: self.walk, outcome, is_over })
    }

    fn is_under_way(&self) -> bool {
        matches!(self.phase, Phase::UnderWay(_))
    }

    /// Which way to step in this tick, if any.
    pub(super) fn advance(&mut self, cx: &mut TripContext) -> Option<Stride> {
        if !self.is_under_way() {
            return None;
        }
        let sighting = self.look_for_leader(cx);
        let stride = if sighting == Some(Sighting::Close) { None } else { self.follow_route(cx, sighting) };
        if sighting == Some(Sighting::Close) || !self.is_under_way() {
            self.route = None;
            cx.planner.cancel(cx.id);
        } else if self.wants_plan(cx, sighting) {
            cx.planner.ask(cx.id);
        }
        stride
    }

    /// `None` for a walk to a place.
    fn look_for_leader(&mut self, cx: &mut TripContext) -> Option<Sighting> {
        let pursuit = self.pursuit.as_mut()?;
        let Some(leader_at) = pursuit.find(cx.world, cx.limits, &cx.mover, cx.tick) else {
            return Some(pursuit.miss(cx.tick));
        };
        self.walk.to = leader_at;
        cx.world.move_walk_target(cx.id, leader_at);
        let ground = &mut Ground::new(cx.world, cx.id, cx.mover);
        let (sighting, has_caught_up) = pursuit.judge(ground, cx.body.position, leader_at);
        self.has_told_blocked &= sighting == Sighting::Far;
        if has_caught_up {
            self.phase = Phase::UnderWay(Some(WalkOutcome::Arrived));
        }
        Some(sighting)
    }

    fn wants_plan(&self, cx: &TripContext, sighting: Option<Sighting>) -> bool {
        let is_due = cx.tick >= self.replan_at;
        let Some(route) = &self.route else { return is_due && cx.body.grounded };
        let (corners_left, to_corner_mm) = route.left(cx.body.position);
        let tolerance_mm = match sighting {
            Some(Sighting::Far) if corners_left == 0 && route.end() == End::Goal => 0,
            Some(_) => LEADER_MOVED_MM,
            None => 0,
        };
        route.end() == End::Leg && corners_left <= 1 && to_corner_mm <= NEXT_LEG_MM
            || is_due && (self.is_stale || route.goal().distance_mm(self.walk.to) > tolerance_mm)
    }

    fn speed(&self, cx: &TripContext) -> i64 {
        let mut speed = per_step(self.walk.speed_mm_s.into()).clamp(MIN_SPEED, u16::MAX.into());
        if self.setbacks.is_wary(cx.tick) {
            speed = speed.min(WARY_SPEED);
        }
        self.pursuit.as_ref().map_or(speed, |it| speed.min(it.speed_limit(cx.body.position, self.walk.to)))
    }

    fn follow_route(&mut self, cx: &TripContext, sighting: Option<Sighting>) -> Option<Stride> {
        let (speed, at) = (self.speed(cx), cx.body.position);
        let progress = self.route.as_mut().map(|route| route.follow(&cx.body, speed));
        if sighting == Some(Sighting::Lost)
            && !matches!(progress, Some(Progress::Going(_) | Progress::Falling))
        {
            // A leg's end is not the end of the way to where the leader was last seen.
            if self.route.as_ref().is_none_or(|route| route.end() != End::Leg) {
                self.phase = Phase::Ended(WalkOutcome::Blocked);
            }
            return None;
        }
        match progress? {
            Progress::Going(_)
                if cx.planner.began_at(cx.id).is_some_and(|it| cx.tick > it + OVERLAP_TICKS) => {}
            Progress::Going(stride) => {
                self.ticks_short = 0;
                let is_shut = cx.fence.is_some_and(|fence| !fence.allows(at, stride.towards));
                if is_shut && !cx.limits.is_past_rim(stride.towards) {
                    // At a corner, it slides along one edge to get far enough through the other.
                    return Some(stride).filter(|_| cx.limits.edges_past(at, 0).0 != 0);
                }
                if !cx.body.grounded || !self.setbacks.is_stuck(cx.id, at, speed) {
                    return Some(stride);
                }
                if sighting == Some(Sighting::Near) {
                    (self.route, self.replan_at) = (None, cx.tick + REST_TICKS);
                } else {
                    self.set_back(at, cx.tick);
                }
            }
            Progress::Falling => {}
            Progress::Astray => self.set_back(at, cx.tick),
            Progress::Done => self.finish_route(cx, sighting),
        }
        None
    }

    /// For each tick in which it stands at its route's end.
    fn finish_route(&mut self, cx: &TripContext, sighting: Option<Sighting>) {
        let Some((end, goal)) = self.route.as_ref().map(|route| (route.end(), route.goal())) else { return };
        let is_current = goal == self.walk.to;
        match (end, sighting) {
            (End::Goal, None) if is_current => self.phase = Phase::Ended(WalkOutcome::Arrived),
            (End::Goal, Some(Sighting::Far)) if is_current => self.set_back(cx.body.position, cx.tick),
            (End::Nearest, None | Some(Sighting::Far)) => {
                self.ticks_short += 1;
                let is_settled = is_current && !self.is_stale && !cx.planner.has_asked(cx.id);
                let awaits_neighbour =
                    self.ticks_short <= NEIGHBOUR_TICKS && cx.limits.edges_past(self.walk.to, 0).0 != 0;
                if !awaits_neighbour && (is_settled || self.short_routes >= MAX_SHORT_ROUTES) {
                    self.give_up();
                }
            }
            _ => {}
        }
    }

    fn set_back(&mut self, at: Position, tick: u64) {
        self.forget_route();
        if self.setbacks.add(at, tick) {
            self.replan_at = tick + REST_TICKS;
            self.give_up();
        }
    }

    /// A follower says so once, and goes on trying.
    fn give_up(&mut self) {
        if self.pursuit.is_none() {
            self.phase = Phase::Ended(WalkOutcome::Blocked);
        } else if !std::mem::replace(&mut self.has_told_blocked, true) {
            self.phase = Phase::UnderWay(Some(WalkOutcome::Blocked));
        }
    }
}
