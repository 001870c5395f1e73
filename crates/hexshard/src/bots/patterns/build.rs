//! Placing and removing blocks in the air over a plot that no other bot uses.

use std::time::Duration;

use hexshard_client::Session;
use hexshard_protocol::wire::Request;
use hexshard_world::{Block, BlockPos, Controls, Position, level_distance_mm};

use super::legs::Legs;
use super::{Behaviour, BotTick};
use crate::bots::ground::Ground;
use crate::bots::stage::{RunPhase, Stage};

/// Plots are 2 m square, in a square field around each zone's spawn point.
const PLOTS_A_SIDE: u64 = 24;
const PLOTS: u64 = PLOTS_A_SIDE * PLOTS_A_SIDE;
/// It shares no factor with the number of plots, so players with near ids get different plots, far apart.
const PLOT_STRIDE: u64 = 223;
/// Above the ground, and over the heads of passers-by.
const HEIGHTS: std::ops::Range<i32> = 4..14;
const MIN_FREE_CELLS: usize = 16;
const NEAR_PLOT_MM: i64 = 8000;
/// The server may have the body a little behind where the bot has it.
const REACH_MARGIN_MM: i64 = 2000;
/// Edits that could not be made in time are made up for this long.
const MAX_SAVED: Duration = Duration::from_millis(250);

struct Plot {
    corner: Position,
    cells: Vec<BlockPos>,
    /// Whether `cells` has been cut down to those that were empty.
    is_surveyed: bool,
}

impl Plot {
    /// Starts from a plot that follows from the player's id, which keeps concurrent runs apart too.
    fn claim(player: u64, ground: Ground<'_>, stage: &Stage) -> Option<Self> {
        let spawn = ground.spawn();
        let offset = |n: u64| 2 * n as i32 - PLOTS_A_SIDE as i32;
        let mut taken = stage.plots.lock();
        let corner = (0..PLOTS)
            .map(|tried| (player % PLOTS * PLOT_STRIDE + tried) % PLOTS)
            .map(|plot| {
                BlockPos::new(spawn.x + offset(plot % PLOTS_A_SIDE), 0, spawn.z + offset(plot / PLOTS_A_SIDE))
            })
            .find(|&corner| ground.is_well_inside(corner) && taken.insert((corner.x, corner.z)))?;
        let floor =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dz)| ground.surface(corner.x + dx, corner.z + dz));
        let cells =
            floor.iter().flat_map(|&floor| HEIGHTS.map(move |up| BlockPos { y: floor.y + up, ..floor }));
        Some(Self { corner: corner.centre(), cells: cells.collect(), is_surveyed: false })
    }

    /// Leaves trees and other players' work alone.
    fn survey(&mut self, session: &Session, ground: Ground<'_>) {
        if !self.is_surveyed && self.cells.iter().all(|&cell| session.block(cell).is_some()) {
            let is_inside = |cell| matches!(ground, Ground::Hex(..)) || ground.is_well_inside(cell);
            self.cells.retain(|&cell| session.block(cell) == Some(Block::AIR) && is_inside(cell));
            self.is_surveyed = true;
        }
    }
}

pub(super) struct Build {
    legs: Legs,
    plot: Option<Plot>,
    interval: Duration,
    next_edit_at: Option<Duration>,
}

impl Build {
    pub(super) fn new(edits_per_second: u32) -> Self {
        Self {
            legs: Legs::default(),
            plot: None,
            interval: Duration::from_secs(1) / edits_per_second,
            next_edit_at: None,
        }
    }
}

impl Behaviour for Build {
    fn act(&mut self, mut tick: BotTick<'_>) {
        if self.plot.as_ref().is_none_or(|plot| plot.cells.len() < MIN_FREE_CELLS) {
            let player = tick.session.welcome().and_then(|welcome| welcome.entity.player());
            self.plot = player.and_then(|player| Plot::claim(player.0, tick.ground, tick.stage));
        }
        let Some(plot) = &mut self.plot else { return };
        plot.survey(tick.session, tick.ground);
        let at = tick.session.body().position;
        let controls = if level_distance_mm(at, plot.corner) > NEAR_PLOT_MM {
            self.legs.towards(at, plot.corner, true, tick.rng)
        } else {
            Controls { yaw: tick.session.controls().yaw, ..Controls::default() }
        };
        tick.session.set_controls(controls);

        if *tick.stage.phase.borrow() != RunPhase::Measuring || !plot.is_surveyed {
            return;
        }
        // A random start keeps the bots from all building on the same tick.
        let due = self.next_edit_at.get_or_insert_with(|| tick.now + self.interval.mul_f64(tick.rng.f64()));
        *due = tick.now.saturating_sub(MAX_SAVED).max(*due);
        while *due <= tick.now && edit(plot, &mut tick).is_some() {
            *due += self.interval;
        }
    }
}

/// Fills an empty cell or empties a full one, so that about half stay standing. It goes by what was
/// confirmed and not by what the bot sees, so that an edit which the server has lost is still expected.
fn edit(plot: &Plot, BotTick { now, session, ground, rng, ledger, .. }: &mut BotTick<'_>) -> Option<()> {
    let reach_mm = i64::from(session.welcome()?.build_reach_mm) - REACH_MARGIN_MM;
    let eye = session.confirmed()?.body.eye();
    let cells = plot.cells.iter().cycle().skip(rng.usize(..=plot.cells.len())).take(plot.cells.len());
    let cell = cells
        .copied()
        .find(|&cell| ledger.awaited(cell).is_none() && eye.distance_mm(cell.centre()) < reach_mm)?;
    let (request, block) = if ledger.holds_block(cell) {
        (Request::Remove { cell }, Block::AIR)
    } else {
        let block = match ground {
            Ground::Hex(..) => Block(rng.choice(session.inventory().keys())?.0),
            Ground::Owned { .. } => Block::of_colour(rng.u32(..1 << 24)),
        };
        (Request::Place { cell, block }, block)
    };
    ledger.ask(*now, session.request(request).ok()?, cell, block);
    Some(())
}
