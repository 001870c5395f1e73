//! Showing this hex's entities and goings-on to the neighbours, and theirs here.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::{EntityId, Epoch};
use hexshard_world::{Direction, Fence, Position};

use super::links::LinkStatus;
use super::{Approaches, Links};
use crate::context::Context;
use crate::io::border::{BorderMessage, Ghost};
use crate::table::Table;
use crate::world::{Entity, World};

/// A ghost that nobody lists stays this long, which bridges a crossing between two other hexes and the
/// move of its own hex to another node.
const GHOST_LINGER: Duration = Duration::from_millis(1500);
const KEEP_ALIVE_EVERY: Duration = Duration::from_millis(250);
/// For things that stand still: often enough that they do not lapse.
const RELIST_EVERY: Duration = Duration::from_millis(500);
/// Enough to even out two clocks that tick almost together, and little enough to add no lag worth naming.
const MAX_QUEUED_TICKS: usize = 2;

#[derive(Default)]
pub(crate) struct Ghosts {
    outgoing: [Outgoing; 6],
    /// Each neighbour's ticks, played back one to each of ours so that ghosts move evenly.
    incoming: [VecDeque<Vec<Ghost>>; 6],
    /// No ghost lapses before this.
    next_expiry: Duration,
}

#[derive(Default)]
struct Outgoing {
    stream: u64,
    sent_at: Duration,
    /// The entities that the peer has descriptions of.
    described: Table<EntityId, Epoch>,
    relist_at: Duration,
}

/// Whether the neighbour's players can see the position, standing past their edge.
fn is_in_range(world: &World, neighbour: &Fence, at: Position) -> bool {
    neighbour.outside_mm(at) < i64::from(world.area().sight_m()) * 1000 + Fence::OPEN_DEPTH_MM
}

impl Outgoing {
    fn ghost_of(&mut self, world: &World, neighbour: &Fence, id: EntityId, entity: &Entity) -> Option<Ghost> {
        let shown = entity.local().and(entity.appearance());
        let Some(shown) = shown.filter(|shown| is_in_range(world, neighbour, shown.pose().position())) else {
            self.described.swap_remove(&id);
            return None;
        };
        let is_new = self.described.insert(id, entity.epoch()) != Some(entity.epoch());
        let description = if is_new { Some(shown.description().clone()) } else { shown.changes() };
        Some(Ghost { entity: id, epoch: entity.epoch(), pose: shown.pose(), description, is_new })
    }

    fn list(&mut self, world: &World, neighbour: &Fence) -> Vec<Ghost> {
        let entities = world.entities();
        if world.now() < self.relist_at {
            return entities
                .active()
                .filter_map(|(id, it)| self.ghost_of(world, neighbour, id, it))
                .collect();
        }
        self.relist_at = world.now() + RELIST_EVERY;
        self.described.retain(|&id, _| entities.get(id).is_some());
        entities.all().filter_map(|(id, it)| self.ghost_of(world, neighbour, id, it)).collect()
    }
}

impl Ghosts {
    pub(crate) fn send(&mut self, cx: &mut Context, links: &mut Links, approaches: &Approaches) {
        // A neighbour's scripts and projectiles may need them, though no player there is looking.
        let is_always_needed =
            cx.scripts.looks_across_borders() || !cx.world.manifest().projectiles.is_empty();
        for (edge, outgoing) in Direction::ALL.into_iter().zip(&mut self.outgoing) {
            let Some(LinkStatus { fence, stream, is_wanted, is_watching }) = links.status(edge) else {
                continue;
            };
            // Someone about to cross will want to see those that they leave behind from the first tick.
            let is_needed = is_watching || approaches.is_approached(edge) || is_always_needed;
            if outgoing.stream != stream || !is_needed {
                *outgoing = Outgoing { stream, sent_at: outgoing.sent_at, ..Outgoing::default() };
            }
            let ghosts = if is_needed { outgoing.list(&cx.world, &fence) } else { Vec::new() };
            let keeps_alive = (is_wanted || is_watching) && cx.now - outgoing.sent_at >= KEEP_ALIVE_EVERY;
            if !ghosts.is_empty() || keeps_alive {
                outgoing.sent_at = cx.now;
                links.tell(&mut cx.outbox, edge, BorderMessage::Ghosts { watching: is_wanted, ghosts });
            }
        }
    }

    pub(crate) fn send_vanished(
        &mut self,
        cx: &mut Context,
        links: &mut Links,
        entity: EntityId,
        epoch: Epoch,
    ) {
        // An undo may have brought it back already.
        if cx.world.entities().get(entity).is_none_or(|it| it.epoch() != epoch || it.appearance().is_none()) {
            for outgoing in &mut self.outgoing {
                outgoing.described.swap_remove(&entity);
            }
            links.tell_all(&mut cx.outbox, &BorderMessage::Left { entity, epoch });
        }
    }

    /// Sends wire messages to the neighbours whose players can see the position.
    pub(crate) fn show(cx: &mut Context, links: &mut Links, at: Position, near_only: bool, frame: &[u8]) {
        for edge in Direction::ALL {
            if links
                .status(edge)
                .is_some_and(|link| link.is_watching && is_in_range(&cx.world, &link.fence, at))
            {
                links.tell(&mut cx.outbox, edge, BorderMessage::Show { at, near_only, frame: frame.into() });
            }
        }
    }

    pub(crate) fn receive(
        &mut self,
        cx: &mut Context,
        links: &mut Links,
        edge: Direction,
        ghosts: Vec<Ghost>,
    ) {
        self.incoming[edge.index()].push_back(ghosts);
        if self.incoming[edge.index()].len() > MAX_QUEUED_TICKS {
            self.play_tick_of(cx, links, edge);
        }
    }

    pub(crate) fn receive_vanished(&mut self, world: &mut World, id: EntityId, epoch: Epoch) {
        for ghosts in self.incoming.iter_mut().flatten() {
            ghosts.retain(|ghost| (ghost.entity, ghost.epoch) != (id, epoch));
        }
        world.remove_ghost(id, epoch);
    }

    pub(crate) fn play(&mut self, cx: &mut Context, links: &mut Links) {
        for edge in Direction::ALL {
            self.play_tick_of(cx, links, edge);
        }
        if self.next_expiry <= cx.now {
            self.next_expiry = cx.world.expire_ghosts(GHOST_LINGER);
        }
    }

    fn play_tick_of(&mut self, cx: &mut Context, links: &mut Links, edge: Direction) {
        let ghosts = self.incoming[edge.index()].pop_front().filter(|_| links.partner(edge).is_some());
        let mut is_understood = true;
        for ghost in ghosts.into_iter().flatten().filter(|ghost| ghost.pose.position().is_in_range()) {
            is_understood &= cx.world.update_ghost(edge, ghost);
        }
        // Its description came while it was still held here, or it lapsed while the peer was paused.
        if !is_understood {
            links.ask_for_restart(cx, edge);
        }
    }
}
