//! One bot's life: log in, join, play, leave, and read its edits back.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hexshard_client::{
    Account, Config, Destination, Driver, Ending, Event, Failure, Interruption, Stats, Status, Transport,
};
use hexshard_world::BlockPos;
use tokio::sync::oneshot;

use super::freshness::Freshness;
use super::ground::Ground;
use super::ledger::Ledger;
use super::patterns::{Behaviour, BotTick};
use super::retry::patiently;
use super::stage::{RunPhase, Stage, Venue};
use super::tally::Gaps;
use super::witness::Witness;

/// Long enough for any process to be killed and started again.
const PATIENCE: Duration = Duration::from_secs(60);
const ANSWER_PATIENCE: Duration = Duration::from_secs(30);
const UPDATES_PER_LOOK: u64 = 4;
const VIEW_DISTANCE_M: u32 = 32;

pub(super) struct Role {
    pub(super) destination: Destination,
    pub(super) transport: Transport,
    pub(super) behaviour: Box<dyn Behaviour>,
    /// Whether the bot loads chunks, predicts, decodes other entities and checks them.
    pub(super) is_watchful: bool,
    /// Whether it is run in a batch, and so cannot tell when an update came.
    pub(super) is_batched: bool,
    pub(super) rng: Rng,
}

struct Bot {
    stage: Arc<Stage>,
    role: Role,
    driver: Driver,
    ledger: Ledger,
    witness: Witness,
    gaps: Gaps,
    freshness: Freshness,
    is_playing: bool,
    updates: u64,
    last_input: u32,
    /// The first cell that the bot stood in.
    entrance: Option<BlockPos>,
}

pub(super) async fn live(stage: Arc<Stage>, role: Role) {
    let mut phase = stage.phase.subscribe();
    let entered = tokio::select! {
        entered = enter(&stage, &role) => entered,
        _ = phase.wait_for(|&phase| phase == RunPhase::Finishing) => return,
    };
    let (account, driver) = match entered {
        Ok(entered) => entered,
        Err(problem) => {
            let mut tally = stage.tally.lock();
            tally.refused += 1;
            return tally.note(format!("not joined: {problem}"));
        }
    };
    stage.tally.lock().joined += 1;
    let witness = Witness::new(stage.venue.sight_m());
    let (ledger, gaps, freshness) = Default::default();
    let mut bot = Bot {
        stage,
        role,
        driver,
        ledger,
        witness,
        gaps,
        freshness,
        is_playing: false,
        updates: 0,
        last_input: 0,
        entrance: None,
    };
    if bot.role.is_batched {
        let (stage, (done, returned)) = (bot.stage.clone(), oneshot::channel());
        stage.batches.run(async move {
            bot.play().await;
            let _ = done.send(bot);
        });
        let Ok(played) = returned.await else { panic!("a batch of bots has crashed") };
        bot = played;
    } else {
        bot.play().await;
    }
    bot.leave().await;
    bot.read_back(&account).await;
}

async fn enter(stage: &Stage, role: &Role) -> Result<(Account, Driver), Ending> {
    let _place = stage
        .join_permits
        .acquire()
        .await
        .map_err(|_| Ending::GaveUp("the bots before got no answer".into()))?;
    let entered = async {
        let account =
            patiently(PATIENCE, || Account::guest(&stage.api, None)).await.map_err(
                |failure| match &failure {
                    Failure::Refused(refusal) if !failure.is_transient() => Ending::Refused(refusal.clone()),
                    _ => Ending::GaveUp(failure.to_string()),
                },
            )?;
        let mut config = Config::new(role.destination);
        config.view_distance_m = role.is_watchful.then_some(VIEW_DISTANCE_M);
        config.follow_entities = role.is_watchful;
        config.transport = role.transport;
        config.join_patience = PATIENCE;
        let mut driver = Driver::new(&account, config);
        while driver.session().status() == Status::Joining {
            driver.advance().await;
        }
        if let Some(ending) = driver.session().ending() {
            stage.tally.lock().decode_errors += driver.session().stats().decode_errors;
            return Err(ending.clone());
        }
        Ok((account, driver))
    };
    entered.await.inspect_err(|ending| {
        if matches!(ending, Ending::GaveUp(_)) {
            stage.join_permits.close();
        }
    })
}

impl Bot {
    async fn play(&mut self) {
        let mut at_start: Option<Stats> = None;
        loop {
            let phase = *self.stage.phase.borrow();
            if phase >= RunPhase::Measuring {
                at_start.get_or_insert(self.driver.session().stats());
            }
            self.take_update(phase);
            self.take_events();
            self.ledger.allow_for(self.stage.resets());
            if phase == RunPhase::Finishing || self.driver.session().status() == Status::Closed {
                break;
            }
            if self.role.is_watchful && phase == RunPhase::Measuring {
                self.freshness.sample(self.driver.now(), self.driver.session(), &mut self.role.rng);
            }
            self.act();
            self.driver.advance().await;
        }
        let (now, at_end) = (self.driver.now(), self.driver.session().stats());
        let at_start = at_start.unwrap_or(at_end);
        let mut tally = self.stage.tally.lock();
        tally.updates += at_end.updates - at_start.updates;
        tally.bytes += at_end.bytes_received - at_start.bytes_received;
        tally.datagrams += at_end.datagrams_received - at_start.datagrams_received;
        self.freshness.finish(&mut tally);
        tally.entity_jumps += self.witness.jumps;
        tally.entity_flickers += self.witness.flickers;
        let is_current = at_end.last_update_at.is_some_and(|at| now < at + Duration::from_secs(2));
        tally.playing_at_end += u64::from(self.is_playing && is_current);
        if !self.role.is_batched {
            std::mem::take(&mut self.gaps).finish(now, &mut tally);
        }
    }

    fn act(&mut self) {
        let session = self.driver.session();
        if std::mem::replace(&mut self.last_input, session.last_input()) == session.last_input() {
            return;
        }
        let body = session.body();
        self.entrance = self.entrance.or(body.grounded.then(|| body.position.block()));
        let size = session.welcome().and_then(|welcome| welcome.movement.bounds);
        let ground = match (&self.stage.venue, session.hex(), size.zip(self.entrance)) {
            (Venue::World(world), Some(hex), _) => Ground::Hex(world, hex),
            (_, _, Some((size, entrance))) => Ground::Owned { size, entrance },
            _ => return,
        };
        self.role.behaviour.act(BotTick {
            now: self.driver.now(),
            session: self.driver.session_mut(),
            ground,
            stage: &self.stage,
            rng: &mut self.role.rng,
            ledger: &mut self.ledger,
        });
    }

    fn take_update(&mut self, phase: RunPhase) {
        let session = self.driver.session();
        let stats = session.stats();
        let Some(at) = stats.last_update_at.filter(|_| stats.updates != self.updates) else { return };
        self.updates = stats.updates;
        self.gaps.update(at);
        self.freshness.update(at, session);
        if self.role.is_watchful && self.updates.is_multiple_of(UPDATES_PER_LOOK) {
            let others = session.entities(at);
            if phase == RunPhase::Measuring {
                let mut tally = self.stage.tally.lock();
                tally.looks += 1;
                tally.entities_seen += others.len() as u64;
            }
            self.witness.look(at, session.body().position, others.map(|other| (other.id, other.position)));
        }
    }

    fn take_events(&mut self) {
        while let Some(event) = self.driver.session_mut().poll_event() {
            let now = self.driver.now();
            match event {
                Event::Appeared(id) => self.witness.appeared(now, id),
                Event::Disappeared(id) => self.witness.disappeared(now, id),
                Event::Joined | Event::Reconnected => self.set_playing(true),
                Event::Reconnecting(why) => self.interrupted(&why),
                Event::Closed(ending) => {
                    let mut tally = self.stage.tally.lock();
                    tally.disconnects += u64::from(self.is_playing);
                    tally.note(format!("ended: {ending}"));
                    drop(tally);
                    self.set_playing(false);
                }
                Event::Relocated(zone) if !self.stage.venue.has(zone) => self.give_up(now),
                Event::Crossed { .. } => {
                    self.gaps.crossed();
                    self.stage.tally.lock().handoffs += 1;
                }
                Event::Shown { .. } => self.stage.tally.lock().shows += 1,
                Event::Swing { attacker, target, .. } => {
                    if self.driver.session().welcome().is_some_and(|welcome| welcome.entity == attacker) {
                        let mut tally = self.stage.tally.lock();
                        tally.swings += 1;
                        tally.hits += u64::from(target.is_some());
                    }
                }
                other => self.take_answer(now, other),
            }
        }
    }

    fn take_answer(&mut self, now: Duration, event: Event) {
        match event {
            Event::Accepted { id } => {
                if let Some(waited) = self.ledger.accept(now, id) {
                    let mut tally = self.stage.tally.lock();
                    tally.edits_acked += 1;
                    tally.edit_confirmations.record(waited);
                }
            }
            Event::Refused { id, refusal } if self.ledger.refuse(id) => {
                let mut tally = self.stage.tally.lock();
                tally.edits_refused += 1;
                tally.note(format!("edit refused: {}", refusal.code));
            }
            _ => {}
        }
    }

    /// The bot's edits cannot be read back from another world, and its pattern means nothing there.
    fn give_up(&mut self, now: Duration) {
        self.stage
            .tally
            .lock()
            .note("sent to another world, by a portal or because its own has closed".into());
        self.ledger = Ledger::default();
        self.driver.session_mut().leave(now);
    }

    fn interrupted(&mut self, why: &Interruption) {
        self.set_playing(false);
        self.ledger.note_break();
        let mut tally = self.stage.tally.lock();
        match why {
            Interruption::Moved => tally.moves += 1,
            Interruption::Crossing => tally.handoffs_by_rejoin += 1,
            _ => {
                tally.disconnects += 1;
                tally.note(format!("disconnected: {why}"));
            }
        }
    }

    fn set_playing(&mut self, is_playing: bool) {
        let mut tally = self.stage.tally.lock();
        tally.playing = tally.playing + u64::from(is_playing) - u64::from(self.is_playing);
        self.is_playing = is_playing;
    }

    /// Waits for the answers that are still due, then says Bye.
    async fn leave(&mut self) {
        let deadline = self.driver.now() + ANSWER_PATIENCE;
        while self.driver.session().status() != Status::Closed {
            let now = self.driver.now();
            if self.ledger.unanswered() == 0 || now >= deadline {
                self.driver.session_mut().leave(now);
            }
            self.driver.advance().await;
            while let Some(event) = self.driver.session_mut().poll_event() {
                self.take_answer(self.driver.now(), event);
            }
        }
        self.set_playing(false);
        let mut tally = self.stage.tally.lock();
        tally.decode_errors += self.driver.session().stats().decode_errors;
        tally.edits_unanswered += self.ledger.unanswered();
    }

    async fn read_back(&mut self, account: &Account) {
        let Some(zone) = self.driver.session().welcome().map(|welcome| welcome.zone_id) else { return };
        let chunks = self.ledger.chunks();
        let stored = patiently(PATIENCE, || account.chunks(zone, &chunks)).await;
        let missing =
            stored.map_err(anyhow::Error::from).and_then(|stored| Ok(self.ledger.missing(&stored)?));
        let mut tally = self.stage.tally.lock();
        match missing {
            Ok(missing) => {
                tally.chunks_edited.extend(chunks);
                tally.cells_checked += self.ledger.cells();
                tally.edits_missing += missing.len() as u64;
                missing
                    .iter()
                    .for_each(|cell| tally.note(format!("edit missing at {},{},{}", cell.x, cell.y, cell.z)));
            }
            Err(problem) => {
                tally.cells_unchecked += self.ledger.cells();
                tally.note(format!("not read back: {problem}"));
            }
        }
    }
}
