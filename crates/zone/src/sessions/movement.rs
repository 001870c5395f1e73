//! Applying inputs, no faster than time passes.

use std::time::Duration;

use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{Input, Message, ServerMessage, Tick};
use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::{Body, Controls, Edges, Fence, Mover, Nature, Position, Solids, Stance, Yaw};

use super::{Session, Sessions};
use crate::attack::Hit;
use crate::rules::DamageCause;
use crate::world::{Player, Posture, World};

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

/// What a tick's inputs have left for other subjects.
#[derive(Default)]
pub(super) struct Actions {
    swings: Vec<Swing>,
    driving: Vec<Driving>,
    falls: Vec<Hit>,
}

/// One player's part of a tick.
struct PlayerTick<'a> {
    player_id: PlayerId,
    session: &'a mut Session,
    world: &'a mut World,
    manifest: &'a Manifest,
    actions: &'a mut Actions,
    body: Body,
    fence: Option<Fence>,
    warps: u8,
    can_walk: bool,
    driven: Option<EntityId>,
}

impl Sessions {
    /// A step takes `period`, and `elapsed` has passed since the last tick.
    pub(crate) fn move_players(
        &mut self,
        world: &mut World,
        tick: Tick,
        (period, elapsed): (Duration, Duration),
        open_edges: impl Fn(&Player) -> Edges,
    ) {
        let micros = |duration: Duration| u32::try_from(duration.as_micros()).unwrap_or(u32::MAX);
        // Half a percent over, so that a client whose clock is a little fast builds no backlog.
        let (step_us, earned_us) = (micros(period), micros(elapsed + elapsed / 200));
        let (manifest, hex) = (world.manifest().clone(), world.area().as_hex());
        for (&player_id, session) in &mut self.sessions {
            let Some(player) = world.entities().player(player_id) else { continue };
            if let Some(adjust) = session.transient.adjustments.begin_tick(player.movement())
                && let Some(client) = session.client()
            {
                ServerMessage::Adjust(adjust).write(&mut client.outbox);
            }
            session.begin_hand_tick(world, player);
            let mut player_tick = PlayerTick {
                player_id,
                session,
                manifest: &manifest,
                actions: &mut self.actions,
                body: player.body(),
                fence: hex.map(|area| area.fence.with_open(open_edges(player))),
                warps: player.warps(),
                can_walk: player.health() > 0 && player.ride().is_none(),
                driven: player.ride().filter(|ride| ride.seat == 0).map(|ride| ride.vehicle),
                world,
            };
            player_tick.apply_inputs(step_us, earned_us);
            player_tick.end(tick, period);
        }
    }

    /// Throws a player who is on foot. In millimetres a step.
    pub(crate) fn push(&mut self, player: &Player, impulse: [i16; 3]) {
        let session = self.sessions.get_mut(&player.hold().player_id);
        if let Some(session) = session.filter(|_| player.health() > 0 && player.ride().is_none()) {
            session.transient.adjustments.push(impulse);
        }
    }

    pub(crate) fn take_driving(&mut self) -> Vec<Driving> {
        std::mem::take(&mut self.actions.driving)
    }

    pub(crate) fn take_swings(&mut self) -> Vec<Swing> {
        std::mem::take(&mut self.actions.swings)
    }

    pub(crate) fn take_falls(&mut self) -> Vec<Hit> {
        std::mem::take(&mut self.actions.falls)
    }
}

impl PlayerTick<'_> {
    fn apply_inputs(&mut self, step_us: u32, earned_us: u32) {
        let max_credit_us = step_us.saturating_mul(MAX_SAVED_STEPS);
        let Session { progress, ticks_without_input, .. } = self.session;
        progress.credit_us = progress.credit_us.saturating_add(earned_us).min(max_credit_us);
        progress.swing_cooldown_ticks = progress.swing_cooldown_ticks.saturating_sub(1);
        *ticks_without_input = ticks_without_input.saturating_add(1);
        self.adjust(None);
        for step in 0..MAX_STEPS_PER_TICK {
            // A shot leaves from where others were last shown the player, so nobody ducks out and back within a tick.
            if step > 0
                && let Some(next) = self.session.inputs.peek_after(self.session.progress.last_input)
                && self.session.would_use(self.manifest, next)
            {
                break;
            }
            let Session { progress, inputs, ticks_without_input, .. } = self.session;
            if progress.credit_us < step_us {
                break;
            }
            let Some(input) = inputs.pop_after(progress.last_input) else { break };
            if progress.last_input == 0 && input.number > 1 {
                // A session from a server that ended brings the inputs of the time in between.
                progress.credit_us = max_credit_us;
            }
            progress.credit_us -= step_us;
            (progress.last_input, *ticks_without_input) = (input.number, 0);
            self.apply(input);
        }
        let idle = Controls { yaw: self.body.yaw, ..Controls::default() };
        if self.session.ticks_without_input >= LET_GO_TICKS {
            self.drive(idle);
        }
        if self.session.ticks_without_input > MAX_SAVED_STEPS && self.can_walk {
            self.step(idle);
        }
    }

    fn apply(&mut self, input: Input) {
        self.session.controls = input.controls;
        self.body.yaw = input.controls.yaw;
        // A shot leaves from where the player is on their screen, which is before this step.
        self.session.apply_hand(self.world, self.player_id, self.body.position, &input);
        self.adjust(Some(input.adjusted));
        self.drive(input.controls);
        if !self.can_walk {
            return;
        }
        self.step(input.controls);
        if let Some(seen_tick) = input.swing
            && self.session.progress.swing_cooldown_ticks == 0
            && !self.session.is_armed(self.world, self.player_id)
            && self.session.transient.gear.swing(self.manifest.combat.cooldown_ticks.into())
        {
            self.session.progress.swing_cooldown_ticks = self.manifest.combat.cooldown_ticks;
            let Body { position: from, yaw, .. } = self.body;
            self.actions.swings.push(Swing { attacker: self.player_id.into(), from, yaw, seen_tick });
        }
    }

    fn adjust(&mut self, named: Option<u8>) {
        while let Some(impulse) = self.session.transient.adjustments.take_due(named) {
            if self.can_walk && impulse != [0; 3] {
                self.body.add_impulse(impulse);
            }
        }
    }

    fn drive(&mut self, controls: Controls) {
        self.actions.driving.extend(self.driven.map(|vehicle| Driving { vehicle, controls }));
    }

    fn step(&mut self, controls: Controls) {
        let (transient, from, id) = (&mut self.session.transient, self.body.position, self.player_id.into());
        let movement = transient.adjustments.in_force().applied_to(self.world.movement());
        let (mover, obstacles) =
            (Mover::player(movement, self.manifest.modes), self.world.obstacles_near(from, id));
        let solids = self.world.solids();
        transient.stance = mover.step(&mut self.body, controls, self.fence.as_ref(), solids, &obstacles);

        let (Some(rule), at) = (self.manifest.combat.fall, self.body.position) else { return };
        let is_held_up = matches!(transient.stance, Stance::Swimming | Stance::Climbing)
            || movement.flight && controls.lift.is_some()
            || solids.form(at.block()).nature == Nature::Liquid;
        let damage =
            transient.fall.follow((from.y, at.y), self.warps, rule, movement, self.manifest.movement.gravity);
        if is_held_up || self.body.grounded {
            transient.fall.end();
        }
        if damage > 0 && !is_held_up && self.body.grounded {
            let cause = DamageCause::Fall;
            self.actions.falls.push(Hit {
                attacker: None,
                victim: id,
                cause,
                from,
                at,
                damage,
                knockback_mm_s: 0,
            });
        }
    }

    fn end(self, tick: Tick, period: Duration) {
        let Self { player_id, session, world, body, .. } = self;
        if !self.can_walk {
            session.transient.stance = Stance::Standing;
            session.transient.fall.end();
        }
        let held = session.end_hand_tick(world, player_id, period);
        let (pitch, stance, lag) =
            (session.transient.pitch, session.transient.stance, session.transient.lag.get());
        let is_falling = session.transient.fall.has_begun() && body.velocity[1] < 0;
        world.set_body(player_id.into(), body);
        world.set_posture(player_id, Posture { held, pitch, stance, lag, is_falling }, tick.is_key);
    }
}
