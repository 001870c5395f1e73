//! The stages of a tick.

use std::time::Duration;

use hexshard_protocol::api::Deregistration;
use hexshard_world::Edges;

use super::Zone;
use crate::borders::ThingFences;
use crate::io::Call;
use crate::outbox::PendingCall;

type Stage = fn(&mut Zone);

/// What a draining zone leaves out.
const SIMULATION: [Stage; 12] = [
    Zone::tend_connections,
    Zone::release_the_absent,
    Zone::respawn_the_dead,
    Zone::run_game,
    Zone::apply_effects,
    Zone::apply_inputs,
    Zone::move_things,
    Zone::fight,
    Zone::tend_requests,
    Zone::take_player_mail,
    Zone::tend_links,
    Zone::tend_crossings,
];

const OUTPUT: [Stage; 11] = [
    Zone::run_waiting_tasks,
    Zone::tend_interface,
    Zone::send_channel_lines,
    Zone::write_frames,
    Zone::send_ghosts,
    // Right after their last frame from here, so that the next server's first is at most a tick away.
    Zone::finish_crossings,
    Zone::flush_relay,
    Zone::save_checkpoints,
    Zone::send_commit,
    Zone::send_sync,
    Zone::stop_if_unneeded,
];

impl Zone {
    /// Runs one tick. Send its [`Self::frames`], then drain [`Self::poll_output`], and come back after
    /// [`Self::period`]. `last_cost` is how long the host took over the previous tick, sending included.
    pub fn tick(&mut self, now: Duration, last_cost: Duration) {
        self.set_time(now);
        self.end_overdue_calls();
        if self.is_stopped() {
            return self.replication.discard_frames();
        }
        self.pace.advance(last_cost);
        self.cx.world.set_tick(self.pace.tick().number, self.pace.key_interval());
        self.run_stages(&[Self::play_ghosts]);
        self.run_stages(if self.cx.is_running() { &SIMULATION } else { &[Self::apply_effects] });
        self.run_stages(&OUTPUT);
        self.cx.scripts.scheduler().end_tick();
        self.ticked_at = self.cx.now;
        // What comes between two ticks belongs to the next.
        self.cx.world.set_tick(self.pace.tick().number.wrapping_add(1), self.pace.key_interval());
    }

    fn run_stages(&mut self, stages: &[Stage]) {
        for stage in stages {
            stage(self);
            self.dispatch();
        }
    }

    fn play_ghosts(&mut self) {
        self.ghosts.play(&mut self.cx, &mut self.links);
    }

    fn tend_connections(&mut self) {
        self.sessions.tend(&mut self.cx);
    }

    fn respawn_the_dead(&mut self) {
        self.combat.respawn_the_dead(&mut self.cx);
    }

    fn apply_inputs(&mut self) {
        let (period, elapsed) = (self.pace.period(), self.cx.now - self.ticked_at);
        self.sessions.move_players(&mut self.cx.world, self.pace.tick(), (period, elapsed), |it| {
            self.approaches.open_edges(it)
        });
    }

    fn move_things(&mut self) {
        let driving = self.sessions.take_driving();
        if self.cx.lifecycle.is_awake() {
            let moving = self.physics.moving().union(self.walkers.moving()).copied();
            let fences = ThingFences::new(&self.cx, &self.links, &self.approaches, moving);
            self.physics.step(&mut self.cx, &self.sessions, &fences, driving);
            self.walkers.step(&mut self.cx, &fences, self.physics.driven());
        }
        self.physics.follow_solid_things(&self.cx.world);
        self.vehicles.carry_riders(&mut self.cx);
    }

    fn fight(&mut self) {
        let (tick, period) = (self.pace.tick(), self.pace.period());
        let mut combat = self.combat();
        combat.resolve_swings(tick, period);
        combat.fight();
    }

    fn tend_requests(&mut self) {
        self.requests().tend();
    }

    fn tend_links(&mut self) {
        let neared = if self.cx.lifecycle.is_awake() {
            Edges(self.physics.edges_neared(&self.cx.world).0 | self.walkers.edges_neared().0)
        } else {
            Edges::default()
        };
        let wanted = [
            neared,
            self.requests.awaited_edges(),
            self.relay.awaited_edges(),
            self.combat.edges_neared(&self.cx),
        ];
        self.links.tend(&mut self.cx, Edges(wanted.into_iter().fold(0, |all, edges| all | edges.0)));
    }

    fn flush_relay(&mut self) {
        self.relay.flush(&mut self.cx, &mut self.links);
    }

    fn tend_interface(&mut self) {
        self.interface.tend(&mut self.cx.world, &mut self.sessions);
    }

    fn send_channel_lines(&mut self) {
        self.channels.send(&mut self.cx, &mut self.sessions);
    }

    fn write_frames(&mut self) {
        let (tick, open_edges) = (self.pace.tick(), |player: &_| self.approaches.open_edges(player));
        self.sessions.write_frames(&self.cx, &mut self.replication, tick, &self.node_name, open_edges);
    }

    fn send_ghosts(&mut self) {
        self.ghosts.send(&mut self.cx, &mut self.links, &self.approaches);
        self.cx.world.end_tick();
    }

    fn save_checkpoints(&mut self) {
        if !self.cx.is_running() {
            self.cx.world.save_chat_cursors();
        }
        self.checkpoints.save_if_due(&mut self.cx);
    }

    fn send_commit(&mut self) {
        if let Some(commit) = self.cx.world.poll_commit(&self.cx.identity, self.log.head()) {
            self.cx.call(PendingCall::Commit, Call::Commit(commit));
        }
    }

    fn send_sync(&mut self) {
        if self.syncs.is_due(&self.cx, self.channels.needs_sync(&self.cx)) {
            let chat_after = self.channels.begin_sync(&self.cx);
            self.syncs.send(&mut self.cx, self.log.head(), chat_after);
        }
        if self.cx.world.is_short_of_ids() {
            self.log.reload(&mut self.cx);
        }
    }

    fn stop_if_unneeded(&mut self) {
        let (now, only_if_empty) = (self.cx.now, self.cx.is_running());
        // A standby's client may have died without a word. If not, its seat keeps the hex from going idle.
        if self.player_count() > 0 || self.sessions.has_login_under_way() || self.links.is_watched() {
            self.cx.lifecycle.keep_running(now);
        }
        let is_fighting = || self.combat.is_busy() || self.relay.awaited_edges() != Edges::default();
        if only_if_empty && (self.cx.is_needed() || is_fighting()) || !self.cx.scripts.scheduler().is_idle() {
            return;
        }
        self.fall_asleep();
        if self.cx.world.has_committed_everything() && self.cx.lifecycle.begin_deregistration(now) {
            let deregistration = Deregistration { server_id: self.cx.identity.server_id, only_if_empty };
            self.cx.call(PendingCall::Deregister, Call::Deregister(deregistration));
        }
    }
}
