//! Handing what the world and the subjects have queued to whoever must act on it.

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::ServerMessage;
use hexshard_world::Position;

use super::Zone;
use crate::borders::Ghosts;
use crate::grid::GridCell;
use crate::origin::GameEvent;
use crate::outbox::Reach;
use crate::replication::Audience;
use crate::settings::impulse_of;
use crate::world::{Effect, WorldEvent};
use crate::{events, requests};

/// A death can cause more effects. The rest wait for the next tick.
const MAX_EFFECTS_PER_TICK: usize = 16_384;
/// Each runs a hook.
const MAX_DEATHS_PER_TICK: usize = 64;

impl Zone {
    /// Follows every stage, and everything that the host hands in.
    pub(super) fn dispatch(&mut self) {
        while let Some(event) = self.cx.world.poll_event() {
            self.follow(event);
        }
        while let Some(hold) = self.sessions.poll_attached() {
            self.requests.begin_session(hold, self.sessions.progress(hold.player_id).session);
            self.approaches.start_afresh(self.cx.now, hold);
            self.interface.show_all(&self.cx.world, &mut self.sessions, hold);
            if let Some(player) = self.cx.world.entities().held(hold) {
                self.channels.note_player(player);
            }
        }
        while let Some((reach, frame)) = self.cx.outbox.pop_broadcast() {
            let (audience, abroad): (_, Option<(Position, bool)>) = match reach {
                Reach::Zone => (Audience::Everyone, None),
                Reach::ZoneAndInSightOf(at) => (Audience::Everyone, Some((at, false))),
                Reach::InSightOf(at) => (Audience::InSightOf(GridCell::at(at)), Some((at, false))),
                Reach::Near(at) => (Audience::Near(GridCell::at(at)), Some((at, true))),
            };
            self.announce(audience, &frame);
            if let Some((at, near_only)) = abroad {
                Ghosts::show(&mut self.cx, &mut self.links, at, near_only, &frame);
            }
        }
    }

    /// An audience shares one run of bytes, so a chat line goes to each player alone if anyone has blocked its speaker.
    pub(super) fn announce(&mut self, audience: Audience, frame: &[u8]) {
        let players = || self.cx.world.entities().players();
        let speaker = ServerMessage::speaker_in(frame).and_then(EntityId::player);
        let Some(speaker) = speaker.filter(|&speaker| players().any(|it| it.has_blocked(speaker))) else {
            return self.replication.announce(audience, frame);
        };
        for player in players().filter(|player| !player.has_blocked(speaker)) {
            if self.replication.includes(audience, GridCell::at(player.body().position)) {
                self.sessions.send_frame(player.hold().player_id, frame);
            }
        }
    }

    fn follow(&mut self, event: WorldEvent) {
        let cx = &mut self.cx;
        match event {
            WorldEvent::Edited { hex, edits } => {
                for edits in &edits {
                    self.replication.announce_edits(hex, edits);
                    for &(cell, block) in &edits.cells {
                        self.combat.block_changed(cell, cx.world.manifest().item_of(block));
                        self.physics.wake_near(cell, cell);
                        self.walkers.blocks_changed(cell, cell);
                    }
                }
                if hex == cx.identity.zone_id.part() {
                    self.links.share_edits(cx, &edits);
                }
            }
            WorldEvent::PartReplaced { hex, chunk, version } => {
                self.replication.announce_version(hex, chunk, version);
                self.physics.wake_near(chunk.cell(0, 0, 0), chunk.cell(31, 31, 31));
                self.walkers.blocks_changed(chunk.cell(0, 0, 0), chunk.cell(31, 31, 31));
            }
            WorldEvent::ThingChanged(id) => {
                self.physics.update(&cx.world, id, false);
                self.walkers.update(&cx.world, id, false);
            }
            WorldEvent::ThingSent(id) => self.walkers.update(&cx.world, id, true),
            WorldEvent::ThingPlaced(id) => {
                self.physics.update(&cx.world, id, true);
                self.walkers.update(&cx.world, id, true);
            }
            WorldEvent::Vanished(id, epoch) => self.ghosts.send_vanished(cx, &mut self.links, id, epoch),
            WorldEvent::PlayerGone(hold) => {
                self.approaches.forget(cx, &self.links, hold);
                cx.world.forget_screen(hold);
                self.requests.forget(hold);
                self.mailboxes.forget(hold);
                self.vehicles.forget(hold);
            }
            WorldEvent::Revived(hold) => events::raise(cx, GameEvent::Spawn(hold)),
            WorldEvent::BagChanged(player_id) => {
                if let Some(player) = cx.world.entities().player(player_id) {
                    self.sessions.send_bag(player_id, player.inventory());
                }
                cx.scripts.migrate_bag(&mut cx.world, player_id);
            }
            WorldEvent::TermsChanged => {
                for player in cx.world.entities().players() {
                    self.sessions.send_terms(&cx.world, player);
                }
            }
            WorldEvent::TimerSet(due_ms) => self.timers.note_due(due_ms),
            WorldEvent::Received(key) => cx.scripts.migrate(&mut cx.world, &key),
        }
    }

    /// Carries out what committed transactions have asked for. Whoever has left meanwhile is left alone.
    pub(super) fn apply_effects(&mut self) {
        let mut deaths = 0;
        for _ in 0..MAX_EFFECTS_PER_TICK {
            let cx = &mut self.cx;
            let Some(effect) = cx.world.poll_effect() else { return };
            match effect {
                Effect::Show(None, frame) => cx.outbox.broadcast_frame(Reach::Zone, frame),
                Effect::Show(Some(player_id), frame) => self.sessions.send_frame(player_id, &frame),
                Effect::ShowAt { at, near_only, frame } => {
                    cx.outbox.broadcast_frame(
                        if near_only { Reach::Near(at) } else { Reach::InSightOf(at) },
                        frame,
                    );
                }
                Effect::Screen { viewer, id, transaction } => {
                    self.interface.apply(cx, &mut self.sessions, (viewer, &id), transaction);
                }
                Effect::Body { entity, transaction } => {
                    cx.world.apply_body_change(entity, transaction);
                }
                Effect::Harm { entity, transaction, by, is_shown } => {
                    if let Some(harm) = cx.world.apply_body_change(entity, transaction) {
                        let damage = self.combat().hurt(entity, harm, by);
                        deaths += usize::from(damage.is_fatal);
                        if is_shown {
                            self.combat().show_hurt(entity, by, damage.health_lost);
                        }
                    }
                }
                Effect::Landed(hit) => self.combat().landed(*hit),
                Effect::Injure(injury) => self.combat().deliver(injury.0, injury.1),
                Effect::Shot(shot) => self.combat().fire(*shot),
                Effect::Launch(projectile) => self.combat().launch(*projectile),
                Effect::Impact(impact) => self.combat().strike(*impact),
                Effect::Say { player_id, text } => requests::speak(cx, player_id, text),
                Effect::Push(id, velocity_mm_s) if let Some(player_id) = id.player() => {
                    if let Some(player) = cx.world.entities().player(player_id) {
                        self.sessions.push(player, impulse_of(velocity_mm_s));
                    }
                }
                Effect::Push(id, velocity_mm_s) => {
                    cx.world.take_over(id);
                    // The engine must have the body where earlier effects have put it.
                    self.dispatch();
                    self.physics.push(&mut self.cx.world, id, velocity_mm_s);
                    if !self.physics.driven().contains(&id) {
                        self.walkers.push(&mut self.cx.world, id, velocity_mm_s);
                    }
                }
                Effect::Board(player_id, ride) => self.vehicles.board(&mut cx.world, player_id, ride),
                Effect::Dismount(player_id) => cx.world.dismount(player_id),
            }
            if deaths == MAX_DEATHS_PER_TICK {
                return;
            }
        }
    }
}
