//! The server of one zone. It owns the subjects, runs them in order, and passes on what each has for the others.

mod dispatch;
mod game;
mod inputs;
mod outcomes;
mod tick;

use std::time::Duration;

use hexshard_protocol::api::{Loaded, Peer};

use crate::borders::{Approaches, Crossings, Ghosts, Links, Relay};
use crate::channels::Channels;
use crate::combat::{Combat, CombatHandler};
use crate::context::Context;
use crate::events::TickHook;
use crate::interface::Interface;
use crate::io::{Frame, Output};
use crate::lifecycle::{Lifecycle, RunState};
use crate::mail::GameMail;
use crate::outbox::Outbox;
use crate::pace::Pace;
use crate::physics::{Physics, Vehicles};
use crate::players::{Mailboxes, Roster};
use crate::replication::Replication;
use crate::requests::{RequestHandler, Requests};
use crate::scripts::Scripts;
use crate::sessions::Sessions;
use crate::settings::ZoneSettings;
use crate::store::{Checkpoints, LogFollower, Syncs};
use crate::timers::Timers;
use crate::walkers::Walkers;
use crate::world::{LoadError, World};

pub struct Zone {
    cx: Context,
    node_name: String,
    pace: Pace,
    ticked_at: Duration,

    sessions: Sessions,
    roster: Roster,
    mailboxes: Mailboxes,
    requests: Requests,
    channels: Channels,
    interface: Interface,
    combat: Combat,
    physics: Physics,
    vehicles: Vehicles,
    walkers: Walkers,
    replication: Replication,

    links: Links,
    relay: Relay,
    ghosts: Ghosts,
    approaches: Approaches,
    crossings: Crossings,

    game_mail: GameMail,
    timers: Timers,
    tick_hook: TickHook,

    log: LogFollower,
    syncs: Syncs,
    checkpoints: Checkpoints,
}

impl Zone {
    /// Starts from what control loaded for the server `identity`. Every `now` is the time since one fixed
    /// instant of the host's choice.
    pub fn new(
        settings: ZoneSettings,
        identity: Peer,
        node_name: String,
        loaded: Loaded,
        now: Duration,
    ) -> Result<Self, LoadError> {
        let (log, syncs) = (LogFollower::new(loaded.log_head), Syncs::new(&loaded));
        let world = World::load(loaded, now)?;
        Ok(Self {
            node_name,
            pace: Pace::new(settings.tick),
            ticked_at: now,
            sessions: Sessions::default(),
            roster: Roster::default(),
            mailboxes: Mailboxes::default(),
            requests: Requests::default(),
            channels: Channels::default(),
            interface: Interface::default(),
            combat: Combat::new(identity.server_id),
            physics: Physics::new(world.area()),
            vehicles: Vehicles::default(),
            walkers: Walkers::default(),
            replication: Replication::new(world.area().sight_m()),
            links: Links::new(identity.clone(), world.area(), now),
            relay: Relay::default(),
            ghosts: Ghosts::default(),
            approaches: Approaches::default(),
            crossings: Crossings::default(),
            game_mail: GameMail::default(),
            timers: Timers::default(),
            tick_hook: TickHook::default(),
            log,
            syncs,
            checkpoints: Checkpoints::default(),
            cx: Context {
                now,
                identity,
                lifecycle: Lifecycle::new(now),
                outbox: Outbox::default(),
                scripts: Scripts::new(settings.script_time_per_tick),
                world,
                sync_at: now,
                settings,
            },
        })
    }

    /// The latest tick's frames: one for each playing client, or datagrams and perhaps one.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.replication.frames()
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.cx.scripts.poll_fault().map(Output::Fault).or_else(|| self.cx.outbox.pop())
    }

    /// The time until the next tick, which grows under overload.
    pub fn period(&self) -> Duration {
        self.pace.period()
    }

    /// The bodies held, with or without a client.
    pub fn player_count(&self) -> u32 {
        if self.is_stopped() { 0 } else { self.cx.world.entities().player_count() as u32 }
    }

    /// How long the unanswered commit has waited, or else how long the last one did.
    pub fn commit_lag(&self, now: Duration) -> Duration {
        self.cx.world.commit_lag(now)
    }

    fn is_stopped(&self) -> bool {
        self.cx.lifecycle.state() == RunState::Stopped
    }

    fn set_time(&mut self, now: Duration) {
        self.cx.now = self.cx.now.max(now);
        self.cx.world.set_time(self.cx.now);
    }

    fn combat(&mut self) -> CombatHandler<'_> {
        self.combat.handler(&mut self.cx, &mut self.sessions, &mut self.links, &mut self.relay)
    }

    fn requests(&mut self) -> RequestHandler<'_> {
        self.requests.handler(&mut self.cx, &mut self.sessions, &mut self.links, &self.mailboxes)
    }
}
