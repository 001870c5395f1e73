//! Control's background tasks. A round that fails has been logged, and the next one tries again.

use std::time::Duration;

use tokio::time::sleep;

use crate::assets;
use crate::chat::lines;
use crate::context::Context;
use crate::game::files;
use crate::keys::signing;
use crate::land::rent;
use crate::refusals::ServiceResult;
use crate::registry::alarms;
use crate::registry::watch::Watch;
use crate::registry::{claims, draining};
use crate::startup::marker;
use crate::system::clock::Time;
use crate::webhooks::{backlog, sender};
use crate::world_jobs;

const TIDY_EVERY: Duration = Duration::from_secs(10);
/// Few enough that commits waiting behind one batch do not notice.
const PRUNE_BATCH: u64 = 1000;

pub(crate) async fn run(cx: &Context) {
    tokio::join!(
        watch(cx),
        rent::keep_schedule(cx),
        alarms::keep(cx),
        world_jobs::keep(cx),
        tidy(cx),
        signing::follow_store(cx),
        follow_issuer(cx),
        claims::oversee(cx),
        lines::keep_numbering(cx),
        sender::run(cx),
        replace_old_servers(cx)
    );
}

async fn replace_old_servers(cx: &Context) {
    loop {
        sleep(Watch::period(cx) * 2).await;
        draining::round(cx).await.ok();
    }
}

async fn follow_issuer(cx: &Context) {
    if let Some(issuer) = &cx.issuer {
        issuer.follow().await;
    }
}

async fn watch(cx: &Context) {
    let mut watch = Watch::new(Time::now());
    loop {
        sleep(Watch::period(cx)).await;
        watch.round(cx, Time::now()).await.ok();
    }
}

async fn tidy(cx: &Context) {
    loop {
        sleep(TIDY_EVERY).await;
        tidy_once(cx).await.ok();
        files::sweep(cx).await.ok();
        assets::sweep(cx).await.ok();
        backlog::trim_all(cx).await.ok();
        marker::advance(&cx.settings.stores, &*cx.durable).await;
    }
}

async fn tidy_once(cx: &Context) -> ServiceResult<()> {
    loop {
        cx.live.tidy(Time::now()).await?;
        let mut tx = cx.durable.write().await?;
        let removed = tx.prune(Time::now(), PRUNE_BATCH).await?;
        tx.commit().await?;
        if removed < PRUNE_BATCH {
            return Ok(());
        }
    }
}
