//! One player's search for a seat: in a zone, or anywhere in a world that will do.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use hexshard_protocol::api::{Join, World, WorldStatus};
use hexshard_protocol::{Code, PlayerId, Rights, ServerId, ZoneId};
use hexshard_world::Hex;
use tokio::time::{Instant, sleep, timeout_at};

use super::no_seat::explain;
use crate::accounts::credentials::Requester;
use crate::auth::tokens::CallingLogin;
use crate::context::Context;
use crate::refusals::{ServiceResult, banned, refuse};
use crate::registry::starts;
use crate::store::durable::PlayerRow;
use crate::store::live::{Admission, Joiner, NoSeat, Topic};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;
use crate::{access, accounts, worlds};

/// How far from a full spawn a first-time player may be sent.
const OVERFLOW_RINGS: u32 = 4;
/// A lock that lapses sends no event, so a waiting join also looks again this often.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
const LOOK_AGAIN_IN_A_RESET: Duration = Duration::from_millis(100);

pub(super) struct Visitor {
    player: PlayerRow,
    /// This and the address are absent when a server joins for them.
    login: Option<CallingLogin>,
    address: Option<IpAddr>,
    deadline: Instant,
    /// The instance that they asked for.
    only: Option<ServerId>,
    /// The zone that last had no seat for them, and why.
    shut_out: Option<(ZoneId, NoSeat)>,
}

async fn admissible(cx: &Context, player: PlayerId) -> ServiceResult<PlayerRow> {
    let player = accounts::logged_in(&mut *cx.durable.peek().await?, player).await?;
    if player.banned { Err(banned(&player.name)) } else { Ok(player) }
}

impl Visitor {
    pub(super) async fn new(cx: &Context, by: Requester) -> ServiceResult<Self> {
        let (address, deadline) =
            (cx.settings.rate_limits.then_some(by.network), Instant::now() + cx.timings().join_wait);
        let player = admissible(cx, by.player).await?;
        Ok(Self { player, login: Some(by.login), address, deadline, only: None, shut_out: None })
    }

    /// For a join that a server makes. It counts against no address, and does not wait.
    pub(super) async fn for_server(cx: &Context, player: PlayerId) -> ServiceResult<Self> {
        let player = admissible(cx, player).await?;
        Ok(Self { player, login: None, address: None, deadline: Instant::now(), only: None, shut_out: None })
    }

    pub(super) fn player(&self) -> &PlayerRow {
        &self.player
    }

    pub(super) fn choose_instance(&mut self, server: ServerId) {
        self.only = Some(server);
    }

    pub(super) fn shut_out(&self) -> Option<(ZoneId, NoSeat)> {
        self.shut_out
    }

    pub(super) async fn check_way_in(&self, cx: &Context, world: &World) -> ServiceResult<()> {
        access::check_way_in(&mut *cx.durable.peek().await?, &self.player, world).await
    }

    /// Refused unless they may go there.
    pub(super) async fn rights(&self, cx: &Context, zone_info: &ZoneInfo) -> ServiceResult<Rights> {
        if let ZoneInfo::Hex(world, _) = zone_info {
            self.check_way_in(cx, world).await?;
        }
        match zone_info {
            ZoneInfo::Hex(world, _) if world.free_travel => Ok(access::HEX_RIGHTS),
            ZoneInfo::Hex(world, hex) => {
                access::check_join(self.own_hex(cx, world).await?, world, *hex).map(|()| access::HEX_RIGHTS)
            }
            ZoneInfo::Owned(_) => {
                access::admit(&mut *cx.durable.peek().await?, zone_info, self.player.id).await
            }
        }
    }

    pub(super) async fn join_world(&mut self, cx: &Context, mut world: Arc<World>) -> ServiceResult<Join> {
        while world.status == WorldStatus::Resetting
            && Instant::now() < self.deadline
            && !cx.stopping.is_cancelled()
        {
            sleep(LOOK_AGAIN_IN_A_RESET).await;
            world = worlds::find(cx, world.id).await?;
            if world.status != WorldStatus::Resetting {
                self.player = admissible(cx, self.player.id).await?;
            }
        }
        worlds::check_open(&world)?;
        let zone_info = |hex| ZoneInfo::Hex(world.clone(), hex);
        if let Some(hex) = self.own_hex(cx, &world).await? {
            return self.join(cx, &zone_info(hex), access::HEX_RIGHTS).await;
        }
        let spawn = world.spawn_hex();
        let at_spawn = self.join(cx, &zone_info(spawn), access::HEX_RIGHTS).await;
        if at_spawn.as_ref().is_err_and(|refusal| refusal.code == Code::ZoneFull) {
            let around =
                Hex::spiral(OVERFLOW_RINGS).skip(1).map(|it| Hex::new(spawn.q + it.q, spawn.r + it.r));
            for hex in around.filter(|&hex| worlds::has_hex(&world, hex)) {
                match self.join(cx, &zone_info(hex), access::HEX_RIGHTS).await {
                    Err(refusal) if refusal.code == Code::ZoneFull => {}
                    Err(refusal) if refusal.code == Code::NoServer && Instant::now() < self.deadline => {}
                    settled => return settled,
                }
            }
        }
        at_spawn
    }

    async fn own_hex(&self, cx: &Context, world: &World) -> ServiceResult<Option<Hex>> {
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

    pub(super) async fn join(
        &mut self,
        cx: &Context,
        zone_info: &ZoneInfo,
        rights: Rights,
    ) -> ServiceResult<Join> {
        let zone = zone_info.id();
        if let Some(join) = self.try_seat(cx, zone_info, rights).await? {
            return Ok(join);
        }
        let mut changes = cx.live.subscribe(Topic::Zone(zone)).await?.chain(futures_util::stream::pending());
        loop {
            if let Some(join) = self.try_seat(cx, zone_info, rights).await? {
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
    async fn try_seat(
        &mut self,
        cx: &Context,
        zone_info: &ZoneInfo,
        rights: Rights,
    ) -> ServiceResult<Option<Join>> {
        let (zone, has_instances) = (zone_info.id(), zone_info.as_owned().is_some());
        if let ZoneInfo::Hex(world, _) = zone_info {
            let latest = worlds::find(cx, world.id).await?;
            worlds::check_open(&latest)?;
            // The hex was chosen by a place that the player may no longer have.
            if latest.resets != world.resets {
                return refuse(
                    Code::NoServer,
                    format!("the world {} has just been reset: try again", world.name),
                );
            }
        }
        let mut admission = self.ask(cx, zone).await?;
        // The player's holder may have ended since they were read, which lets them use the seats kept for
        // reconnecting players.
        if admission == Admission::NoSeat(NoSeat::Full) && self.player.holder.is_some() {
            self.player = admissible(cx, self.player.id).await?;
            admission = self.ask(cx, zone).await?;
        }
        // A join that is waiting for the zone has been counted already.
        let starter = self.address.filter(|_| self.shut_out.is_none_or(|(last, _)| last != zone));
        if let Admission::NoSeat(no_seat) = admission {
            self.shut_out = Some((zone, no_seat));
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
            Admission::NoSeat(NoSeat::Full) if self.only.is_some() => {
                refuse(Code::ZoneFull, "your friend's instance is full")
            }
            Admission::NoSeat(no_seat) if self.only.is_some() => Err(explain(no_seat, zone)),
            Admission::NoSeat(NoSeat::Starting) => Ok(None),
            Admission::NoSeat(NoSeat::Draining) if has_instances => {
                starts::ensure_for(cx, zone_info, starter).await.map(|_| None)
            }
            Admission::NoSeat(NoSeat::Draining) => Ok(None),
            Admission::NoSeat(NoSeat::Idle) if starts::ensure_for(cx, zone_info, starter).await? => Ok(None),
            Admission::NoSeat(NoSeat::Full)
                if has_instances && starts::ensure_for(cx, zone_info, starter).await? =>
            {
                Ok(None)
            }
            Admission::NoSeat(no_seat) => Err(explain(no_seat, zone)),
            Admission::AddressLimit => {
                let most = cx.limits().seats_per_address;
                refuse(
                    Code::RateLimited,
                    format!("this address holds {most} unused seats, which is the limit"),
                )
            }
        }
    }

    async fn ask(&self, cx: &Context, zone: ZoneId) -> ServiceResult<Admission> {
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
