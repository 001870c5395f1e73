//! A measured run: gather the bots, let them play for the given time, and report.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use fastrand::Rng;
use hexshard_client::Destination;
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::World;
use tokio::signal::ctrl_c;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::args::{BotsArgs, Pattern};
use super::bot::{self, Role};
use super::front::Front;
use super::ground::has_hex;
use super::patterns;
use super::progress::Progress;
use super::report::Report;
use super::stage::{RunPhase, Stage, Venue};

/// However many bots there are, this many decode and check all that they are sent.
const WATCHFUL_BOTS: u64 = 50;
/// This many wake for each message and timer, as a game would. The rest are run in batches.
const PUNCTUAL_BOTS: u64 = 500;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// Prints the report on standard output. An error after that says what the report found wrong.
pub(crate) async fn run(args: BotsArgs) -> anyhow::Result<()> {
    let mut stage = set_stage(&args).await?;
    if args.pattern == Pattern::War {
        stage.front = Some(Front::survey(&stage.api, stage.venue.first_zone()).await?);
    }
    let stage = Arc::new(stage);
    let mut bots: JoinSet<()> =
        cast(&args, &stage)?.into_iter().map(|role| bot::live(stage.clone(), role)).collect();

    let mut progress = Progress::new();
    let mut started_at = None;
    tokio::select! {
        () = play(&args, &stage, &mut progress, &mut started_at) => {}
        () = stage.follow_front() => {}
        () = stage.follow_resets() => {}
        _ = ctrl_c() => progress.announce("stopping early; press Ctrl-C again to skip the report"),
    }
    stage.phase.send_replace(RunPhase::Finishing);
    let measured = started_at.map_or(Duration::ZERO, |at| at.elapsed());
    tokio::select! {
        finished = finish(&mut bots, &stage, &mut progress) => finished?,
        _ = ctrl_c() => bail!("interrupted"),
    }
    drop(progress);

    let report = Report::new(args.pattern, measured, std::mem::take(&mut *stage.tally.lock()));
    let text = if args.json { serde_json::to_string(&report)? + "\n" } else { report.to_string() };
    std::io::stdout().write_all(text.as_bytes()).context("cannot print the report")?;
    report.check()
}

async fn set_stage(args: &BotsArgs) -> anyhow::Result<Stage> {
    match args.zone {
        Some(ZoneId::Owned(zone)) if args.pattern == Pattern::Cross => {
            bail!("{zone} is an owned zone, with no border to cross: choose crowd, roam or build")
        }
        Some(ZoneId::Owned(zone)) if args.pattern == Pattern::War => {
            bail!("{zone} is an owned zone, and wars are fought in worlds: choose crowd, roam or build")
        }
        Some(ZoneId::Owned(zone)) => Stage::in_owned_zone(&args.url, zone).await,
        Some(ZoneId::Hex(world, _)) => Stage::in_world(&args.url, Some(world)).await,
        None => Stage::in_world(&args.url, args.world).await,
    }
}

/// The places that bots are dealt to in turn.
fn destinations(args: &BotsArgs, venue: &Venue) -> anyhow::Result<Vec<Destination>> {
    let Venue::World(world @ World { id, rings, .. }) = venue else { return Ok(vec![venue.spawn()]) };
    ensure!(
        args.pattern != Pattern::Cross || *rings > 0,
        "world {id} is a single hex, with no border to cross"
    );
    if let Some(zone) = args.zone {
        ensure!(has_hex(world, zone.part()), "there is no zone {zone}: world {id} has {rings} rings");
        ensure!(
            world.free_travel || zone.part() == world.spawn_hex(),
            "world {id} has no free travel, so bots cannot start in {zone}: leave out --zone, or turn free_travel on"
        );
        return Ok(vec![zone.into()]);
    }
    let hexes = patterns::starts(args.pattern, args.count, world);
    Ok(hexes.map_or(vec![venue.spawn()], |hexes| {
        hexes.into_iter().map(|hex| ZoneId::Hex(*id, hex).into()).collect()
    }))
}

fn cast(args: &BotsArgs, stage: &Stage) -> anyhow::Result<Vec<Role>> {
    let destinations = destinations(args, &stage.venue)?;
    let mut rng = Rng::with_seed(args.seed);
    let roles =
        (0..args.count.into()).zip(destinations.into_iter().cycle()).map(|(index, destination): (u64, _)| {
            Role {
                destination,
                transport: args.transport.into(),
                behaviour: patterns::behaviour(args.pattern, index, args.rate),
                // The first to come are the last to be refused by a full hex.
                is_watchful: index < WATCHFUL_BOTS || matches!(args.pattern, Pattern::Build | Pattern::War),
                is_batched: index >= PUNCTUAL_BOTS,
                rng: rng.fork(),
            }
        });
    Ok(roles.collect())
}

async fn play(args: &BotsArgs, stage: &Stage, progress: &mut Progress, started_at: &mut Option<Instant>) {
    let joined = loop {
        sleep(REDRAW_INTERVAL).await;
        let tally = stage.tally.lock();
        if tally.joined + tally.refused == u64::from(args.count) {
            break tally.joined;
        }
        progress.show("joining", &tally);
    };
    if joined == 0 {
        return;
    }
    if args.warm_up > 0 {
        progress.show("warming up", &stage.tally.lock());
        sleep(Duration::from_secs(args.warm_up.into())).await;
        stage.tally.lock().end_warm_up();
    }
    let start = *started_at.insert(Instant::now());
    stage.phase.send_replace(RunPhase::Measuring);
    progress.announce(&format!("{joined} of {} bots joined; measuring for {} s", args.count, args.seconds));
    let end = start + Duration::from_secs(args.seconds.into());
    while Instant::now() < end {
        progress.show(&format!("{} of {} s", start.elapsed().as_secs(), args.seconds), &stage.tally.lock());
        sleep_until(end.min(Instant::now() + REDRAW_INTERVAL)).await;
    }
}

async fn finish(bots: &mut JoinSet<()>, stage: &Stage, progress: &mut Progress) -> anyhow::Result<()> {
    loop {
        tokio::select! {
            finished = bots.join_next() => match finished {
                Some(outcome) => outcome.context("a bot crashed")?,
                None => return Ok(()),
            },
            () = sleep(REDRAW_INTERVAL) => progress.show("finishing", &stage.tally.lock()),
        }
    }
}
