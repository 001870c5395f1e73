//! Placing, removing and giving: their checks, in order, and the transactions that they become.

use std::time::Duration;

use hexshard_protocol::api::{Hold, Operation};
use hexshard_protocol::checks::{Edit, ItemExchange, check_rate, check_within};
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos, Direction, Position};

use super::digging::has_hard_blocks;
use super::{Handled, Incoming, RequestHandler, commit, doors, gifts};
use crate::area::HexArea;
use crate::io::border::{CheckedRequest, Intent};
use crate::origin::{RequestKind, Requester};
use crate::rules::Inventories;
use crate::scripts::{Payer, Task};
use crate::world::Transaction;

fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(code, message))
}

fn exchange_items(tx: &mut Transaction<'_>, builder: Hold, block: Block, is_placed: bool) {
    let ItemExchange { in_bag, issued } = ItemExchange::of(tx.manifest(), block, is_placed);
    for (item, change) in in_bag {
        tx.change_items(builder, item, change);
    }
    for (item, change) in issued {
        tx.operate(Operation::Issue { item, change });
    }
}

impl RequestHandler<'_> {
    /// The checks of the player's own server.
    pub(super) fn begin_edit(&mut self, incoming: &Incoming, mut intent: Intent) -> Result<Handled, Refusal> {
        let (id, world) = (incoming.id, &mut self.cx.world);
        let is_digging_out =
            matches!(intent, Intent::Build { block: None, .. }) && world.is_trapped_in_seat(id.player_id);
        let Some(player) = world.entities().held(id.hold()) else {
            return refuse(Code::NotHeld, "you have left");
        };
        if matches!(intent, Intent::Build { cell, .. } if !world.may_build(player, cell)) {
            return refuse(Code::NoBuildRight, "you may not build here");
        }
        if player.health() == 0 {
            return refuse(Code::Dead, "wait until you have respawned");
        }
        if matches!(intent, Intent::Build { .. }) && player.ride().is_some() && !is_digging_out {
            return refuse(Code::Seated, "get out of the vehicle first");
        }
        let eye = player.eye();
        let edge = self.find_owner(id.player_id, eye, intent)?;
        if edge.is_some_and(|edge| self.links.partner(edge).is_none()) {
            return refuse(
                Code::NeighbourAsleep,
                "the hex across the border is not running yet: try again shortly",
            );
        }
        match intent {
            Intent::Open { cell, .. } => self.check_door_in_sight(eye, cell)?,
            Intent::Build { cell, block: None } if has_hard_blocks(self.cx.world.manifest()) => {
                let block = self.cx.world.expected_block(cell);
                if !self.dig(id, cell, block)? {
                    return Ok(Handled::Digging);
                }
                intent = Intent::Dig { cell, block };
            }
            _ => {}
        }

        let (rate, allowance) =
            (self.cx.settings.edits_per_second, &mut self.requests.of(id.hold()).edit_rate);
        let over_rate =
            !incoming.is_rerun && !allowance.take(self.cx.now, rate, Duration::from_secs(1), rate);
        let request = CheckedRequest { id, again: incoming.again, over_rate, intent };
        match edge {
            Some(edge) => Ok(Handled::Forwarded(edge, request)),
            None => self.decide(request, None).map(|()| Handled::Committing),
        }
    }

    /// The edge behind which the target's owner is, if the target is in reach and not this zone's.
    fn find_owner(
        &self,
        actor: PlayerId,
        eye: Position,
        intent: Intent,
    ) -> Result<Option<Direction>, Refusal> {
        let reach_mm =
            if let Intent::Open { .. } = intent { doors::REACH_MM } else { self.cx.world.reach_mm().into() };
        match intent {
            Intent::Build { cell, .. } | Intent::Dig { cell, .. } | Intent::Open { cell, .. } => {
                check_within(eye, cell.centre(), reach_mm)?;
                let Some(HexArea { grid, hex, .. }) = self.cx.world.area().as_hex() else { return Ok(None) };
                let owner = grid.owner_of(cell);
                match hex.direction_to(owner).filter(|&edge| self.links.zone_behind(edge).is_some()) {
                    None if owner != hex => refuse(Code::OutOfBounds, "that cell is beyond the world's rim"),
                    edge => Ok(edge),
                }
            }
            Intent::Give { to, .. } | Intent::GiveUnique { to, .. }
                if to == actor || matches!(intent, Intent::Give { count: 0, .. }) =>
            {
                refuse(Code::BadRequest, "give at least one item, to someone else")
            }
            Intent::Give { to, .. } | Intent::GiveUnique { to, .. } => {
                let entity = self.cx.world.entities().get(to.into());
                let Some((entity, shown)) = entity.and_then(|entity| Some((entity, entity.appearance()?)))
                else {
                    return refuse(Code::NotFound, "that player is not here");
                };
                check_within(eye, shown.pose().position(), reach_mm).map(|()| entity.owner_edge())
            }
        }
    }

    /// Takes a request of a neighbour's player.
    pub(crate) fn receive_from_guest(&mut self, edge: Direction, request: CheckedRequest, attempt: u32) {
        if let Some((_, latest)) = self.requests.guests.get_mut(&request.id) {
            *latest = attempt;
            return;
        }
        self.requests.guests.insert(request.id, (request, attempt));
        let (payer, scheduler) = (Payer::Player(request.id.player_id), self.cx.scripts.scheduler());
        if scheduler.may_run(payer) {
            self.decide_for_guest(edge, request);
        } else {
            scheduler.defer(payer, Task::GuestRequest(edge, request));
        }
    }

    /// While the request cannot be committed it is dropped, and will come again.
    pub(crate) fn decide_for_guest(&mut self, edge: Direction, request: CheckedRequest) {
        if !self.cx.is_running() || !self.cx.can_commit() {
            self.requests.guests.remove(&request.id);
            return;
        }
        let requester = Requester { id: request.id, via: Some(edge) };
        match self.decide(request, Some(edge)) {
            Ok(()) => {}
            Err(refusal) if request.again => self.probe(requester, refusal),
            Err(refusal) => self.conclude(requester, Some(refusal), None),
        }
    }

    /// The checks of the target's owner, the rules' last. If all pass, the request is committed.
    fn decide(&mut self, request: CheckedRequest, via: Option<Direction>) -> Result<(), Refusal> {
        let requester = Requester { id: request.id, via };
        let passed_rate = request.over_rate.then_some(self.cx.settings.edits_per_second);
        match request.intent {
            Intent::Build { cell, block } => self.build(requester, passed_rate, cell, block),
            Intent::Dig { cell, block } => {
                let held = self.cx.world.area().owns(cell).then(|| self.cx.world.expected_block(cell));
                let item_of = |block| self.cx.world.manifest().item_of(block);
                if held.is_some_and(|held| item_of(held) != item_of(block) && held.is_solid()) {
                    return refuse(Code::CellOccupied, "there is another block there now: dig again");
                }
                self.build(requester, passed_rate, cell, None)
            }
            Intent::Open { cell, open } => {
                check_rate(passed_rate).and_then(|()| self.open(requester, cell, open))
            }
            Intent::GiveUnique { to, id, item } => {
                check_rate(passed_rate)?;
                self.give_unique(requester, to, id, item)
            }
            Intent::Give { to, item, count } => {
                check_rate(passed_rate)?;
                let (mut tx, giver) = (self.cx.world.begin(), request.id.hold());
                if tx.hold(to).is_none() {
                    return refuse(Code::NotFound, "that player is just leaving this hex: try again");
                }
                let (from, to) = (giver.player_id.into(), to.into());
                self.cx.scripts.run_for_request(&mut tx, "give", giver, |rules, scene| {
                    rules.give(scene, from, to, item, count)?;
                    scene.move_items(from, to, item, count)?;
                    gifts::tell_taker(scene, from, to, item, count)
                })?;
                commit(tx, self.links, requester, RequestKind::Write);
                Ok(())
            }
        }
    }

    fn build(
        &mut self,
        requester: Requester,
        passed_rate: Option<u32>,
        cell: BlockPos,
        placed: Option<Block>,
    ) -> Result<(), Refusal> {
        if !cell.is_in_range() {
            return refuse(Code::OutOfBounds, "that cell is beyond the edge of space");
        }
        let (world, scripts, builder) = (&mut self.cx.world, &mut self.cx.scripts, requester.id.hold());
        let held = world.expected_block(cell);
        let edit = Edit {
            placed,
            is_placeable: placed.is_none_or(|block| world.manifest().is_placeable(block)),
            passed_limit: world.passed_block_limit(cell, held),
            passed_rate,
            is_in_bounds: world.area().owns(cell),
            is_cell_solid: held.is_solid(),
        };
        edit.check(|| placed.is_some_and(|block| world.would_enclose_a_player(cell, block)))?;

        // The hook sees the world as the request leaves it.
        let (mut tx, player) = (world.begin(), builder.player_id.into());
        if placed.is_none() {
            tx.check_not_buried(cell)?;
        }
        tx.set_block(cell, placed.unwrap_or(Block::AIR), false);
        if !tx.area().is_owned() {
            exchange_items(&mut tx, builder, placed.unwrap_or(held), placed.is_some());
        }
        match placed {
            Some(block) => scripts.run_for_request(&mut tx, "build", builder, |rules, scene| {
                rules.build(scene, player, cell, block)
            }),
            None => scripts.run_for_request(&mut tx, "remove", builder, |rules, scene| {
                rules.remove(scene, player, cell, held)
            }),
        }?;
        commit(tx, self.links, requester, RequestKind::Write);
        Ok(())
    }
}
