//! Blasts. Their harm falls with distance, and blocks give shelter.

use hexshard_protocol::api::{Blast, Harm};
use hexshard_world::{BlockPos, Direction, Fence, Position, Solids, is_clear_line};

use super::CombatHandler;
use super::targets::{is_allowed, stops_shots};
use crate::attack::{Attacker, Explosion, Hit, Relayed};
use crate::rules::{DamageCause, RayHit};
use crate::world::{Hitbox, MAX_PROJECTILES};

/// In cells looked at. The blast that passes it is finished, and the rest wait for the next tick.
const WORK_PER_TICK: usize = 40_000;
/// For the lines of sight to one entity, and its hit.
const WORK_PER_TARGET: usize = 100;
/// A blast's middle is this far off the face that was struck, so that the face does not shelter everything.
const STAND_OFF_MM: f64 = 50.0;

/// `None` at the radius and beyond.
fn harm_at(Blast { radius_mm, harm }: Blast, distance_mm: i64) -> Option<Harm> {
    let (radius_mm, left_mm) = (i64::from(radius_mm), i64::from(radius_mm) - distance_mm);
    let share = |whole: u32| (i64::from(whole) * left_mm + radius_mm / 2) / radius_mm;
    (left_mm > 0).then(|| Harm {
        damage: share(harm.damage.into()) as u16,
        block_damage: share(harm.block_damage.into()) as u16,
        knockback_mm_s: share(harm.knockback_mm_s) as u32,
    })
}

impl CombatHandler<'_> {
    pub(super) fn explode(&mut self, projectile: u16, blast: Blast, hit: RayHit, attacker: Option<Attacker>) {
        let (world, at) = (&self.cx.world, hit.position.along(hit.normal, STAND_OFF_MM));
        // A neighbour may hold a body that stands on this side of the line.
        let reach_mm = i64::from(blast.radius_mm) + Fence::OPEN_DEPTH_MM + world.widest_radius_mm();
        let neighbours =
            Direction::ALL.into_iter().filter_map(|edge| Some(self.links.zone_behind(edge)?.part()));
        let is_reached = |&hex: &_| {
            world.area().as_hex().is_some_and(|own| Fence::new(own.grid, hex).outside_mm(at) < reach_mm)
        };
        let (judged, hexes_left) = (Vec::from_iter(hit.entity), neighbours.filter(is_reached).collect());
        self.queue_explosion(Explosion { projectile, at, attacker, judged, hexes_left, is_passed_on: false });
    }

    pub(super) fn queue_explosion(&mut self, explosion: Explosion) {
        if explosion.at.is_in_range() && self.combat.explosions.len() < 2 * MAX_PROJECTILES {
            self.combat.explosions.push_back(explosion);
        }
    }

    pub(super) fn run_explosions(&mut self) {
        let mut work = 0;
        while let Some(mut explosion) = self.combat.explosions.pop_front_if(|_| work < WORK_PER_TICK) {
            let Some(blast) =
                self.cx.world.manifest().projectile(explosion.projectile).and_then(|it| it.blast)
            else {
                continue;
            };
            work += self.blast_entities(&mut explosion, blast) * WORK_PER_TARGET;
            work += self.blast_blocks(&explosion, blast) + WORK_PER_TARGET;
            self.pass_on(explosion);
        }
    }

    fn pass_on(&mut self, mut explosion: Explosion) {
        let own = self.cx.identity.zone_id.part();
        let mut next = explosion.hexes_left.iter().enumerate();
        if let Some((place, edge)) = next.find_map(|(place, &hex)| Some((place, own.direction_to(hex)?))) {
            explosion.hexes_left.remove(place);
            self.relay.send(
                self.cx.now,
                edge,
                Relayed::Explosion(Explosion { is_passed_on: true, ..explosion }),
            );
        }
    }

    /// Strikes those in sight of it. Gives how many were within its radius.
    fn blast_entities(&mut self, explosion: &mut Explosion, blast: Blast) -> usize {
        let (world, from) = (&mut self.cx.world, explosion.at);
        if !is_allowed(world, explosion.attacker.as_ref()) {
            return 0;
        }
        let (manifest, within_mm) =
            (world.manifest().clone(), i64::from(blast.radius_mm) + world.widest_radius_mm());
        let (entities, blocks) = world.entities_and_solids();
        let (mut solids, mut hits, mut reached) = (blocks.distant(), Vec::new(), Vec::new());
        explosion.judged.sort_unstable();
        for (victim, entity) in entities.around(from, within_mm) {
            if let Some(shown) = entity.appearance()
                && !(explosion.is_passed_on && entity.owner_edge().is_some())
                && stops_shots(&manifest, None, shown)
                && let Some(hitbox) = Hitbox::of(&manifest, shown, shown.pose().position())
                && let points @ [nearest, middle, _] = hitbox.exposed_points(from)
                && let Some(Harm { damage, knockback_mm_s, .. }) = harm_at(blast, from.distance_mm(nearest))
                && (damage, knockback_mm_s) != (0, 0)
                && explosion.judged.binary_search(&victim).is_err()
            {
                reached.push(victim);
                if points.into_iter().any(|point| is_clear_line(from, point, &mut solids)) {
                    let attacker = explosion.attacker.as_ref().map(|attacker| attacker.id);
                    let cause = DamageCause::Blast(explosion.projectile);
                    hits.push(Hit { attacker, victim, cause, from, at: middle, damage, knockback_mm_s });
                }
            }
        }
        for hit in hits {
            self.deliver_hit(hit, explosion.attacker.clone());
        }
        explosion.judged.extend(&reached);
        reached.len()
    }

    /// Damages this zone's own blocks, from the middle outwards. The blast goes on through each block that it breaks,
    /// and one that stands shelters those behind it. Gives how many cells it looked at.
    fn blast_blocks(&mut self, explosion: &Explosion, blast: Blast) -> usize {
        if blast.harm.block_damage == 0 {
            return 0;
        }
        let (middle, radius) =
            (explosion.at.block(), blast.radius_mm.min(Blast::MAX_RADIUS_MM).div_ceil(1000) as i32);
        let side = 2 * radius + 1;
        let index = |[x, y, z]: [i32; 3]| (((x + radius) * side + y + radius) * side + z + radius) as usize;
        let (mut is_open, mut damaged) = (vec![false; side.pow(3) as usize], Vec::new());
        for (shell, offset @ [x, y, z]) in (0..=radius).flat_map(shell_of_cube) {
            // The cell one step nearer to the middle, along the line to it.
            let inner = offset.map(|n| if 2 * n.abs() > shell { n - n.signum() } else { n });
            let cell = BlockPos::new(middle.x + x, middle.y + y, middle.z + z);
            if shell > 0 && !is_open[index(inner)] {
                continue;
            }
            let Some(harm) = harm_at(blast, distance_to_cell(explosion.at, cell)) else { continue };
            let mut blocks = self.cx.world.solids().distant();
            let (block, is_solid) = (blocks.block(cell), blocks.is_solid(cell));
            let health = block.is_solid().then(|| self.health_left(cell, block)).flatten();
            is_open[index(offset)] = !is_solid || health.is_some_and(|health| health <= harm.block_damage);
            if health.is_some() && harm.block_damage > 0 && self.cx.world.area().owns(cell) {
                damaged.push((cell, harm.block_damage));
            }
        }
        self.damage_blocks(&damaged, explosion.attacker.as_ref());
        is_open.len() + damaged.len() * 4
    }
}

/// The offsets that are exactly so many cells from the middle along some axis, each with that number.
fn shell_of_cube(shell: i32) -> impl Iterator<Item = (i32, [i32; 3])> {
    let square = (-shell..=shell).flat_map(move |x| (-shell..=shell).map(move |y| (x, y)));
    square.flat_map(move |(x, y)| {
        let step = if x.abs() == shell || y.abs() == shell { 1 } else { 2 * shell as usize };
        (-shell..=shell).step_by(step).map(move |z| (shell, [x, y, z]))
    })
}

/// To its nearest point.
fn distance_to_cell(from: Position, cell: BlockPos) -> i64 {
    let (at, centre) = (<[i64; 3]>::from(from), <[i64; 3]>::from(cell.centre()));
    from.distance_mm(
        std::array::from_fn::<_, 3, _>(|axis| at[axis].clamp(centre[axis] - 500, centre[axis] + 500)).into(),
    )
}
