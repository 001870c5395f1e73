//! Damage to blocks. It is transient, and mends. Only the breaking of a block is stored.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_protocol::ItemId;
use hexshard_protocol::api::{Action, BlockType, Outcome};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_world::{Block, BlockPos};

use super::CombatHandler;
use crate::attack::{Attacker, BrokenBlock, Relayed};
use crate::origin::Origin;
use crate::outbox::Reach;
use crate::rules::Land;
use crate::scripts::{Cause, Payer};

const MEND_AFTER: Duration = Duration::from_secs(30);
/// Of each. Past it, further blocks take no harm.
const MAX_DAMAGED: usize = 65_536;
const MAX_BROKEN_PER_TICK: usize = 256;
/// One that the store refuses takes the others of its transaction with it.
const MAX_PER_TRANSACTION: usize = 64;
const TRIES: u8 = 3;

#[derive(Default)]
pub(super) struct BlockDamage {
    cracks: BTreeMap<BlockPos, Crack>,
    broken: VecDeque<BrokenBlock>,
    sweep_at: Duration,
}

struct Crack {
    /// The block, whichever variant it is. So swinging a door does not mend it.
    item: ItemId,
    damage: u16,
    mends_at: Duration,
}

impl BlockDamage {
    pub(super) fn has_broken(&self) -> bool {
        !self.broken.is_empty()
    }

    pub(super) fn mend_unless(&mut self, cell: BlockPos, item: ItemId) {
        if self.cracks.get(&cell).is_some_and(|crack| crack.item != item) {
            self.cracks.remove(&cell);
        }
    }
}

impl CombatHandler<'_> {
    /// `None` for a block that nothing breaks.
    fn full_health(&self, block: Block) -> Option<u16> {
        let health = self.cx.world.manifest().block(block).and_then(|known| known.health);
        Some(health.unwrap_or(BlockType::USUAL_HEALTH)).filter(|&health| health > 0 && block.is_solid())
    }

    pub(super) fn health_left(&self, cell: BlockPos, block: Block) -> Option<u16> {
        let crack = self.combat.block_damage.cracks.get(&cell).filter(|crack| crack.mends_at > self.cx.now);
        Some(self.full_health(block)?.saturating_sub(crack.map_or(0, |crack| crack.damage)))
    }

    /// The cells may be a neighbour's. They are near each other.
    pub(super) fn damage_blocks(&mut self, cells: &[(BlockPos, u16)], attacker: Option<&Attacker>) {
        let Some(&(first, _)) = cells.first() else { return };
        if let Some(attacker) = attacker {
            self.cx.world.remember_attacker(attacker);
        }
        let mut frame = Vec::new();
        for &(cell, damage) in cells {
            let area = self.cx.world.area();
            if area.owns(cell) {
                if let Some(left_percent) = self.damage_own_block(cell, damage, attacker) {
                    ServerMessage::Cracked { cell, left_percent }.write(&mut frame);
                }
            } else if let Some(edge) =
                area.as_hex().and_then(|own| own.hex.direction_to(own.grid.owner_of(cell)))
                && self.links.zone_behind(edge).is_some()
            {
                self.relay.send(
                    self.cx.now,
                    edge,
                    Relayed::BlockDamage { cell, damage, attacker: attacker.cloned() },
                );
            }
        }
        if !frame.is_empty() {
            self.cx.outbox.broadcast_frame(Reach::InSightOf(first.centre()), frame);
        }
    }

    /// Gives the share of its health that is left, if it is damaged and stands.
    fn damage_own_block(&mut self, cell: BlockPos, damage: u16, attacker: Option<&Attacker>) -> Option<u8> {
        let (world, by) = (&self.cx.world, attacker.map(|attacker| attacker.id));
        // In an owned zone, a player's weapon breaks only what they could dig.
        if let Some(player_id) = by.and_then(|id| id.player()).filter(|_| world.area().is_owned()) {
            world.entities().player(player_id).filter(|player| world.may_build(player, cell))?;
        }
        let block = world.peek_expected_block(cell);
        let (full, left) = (self.full_health(block)?, self.health_left(cell, block)?.saturating_sub(damage));
        let BlockDamage { cracks, broken, .. } = &mut self.combat.block_damage;
        if left == 0 {
            cracks.remove(&cell);
            if broken.len() < MAX_DAMAGED {
                broken.push_back(BrokenBlock { cell, block, by, tries_left: TRIES });
            }
            return None;
        }
        if cracks.len() >= MAX_DAMAGED && !cracks.contains_key(&cell) {
            return None;
        }
        let item = world.manifest().item_of(block);
        cracks.insert(cell, Crack { item, damage: full - left, mends_at: self.cx.now + MEND_AFTER });
        Some((u32::from(left) * 100 / u32::from(full)).max(1) as u8)
    }

    pub(crate) fn shatter_blocks(&mut self) {
        let (now, damage) = (self.cx.now, &mut self.combat.block_damage);
        if damage.sweep_at <= now {
            damage.sweep_at = now + MEND_AFTER / 4;
            damage.cracks.retain(|_, crack| crack.mends_at > now);
        }
        for _ in 0..MAX_BROKEN_PER_TICK / MAX_PER_TRANSACTION {
            if self.combat.block_damage.broken.is_empty()
                || !self.cx.can_commit()
                || !self.cx.scripts.scheduler().has_turn(Payer::Zone)
            {
                return;
            }
            self.shatter_batch();
        }
    }

    /// Removes the next blocks of one attacker, each unless its `shatter` hook refuses.
    fn shatter_batch(&mut self) {
        let (cx, queue) = (&mut *self.cx, &mut self.combat.block_damage.broken);
        let Some(by) = queue.front().map(|broken| broken.by) else { return };
        let (mut tx, mut batch) = (cx.world.begin(), Vec::new());
        // The zone's history then names them.
        let actor = by.and_then(|id| tx.hold(id.player()?));
        for _ in 0..MAX_PER_TRANSACTION {
            let may_run = cx.scripts.scheduler().may_run(Payer::Zone);
            let Some(broken) = queue.pop_front_if(|next| next.by == by && may_run) else { break };
            let (cell, block) = (broken.cell, tx.block(broken.cell));
            if tx.manifest().item_of(block) != tx.manifest().item_of(broken.block)
                || tx.would_pass_block_limit(cell)
            {
                continue;
            }
            let removed = cx.scripts.run(&mut tx, Cause::new("shatter", Payer::Zone), |rules, scene| {
                scene.set_block(cell, Block::AIR)?;
                rules.shatter(scene, cell, block, by)
            });
            batch.extend(removed.ok().map(|()| broken));
        }
        if !batch.is_empty() {
            tx.commit_as(Action { actor, ..Action::default() }, Origin::Shatter(batch));
        }
    }

    pub(crate) fn shatter_committed(&mut self, batch: Vec<BrokenBlock>, outcome: &Outcome) {
        if matches!(outcome, Outcome::Refused(_)) {
            let again = |broken: BrokenBlock| {
                Some(BrokenBlock { tries_left: broken.tries_left.checked_sub(1)?, ..broken })
            };
            self.combat.block_damage.broken.extend(batch.into_iter().filter_map(again));
        }
    }
}
