//! Using the held item. Where a shot goes is settled at once, and it does nothing until its ammunition is spent.

use std::borrow::Cow;

use hexshard_protocol::api::{Action, Attack, Outcome, Weapon};
use hexshard_protocol::checks::{CHEST_HEIGHT_MM, melee_reach};
use hexshard_protocol::wire::{ItemAction, ServerMessage};
use hexshard_protocol::{EntityId, PlayerId, Refusal};
use hexshard_world::{Pitch, Position, Yaw};

use super::targets::{is_allowed, is_spared, stops_shots};
use super::{CombatHandler, NEW_CELLS_PER_TICK};
use crate::attack::{Attacker, Hit, ItemUse, Projectile, Shot};
use crate::origin::Origin;
use crate::outbox::Reach;
use crate::retry::has_lost_a_race;
use crate::rules::{DamageCause, Inventories, RayHit, UniqueItems};
use crate::scripts::Payer;
use crate::world::{Effect, Ray, Rewind, World, storage_away, too_many_projectiles};

/// Further shots wait for the next tick.
const MAX_RAYS_PER_TICK: usize = 1024;

/// A unit vector within `spread_mdeg` of the aim. All parts of that cone are as likely.
fn scatter(ItemUse { yaw, pitch, .. }: ItemUse, spread_mdeg: u32, random: &mut fastrand::Rng) -> [f64; 3] {
    let ahead = pitch.direction(yaw);
    let right = Pitch(0).direction(Yaw(yaw.0.wrapping_add(16_384)));
    let up = [-right[2] * ahead[1], right[2] * ahead[0] - right[0] * ahead[2], right[0] * ahead[1]];
    let (off, along) = ((f64::from(spread_mdeg) / 1000.0).to_radians() * random.f64().sqrt()).sin_cos();
    let (upwards, rightwards) = (random.f64() * std::f64::consts::TAU).sin_cos();
    std::array::from_fn(|axis| ahead[axis] * along + (right[axis] * rightwards + up[axis] * upwards) * off)
}

/// A shot while it is being aimed.
struct Aim<'a> {
    world: &'a mut World,
    weapon: Weapon,
    rewind: Rewind,
    shot: &'a mut Shot,
}

impl Aim<'_> {
    /// Gives where the ray ended, and what it met.
    fn cast(&mut self, direction: [f64; 3]) -> (Position, Option<RayHit>) {
        // Beyond its players' sight, a zone knows nothing of its neighbours.
        let range_mm = self.weapon.range_mm.min(self.world.area().sight_m() * 1000);
        let (from, manifest) = (self.shot.item_use.eye, self.world.manifest().clone());
        let ray = Ray {
            from,
            to: from.along(direction, range_mm.into()),
            rewind: self.rewind,
            hits_at_start: true,
        };
        let hit = self.world.cast(ray, |target| stops_shots(&manifest, Some(&self.shot.attacker), target));
        (hit.map_or(ray.to, |hit| hit.position), hit)
    }

    fn strike(&mut self, hit: RayHit) {
        if let Some(victim) = hit.entity {
            self.strike_entity(victim, hit.position);
        } else if let Some((cell, _)) = hit.block.filter(|_| self.weapon.harm.block_damage > 0) {
            self.shot.block_damage.push((cell, self.weapon.harm.block_damage));
        }
    }

    /// The pellets that strike one victim are one hit.
    fn strike_entity(&mut self, victim: EntityId, at: Position) {
        let (harm, Shot { item_use, attacker, hits, .. }) = (self.weapon.harm, &mut *self.shot);
        match hits.iter_mut().find(|hit| hit.victim == victim) {
            Some(hit) => {
                hit.damage = hit.damage.saturating_add(harm.damage);
                hit.knockback_mm_s = hit.knockback_mm_s.saturating_add(harm.knockback_mm_s);
            }
            None => hits.push(Hit {
                attacker: Some(attacker.id),
                victim,
                cause: DamageCause::Weapon(item_use.held.item),
                from: item_use.eye,
                at,
                damage: harm.damage,
                knockback_mm_s: harm.knockback_mm_s,
            }),
        }
    }

    /// It strikes the entity that is aimed at, or else the nearest in front, or else the block that is aimed at.
    fn swing(&mut self, direction: [f64; 3]) {
        let (_, aimed_at) = self.cast(direction);
        let nearest =
            if aimed_at.is_some_and(|hit| hit.entity.is_some()) { None } else { self.nearest_in_front() };
        match (nearest, aimed_at) {
            (Some((victim, at)), _) => self.strike_entity(victim, at),
            (None, Some(hit)) => self.strike(hit),
            (None, None) => {}
        }
    }

    fn nearest_in_front(&mut self) -> Option<(EntityId, Position)> {
        let (ItemUse { feet, eye, yaw, .. }, attacker) = (self.shot.item_use, &self.shot.attacker);
        let (manifest, range_mm) = (self.world.manifest().clone(), i64::from(self.weapon.range_mm));
        let within_mm = range_mm + self.world.widest_radius_mm() + self.rewind.slack_mm();
        let (entities, solids) = self.world.entities_and_solids();
        let targets = entities.around(feet, within_mm).filter_map(|(_, entity)| entity.appearance());
        let reached = targets.filter_map(|target| {
            let at = self.rewind.position_of(target);
            let distance_mm =
                melee_reach(feet, eye.y - feet.y, yaw, at, range_mm + target.girth_mm(&manifest), solids)?;
            let is_foe = target.is_alive() && !is_spared(&manifest, attacker.faction, target);
            (is_foe && stops_shots(&manifest, Some(attacker), target)).then_some((
                distance_mm,
                target.description().entity,
                at.raised(CHEST_HEIGHT_MM),
            ))
        });
        reached.min_by_key(|&(distance_mm, id, _)| (distance_mm, id)).map(|(_, id, at)| (id, at))
    }

    fn launch(&mut self, kind: u16, direction: [f64; 3]) {
        let Some(speed_mm_s) = self.world.manifest().projectile(kind).map(|it| it.speed_mm_s) else { return };
        self.shot.projectiles.push(Projectile {
            id: 0,
            kind,
            position: self.shot.item_use.eye,
            velocity_mm_s: direction.map(|share| (share * f64::from(speed_mm_s)).round() as i32),
            age_ticks: 0,
            attacker: Some(self.shot.attacker.clone()),
        });
    }
}

impl CombatHandler<'_> {
    pub(super) fn use_items(&mut self) {
        self.combat.rays_this_tick = 0;
        self.combat.cell_limit = self.cx.world.blocks().cells_worked_out() + NEW_CELLS_PER_TICK;
        for item_use in self.sessions.take_uses() {
            let payer = Payer::Player(item_use.player_id);
            if self.cx.scripts.scheduler().may_run(payer) {
                self.use_item(item_use);
            } else {
                // It stays with the player, in case they cross a border before their turn.
                self.sessions.postpone_use(item_use);
                self.cx.scripts.scheduler().await_turn(payer);
            }
        }
    }

    /// In the player's turn at script time.
    pub(crate) fn resume_uses(&mut self, player_id: PlayerId) {
        for item_use in self.sessions.take_uses_of(player_id) {
            if self.cx.is_running() && self.cx.scripts.scheduler().may_run(Payer::Player(player_id)) {
                self.use_item(item_use);
            } else {
                self.sessions.postpone_use(item_use);
            }
        }
    }

    fn use_item(&mut self, item_use: ItemUse) {
        let (ItemUse { player_id, held, action, .. }, id) = (item_use, EntityId::from(item_use.player_id));
        let world = &self.cx.world;
        let player = world.entities().player(player_id).filter(|player| player.health() > 0);
        let Some((player, attacker)) = player.zip(world.attacker(id)) else { return };
        let is_tick_full = self.combat.rays_this_tick >= MAX_RAYS_PER_TICK
            || world.blocks().cells_worked_out() >= self.combat.cell_limit;
        if !player.is_staying() || is_tick_full {
            return self.sessions.postpone_use(item_use);
        }
        let (hold, can_commit) = (player.hold(), self.cx.can_commit());
        let weapon = world.manifest().item(held.item).and_then(|item| item.weapon);
        let weapon = weapon.filter(|_| action == ItemAction::Primary);
        let shot = self.aim(item_use, attacker, weapon);
        if !shot.projectiles.is_empty() && !self.cx.world.has_room_for_projectiles(shot.projectiles.len()) {
            return self.refuse_use(item_use, &too_many_projectiles());
        }

        let mut tx = self.cx.world.begin();
        let allowed = self.cx.scripts.run_for_request(&mut tx, "use", hold, |rules, scene| {
            let held = scene.begin_use(item_use)?;
            let ammo = weapon.and_then(|weapon| weapon.ammo);
            // A grenade with data is the one that is thrown, and the hook can still read it.
            let thrown = held.unique.filter(|_| ammo == Some(held.item));
            if let Some(ammo) = ammo.filter(|_| thrown.is_none()) {
                scene.issue(id, ammo, -1)?;
            }
            rules.use_item(scene, id, held.item, action)?;
            thrown.map_or(Ok(()), |unique| scene.destroy_unique(id, unique))
        });
        match allowed {
            Ok(()) if tx.is_final() => {
                tx.commit_if_needed(Origin::Unawaited);
                self.fire(shot);
            }
            Ok(()) if can_commit => {
                tx.cause(Effect::Shot(Box::new(shot)));
                tx.commit_as(Action { actor: Some(hold), ..Action::default() }, Origin::Use(item_use));
            }
            allowed => {
                drop(tx);
                self.refuse_use(item_use, &allowed.err().unwrap_or_else(storage_away));
            }
        }
    }

    fn aim(&mut self, item_use: ItemUse, attacker: Attacker, weapon: Option<Weapon>) -> Shot {
        let (ends, hits, block_damage, projectiles) = Default::default();
        let mut shot = Shot { item_use, attacker, ends, hits, block_damage, projectiles };
        let Some(weapon) = weapon else { return shot };
        // No client knows the server's clock to the nanosecond, so none can aim off for the spread.
        self.combat.shots_fired += 1;
        let seed = (self.cx.now.as_nanos() as u64).rotate_left(24) ^ self.combat.shots_fired;
        let (mut random, world) = (fastrand::Rng::with_seed(seed), &mut self.cx.world);
        let rewind = world.rewind(item_use.feet, item_use.tick, item_use.lag);
        let mut aim = Aim { world, weapon, rewind, shot: &mut shot };
        for _ in 0..weapon.pellets.clamp(1, Weapon::MAX_PELLETS) {
            self.combat.rays_this_tick += 1;
            let direction = scatter(item_use, weapon.spread_mdeg, &mut random);
            match weapon.attack {
                Attack::Melee => aim.swing(direction),
                Attack::Hitscan => {
                    let (end, hit) = aim.cast(direction);
                    aim.shot.ends.push(end);
                    if let Some(hit) = hit {
                        aim.strike(hit);
                    }
                }
                Attack::Projectile(kind) => aim.launch(kind, direction),
            }
        }
        shot
    }

    pub(crate) fn use_committed(&mut self, item_use: ItemUse, outcome: &Outcome) {
        match outcome {
            Outcome::Refused(refusal) if has_lost_a_race(refusal) => self.sessions.postpone_use(item_use),
            Outcome::Refused(refusal) => self.refuse_use(item_use, refusal),
            Outcome::Applied { .. } | Outcome::Repeated => {}
        }
    }

    fn refuse_use(&mut self, item_use: ItemUse, refusal: &Refusal) {
        self.sessions.refund_use(item_use);
        self.sessions.send(item_use.player_id, &ServerMessage::notice(&refusal.message));
    }

    pub(crate) fn fire(&mut self, Shot { item_use, attacker, ends, hits, block_damage, projectiles }: Shot) {
        let used =
            ServerMessage::Used { entity: attacker.id, item: item_use.held.item, ends: Cow::Owned(ends) };
        self.cx.outbox.broadcast(Reach::InSightOf(item_use.feet), &used);
        if is_allowed(&self.cx.world, Some(&attacker)) {
            for hit in hits {
                self.deliver_hit(hit, Some(attacker.clone()));
            }
        }
        self.damage_blocks(&block_damage, Some(&attacker));
        for projectile in projectiles {
            self.launch(projectile);
        }
    }
}
