//! Things that walk by the players' step, along paths.
//!
//! A `trip` follows one walk. It asks the `planner` for a `route`, which a `plan` makes by a `search` over the `ground`,
//! and gives its `gait` a stride in each tick.

mod frontier;
mod gait;
mod ground;
mod limits;
mod plan;
mod planner;
mod pursuit;
mod route;
mod search;
mod setbacks;
mod smoothing;
mod target;
mod trip;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use gait::{Gait, is_at_rest};
use hexshard_protocol::EntityId;
use hexshard_protocol::api::Kind;
use hexshard_protocol::checks::CROSS_AT_MM;
use hexshard_world::{BlockPos, Cuboid, Edges};
use limits::Limits;
use planner::Planner;
use trip::{Trip, TripContext};

use crate::borders::ThingFences;
use crate::context::Context;
use crate::events;
use crate::settings::impulse_of;
use crate::world::{Entity, World};

/// Once the walkers' steps have generated so many chunks in a tick, those that need more wait for the next.
const MAX_CHUNKS_PER_TICK: u64 = 2;
/// A tick's changes are kept as a box for each chunk, and past so many boxes the last one grows.
const MAX_CHANGES: usize = 64;
/// A mount this near to a change may have lost its footing.
const FOOTING_MM: i64 = 6000;
/// A store that is slower than this may still have a hook's changes to take.
const PROMPT_COMMIT: Duration = Duration::from_secs(1);

struct Walker {
    gait: Gait,
    is_mount: bool,
    is_dead: bool,
    /// `None` while it only comes to rest, or is driven.
    trip: Option<Trip>,
}

#[derive(Default)]
pub(crate) struct Walkers {
    /// No other thing is looked at in a tick.
    walkers: BTreeMap<EntityId, Walker>,
    /// The keys of `walkers`.
    moving: BTreeSet<EntityId>,
    planner: Planner,
    /// Since the last step.
    changes: Vec<Cuboid>,
    /// As of the last step.
    edges_needed: Edges,
    tick: u64,
}

fn is_mount(kind: &Kind) -> bool {
    kind.mass_kg == 0 && kind.drive().is_some()
}

impl Walkers {
    /// The things that may have moved, or stand past an edge.
    pub(crate) fn moving(&self) -> &BTreeSet<EntityId> {
        &self.moving
    }

    /// The edges behind which a walker needs a server.
    pub(crate) fn edges_neared(&self) -> Edges {
        self.edges_needed
    }

    /// Follows a change to a thing. With `starts_afresh`, it has been put somewhere or given a walk.
    pub(crate) fn update(&mut self, world: &World, id: EntityId, starts_afresh: bool) {
        let thing =
            world.entities().thing(id).filter(|it| !it.is_remote() && it.goal().is_none() && world.has(id));
        let kind =
            thing.and_then(|it| world.manifest().kind(it.local().kind())).filter(|kind| kind.mass_kg == 0);
        let Some((thing, kind)) = thing.zip(kind).filter(|(thing, kind)| {
            thing.walk().is_some() || is_mount(kind) || !is_at_rest(&thing.local().body())
        }) else {
            return self.remove(id);
        };
        self.moving.insert(id);
        let new = || Walker { gait: Gait::new(kind, world), is_mount: false, is_dead: false, trip: None };
        let walker = self.walkers.entry(id).or_insert_with(new);
        let before = walker.gait.mover();
        walker.gait.refit(kind, world);
        (walker.is_mount, walker.is_dead) = (is_mount(kind), kind.health > 0 && thing.local().health() == 0);

        let Some(walk) = thing.walk() else {
            walker.trip = None;
            return self.planner.cancel(id);
        };
        let mover = walker.gait.mover();
        if mover != before || !walker.trip.as_mut().is_some_and(|trip| trip.continues_as(walk, starts_afresh))
        {
            walker.trip.insert(Trip::new(walk, &mover, self.tick)).continues_as(walk, starts_afresh);
            self.planner.ask_afresh(id);
        }
    }

    fn remove(&mut self, id: EntityId) {
        if self.moving.remove(&id) {
            self.walkers.remove(&id);
            self.planner.cancel(id);
        }
    }

    /// The cells from `min` to `max` have changed.
    pub(crate) fn blocks_changed(&mut self, min: BlockPos, max: BlockPos) {
        let in_chunk = self.changes.iter().position(|known| known.min.chunk() == min.chunk());
        let Some(index) = in_chunk.or((self.changes.len() == MAX_CHANGES).then_some(MAX_CHANGES - 1)) else {
            return self.changes.push(Cuboid { min, max });
        };
        let pick = |pick: fn(i32, i32) -> i32, a: BlockPos, b: BlockPos| {
            BlockPos::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z))
        };
        let known = &mut self.changes[index];
        *known = Cuboid { min: pick(i32::min, known.min, min), max: pick(i32::max, known.max, max) };
    }

    /// Throws back a thing that is walking, or a mount. Any other stays where it is.
    pub(crate) fn push(&mut self, world: &mut World, id: EntityId, velocity_mm_s: [i32; 3]) {
        self.update(world, id, false);
        let (Some(walker), Some(thing)) = (self.walkers.get_mut(&id), world.entities().local(id)) else {
            return;
        };
        let mut body = thing.body();
        let impulse = impulse_of(velocity_mm_s);
        if impulse != [0; 3] {
            body.add_impulse(impulse);
            walker.gait.stagger();
            world.set_body(id, body);
        }
    }

    pub(crate) fn step(&mut self, cx: &mut Context, fences: &ThingFences, driven: &BTreeSet<EntityId>) {
        self.tick += 1;
        let has_mounts = cx.world.manifest().kinds.iter().any(is_mount);
        // A mount stays listed while it is driven, so that it falls once its driver has left it.
        for &id in driven {
            if !self.moving.contains(&id) {
                self.update(&cx.world, id, false);
            }
        }
        self.take_changes(&cx.world, has_mounts);
        self.plan(&mut cx.world);
        self.walk(cx, fences, driven);
    }

    fn take_changes(&mut self, world: &World, has_mounts: bool) {
        if self.changes.is_empty() {
            return;
        }
        let changes = std::mem::take(&mut self.changes);
        for (&id, walker) in &mut self.walkers {
            if let Some(trip) = &mut walker.trip {
                trip.blocks_changed(&changes, self.planner.began_at(id).is_some());
            }
        }
        let mut near = BTreeSet::new();
        for &Cuboid { min, max } in changes.iter().filter(|_| has_mounts) {
            let (corner, reach_mm) = (min.centre(), min.centre().distance_mm(max.centre()) + FOOTING_MM);
            let is_near = |it: &Entity| it.position().is_some_and(|at| at.distance_mm(corner) <= reach_mm);
            near.extend(
                world.entities().around(corner, reach_mm).filter(|(_, it)| is_near(it)).map(|(id, _)| id),
            );
        }
        for id in near {
            self.update(world, id, false);
        }
    }

    fn plan(&mut self, world: &mut World) {
        let body_of = |world: &World, id| world.entities().local(id).map(|thing| thing.body());
        let planned = self.planner.run(world, self.tick, |world, id| {
            let Walker { gait, trip, .. } = self.walkers.get_mut(&id)?;
            Some(trip.as_mut()?.query(gait.mover(), body_of(world, id)?.position, self.tick))
        });
        for (id, planned) in planned {
            if let Some((Walker { trip: Some(trip), .. }, body)) =
                self.walkers.get_mut(&id).zip(body_of(world, id))
            {
                trip.take_plan(planned, &body, self.tick);
            }
        }
    }

    fn walk(&mut self, cx: &mut Context, fences: &ThingFences, driven: &BTreeSet<EntityId>) {
        let (limits, tick, can_commit) = (Limits::of(&cx.world), self.tick, cx.can_commit());
        let is_prompt = cx.scripts.scheduler().is_idle()
            && cx.world.commit_wait().is_none_or(|wait| wait < PROMPT_COMMIT);
        let (world, planner) = (&mut cx.world, &mut self.planner);
        let chunk_limit = world.blocks().chunks_made() + MAX_CHUNKS_PER_TICK;
        let (mut edges, mut raised, mut at_rest) = (0, Vec::new(), Vec::new());
        for (&id, Walker { gait, is_mount, is_dead, trip }) in &mut self.walkers {
            let Some(thing) = world.entities().local(id) else { continue };
            let (body, is_staying, is_dying) = (thing.body(), thing.is_staying(), thing.is_dying());
            let is_driven = *is_mount && driven.contains(&id);
            if is_driven {
                gait.stagger();
            }
            if let Some(trip) = trip.as_mut().filter(|_| gait.is_staggering() || *is_dead) {
                trip.forget_route();
                planner.cancel(id);
            }
            // Its `death` hook may yet bring it back.
            if *is_dead && !is_dying && is_staying && trip.is_some() {
                world.send_thing(id, None, None);
            }
            let is_short_of_chunks =
                world.blocks().chunks_made() >= chunk_limit && !gait.has_blocks_at_hand(world, body.position);
            if is_driven || is_short_of_chunks {
                continue;
            }

            let (fence, mut stride) = (fences.of(id), None);
            if let Some(trip) = trip.as_mut().filter(|_| !gait.is_staggering() && !*is_dead) {
                let (fence, mover) = (fence.as_ref(), gait.mover());
                stride = trip.advance(&mut TripContext {
                    world,
                    planner,
                    limits: &limits,
                    fence,
                    tick,
                    id,
                    mover,
                    body,
                });
                edges |= trip.edges_needed(&limits, body.position).0;
                // No hook can change a thing that is leaving. The next hex finds how its walk stands.
                if can_commit && is_staying {
                    raised.extend(trip.take_event(id, tick, is_prompt));
                }
            }
            let moved = gait.step(world, id, body, stride, fence.as_ref());
            world.set_body(id, moved);
            if moved.position != body.position
                && trip.as_ref().is_some_and(|it| it.keeps_hex_running(&limits))
            {
                cx.lifecycle.keep_running(cx.now);
            }
            let to_cross = limits.edges_past(moved.position, CROSS_AT_MM - 1).0;
            edges |= to_cross;
            if trip.is_none() && is_at_rest(&moved) && to_cross == 0 {
                at_rest.push(id);
            }
        }
        self.edges_needed = Edges(edges);
        for id in at_rest {
            self.remove(id);
        }
        for event in raised {
            events::raise(cx, event);
        }
    }
}
