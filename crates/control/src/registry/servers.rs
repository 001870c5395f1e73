//! A server registers, says that it is alive, and deregisters.

use std::time::Duration;

use hexshard_commit::Trust;
use hexshard_protocol::api::{
    API_VERSION, Attached, Attachment, ControlEvent, Deregistration, Heartbeat, Pace, Registration,
    ServerRegistered, ZoneStatus,
};
use hexshard_protocol::{Code, Epoch, NodeId, PlayerId, Refusal, ServerId, ZoneId};
use serde::{Deserialize, Serialize};

use super::addresses::{check_host, check_opaque, check_url, socket_url};
use super::ending::{Cause, Ending};
use super::{claims, draining};
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse, require, server_gone};
use crate::requests::retry::{MAX_KEY_BYTES, Retry};
use crate::store::durable::{Counter, NodeRow, NodeStanding, ReadTx, ServerPhase, ServerRow, Tx};
use crate::store::expiring::{self, ExpiringEntry};
use crate::store::live::{Moves, ServerLoad, Topic};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;
use crate::worlds::{self, catalogue};

/// The check that fences a server, for every call that names one.
pub(crate) async fn alive(tx: &mut dyn ReadTx, id: ServerId) -> ServiceResult<ServerRow> {
    tx.server(id).await?.ok_or_else(|| server_gone(id))
}

pub(crate) async fn node_alive(tx: &mut dyn ReadTx, id: NodeId) -> ServiceResult<NodeRow> {
    match tx.node(id).await? {
        Some(node) if node.standing == NodeStanding::Online => Ok(node),
        Some(NodeRow { standing: NodeStanding::Replaced, name, .. }) => {
            refuse(Code::NodeReplaced, format!("another node has registered as {name}"))
        }
        _ => refuse(Code::NodeGone, format!("node {id} is offline: stop its servers and register again")),
    }
}

pub(crate) async fn register(
    cx: &Context,
    request: Registration,
    trust: Trust,
    mut retry: Retry,
) -> ServiceResult<ServerRegistered> {
    check(&request)?;
    let mut tx = cx.durable.write().await?;
    if let Some(registered) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(registered);
    }
    let (server, resuming) = enrol(cx, &mut *tx, request.clone(), trust).await?;
    if let Some(name) = request.instance.clone() {
        Instance { registration: request, server_id: server.id, is_taken: false }
            .save(&mut *tx, name)
            .await?;
    }
    let registered = ServerRegistered { server_id: server.id, epoch: server.epoch, api_version: API_VERSION };
    retry.remember(&mut *tx, &registered).await?;
    tx.commit().await?;
    open(cx, &server, &resuming).await?;
    Ok(registered)
}

/// A registration that one process made for another.
#[derive(Serialize, Deserialize)]
struct Instance {
    registration: Registration,
    server_id: ServerId,
    is_taken: bool,
}

impl ExpiringEntry for Instance {
    const SCOPE: &'static str = "instance named";
}

impl Instance {
    const KEPT: Duration = Duration::from_secs(30 * 86_400);

    async fn save(&self, tx: &mut dyn Tx, name: String) -> ServiceResult<()> {
        expiring::write(tx, name, self, Time::now() + Self::KEPT).await
    }
}

/// The zone that an instance of this name was registered for.
pub(crate) async fn instance_zone(cx: &Context, name: &str) -> ServiceResult<Option<ZoneId>> {
    check_opaque("instance", name, MAX_KEY_BYTES)?;
    let instance = expiring::read::<Instance>(&mut *cx.durable.peek().await?, name.into()).await?;
    Ok(instance.map(|instance| instance.registration.zone_id))
}

/// Two processes never share an epoch: a second one with the same instance name is a new server, and fences the first.
pub(crate) async fn attach(
    cx: &Context,
    request: Attachment,
    trust: Trust,
    mut retry: Retry,
) -> ServiceResult<Attached> {
    check_opaque("instance", &request.instance, MAX_KEY_BYTES)?;
    let mut tx = cx.durable.write().await?;
    if let Some(attached) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(attached);
    }
    let Some(instance) = expiring::read::<Instance>(&mut *tx, request.instance.clone()).await? else {
        return refuse(Code::NotFound, "no server was registered with that instance");
    };
    let mut ending = Ending::default();
    let (server, resuming) = match tx.server(instance.server_id).await? {
        Some(server) if !instance.is_taken => (server, Vec::new()),
        earlier => {
            if let Some(earlier) = earlier {
                ending.server(cx, &mut *tx, earlier, Cause::Lost).await?;
            }
            enrol(cx, &mut *tx, instance.registration.clone(), trust).await?
        }
    };
    Instance { server_id: server.id, is_taken: true, ..instance }.save(&mut *tx, request.instance).await?;
    let attached = Attached { server_id: server.id, epoch: server.epoch, zone_id: server.zone };
    retry.remember(&mut *tx, &attached).await?;
    tx.commit().await?;
    ending.announce(cx).await?;
    open(cx, &server, &resuming).await?;
    Ok(attached)
}

/// Gives the new server, and the players whose places it keeps.
async fn enrol(
    cx: &Context,
    tx: &mut dyn Tx,
    request: Registration,
    trust: Trust,
) -> ServiceResult<(ServerRow, Vec<PlayerId>)> {
    let zone = request.zone_id;
    let zone_info = ZoneInfo::find_in(cx, &mut *tx, zone).await?;
    if let Some(world) = zone.world() {
        worlds::check_open(&catalogue::stored(tx, world).await?)?;
    }
    if let Some(node) = request.node_id {
        node_alive(&mut *tx, node).await?;
    }
    let others = tx.zone_servers(zone).await?;
    let last_allowed = others.get(cx.limits().instances_per_zone as usize - 1);
    let in_the_way = match zone_info {
        ZoneInfo::Hex(..) => others.first(),
        ZoneInfo::Owned(_) if request.node_id.is_some() => {
            others.iter().find(|other| other.node.is_none()).or(last_allowed)
        }
        ZoneInfo::Owned(_) => last_allowed.filter(|_| trust == Trust::Issued),
    };
    if let Some(other) = in_the_way {
        return refuse(Code::ZoneHosted, format!("zone {zone} is hosted by server {}", other.id));
    }
    let (number, now) = (tx.take_numbers(Counter::Epoch, 1).await?, Time::now());
    let server = ServerRow {
        id: ServerId(number),
        epoch: Epoch(number),
        zone,
        node: request.node_id,
        url: request.address.or(request.url).unwrap_or_else(|| socket_url(&request.host, request.port)),
        host: request.host,
        port: request.port,
        link_url: request.link_url,
        max_players: request.max_players.min(zone_info.max_players()),
        started_at: now,
        phase: if request.starting { ServerPhase::Starting } else { ServerPhase::Active },
        held: 0,
        redeems: request.node_id.is_some(),
        version: 0,
    };
    tx.put_server(&server).await?;
    if server.node.is_none() {
        claims::fulfil(tx, zone).await?;
    }
    Ok((server, tx.resuming(zone, now).await?))
}

/// Follows the commit.
async fn open(cx: &Context, server: &ServerRow, resuming: &[PlayerId]) -> ServiceResult<()> {
    tracing::info!(server = %server.id, zone = %server.zone, "a server has registered");
    let now = Time::now();
    cx.live.put_server(server, &Moves::default(), now).await?;
    cx.live.keep_places(server, resuming, now + cx.timings().kept_place, now).await?;
    if server.zone.world().is_none() && server.node.is_some() {
        // An instance that believes it is alone keeps its timers' notices to itself.
        for other in cx.live.zone_servers(server.zone, now).await? {
            if other.row.id != server.id {
                cx.nudge(other.row.id).await?;
            }
        }
    }
    wake_joins(cx, server).await
}

pub(super) fn check_version(version: u32) -> ServiceResult<()> {
    if version != API_VERSION {
        let rule = format!(
            "control speaks version {API_VERSION} of the server API, not {version}: upgrade the older of the two"
        );
        return refuse(Code::UnsupportedVersion, rule);
    }
    Ok(())
}

fn check(request: &Registration) -> ServiceResult<()> {
    check_version(request.api_version)?;
    if request.address.is_none() || !request.host.is_empty() {
        check_host(&request.host)?;
        require(request.port > 0, "port must be the one that clients connect to, not 0")?;
    }
    require(request.address.is_none() || request.url.is_none(), "give url or address, not both")?;
    request.address.iter().try_for_each(|address| check_opaque("address", address, 1024))?;
    request.instance.iter().try_for_each(|instance| check_opaque("instance", instance, MAX_KEY_BYTES))?;
    require(request.max_players > 0, "max_players must be at least 1")?;
    request.url.iter().try_for_each(|url| check_url("url", url))?;
    request.link_url.iter().try_for_each(|url| check_url("link_url", url))
}

pub(crate) async fn heartbeat(cx: &Context, heartbeat: &Heartbeat) -> ServiceResult<Pace> {
    let phase = heartbeat.status.map(phase_of).transpose()?;
    let mut tx = cx.durable.peek().await?;
    let server = alive(&mut *tx, heartbeat.server_id).await?;
    let drain = draining::deadline(&mut *tx, server.id).await?.is_some();
    drop(tx);
    let phase = if drain { Some(ServerPhase::Draining) } else { phase };
    heard(cx, vec![Report { server, players: heartbeat.player_count, busy: 0.0, phase }]).await?;
    Ok(Pace {
        heartbeat_ms: cx.timings().server_heartbeat.as_millis() as u64,
        offline_ms: cx.timings().server_offline.as_millis() as u64,
        drain,
    })
}

pub(super) fn phase_of(status: ZoneStatus) -> ServiceResult<ServerPhase> {
    match status {
        ZoneStatus::Starting => Ok(ServerPhase::Starting),
        ZoneStatus::Active | ZoneStatus::Full => Ok(ServerPhase::Active),
        ZoneStatus::Draining => Ok(ServerPhase::Draining),
        ZoneStatus::Idle | ZoneStatus::Unknown => {
            refuse(Code::BadRequest, "a server's status is starting, active or draining")
        }
    }
}

pub(super) struct Report {
    pub(super) server: ServerRow,
    pub(super) players: u32,
    pub(super) busy: f64,
    pub(super) phase: Option<ServerPhase>,
}

/// Writes to the durable store only for a change of phase.
pub(super) async fn heard(cx: &Context, reports: Vec<Report>) -> ServiceResult<()> {
    let now = Time::now();
    let vitals =
        reports.iter().map(|it| ServerLoad { row: it.server.clone(), players: it.players, busy: it.busy });
    let vitals: Vec<_> = vitals.collect();
    cx.live.servers_heard(&vitals, now).await?;
    let changes = reports.iter().filter_map(|Report { server, phase, .. }| {
        Some((server.id, phase.filter(|&phase| phase != server.phase && phase != ServerPhase::Starting)?))
    });
    let changes: Vec<_> = changes.collect();
    if changes.is_empty() {
        return Ok(());
    }
    let (mut tx, mut changed) = (cx.durable.write().await?, Vec::new());
    for (id, phase) in changes {
        if let Some(server) = tx.server(id).await? {
            let server = ServerRow { phase, version: server.version + 1, ..server };
            tx.put_server(&server).await?;
            changed.push(server);
        }
    }
    tx.commit().await?;
    for server in changed {
        cx.live.put_server(&server, &Moves::default(), now).await?;
        wake_joins(cx, &server).await?;
    }
    Ok(())
}

async fn wake_joins(cx: &Context, server: &ServerRow) -> ServiceResult<()> {
    Ok(cx.live.publish(Topic::Zone(server.zone), ControlEvent::Changed { server_id: server.id }).await?)
}

pub(crate) async fn deregister(cx: &Context, request: Deregistration, mut retry: Retry) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if retry.stored_reply::<()>(&mut *tx, &request).await?.is_some() {
        return Ok(());
    }
    let server = alive(&mut *tx, request.server_id).await?;
    // The write lock holds back redeems and handoffs, and closing the server in the live store holds back new seats.
    if request.only_if_empty && (server.held > 0 || !cx.live.close_if_unseated(&server, Time::now()).await?) {
        let message = format!("server {} has a player, or a seat that is waiting for one", server.id);
        return Err(Refusal::new(Code::ServerBusy, message));
    }
    let mut ending = Ending::default();
    ending.server(cx, &mut *tx, server, Cause::Deregistered).await?;
    retry.remember(&mut *tx, &()).await?;
    tx.commit().await?;
    ending.announce(cx).await
}
