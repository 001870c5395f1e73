//! Placing, removing and giving: their checks, in order, and the actions that they become.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Operation};
use hexshard_protocol::checks::{Edit, check_rate, check_reach};
use hexshard_protocol::{Code, EntityId, ItemId, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos, Body, Direction, Position};

use super::FORWARD_AGAIN_AFTER;
use crate::entities::Owner;
use crate::game::Cause;
use crate::io::border::{Ask, BorderMessage, Deed, Work};
use crate::place::HexPlace;
use crate::scheduler::Payer;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::player::Pending;
use crate::state::tasks::Task;
use crate::zone::{Phase, Zone};

fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(code, message))
}

impl Zone {
    /// The checks of the player's own server.
    pub(super) fn begin_deed(&mut self, ask: Ask, again: bool, work: Work) -> Result<(), Refusal> {
        let is_digging_out =
            matches!(work, Work::Build { block: None, .. }) && self.is_trapped_in_seat(ask.player_id);
        let Some(player) = self.players.get(&ask.player_id) else { return Ok(()) };
        if matches!(work, Work::Build { cell, .. } if !player.may_build(&self.place, cell)) {
            return refuse(Code::NoBuildRight, "you may not build here");
        }
        if player.state.health == 0 {
            return refuse(Code::Dead, "wait until you have respawned");
        }
        if matches!(work, Work::Build { .. }) && player.state.character.ride.is_some() && !is_digging_out {
            return refuse(Code::Seated, "get out of the vehicle first");
        }
        let edge = self.find_owner(ask.player_id, player.state.body.eye(), work)?;
        if edge.is_some_and(|edge| self.partner(edge).is_none()) {
            return refuse(
                Code::NeighbourAsleep,
                "the hex across the border is not running yet: try again shortly",
            );
        }

        let (now, rate) = (self.now, self.settings.edits_per_second);
        let Some(player) = self.players.get_mut(&ask.player_id) else { return Ok(()) };
        let over_rate = !player.requests.edits.take(now, rate, Duration::from_secs(1), rate);
        let deed = Deed { ask, again, over_rate, work };
        match edge {
            None => self.decide(deed, None),
            Some(edge) => {
                let forwarded =
                    Pending::Forwarded { edge, deed, attempt: 0, retry_at: now + FORWARD_AGAIN_AFTER };
                player.requests.pending.insert(ask.slot(), forwarded);
                self.tell(edge, BorderMessage::Deed { deed, attempt: 0 });
            }
        }
        Ok(())
    }

    /// The edge behind which the target's owner is, if the target is in reach and not this zone's.
    fn find_owner(&self, actor: PlayerId, eye: Position, work: Work) -> Result<Option<Direction>, Refusal> {
        match work {
            Work::Build { cell, .. } => {
                check_reach(eye, cell.centre())?;
                let Some(HexPlace { grid, hex, .. }) = self.place.as_hex() else { return Ok(None) };
                let owner = grid.owner_of(cell);
                match hex.direction_to(owner).filter(|edge| self.neighbours[edge.index()].is_some()) {
                    None if owner != hex => refuse(Code::OutOfBounds, "that cell is beyond the world's rim"),
                    edge => Ok(edge),
                }
            }
            Work::Give { to, count, .. } if to == actor || count == 0 => {
                refuse(Code::BadRequest, "give at least one item, to someone else")
            }
            Work::Give { to, .. } => {
                let Some(entity) = self.entities.get(&EntityId::from(to)) else {
                    return refuse(Code::NotFound, "that player is not here");
                };
                check_reach(eye, entity.pose.position())?;
                Ok(match entity.owner {
                    Owner::Here => None,
                    Owner::Neighbour { edge, .. } => Some(edge),
                })
            }
        }
    }

    /// Takes a deed of a neighbour's player. While it cannot be committed it is dropped, and will come again.
    pub(crate) fn host_deed(&mut self, edge: Direction, deed: Deed, attempt: u32) {
        if let Some(latest) = self.guest_deeds.get_mut(&deed.ask) {
            *latest = attempt;
            return;
        }
        self.guest_deeds.insert(deed.ask, attempt);
        let payer = Payer::Player(deed.ask.player_id);
        if self.scheduler.may_run(payer) {
            self.decide_for_guest(edge, deed);
        } else {
            self.scheduler.wait(payer).push_back(Task::GuestRequest(edge, deed));
        }
    }

    pub(crate) fn decide_for_guest(&mut self, edge: Direction, deed: Deed) {
        if self.phase == Phase::Running && self.can_commit() {
            self.decide(deed, Some(edge));
        } else {
            self.guest_deeds.remove(&deed.ask);
        }
    }

    /// The checks of the target's owner.
    fn decide(&mut self, deed: Deed, via: Option<Direction>) {
        let Deed { ask, again, over_rate, work } = deed;
        let planned = match work {
            Work::Build { cell, block } => self.plan_build(ask.hold(), over_rate, cell, block),
            Work::Give { to, item, count } => {
                self.plan_gift(ask.hold(), over_rate, to, (item, count)).map(|changes| (Vec::new(), changes))
            }
        };
        match planned {
            Ok((operations, changes)) => {
                let action = Action { operations, ..Action::default() };
                self.commit_request(ask, via, action, Purpose::Request { ask, via }, changes);
            }
            Err(refusal) => self.turn_down(ask, again, via, refusal),
        }
    }

    fn passed_rate(&self, over_rate: bool) -> Option<u32> {
        over_rate.then_some(self.settings.edits_per_second)
    }

    /// Claims the cell if every check passes, the rules' last.
    fn plan_build(
        &mut self,
        player: Hold,
        over_rate: bool,
        cell: BlockPos,
        placed: Option<Block>,
    ) -> Result<(Vec<Operation>, Changes), Refusal> {
        if !cell.is_in_range() {
            return refuse(Code::OutOfBounds, "that cell is beyond the edge of space");
        }
        let held = self.claims.get(cell).unwrap_or_else(|| self.blocks.get(cell));
        let is_past_limit =
            self.block_count >= self.block_limit && held == self.place.terrain().block_at(cell);
        let edit = Edit {
            placed,
            is_placeable: placed.is_none_or(|block| self.play.manifest.is_placeable(block)),
            passed_limit: is_past_limit.then_some(self.block_limit),
            passed_rate: self.passed_rate(over_rate),
            is_in_bounds: self.place.owns(cell),
            is_cell_solid: held.is_solid(),
        };
        edit.check(|| self.is_stood_in(cell))?;
        let (block, item, change) = match placed {
            Some(block) => (block, block.into(), -1),
            None => (Block::AIR, held.into(), 1),
        };
        let (payment, id) = (self.place.as_hex().map(|_| (item, change)), player.player_id.into());
        let hook = if placed.is_some() { "build" } else { "remove" };
        // The hook sees the world as the request leaves it.
        let cause = Cause { edit: Some((cell, block)), payment, ..Cause::request(hook, player) };
        let ((), changes) = self.transact(cause, |rules, scene| match placed {
            Some(block) => rules.build(scene, id, cell, block),
            None => rules.remove(scene, id, cell, held),
        })?;
        let payment = payment.map(|(item, change)| Operation::ChangeItems { player, item, change });
        Ok((
            std::iter::once(Operation::SetCell { cell, block, expect: Some(held) }).chain(payment).collect(),
            changes,
        ))
    }

    fn is_stood_in(&self, cell: BlockPos) -> bool {
        let ghosts = self
            .entities
            .values()
            .filter(|entity| entity.owner != Owner::Here && entity.description().entity.player().is_some());
        let bodies = self.players.values().map(|player| player.state.body.position);
        bodies.chain(ghosts.map(|ghost| ghost.pose.position())).any(|position| Body::overlaps(position, cell))
    }

    fn plan_gift(
        &mut self,
        giver: Hold,
        over_rate: bool,
        to: PlayerId,
        (item, count): (ItemId, u32),
    ) -> Result<Changes, Refusal> {
        check_rate(self.passed_rate(over_rate))?;
        if !self.players.get(&to).is_some_and(|player| player.is_held()) {
            return refuse(Code::NotFound, "that player is just leaving this hex: try again");
        }
        let (from, to) = (giver.player_id.into(), to.into());
        let given = self.transact(Cause::request("give", giver), |rules, scene| {
            rules.give(scene, from, to, item, count)?;
            scene.move_items(from, to, item, count)
        });
        given.map(|((), changes)| changes)
    }
}
