//! Running to and fro over one border, each bot in a lane of its own.

use fastrand::Rng;
use hexshard_protocol::api::World;
use hexshard_world::{Direction, Fence, Hex, Position};

use super::legs::{Legs, facing};
use super::{Behaviour, BotTick};
use crate::bots::ground::{Ground, borders};

/// Past the 2 m at which a crossing commits, and short of the 8 m at which an uncrossed body is stopped.
const TURN_DEPTHS_MM: std::ops::Range<i64> = 5000..7500;
const AIM_DEPTH_MM: i64 = 10_000;
const LANE_SPREAD_MM: i64 = 20_000;

struct Lane {
    /// The hex that the bot is leaving, and the edge that it leaves by.
    from: Hex,
    edge: Direction,
    /// Where the lane meets the border.
    gate: Position,
    turn_depth_mm: i64,
}

impl Lane {
    /// Through the nearest edge that has a hex behind it.
    fn choose(at: Position, hex: Hex, world: &World, rng: &mut Rng) -> Option<Self> {
        let grid = world.grid();
        let fence = Fence::new(grid, hex);
        let edge = borders(world, hex).max_by_key(|&edge| fence.depth_mm(edge, at))?;
        let (here, there) = (grid.centre(hex), grid.centre(hex.neighbour(edge)));
        let middle = Position::new(here.x.midpoint(there.x), 0, here.z.midpoint(there.z));
        let out = facing(here, there);
        // Clear of the corners, where a third hex would take the bot.
        let most = i64::from(grid.radius_m()) * 300;
        let nearest = out.project(at.z - middle.z, middle.x - at.x).clamp(-most, most);
        let along = rng.i64((nearest - LANE_SPREAD_MM).max(-most)..=(nearest + LANE_SPREAD_MM).min(most));
        let gate = Position::new(middle.x - out.project(0, along), 0, middle.z + out.project(along, 0));
        Some(Self { from: hex, edge, gate, turn_depth_mm: rng.i64(TURN_DEPTHS_MM) })
    }
}

#[derive(Default)]
pub(super) struct Cross {
    legs: Legs,
    lane: Option<Lane>,
}

impl Behaviour for Cross {
    fn act(&mut self, BotTick { session, ground, rng, .. }: BotTick<'_>) {
        let Ground::Hex(world, hex) = ground else { return };
        let (at, grid) = (session.body().position, world.grid());
        let is_astray = |lane: &Lane| hex != lane.from && hex != lane.from.neighbour(lane.edge);
        if self.legs.gives_up() || self.lane.as_ref().is_none_or(is_astray) {
            self.lane = Lane::choose(at, hex, world, rng);
        }
        let Some(lane) = &mut self.lane else { return };
        if hex != lane.from && Fence::new(grid, lane.from).depth_mm(lane.edge, at) > lane.turn_depth_mm {
            (lane.from, lane.edge, lane.turn_depth_mm) = (hex, lane.edge.opposite(), rng.i64(TURN_DEPTHS_MM));
        }
        let out = facing(grid.centre(lane.from), grid.centre(lane.from.neighbour(lane.edge)));
        let (dx, dz) = (out.project(AIM_DEPTH_MM, 0), out.project(0, AIM_DEPTH_MM));
        let goal = Position::new(lane.gate.x + dx, 0, lane.gate.z + dz);
        session.set_controls(self.legs.towards(at, goal, true, rng));
    }
}
