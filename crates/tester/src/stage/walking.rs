//! Steering a player, on foot or at the wheel. They head straight for their goal, and jump or step aside when stuck.

use hexshard_client::{Border, Session, Status};
use hexshard_protocol::PlayerId;
use hexshard_protocol::api::Manifest;
use hexshard_world::{Controls, Direction, Hex, Position, Yaw, level_distance_mm};

use super::Stage;
use super::requests::Ticket;
use crate::failure::{Done, Stop};

const ON_THE_SPOT_MM: i64 = 250;
const PARKED_MM: i64 = 3000;
/// A crossing happens 2 m past the edge.
const PAST_THE_EDGE_MM: f64 = 8000.0;
/// These count the ticks in which a walker has come no nearer.
const JUMP_AFTER: u32 = 3;
const SIDESTEP_AFTER: u32 = 20;
const GIVE_UP_AFTER: u32 = 300;
/// The first sidestep's ticks. Each goes the other way, and further.
const SIDESTEP: u32 = 10;

pub(super) struct Walk {
    goal: Position,
    within_mm: i64,
    nearest_mm: i64,
    stalled: u32,
}

enum Progress {
    Going(Controls),
    Arrived,
    Stuck,
}

/// Which way to step aside in this tick of a stall, if at all.
fn sidestep(stalled: u32) -> Option<i8> {
    let (mut left, mut length, mut side) = (stalled.checked_sub(SIDESTEP_AFTER)?, SIDESTEP, 127);
    // After each, as long again is spent heading for the goal.
    while left >= 2 * length {
        (left, length, side) = (left - 2 * length, length * 2, -side);
    }
    (left < length).then_some(side)
}

impl Walk {
    fn steer(&mut self, session: &Session, manifest: &Manifest) -> Progress {
        let vehicle =
            session.driven().filter(|it| manifest.kind(it.kind).is_some_and(|kind| kind.mass_kg > 0));
        let body = vehicle.map_or_else(|| session.body(), |vehicle| vehicle.body);
        let distance_mm = level_distance_mm(body.position, self.goal);
        if distance_mm <= self.within_mm.max(if vehicle.is_some() { PARKED_MM } else { 0 }) {
            return Progress::Arrived;
        }
        self.stalled += 1;
        if distance_mm + 20 < self.nearest_mm {
            (self.nearest_mm, self.stalled) = (distance_mm, 0);
        }
        if self.stalled > GIVE_UP_AFTER {
            return Progress::Stuck;
        }
        let yaw =
            Yaw::towards((self.goal.x - body.position.x) as f64, (self.goal.z - body.position.z) as f64);
        Progress::Going(if vehicle.is_some() {
            let turn = yaw.0.wrapping_sub(body.yaw.0) as i16;
            let forward =
                if turn.unsigned_abs() > 4000 { 40 } else { (distance_mm / 200).clamp(20, 127) as i8 };
            Controls { forward, right: (turn / 16).clamp(-127, 127) as i8, yaw, ..Controls::default() }
        } else {
            // The body that is steered by is two ticks old, so it slows down in time.
            let (ahead, aside) =
                (((distance_mm - self.within_mm) / 12).clamp(20, 127) as i8, sidestep(self.stalled));
            let (forward, right) = aside.map_or((ahead, 0), |side| (0, side));
            Controls {
                forward,
                right,
                yaw,
                run: true,
                jump: self.stalled >= JUMP_AFTER,
                ..Controls::default()
            }
        })
    }
}

impl Stage {
    /// Heights play no part.
    pub(crate) fn walk(&mut self, player: PlayerId, goal: Position, within_mm: i64) -> Done<Ticket> {
        self.client_index(player)?;
        let (actor, within_mm) = (self.actor_mut(player), within_mm.max(ON_THE_SPOT_MM));
        (actor.walk, actor.last_walk) =
            (Some(Walk { goal, within_mm, nearest_mm: i64::MAX, stalled: 0 }), Ok(()));
        let cell = goal.block();
        self.log.note(format_args!("{} sets out for {},{}", self.actors[&player].name(), cell.x, cell.z));
        Ok(Ticket::walk(player))
    }

    /// By the shortest way into a hex next to their own.
    pub(crate) fn cross(&mut self, player: PlayerId, to: Hex) -> Done<Ticket> {
        self.zone(Some(to))?;
        let (session, grid) = (self.session(player)?, self.store().world.grid());
        let Some(from) = session.hex().filter(|from| from.direction_to(to).is_some()) else {
            let (name, Hex { q, r }) = (self.actor(player).name(), session.hex().unwrap_or_default());
            return Err(Stop::Hindered(format!(
                "{name} is in hex {q},{r}, which has no border with {},{}",
                to.q, to.r
            )));
        };
        let (here, there, at) = (grid.centre(from), grid.centre(to), session.body().position);
        let apart_mm = 2.0 * grid.inradius_mm() as f64;
        let (out_x, out_z) = ((there.x - here.x) as f64 / apart_mm, (there.z - here.z) as f64 / apart_mm);
        // An edge is as long as the radius. This keeps clear of its corners.
        let most_aside_mm = f64::from(grid.radius_m()) * 500.0 - PAST_THE_EDGE_MM;
        let aside_mm = ((at.z - here.z) as f64 * out_x - (at.x - here.x) as f64 * out_z)
            .clamp(-most_aside_mm, most_aside_mm);
        let out_mm = apart_mm / 2.0 + PAST_THE_EDGE_MM;
        let x = here.x + (out_x * out_mm - out_z * aside_mm) as i64;
        let z = here.z + (out_z * out_mm + out_x * aside_mm) as i64;
        self.walk(player, Position::new(x, at.y, z), 1000)
    }

    pub(super) fn steer_walkers(&mut self) {
        for actor in self.actors.values_mut() {
            let Some((walk, client)) = actor.walk.as_mut().zip(actor.client) else { continue };
            let client = self.cluster.client_mut(client);
            let session = client.session();
            if session.status() != Status::Playing {
                continue;
            }
            let controls = match walk.steer(session, self.game.manifest()) {
                Progress::Going(controls) => controls,
                ending => {
                    let (goal, is_stuck) = (walk.goal, matches!(ending, Progress::Stuck));
                    actor.walk = None;
                    if is_stuck {
                        actor.last_walk = Err(why_stuck(actor.name(), session, goal));
                    }
                    Controls { yaw: session.controls().yaw, ..Controls::default() }
                }
            };
            client.hold(controls);
        }
    }
}

fn why_stuck(name: &str, session: &Session, goal: Position) -> Stop {
    let (at, goal) = (session.body().position.block(), goal.block());
    let shut = Direction::ALL.into_iter().find_map(|edge| match session.border(edge) {
        Border::Shut { reason, .. } => Some(reason.clone()),
        _ => None,
    });
    match shut {
        Some(refusal) => Stop::Refused { what: format!("{name}'s crossing"), refusal },
        None => Stop::Hindered(format!(
            "{name} is stuck at {},{},{} on the way to {},{}",
            at.x, at.y, at.z, goal.x, goal.z
        )),
    }
}
