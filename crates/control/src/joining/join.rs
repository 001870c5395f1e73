//! Joins. One costs a read, a step in the live store and a signature, and writes nothing durable.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use hexshard_protocol::api::{Join, World};
use hexshard_protocol::{Code, PlayerId, Refusal, Rights, ServerId, WorldId, ZoneId};
use hexshard_world::Hex;
use tokio::time::{Instant, timeout_at};

use super::shut::explain;
use crate::accounts::credentials::Requester;
use crate::clock::Time;
use crate::context::Context;
use crate::refusals::{Answer, banned, refuse, require};
use crate::registry::starts;
use crate::site::Site;
use crate::store::durable::{PlayerRow, Span};
use crate::store::live::{Admission, Joiner, Shut, Topic};
use crate::tokens::CallingLogin;
use crate::{access, accounts, worlds};

/// How far from a full spawn a first-time player may be sent.
const OVERFLOW_RINGS: u32 = 4;
/// A lock that lapses sends no event, so a waiting join also looks again this often.
const LOOK_AGAIN: Duration = Duration::from_millis(500);

struct Visitor {
    player: PlayerRow,
    /// This and the address are absent when a server joins for them.
    login: Option<CallingLogin>,
    address: Option<IpAddr>,
    deadline: Instant,
    /// The instance that they asked for.
    only: Option<ServerId>,
    /// The zone that last had no seat for them, and why.
    shut_out: Option<(ZoneId, Shut)>,
}

pub(super) enum Goal {
    World(Arc<World>),
    Zone(Site),
}

/// A join that a server makes, which counts against no address. Where another would wait, it says for which zone.
pub(super) async fn at_once(
    cx: &Context,
    goal: Goal,
    player: PlayerId,
) -> Answer<Result<Join, (ZoneId, Refusal)>> {
    let player = admissible(cx, player).await?;
    let mut visitor =
        Visitor { player, login: None, address: None, deadline: Instant::now(), only: None, shut_out: None };
    let join = match goal {
        Goal::World(world) => visitor.join_world(cx, world).await,
        Goal::Zone(site) => {
            let rights = visitor.rights(cx, &site).await?;
            visitor.join(cx, &site, rights).await
        }
    };
    match (join, visitor.shut_out) {
        (Err(refusal), Some((zone, shut))) if matches!(refusal.code, Code::NoServer | Code::ZoneFull) => {
            Ok(Err((zone, explain(shut, zone))))
        }
        (join, _) => join.map(Ok),
    }
}

pub(crate) async fn zone(
    cx: &Context,
    zone: ZoneId,
    by: Requester,
    friend: Option<PlayerId>,
) -> Answer<Join> {
    let site = Site::find(cx, zone).await?;
    let mut visitor = Visitor::new(cx, by).await?;
    let rights = visitor.rights(cx, &site).await?;
    if let Some(friend) = friend {
        require(site.as_owned().is_some(), "a hex has one server, so friend is only for owned zones")?;
        visitor.only = Some(instance_of(cx, zone, by.player, friend).await?);
    }
    visitor.join(cx, &site, rights).await
}

pub(crate) async fn world(cx: &Context, world: WorldId, by: Requester) -> Answer<Join> {
    let world = worlds::find(cx, world).await?;
    Visitor::new(cx, by).await?.join_world(cx, world).await
}

/// To the owned zone that the player is in or left while they may enter it, else to their last world, else to
/// the first.
pub(crate) async fn anywhere(cx: &Context, by: Requester) -> Answer<Join> {
    let mut visitor = Visitor::new(cx, by).await?;
    if let Some(zone @ ZoneId::Owned(_)) = visitor.player.zone {
        let site = Site::served(cx, &mut *cx.durable.peek().await?, zone).await?;
        match visitor.rights(cx, &site).await {
            Err(refusal) if matches!(refusal.code, Code::Forbidden | Code::Banned) => {}
            rights => return visitor.join(cx, &site, rights?).await,
        }
    }
    let mut tx = cx.durable.peek().await?;
    let last = access::last_hex(&mut *tx, &visitor.player).await?.map(|(world, _)| world);
    let first = tx.worlds(Span { offset: 0, limit: 1 }).await?.0.pop().map(|world| world.id);
    drop(tx);
    let Some(world) = last.or(first) else { return refuse(Code::NotFound, "there is no world") };
    visitor.join_world(cx, worlds::find(cx, world).await?).await
}

async fn instance_of(cx: &Context, zone: ZoneId, player: PlayerId, friend: PlayerId) -> Answer<ServerId> {
    let mut tx = cx.durable.peek().await?;
    if tx.friends_among(player, &[friend]).await?.is_empty() {
        return refuse(Code::Forbidden, format!("player {friend} is not your friend"));
    }
    let holder = tx.player(friend).await?.and_then(|friend| friend.holder);
    let instance = tx.zone_servers(zone).await?.into_iter().find(|server| Some(server.id) == holder);
    instance.map_or_else(
        || refuse(Code::PlayerOffline, format!("player {friend} is not in zone {zone}")),
        |it| Ok(it.id),
    )
}

async fn admissible(cx: &Context, player: PlayerId) -> Answer<PlayerRow> {
    let player = accounts::logged_in(&mut *cx.durable.peek().await?, player).await?;
    if player.banned { Err(banned(&player.name)) } else { Ok(player) }
}

impl Visitor {
    async fn new(cx: &Context, by: Requester) -> Answer<Self> {
        let (address, deadline) =
            (cx.settings.rate_limits.then_some(by.network), Instant::now() + cx.timings().join_wait);
        let player = admissible(cx, by.player).await?;
        Ok(Self { player, login: Some(by.login), address, deadline, only: None, shut_out: None })
    }

    /// Refused unless they may go there.
    async fn rights(&self, cx: &Context, site: &Site) -> Answer<Rights> {
        match site {
            Site::Hex(world, _) if world.free_travel => Ok(access::HEX_RIGHTS),
            Site::Hex(world, hex) => {
                access::check_join(self.own_hex(cx, world).await?, world, *hex).map(|()| access::HEX_RIGHTS)
            }
            Site::Owned(_) => access::admit(&mut *cx.durable.peek().await?, site, self.player.id).await,
        }
    }

    async fn join_world(&mut self, cx: &Context, world: Arc<World>) -> Answer<Join> {
        let site = |hex| Site::Hex(world.clone(), hex);
        if let Some(hex) = self.own_hex(cx, &world).await? {
            return self.join(cx, &site(hex), access::HEX_RIGHTS).await;
        }
        let at_spawn = self.join(cx, &site(access::SPAWN), access::HEX_RIGHTS).await;
        if at_spawn.as_ref().is_err_and(|refusal| refusal.code == Code::ZoneFull) {
            for hex in Hex::spiral(world.rings.min(OVERFLOW_RINGS)).skip(1) {
                match self.join(cx, &site(hex), access::HEX_RIGHTS).await {
                    Err(refusal) if refusal.code == Code::ZoneFull => {}
                    Err(refusal) if refusal.code == Code::NoServer && Instant::now() < self.deadline => {}
                    settled => return settled,
                }
            }
        }
        at_spawn
    }

    async fn own_hex(&self, cx: &Context, world: &World) -> Answer<Option<Hex>> {
        let mut tx = cx.durable.peek().await?;
        if let Some(holder) = self.player.holder
            && let Some(server) = tx.server(holder).await?
            && let ZoneId::Hex(id, hex) = server.zone
            && id == world.id
        {
            return Ok(Some(hex));
        }
        access::hex_in(&mut *tx, &self.player, world.id).await
    }

    async fn join(&mut self, cx: &Context, site: &Site, rights: Rights) -> Answer<Join> {
        let zone = site.id();
        if let Some(join) = self.try_seat(cx, site, rights).await? {
            return Ok(join);
        }
        let mut changes = cx.live.subscribe(Topic::Zone(zone)).await?.chain(futures_util::stream::pending());
        loop {
            if let Some(join) = self.try_seat(cx, site, rights).await? {
                return Ok(join);
            }
            if Instant::now() >= self.deadline || cx.stopping.is_cancelled() {
                return refuse(Code::NoServer, format!("zone {zone} has no server ready yet: try again"));
            }
            let _woken_or_not =
                timeout_at(self.deadline.min(Instant::now() + LOOK_AGAIN), changes.next()).await;
        }
    }

    /// Nothing if the zone is about to have a server.
    async fn try_seat(&mut self, cx: &Context, site: &Site, rights: Rights) -> Answer<Option<Join>> {
        let (zone, has_instances) = (site.id(), site.as_owned().is_some());
        let mut admission = self.ask(cx, zone).await?;
        // The player's holder may have ended since they were read, which gives them a claim on the headroom.
        if admission == Admission::Shut(Shut::Full) && self.player.holder.is_some() {
            self.player = admissible(cx, self.player.id).await?;
            admission = self.ask(cx, zone).await?;
        }
        // A join that is waiting for the zone has been counted already.
        let starter = self.address.filter(|_| self.shut_out.is_none_or(|(last, _)| last != zone));
        if let Admission::Shut(shut) = admission {
            self.shut_out = Some((zone, shut));
        }
        match admission {
            Admission::Seated(server) => Ok(Some(Join {
                visit_token: cx.visit_tokens.issue_for_join(&self.player, &server, rights, self.login)?,
                server_host: server.host,
                server_port: server.port,
                server_id: server.id,
                zone_id: zone,
                url: server.url,
            })),
            Admission::Shut(Shut::Full) if self.only.is_some() => {
                refuse(Code::ZoneFull, "your friend's instance is full")
            }
            Admission::Shut(shut) if self.only.is_some() => Err(explain(shut, zone)),
            Admission::Shut(Shut::Starting) => Ok(None),
            Admission::Shut(Shut::Draining) if has_instances => {
                starts::ensure_for(cx, site, starter).await.map(|_| None)
            }
            Admission::Shut(Shut::Draining) => Ok(None),
            Admission::Shut(Shut::Idle) if starts::ensure_for(cx, site, starter).await? => Ok(None),
            Admission::Shut(Shut::Full) if has_instances && starts::ensure_for(cx, site, starter).await? => {
                Ok(None)
            }
            Admission::Shut(shut) => Err(explain(shut, zone)),
            Admission::AddressLimit => {
                let most = cx.limits().seats_per_address;
                refuse(
                    Code::RateLimited,
                    format!("this address holds {most} unused seats, which is the limit"),
                )
            }
        }
    }

    async fn ask(&self, cx: &Context, zone: ZoneId) -> Answer<Admission> {
        let (player, now) = (&self.player, Time::now());
        let resuming = player.zone == Some(zone) && player.resume_until > now;
        let joiner = Joiner {
            player: player.id,
            holder: player.holder,
            resuming,
            address: self.address,
            only: self.only,
        };
        Ok(cx.live.seat_joiner(zone, joiner, now).await?)
    }
}
