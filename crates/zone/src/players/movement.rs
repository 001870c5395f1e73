//! Applying inputs, no faster than time passes.

use std::time::Duration;

use hexshard_protocol::wire::Pose;
use hexshard_world::{Body, Controls};

use crate::combat::Swing;
use crate::state::player::Player;
use crate::zone::Zone;

/// The steps that a stalled client may save up. After as many ticks with no input, gravity carries on.
const MAX_SAVED_STEPS: u32 = 50;
const MAX_STEPS_PER_TICK: u32 = 4;

impl Zone {
    /// Returns the swings that the inputs held.
    pub(crate) fn move_players(&mut self, elapsed: Duration) -> Vec<Swing> {
        let micros = |duration: Duration| u32::try_from(duration.as_micros()).unwrap_or(u32::MAX);
        let step_us = micros(self.pace.period());
        let max_credit_us = step_us.saturating_mul(MAX_SAVED_STEPS);
        // Half a percent over, so that a client whose clock is a little fast builds no backlog.
        let earned_us = micros(elapsed + elapsed / 200);
        let (movement, mut swings) = (self.place.movement(), Vec::new());
        for player in self.players.values_mut() {
            let fence = self.place.as_hex().map(|place| place.fence.with_open(player.open_edges()));
            let attacker = player.entity();
            let Player { progress, state, inputs, ticks_without_input, controls, .. } = player;
            let is_on_foot = state.character.ride.is_none();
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
                state.body.yaw = input.controls.yaw;
                if state.health == 0 {
                    continue;
                }
                if is_on_foot {
                    movement.step(&mut state.body, input.controls, fence.as_ref(), &mut self.blocks);
                }
                if let Some(seen_tick) =
                    input.swing.filter(|_| is_on_foot && progress.swing_cooldown_ticks == 0)
                {
                    progress.swing_cooldown_ticks = self.play.manifest.combat.cooldown_ticks;
                    swings.push(Swing {
                        attacker,
                        from: state.body.position,
                        yaw: state.body.yaw,
                        seen_tick,
                    });
                }
            }
            if *ticks_without_input > MAX_SAVED_STEPS && state.health > 0 && is_on_foot {
                let idle = Controls { yaw: state.body.yaw, ..Controls::default() };
                movement.step(&mut state.body, idle, fence.as_ref(), &mut self.blocks);
            }
            if let Some(entity) = self.entities.get_mut(&attacker) {
                entity.pose = Pose::new(state.body.position, state.body.yaw);
            }
        }
        swings
    }
}

impl Player {
    pub(crate) fn warp(&mut self, body: Body) {
        (self.state.body, self.state.character.ride) = (body, None);
        self.progress.warps = self.progress.warps.wrapping_add(1);
    }
}
