//! Sharing each tick's budget for paths between the walkers that ask.
//!
//! It is a multilevel feedback queue. A plan that outgrows one level moves to the next, and the levels share the budget
//! equally, so hopeless searches never hold up quick ones. Each level has one plan under way, which bounds their memory.

use std::collections::BTreeMap;

use hexshard_protocol::EntityId;

use super::ground::Ground;
use super::plan::{Plan, Planned, Query};
use crate::table::Table;
use crate::world::World;

/// Work is counted in looks at a cell, so that the same inputs give the same paths in the same ticks on any machine.
const WORK_PER_TICK: i64 = 200_000;
const CHUNK_WORK: i64 = 25_000;
/// The work that a plan may do on each level.
const ALLOWANCES: [i64; 3] = [100_000, 1_500_000, i64::MAX];
/// What a level does before another has its turn.
const TURN_WORK: i64 = 10_000;

#[derive(Default)]
struct Level {
    /// By ticket.
    waiting: BTreeMap<u64, EntityId>,
    /// With the tick in which it began.
    under_way: Option<(EntityId, Plan, u64)>,
    /// How far it is ahead of the level that has had least.
    lead: i64,
}

impl Level {
    fn is_idle(&self) -> bool {
        self.under_way.is_none() && self.waiting.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Planner {
    levels: [Level; ALLOWANCES.len()],
    /// Of those that wait, and of those whose plans are under way.
    tickets: Table<EntityId, u64>,
    tickets_given: u64,
    /// Left in this tick. A step of a plan cannot be cut short, so what is overspent comes out of the next tick.
    budget: i64,
}

impl Planner {
    /// A walker that has asked already keeps its place.
    pub(super) fn ask(&mut self, id: EntityId) {
        if !self.has_asked(id) {
            self.tickets_given += 1;
            self.tickets.insert(id, self.tickets_given);
            self.levels[0].waiting.insert(self.tickets_given, id);
        }
    }

    pub(super) fn has_asked(&self, id: EntityId) -> bool {
        self.tickets.contains_key(&id)
    }

    pub(super) fn cancel(&mut self, id: EntityId) {
        let Some(ticket) = self.tickets.swap_remove(&id) else { return };
        for level in &mut self.levels {
            level.waiting.remove(&ticket);
            level.under_way.take_if(|(planned, ..)| *planned == id);
        }
    }

    /// For a walker whose goal has changed. It goes back to the first level, and keeps its place in the order.
    pub(super) fn ask_afresh(&mut self, id: EntityId) {
        let Some(&ticket) = self.tickets.get(&id) else { return self.ask(id) };
        self.cancel(id);
        self.tickets.insert(id, ticket);
        self.levels[0].waiting.insert(ticket, id);
    }

    /// The tick in which the walker's plan began, if one is under way.
    pub(super) fn began_at(&self, id: EntityId) -> Option<u64> {
        let mut plans = self.levels.iter().filter_map(|level| level.under_way.as_ref());
        plans.find(|(planned, ..)| *planned == id).map(|&(.., tick)| tick)
    }

    /// Does one tick's work. `query` is asked as each plan begins, so that it starts from where its walker then is.
    pub(super) fn run(
        &mut self,
        world: &mut World,
        tick: u64,
        mut query: impl FnMut(&World, EntityId) -> Option<Query>,
    ) -> Vec<(EntityId, Planned)> {
        self.budget = self.budget.min(0) + WORK_PER_TICK;
        let mut done = Vec::new();
        while self.budget > 0
            && let Some(index) = self.next_level()
        {
            let level = &mut self.levels[index];
            if level.under_way.is_none()
                && let Some((_, id)) = level.waiting.pop_first()
            {
                level.under_way = query(world, id).map(|query| (id, Plan::new(query), tick));
                if level.under_way.is_none() {
                    self.tickets.swap_remove(&id);
                }
            }
            done.extend(self.take_turn(world, index));
        }
        done
    }

    fn next_level(&mut self) -> Option<usize> {
        let busy = self.levels.iter().enumerate().filter(|(_, level)| !level.is_idle());
        let (least, index) = busy.map(|(index, level)| (level.lead, index)).min()?;
        for level in &mut self.levels {
            level.lead = (level.lead - least).max(0);
        }
        Some(index)
    }

    fn take_turn(&mut self, world: &mut World, index: usize) -> Option<(EntityId, Planned)> {
        let (id, mut plan, began_at) = self.levels[index].under_way.take()?;
        let mut ground = Ground::new(world, id, plan.mover());
        let chunks_before = ground.chunks_made();
        let spent =
            |ground: &Ground| ground.work() + (ground.chunks_made() - chunks_before) as i64 * CHUNK_WORK;
        let mut planned = None;
        while planned.is_none() && spent(&ground) < TURN_WORK {
            planned = plan.advance(&mut ground);
        }
        self.budget -= spent(&ground);
        self.levels[index].lead += spent(&ground);
        if let Some(planned) = planned {
            self.tickets.swap_remove(&id);
            return Some((id, planned));
        }
        let level = &mut self.levels[index + usize::from(plan.work() > ALLOWANCES[index])];
        if plan.work() <= ALLOWANCES[index] || level.is_idle() {
            level.under_way = Some((id, plan, began_at));
        } else {
            // It starts again in its turn, which wastes a small part of what it may do there.
            level.waiting.extend(self.tickets.get(&id).map(|&ticket| (ticket, id)));
        }
        None
    }
}
