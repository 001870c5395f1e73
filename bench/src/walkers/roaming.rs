//! A game whose things roam at random, and which counts how they fare.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Kind, Manifest};
use hexshard_world::{BlockPos, Body, Position, Terrain, Yaw};
use hexshard_zone::{Game, HookError, HookResult, Rules, Scene};

const KIND: u16 = 1;
/// Enough to go 50 m, and a little round, in 10 s.
const SPEED_MM_S: u32 = 6000;
const GOAL_WITHIN_M: f64 = 50.0;
/// Of the hex's centre. Its edges are 221 m from there.
const ROAM_WITHIN_M: f64 = 210.0;
/// The `tick` hook runs five times a second, so each walker's turn comes every 10 s.
const TURNS: usize = 50;
/// Further than the one step that it may still take towards its last goal.
const SET_OFF_MM: i64 = 400;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) goals: u32,
    pub(super) arrived: u32,
    pub(super) blocked: u32,
    pub(super) set_off_ms: Vec<f64>,
}

pub(super) struct Roaming {
    terrain: Terrain,
    rng: fastrand::Rng,
    count: usize,
    walkers: Vec<EntityId>,
    turn: usize,
    /// Where and when each was given the goal for which it has yet to set off.
    waiting: BTreeMap<EntityId, (Position, u64)>,
    tally: Arc<Mutex<Tally>>,
}

fn position_of(scene: &mut dyn Scene, id: EntityId) -> HookResult<Position> {
    Ok(scene.look(id).ok_or_else(|| HookError::fail("a walker is missing"))?.position)
}

impl Roaming {
    pub(super) fn game(terrain: Terrain, count: u32, tally: Arc<Mutex<Tally>>) -> Game {
        let kind = Kind { id: KIND, name: "walker".into(), size_mm: [600, 1800, 600], ..Kind::default() };
        let (rng, walkers, waiting) = (fastrand::Rng::with_seed(1), Vec::new(), BTreeMap::new());
        Game {
            manifest: Arc::new(Manifest { kinds: vec![kind], ..Manifest::default() }),
            rules: Box::new(Self { terrain, rng, count: count as usize, walkers, turn: 0, waiting, tally }),
        }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Anywhere on the ground within the distance, be it under water or in a tree's trunk.
    fn place_near(&mut self, BlockPos { x, z, .. }: BlockPos, within_m: f64) -> Position {
        loop {
            let (metres, (sin, cos)) = (within_m * self.rng.f64().sqrt(), (self.rng.f64() * TAU).sin_cos());
            let (x, z) = (f64::from(x) + metres * cos, f64::from(z) + metres * sin);
            if x.hypot(z) <= ROAM_WITHIN_M {
                return Body::standing_in(self.terrain.surface(x as i32, z as i32)).position;
            }
        }
    }

    fn end_wait(&mut self, id: EntityId, now_ms: u64) {
        if let Some((_, since_ms)) = self.waiting.remove(&id) {
            self.tally().set_off_ms.push((now_ms - since_ms) as f64);
        }
    }
}

impl Rules for Roaming {
    fn tick(&mut self, scene: &mut dyn Scene, _: Duration) -> HookResult {
        for (id, (from, _)) in self.waiting.clone() {
            if position_of(scene, id)?.distance_mm(from) > SET_OFF_MM {
                self.end_wait(id, scene.now_ms());
            }
        }
        let turn = self.turn % TURNS;
        self.turn += 1;
        for index in self.count * turn / TURNS..self.count * (turn + 1) / TURNS {
            if index == self.walkers.len() {
                let wish = self.place_near(BlockPos::default(), ROAM_WITHIN_M);
                let at = scene.find_place(wish, Some(KIND), Yaw(0))?.unwrap_or(wish);
                self.walkers.push(scene.spawn(KIND, at, Yaw(0))?);
            }
            let id = self.walkers[index];
            let from = position_of(scene, id)?;
            scene.walk_to(id, self.place_near(from.block(), GOAL_WITHIN_M), SPEED_MM_S)?;
            self.end_wait(id, scene.now_ms());
            self.waiting.insert(id, (from, scene.now_ms()));
            self.tally().goals += 1;
        }
        Ok(())
    }

    fn arrived(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        self.end_wait(thing, scene.now_ms());
        self.tally().arrived += 1;
        Ok(())
    }

    fn blocked(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        self.end_wait(thing, scene.now_ms());
        self.tally().blocked += 1;
        Ok(())
    }
}
