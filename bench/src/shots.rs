//! Rays and projectiles in one zone, among things that can be hit.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use anyhow::ensure;
use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Harm, Kind, Manifest, ProjectileType};
use hexshard_world::{Body, Position, Terrain, Yaw};
use hexshard_zone::{Game, HookResult, RayHit, RayOptions, Rules, Scene};

use crate::figures::percentile;
use crate::host::Host;
use crate::output::{self, Times, rounded};
use crate::terrain;

const TARGET: u16 = 1;
const TARGETS: usize = 2000;
/// They stand in a square of twice this, as the players of `battle` do.
const FIELD_M: i32 = 100;
const RAY_MM: i64 = 100_000;
const RAYS_PER_TURN: usize = 500;
const ARROW: u16 = 1;
const IN_FLIGHT: usize = 1000;
/// The `tick` hook makes up the number five times a second, and a tenth of them or so land in between.
const LAUNCHED_UP_TO: usize = IN_FLIGHT * 12 / 10;
const WARM_UP_TICKS: u32 = 200;
const TICKS: u32 = 1200;

#[derive(Clone, Copy)]
enum Drill {
    Rays,
    Projectiles,
}

/// What the game tells the benchmark.
enum Report {
    Ray {
        time: Duration,
        hit: Option<RayHit>,
    },
    /// Just before more are launched, which is when there are the fewest.
    InFlight(usize),
    Impact {
        is_on_entity: bool,
    },
}

struct Range {
    drill: Drill,
    terrain: Terrain,
    rng: fastrand::Rng,
    targets: usize,
    in_flight: usize,
    reports: Sender<Report>,
}

impl Range {
    fn feet(&mut self) -> Position {
        let [x, z] = [(); 2].map(|()| self.rng.i32(-FIELD_M..FIELD_M));
        Body::standing_in(self.terrain.surface(x, z)).position
    }

    fn report(&self, report: Report) {
        // The receiver outlives the zone.
        self.reports.send(report).ok();
    }

    /// Level, and from the height of an eye, so that it passes among the targets.
    fn cast_ray(&mut self, scene: &mut dyn Scene) -> HookResult {
        let (from, (z, x)) = (self.feet().raised(1600), (self.rng.f64() * TAU).sin_cos());
        let started = Instant::now();
        let hit = scene.raycast(from, [x, 0.0, z], RAY_MM, RayOptions::default())?;
        self.report(Report::Ray { time: started.elapsed(), hit });
        Ok(())
    }

    /// At 30 m/s, and some 10° to 35° upwards.
    fn launch(&mut self, scene: &mut dyn Scene) -> HookResult {
        let ((z, x), (up, level)) =
            ((self.rng.f64() * TAU).sin_cos(), (0.2 + self.rng.f64() * 0.4).sin_cos());
        let velocity_mm_s = [x * level, up, z * level].map(|share| (share * 30_000.0) as i32);
        self.in_flight += 1;
        scene.launch(ARROW, self.feet().raised(2000), velocity_mm_s, None)
    }
}

impl Rules for Range {
    fn tick(&mut self, scene: &mut dyn Scene, _: Duration) -> HookResult {
        if self.targets < TARGETS {
            self.targets += 200;
            return (0..200)
                .try_for_each(|_| scene.spawn(TARGET, self.feet(), Yaw(self.rng.u16(..))).map(drop));
        }
        match self.drill {
            Drill::Rays => (0..RAYS_PER_TURN).try_for_each(|_| self.cast_ray(scene)),
            Drill::Projectiles => {
                self.report(Report::InFlight(self.in_flight));
                (self.in_flight..LAUNCHED_UP_TO).try_for_each(|_| self.launch(scene))
            }
        }
    }

    fn impact(&mut self, _: &mut dyn Scene, hit: RayHit, _: u16, _: Option<EntityId>) -> HookResult {
        self.in_flight -= 1;
        self.report(Report::Impact { is_on_entity: hit.entity.is_some() });
        Ok(())
    }
}

/// Gives the measured ticks' times, and what the game reported in them.
fn play(drill: Drill, terrain: &Terrain) -> anyhow::Result<(Vec<Duration>, Vec<Report>)> {
    let target = Kind {
        id: TARGET,
        name: "target".into(),
        size_mm: [600, 1800, 600],
        health: 60_000,
        ..Kind::default()
    };
    let arrow = ProjectileType {
        id: ARROW,
        gravity_mm_s2: 9800,
        lifetime_ms: 60_000,
        harm: Harm { damage: 1, ..Harm::default() },
        ..ProjectileType::default()
    };
    let manifest =
        Arc::new(Manifest { kinds: vec![target], projectiles: vec![arrow], ..Manifest::default() });
    let ((reports, heard), rng) = (mpsc::channel(), fastrand::Rng::with_seed(1));
    let range = Range { drill, terrain: terrain.clone(), rng, targets: 0, in_flight: 0, reports };
    let mut host = Host::new(terrain.clone(), Game { manifest, rules: Box::new(range) })?;
    (0..WARM_UP_TICKS).try_for_each(|_| host.tick().map(drop))?;
    heard.try_iter().for_each(drop);
    let times = (0..TICKS).map(|_| host.tick()).collect::<anyhow::Result<_>>()?;
    Ok((times, heard.try_iter().collect()))
}

#[derive(serde::Serialize)]
struct Rays {
    terrain: &'static str,
    rays: usize,
    met_entities: usize,
    met_blocks: usize,
    mean_us: f64,
    /// Of those that met nothing, and so went the whole way.
    full_length_mean_us: f64,
    full_length_p99_us: f64,
}

fn rays(name: &'static str, terrain: &Terrain) -> anyhow::Result<()> {
    let as_ray = |report| match report {
        Report::Ray { time, hit } => Some((time.as_secs_f64() * 1e6, hit)),
        _ => None,
    };
    let rays: Vec<_> = play(Drill::Rays, terrain)?.1.into_iter().filter_map(as_ray).collect();
    let clear: Vec<_> = rays.iter().filter(|(_, hit)| hit.is_none()).map(|&(us, _)| us).collect();
    let met_entities = rays.iter().filter(|(_, hit)| hit.is_some_and(|hit| hit.entity.is_some())).count();
    ensure!(rays.len() >= RAYS_PER_TURN * (TICKS as usize / 4 - 1), "only {} rays were cast", rays.len());
    ensure!(met_entities.min(clear.len()) > 1000, "too few rays met a target, or went the whole way");
    let figures = Rays {
        terrain: name,
        rays: rays.len(),
        met_entities,
        met_blocks: rays.len() - met_entities - clear.len(),
        mean_us: rounded(rays.iter().map(|(us, _)| us).sum::<f64>() / rays.len() as f64),
        full_length_mean_us: rounded(clear.iter().sum::<f64>() / clear.len() as f64),
        full_length_p99_us: percentile(clear, 99),
    };
    output::print("rays", &figures)
}

#[derive(serde::Serialize)]
struct Projectiles {
    terrain: &'static str,
    fewest_in_flight: usize,
    impacts: usize,
    on_entities: usize,
    #[serde(flatten)]
    tick: Times,
}

fn projectiles(name: &'static str, terrain: &Terrain) -> anyhow::Result<()> {
    let (times, reports) = play(Drill::Projectiles, terrain)?;
    let (mut in_flight, mut impacts, mut on_entities) = (Vec::new(), 0, 0);
    for report in reports {
        match report {
            Report::InFlight(count) => in_flight.push(count),
            Report::Impact { is_on_entity } => {
                (impacts, on_entities) = (impacts + 1, on_entities + usize::from(is_on_entity));
            }
            Report::Ray { .. } => {}
        }
    }
    let fewest_in_flight = in_flight.into_iter().min().unwrap_or(0);
    let figures =
        Projectiles { terrain: name, fewest_in_flight, impacts, on_entities, tick: Times::of(times) };
    output::print("projectiles", &figures)?;
    ensure!(fewest_in_flight >= IN_FLIGHT, "at times only {fewest_in_flight} were in flight");
    // None flies for longer than 5 s.
    ensure!(impacts >= IN_FLIGHT * TICKS as usize / 100 && on_entities > 0, "only {impacts} have landed");
    Ok(())
}

pub(crate) fn run() -> anyhow::Result<()> {
    for (name, terrain) in [("flat", Terrain::Flat { height: 32 }), ("frontier", terrain::frontier()?)] {
        rays(name, &terrain)?;
        projectiles(name, &terrain)?;
    }
    Ok(())
}
