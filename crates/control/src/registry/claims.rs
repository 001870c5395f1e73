//! The right to start an outside server for a zone. It is kept in the durable store, as such a start takes long
//! and costs money: not even the loss of the live store lets two callers win.

use std::time::Duration;

use futures_util::StreamExt;
use hexshard_protocol::api::{Abandonment, Claimed, Hosting, ZoneStatus};
use hexshard_protocol::{Code, ZoneId};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::retry::Retry;
use crate::starter::{Launch, Start};
use crate::store::durable::{AdminRow, ReadTx, ServerPhase, Tx};
use crate::store::expiring::{self, ExpiringEntry};
use crate::system::clock::Time;
use crate::system::random;
use crate::worlds::zone_info::ZoneInfo;

/// A claim outlasts its time by this much, and so lapses by itself only if the process that watched it has died.
const UNWATCHED: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(250);
/// How long failures count towards the pause.
const REMEMBERED: Duration = Duration::from_secs(600);

#[derive(Default, Serialize, Deserialize)]
struct Lock {
    claim_id: Option<String>,
    /// The end of the claim, or of the pause that control makes after a failure.
    until: u64,
    /// In a row.
    failures: u32,
}

impl ExpiringEntry for Lock {
    const SCOPE: &'static str = "start of";
}

impl Lock {
    async fn of(tx: &mut dyn ReadTx, zone: ZoneId) -> ServiceResult<Self> {
        Ok(expiring::read(tx, zone.to_string()).await?.unwrap_or_default())
    }

    async fn save(&self, tx: &mut dyn Tx, zone: ZoneId) -> ServiceResult<()> {
        expiring::write(tx, zone.to_string(), self, Time(self.until) + REMEMBERED).await
    }

    fn is_running(&self) -> bool {
        Time(self.until) > Time::now()
    }
}

pub(crate) async fn claim(cx: &Context, zone: ZoneId, retry: Retry) -> ServiceResult<Claimed> {
    let zone_info = ZoneInfo::find(cx, zone).await?;
    if zone_info.hosting() != Hosting::External {
        return refuse(Code::Forbidden, format!("nodes start zone {zone}: its hosting is not external"));
    }
    take(cx, &zone_info, false, retry).await
}

/// What came of asking for a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Begun,
    UnderWay,
    Impossible,
}

/// Has control start a server, if it can and must.
pub(super) async fn ensure(cx: &Context, zone_info: &ZoneInfo) -> ServiceResult<Progress> {
    let lock = Lock::of(&mut *cx.durable.peek().await?, zone_info.id()).await?;
    if lock.is_running() || !cx.starter.can_launch() {
        let is_claimed = lock.is_running() && lock.claim_id.is_some();
        return Ok(if is_claimed { Progress::UnderWay } else { Progress::Impossible });
    }
    let servers = cx.live.servers(Time::now()).await?;
    let online = servers.iter().filter(|server| server.row.node.is_none()).count();
    if online + cx.starter.under_way() >= cx.settings.starts.max_servers {
        tracing::debug!(zone = %zone_info.id(), "no server is started, as there are start_max_servers already");
        return Ok(Progress::Impossible);
    }
    Ok(match take(cx, zone_info, true, Retry::default()).await? {
        Claimed::Won { .. } => Progress::Begun,
        // An owned zone may also be at its limit of instances.
        Claimed::Hosted if zone_info.as_owned().is_some() => Progress::Impossible,
        Claimed::Hosted | Claimed::Taken => Progress::UnderWay,
    })
}

async fn take(
    cx: &Context,
    zone_info: &ZoneInfo,
    by_control: bool,
    mut retry: Retry,
) -> ServiceResult<Claimed> {
    let (zone_id, patience) = (zone_info.id(), cx.settings.starts.timeout);
    let mut tx = cx.durable.write().await?;
    if let Some(won) = retry.stored_reply(&mut *tx, &zone_id).await? {
        return Ok(won);
    }
    let lock = Lock::of(&mut *tx, zone_id).await?;
    if lock.is_running() && (by_control || lock.claim_id.is_some()) {
        return Ok(Claimed::Taken);
    }
    if !needs_server(cx, &mut *tx, zone_info).await? {
        return Ok(Claimed::Hosted);
    }
    let Some(permit) = cx.starter.permit() else {
        return refuse(Code::Unavailable, "too many servers are starting: try again");
    };
    let claim_id = random::token();
    let until = (Time::now() + patience + UNWATCHED).0;
    Lock { claim_id: Some(claim_id.clone()), until, ..lock }.save(&mut *tx, zone_id).await?;
    let won = Claimed::Won { claim_id: claim_id.clone(), expires_ms: patience.as_millis() as u64 };
    retry.remember(&mut *tx, &won).await?;
    tx.commit().await?;
    tracing::info!(zone = %zone_id, by_control, "an outside server is being started");
    permit.begin(Start { zone_id, claim_id, max_players: zone_info.max_players(), by_control });
    Ok(won)
}

async fn needs_server(cx: &Context, tx: &mut dyn ReadTx, zone_info: &ZoneInfo) -> ServiceResult<bool> {
    let servers = tx.zone_servers(zone_info.id()).await?;
    if zone_info.as_owned().is_none() {
        return Ok(servers.is_empty());
    }
    let views = cx.live.zone_servers(zone_info.id(), Time::now()).await?;
    let is_full = |id| views.iter().any(|view| view.row.id == id && view.status == ZoneStatus::Full);
    let all_shut = servers.iter().all(|server| server.phase == ServerPhase::Draining || is_full(server.id));
    Ok(all_shut && servers.len() < cx.limits().instances_per_zone as usize)
}

/// A server has registered for the zone.
pub(super) async fn fulfil(tx: &mut dyn Tx, zone: ZoneId) -> ServiceResult<()> {
    if Lock::of(tx, zone).await?.until > 0 {
        Lock::default().save(tx, zone).await?;
    }
    Ok(())
}

/// Does nothing if the claim has ended.
pub(crate) async fn abandon(
    cx: &Context,
    Abandonment { zone_id, claim_id, reason }: Abandonment,
) -> ServiceResult<()> {
    fail(cx, zone_id, &claim_id, names::reason(&reason)?).await.map(drop)
}

/// Frees the zone and tells the operator. False if the claim had ended.
async fn fail(cx: &Context, zone: ZoneId, claim_id: &str, reason: String) -> ServiceResult<bool> {
    let mut tx = cx.durable.write().await?;
    let lock = Lock::of(&mut *tx, zone).await?;
    if lock.claim_id.as_deref() != Some(claim_id) {
        return Ok(false);
    }
    // Joins ask twice a second, and would have a broken server started as often.
    let (now, pause) = (Time::now(), Duration::from_secs(1 << lock.failures.min(5)));
    let failures = lock.failures.saturating_add(1);
    Lock { claim_id: None, until: (now + pause).0, failures }.save(&mut *tx, zone).await?;
    let (action, target) = ("start_failed".into(), zone.to_string());
    let entry = AdminRow { at: now, action, target, detail: reason, address: String::new() };
    tx.log_admin(&entry).await?;
    tx.commit().await?;
    tracing::error!(%zone, reason = ?entry.detail, failures, "an outside server failed to start");
    cx.metrics.starts_failed.inc();
    Ok(true)
}

/// Sees each start that was claimed through this process to its end.
pub(crate) async fn oversee(cx: &Context) {
    cx.starter
        .starts()
        .for_each_concurrent(None, |(start, permit)| async move {
            see_through(cx, &start).await;
            drop(permit);
        })
        .await;
}

async fn see_through(cx: &Context, start: &Start) {
    let (mut launch, patience) = (Launch::default(), cx.settings.starts.timeout);
    let failure = async {
        if start.by_control
            && let Err(reason) = cx.starter.launch(start, cx.server_key.expose(), &mut launch).await
        {
            return reason;
        }
        std::future::pending().await
    };
    let reason = tokio::select! {
        () = ended(cx, start) => return,
        failure = timeout(patience, failure) => {
            failure.unwrap_or_else(|_| format!("no server registered within {patience:?}"))
        }
    };
    if fail(cx, start.zone_id, &start.claim_id, reason).await != Ok(false) {
        launch.abort();
    }
}

async fn ended(cx: &Context, start: &Start) {
    let look =
        async || -> ServiceResult<Lock> { Lock::of(&mut *cx.durable.peek().await?, start.zone_id).await };
    while !look().await.is_ok_and(|lock| lock.claim_id.as_ref() != Some(&start.claim_id)) {
        sleep(LOOK_AGAIN).await;
    }
}
