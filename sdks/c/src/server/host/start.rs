//! A server from its registering to its end, and the order of its work within a poll.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use hexshard_client::ServerApi;
use hexshard_protocol::api::{Deregistration, LoadRequest, Loaded, Manifest, Registered, Registration};
use hexshard_protocol::{Code, Refusal};
use serde::de::IgnoredAny;

use super::blocks::Blocks;
use super::control::{Control, Replied, Reply, call, patience};
use super::run::{Opening, Run, Settings};
use super::zone_space::ZoneSpace;
use crate::event::{Event, HsEventKind};
use crate::worker::{Tasks, Worker, as_refusal};

enum Stage {
    Starting { task: Tasks<Replied<Opening>>, api: ServerApi, settings: Settings, is_draining: bool },
    Running(Box<Run>),
    Closed { reason: Refusal, last_events: VecDeque<Event> },
}

pub(in crate::server) struct Host(Stage);

/// Registers and loads. A server that cannot load gives the zone back.
async fn open(api: ServerApi, registration: Registration) -> Replied<Opening> {
    let identity: Registered = call(&api, "register", &registration, patience::SOME).await?;
    let server_id = identity.server_id;
    let opening = async {
        let loaded: Loaded = call(&api, "load", &LoadRequest { server_id }, patience::SOME).await?;
        let game: Manifest = api.game_in(loaded.zone_id).await.map_err(as_refusal)?;
        let place = ZoneSpace::new(loaded.zone_id, loaded.space.clone());
        api.load_map(&place.terrain()).await.map_err(as_refusal)?;
        let mut blocks = Blocks::new(&place);
        let log_head = loaded.log_head;
        blocks.load(loaded)?;
        Ok(Opening { identity, place, blocks, game, log_head })
    };
    let opening = opening.await;
    if opening.is_err() {
        let deregistration = Deregistration { server_id, only_if_empty: false };
        // If this fails too, the missing heartbeats do the same.
        let _: Replied<IgnoredAny> = call(&api, "deregister", &deregistration, patience::NONE).await;
    }
    opening
}

impl Host {
    pub(in crate::server) fn start(
        api: ServerApi,
        registration: Registration,
        settings: Settings,
        worker: Arc<Worker>,
    ) -> Self {
        let mut task = Tasks::new(worker);
        task.spawn(open(api.clone(), registration));
        Self(Stage::Starting { task, api, settings, is_draining: false })
    }

    pub(in crate::server) fn running(&mut self) -> Result<&mut Run, Refusal> {
        match &mut self.0 {
            Stage::Starting { .. } => {
                Err(Refusal::new(Code::ZoneStarting, "the server is starting: wait for READY"))
            }
            Stage::Running(run) => Ok(run),
            Stage::Closed { reason, .. } => {
                Err(Refusal::new(Code::ServerGone, format!("the server has closed: {}", reason.message)))
            }
        }
    }

    pub(in crate::server) fn drain(&mut self) {
        match &mut self.0 {
            Stage::Starting { is_draining, .. } => *is_draining = true,
            Stage::Running(run) => run.drain(),
            Stage::Closed { .. } => {}
        }
    }

    /// Nothing moves on while events are unread, so the game reads each one against the state that made it.
    pub(in crate::server) fn poll(&mut self) -> Option<Event> {
        let (reason, mut last_events) = match &mut self.0 {
            Stage::Starting { task, api, settings, is_draining } => match task.poll()? {
                Ok(opening) => {
                    let control = Control { api: api.clone(), tasks: Tasks::new(task.worker.clone()) };
                    let mut run = Run::new(opening, control, *settings);
                    run.events.push_back(Event::of(HsEventKind::Ready));
                    run.listen(None);
                    if *is_draining {
                        run.drain();
                    }
                    self.0 = Stage::Running(Box::new(run));
                    return self.poll();
                }
                Err(refusal) => (refusal, VecDeque::new()),
            },
            Stage::Running(run) => match run.advance() {
                Ok(()) => return run.events.pop_front(),
                Err(reason) => (reason.clone(), run.wind_up(&reason)),
            },
            Stage::Closed { last_events, .. } => return last_events.pop_front(),
        };
        last_events.push_back(Event::of(HsEventKind::Closed).because(reason.clone()));
        // Dropping the run cancels its calls, so a fenced server writes nothing more.
        self.0 = Stage::Closed { reason, last_events };
        self.poll()
    }
}

impl Run {
    /// Fails with the reason for which the server must close.
    fn advance(&mut self) -> Result<(), Refusal> {
        self.now = Instant::now();
        while self.events.is_empty() {
            let Some(reply) = self.control.tasks.poll() else { return self.tend() };
            self.take_reply(reply)?;
        }
        Ok(())
    }

    fn take_reply(&mut self, reply: Reply) -> Result<(), Refusal> {
        // With a deregistration under way, the code may be its doing: its own reply will tell.
        let is_news = self.due.deregister.is_some() || matches!(reply, Reply::Deregistered(_));
        if let Some(refusal) = reply.fencing().filter(|_| is_news) {
            return Err(refusal.clone());
        }
        match reply {
            Reply::Heartbeat(reply) => self.heard_pace(reply),
            Reply::Deregistered(reply) => self.deregistered(reply)?,
            Reply::Redeemed(request, reply) => self.redeemed(request, reply),
            Reply::Committed(reply) => self.committed(reply),
            Reply::Synced(reply) => self.synced(reply),
            Reply::Reloaded(reply) => self.reloaded(reply)?,
            Reply::HandedOff(hold, edge, reply) => self.handed_off(hold, edge, reply),
            Reply::Broadcast(request, speaker, reply) => self.broadcast_done(request, speaker, reply),
            Reply::Events(events, stream) => self.heard_events(events, stream),
            Reply::Woken(_) => {}
        }
        Ok(())
    }

    fn tend(&mut self) -> Result<(), Refusal> {
        self.respawn_the_dead();
        self.tend_admission();
        self.checkpoint();
        self.wake_neighbours();
        self.begin_crossings();
        self.send_commit();
        self.send_broadcasts();
        self.send_sync();
        self.tend_life()
    }
}
