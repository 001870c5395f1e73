//! Projectiles in flight. Each is in one hex at a time, and the store hears of none.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::ServerId;
use hexshard_protocol::api::{Outcome, ProjectileType};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_world::{Direction, Edges, Fence, Position};

use super::targets::{is_allowed, stops_shots};
use super::{CombatHandler, NEW_CELLS_PER_TICK};
use crate::attack::{Hit, Impact, Projectile, Relayed};
use crate::grid::GridCell;
use crate::origin::Origin;
use crate::outbox::Reach;
use crate::retry::is_aborted;
use crate::rules::{DamageCause, RayHit};
use crate::scripts::{Cause, Payer, Task};
use crate::settings::STEP;
use crate::world::{Effect, MAX_PROJECTILES, Ray, Rewind};

/// Viewers fly it on by themselves in between.
const ANNOUNCE_EVERY_TICKS: u16 = 10;
/// Far enough past an edge that the neighbour's rounding cannot give it back.
const HAND_OVER_MM: i64 = 20;
/// A neighbour is woken this long before a projectile would come within `WAKE_MM` of it.
const WAKE_AHEAD_S: f64 = 1.5;
const WAKE_MM: i64 = 16_000;
const KEEP_AWAKE: Duration = Duration::from_secs(2);
/// One that goes this far past the world's rim, or out of an owned zone, is gone.
const MAX_STRAY_MM: i64 = 128_000;

pub(super) struct Projectiles {
    flying: Vec<Projectile>,
    /// Those whose `impact` hook is waiting for script time.
    waiting: usize,
    last_id: u32,
    /// Until when each neighbour is wanted.
    neared_until: [Duration; 6],
    /// This tick's messages, by the grid cell whose viewers they are for, with a position in that cell.
    news: BTreeMap<GridCell, (Position, Vec<u8>)>,
}

/// Where it is after so many seconds, and how fast it then goes.
fn after(projectile: &Projectile, gravity_mm_s2: u32, seconds: f64) -> (Position, [i32; 3]) {
    let (loss, [x, y, z]) = (f64::from(gravity_mm_s2) * seconds, projectile.velocity_mm_s.map(f64::from));
    let most = f64::from(ProjectileType::MAX_SPEED_MM_S);
    let position = projectile.position.along([x, y - loss / 2.0, z], seconds);
    (position, [x, (y - loss).max(-most), z].map(|speed| speed.round() as i32))
}

/// The first of the edges that a move passes, and the share of the move up to there.
fn exit(fence: &Fence, edges: Edges, from: Position, to: Position) -> Option<(Direction, f64)> {
    let passed = Direction::ALL.into_iter().filter(|&edge| edges.contains(edge)).filter_map(|edge| {
        let (before, after) = (fence.depth_mm(edge, from), fence.depth_mm(edge, to));
        match before {
            HAND_OVER_MM.. => Some((edge, 0.0)),
            _ => (after >= HAND_OVER_MM)
                .then(|| (edge, (HAND_OVER_MM - before) as f64 / (after - before) as f64)),
        }
    });
    passed.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn payer_of(impact: &Impact) -> Payer {
    impact.projectile.attacker.as_ref().map_or(Payer::Zone, |attacker| attacker.id.into())
}

impl Projectiles {
    pub(super) fn new(server_id: ServerId) -> Self {
        // A projectile keeps its id over borders, so each server counts from a place far from the others'.
        let last_id = (server_id.0 as u32).wrapping_mul(0x9e37_79b9);
        Self {
            flying: Vec::new(),
            waiting: 0,
            last_id,
            neared_until: Default::default(),
            news: BTreeMap::new(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.flying.len() + self.waiting
    }

    pub(super) fn has_a_players(&self) -> bool {
        self.flying
            .iter()
            .any(|it| it.attacker.as_ref().is_some_and(|attacker| attacker.id.player().is_some()))
    }

    pub(super) fn edges_neared(&self, now: Duration) -> Edges {
        Direction::ALL.into_iter().filter(|edge| now < self.neared_until[edge.index()]).collect()
    }

    fn tell(&mut self, at: Position, message: &ServerMessage<'_>) {
        message.write(&mut self.news.entry(GridCell::at(at)).or_insert((at, Vec::new())).1);
    }
}

impl CombatHandler<'_> {
    pub(crate) fn launch(&mut self, projectile: Projectile) {
        let last_id = &mut self.combat.projectiles.last_id;
        *last_id = last_id.wrapping_add(1);
        let id = *last_id;
        self.receive_projectile(Projectile { id, ..projectile });
    }

    pub(super) fn receive_projectile(&mut self, mut projectile: Projectile) {
        // The room above the limit is for those that neighbours send, and those that were allowed together.
        if projectile.position.is_in_range() && self.combat.projectiles.count() < 2 * MAX_PROJECTILES {
            let most = ProjectileType::MAX_SPEED_MM_S as i32;
            projectile.velocity_mm_s = projectile.velocity_mm_s.map(|speed| speed.clamp(-most, most));
            self.announce(&projectile);
            self.combat.projectiles.flying.push(projectile);
            self.cx
                .world
                .set_projectile_count(self.combat.projectiles.count() + self.combat.explosions.len());
        }
    }

    /// Tells viewers where it is, and wakes the neighbours that it is about to reach.
    fn announce(&mut self, projectile: &Projectile) {
        let Projectile { id, kind, position, velocity_mm_s, .. } = *projectile;
        let (world, projectiles) = (&self.cx.world, &mut self.combat.projectiles);
        let Some(gravity_mm_s2) = world.manifest().projectile(kind).map(|it| it.gravity_mm_s2) else {
            return;
        };
        projectiles
            .tell(position, &ServerMessage::Projectile { id, kind, position, velocity_mm_s, gravity_mm_s2 });
        let (Some(area), (soon, _)) = (world.area().as_hex(), after(projectile, 0, WAKE_AHEAD_S)) else {
            return;
        };
        let is_neared = |edge| area.fence.depth_mm(edge, position) > -WAKE_MM;
        let left_by = exit(&area.fence, Edges(u8::MAX), position, soon).map(|(edge, _)| edge);
        for edge in Direction::ALL.into_iter().filter(|&edge| is_neared(edge) || left_by == Some(edge)) {
            projectiles.neared_until[edge.index()] = self.cx.now + KEEP_AWAKE;
        }
    }

    pub(super) fn fly_projectiles(&mut self) {
        let mut flying = std::mem::take(&mut self.combat.projectiles.flying);
        if !flying.is_empty() {
            let neighbours =
                Direction::ALL.into_iter().filter(|&edge| self.links.zone_behind(edge).is_some());
            let neighbours = neighbours.collect();
            let (cell_limit, mut waiting) =
                (self.cx.world.blocks().cells_worked_out() + NEW_CELLS_PER_TICK, 0);
            flying.retain_mut(|projectile| {
                let must_wait = self.cx.world.blocks().cells_worked_out() >= cell_limit;
                waiting += usize::from(must_wait);
                must_wait || self.fly(projectile, neighbours)
            });
            // They go first in the next tick.
            flying.rotate_right(waiting);
        }
        self.combat.projectiles.flying.append(&mut flying);
        for (at, frame) in std::mem::take(&mut self.combat.projectiles.news).into_values() {
            self.cx.outbox.broadcast_frame(Reach::InSightOf(at), frame);
        }
    }

    /// One tick of its flight. Says whether it is still flying here.
    fn fly(&mut self, projectile: &mut Projectile, neighbours: Edges) -> bool {
        let (world, from) = (&mut self.cx.world, projectile.position);
        let manifest = world.manifest().clone();
        let Some(kind) = manifest.projectile(projectile.kind) else { return false };
        let mut next = after(projectile, kind.gravity_mm_s2, STEP.as_secs_f64());
        let exit = world.area().as_hex().and_then(|area| exit(&area.fence, neighbours, from, next.0));
        if let Some((_, share)) = exit {
            next = after(projectile, kind.gravity_mm_s2, STEP.as_secs_f64() * share);
        }
        let ray = Ray { from, to: next.0, rewind: Rewind::default(), hits_at_start: true };
        let hit = world.cast(ray, |target| stops_shots(&manifest, projectile.attacker.as_ref(), target));
        (projectile.position, projectile.velocity_mm_s) = next;
        projectile.age_ticks = projectile.age_ticks.saturating_add(1);

        let is_spent = STEP * projectile.age_ticks.into() >= Duration::from_millis(kind.lifetime_ms.into());
        let in_the_air =
            RayHit { position: projectile.position, normal: [0.0; 3], entity: None, block: None };
        if let Some(hit) = hit.or((is_spent && kind.blast.is_some()).then_some(in_the_air)) {
            let Projectile { id, kind, .. } = *projectile;
            self.combat
                .projectiles
                .tell(hit.position, &ServerMessage::Impact { id, kind, position: hit.position });
            self.begin_impact(Impact { projectile: projectile.clone(), hit });
            return false;
        }
        if is_spent || exit.is_none() && world.area().outside_mm(projectile.position) > MAX_STRAY_MM {
            return false;
        }
        if let Some((edge, _)) = exit {
            self.relay.send(self.cx.now, edge, Relayed::Projectile(projectile.clone()));
            return false;
        }
        if projectile.age_ticks.is_multiple_of(ANNOUNCE_EVERY_TICKS) {
            self.announce(projectile);
        }
        true
    }

    fn begin_impact(&mut self, impact: Impact) {
        self.combat.projectiles.waiting += 1;
        if self.cx.scripts.scheduler().may_run(payer_of(&impact)) {
            self.judge_impact(impact);
        } else {
            self.cx.scripts.scheduler().defer(payer_of(&impact), Task::Impact(Box::new(impact)));
        }
    }

    /// Runs the `impact` hook. Unless that refuses, the projectile does its harm once nothing can undo the hook.
    pub(crate) fn judge_impact(&mut self, impact: Impact) {
        self.combat.projectiles.waiting -= 1;
        let (cx, Impact { projectile, hit }) = (&mut *self.cx, &impact);
        if let Some(attacker) = &projectile.attacker {
            cx.world.remember_attacker(attacker);
        }
        let (by, cause) =
            (projectile.attacker.as_ref().map(|it| it.id), Cause::new("impact", payer_of(&impact)));
        let (can_commit, mut tx) = (cx.can_commit(), cx.world.begin());
        if cx
            .scripts
            .run(&mut tx, cause, |rules, scene| rules.impact(scene, *hit, projectile.kind, by))
            .is_err()
        {
            return;
        }
        if tx.is_final() {
            tx.commit_if_needed(Origin::Unawaited);
            self.strike(impact);
        } else if can_commit {
            tx.cause(Effect::Impact(Box::new(impact.clone())));
            tx.commit(Origin::Impact(Box::new(impact)));
        }
    }

    pub(crate) fn impact_committed(&mut self, impact: Box<Impact>, outcome: &Outcome) {
        if matches!(outcome, Outcome::Refused(refusal) if is_aborted(refusal)) {
            self.combat.projectiles.waiting += 1;
            self.cx.scripts.scheduler().defer(payer_of(&impact), Task::Impact(impact));
        }
    }

    /// What it strikes takes its own harm and all of its blast's, as one hit.
    pub(crate) fn strike(&mut self, Impact { projectile, hit }: Impact) {
        let Some(&ProjectileType { id, harm, blast, .. }) =
            self.cx.world.manifest().projectile(projectile.kind)
        else {
            return;
        };
        let (attacker, extra) = (projectile.attacker, blast.unwrap_or_default().harm);
        if let Some(victim) = hit.entity.filter(|_| is_allowed(&self.cx.world, attacker.as_ref())) {
            let direct = Hit {
                attacker: attacker.as_ref().map(|attacker| attacker.id),
                victim,
                cause: DamageCause::Projectile(id),
                from: hit.position.along(projectile.velocity_mm_s.map(f64::from), -STEP.as_secs_f64()),
                at: hit.position,
                damage: harm.damage.saturating_add(extra.damage),
                knockback_mm_s: harm.knockback_mm_s.saturating_add(extra.knockback_mm_s),
            };
            self.deliver_hit(direct, attacker.clone());
        }
        if let Some((cell, _)) = hit.block.filter(|_| harm.block_damage > 0) {
            self.damage_blocks(&[(cell, harm.block_damage)], attacker.as_ref());
        }
        if let Some(blast) = blast {
            self.explode(id, blast, hit, attacker);
        }
    }
}
