//! Applying inputs, no faster than time passes.

use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_world::{Controls, Edges, Position, Yaw};

use super::{Session, Sessions};
use crate::world::{Player, World};

/// The steps that a stalled client may save up. After as many ticks with no input, gravity carries on.
const MAX_SAVED_STEPS: u32 = 50;
const MAX_STEPS_PER_TICK: u32 = 4;
/// A driver whose inputs have stopped for half a second has let go.
const LET_GO_TICKS: u32 = 10;

pub(crate) struct Swing {
    pub(crate) attacker: EntityId,
    pub(crate) from: Position,
    pub(crate) yaw: Yaw,
    /// The low byte of the tick that the attacker was looking at.
    pub(crate) seen_tick: u8,
}

/// One step of a vehicle or a mount, as its driver's client predicts it.
pub(crate) struct Driving {
    pub(crate) vehicle: EntityId,
    pub(crate) controls: Controls,
}

impl Sessions {
    /// A step takes `period`, and `elapsed` has passed since the last tick.
    pub(crate) fn move_players(
        &mut self,
        world: &mut World,
        period: Duration,
        elapsed: Duration,
        open_edges: impl Fn(&Player) -> Edges,
    ) {
        let micros = |duration: Duration| u32::try_from(duration.as_micros()).unwrap_or(u32::MAX);
        let step_us = micros(period);
        let max_credit_us = step_us.saturating_mul(MAX_SAVED_STEPS);
        // Half a percent over, so that a client whose clock is a little fast builds no backlog.
        let earned_us = micros(elapsed + elapsed / 200);
        let (movement, hex) = (world.movement(), world.area().as_hex());
        for (&player_id, Session { progress, inputs, ticks_without_input, controls, .. }) in
            &mut self.sessions
        {
            let Some(player) = world.entities().player(player_id) else { continue };
            let fence = hex.map(|area| area.fence.with_open(open_edges(player)));
            let (mut body, can_walk) = (player.body(), player.health() > 0 && player.ride().is_none());
            let driven = player.ride().filter(|ride| ride.seat == 0).map(|ride| ride.vehicle);
            progress.credit_us = progress.credit_us.saturating_add(earned_us).min(max_credit_us);
            progress.swing_cooldown_ticks = progress.swing_cooldown_ticks.saturating_sub(1);
            *ticks_without_input = ticks_without_input.saturating_add(1);
            for _ in 0..MAX_STEPS_PER_TICK {
                if progress.credit_us < step_us {
                    break;
                }
                let Some(input) = inputs.pop_after(progress.last_input) else { break };
                if progress.last_input == 0 && input.number > 1 {
                    // A session from a server that ended brings the inputs of the time in between.
                    progress.credit_us = max_credit_us;
                }
                progress.credit_us -= step_us;
                (progress.last_input, *ticks_without_input, *controls) = (input.number, 0, input.controls);
                body.yaw = input.controls.yaw;
                self.driving.extend(driven.map(|vehicle| Driving { vehicle, controls: input.controls }));
                if !can_walk {
                    continue;
                }
                movement.step(&mut body, input.controls, fence.as_ref(), world.solids());
                if let Some(seen_tick) = input.swing.filter(|_| progress.swing_cooldown_ticks == 0) {
                    progress.swing_cooldown_ticks = world.manifest().combat.cooldown_ticks;
                    self.swings.push(Swing {
                        attacker: player_id.into(),
                        from: body.position,
                        yaw: body.yaw,
                        seen_tick,
                    });
                }
            }
            let idle = Controls { yaw: body.yaw, ..Controls::default() };
            if *ticks_without_input >= LET_GO_TICKS {
                self.driving.extend(driven.map(|vehicle| Driving { vehicle, controls: idle }));
            }
            if *ticks_without_input > MAX_SAVED_STEPS && can_walk {
                movement.step(&mut body, idle, fence.as_ref(), world.solids());
            }
            world.set_body(player_id.into(), body);
        }
    }

    pub(crate) fn take_driving(&mut self) -> Vec<Driving> {
        std::mem::take(&mut self.driving)
    }

    pub(crate) fn take_swings(&mut self) -> Vec<Swing> {
        std::mem::take(&mut self.swings)
    }
}
