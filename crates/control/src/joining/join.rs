//! Joins. One costs a read, a step in the live store and a signature, and writes nothing durable.

use std::net::IpAddr;
use std::time::Duration;

use futures_util::StreamExt;
use hexshard_protocol::api::{Join, World};
use hexshard_protocol::{Code, PlayerId, WorldId, ZoneId};
use hexshard_world::Hex;
use tokio::time::{Instant, timeout_at};

use super::shut::explain;
use crate::clock::Time;
use crate::context::Context;
use crate::refusals::{Answer, banned, refuse};
use crate::registry::starts;
use crate::store::durable::PlayerRow;
use crate::store::live::{Admission, Joiner, Shut, Topic};
use crate::{access, accounts, worlds};

/// How far from a full spawn a first-time player may be sent.
const OVERFLOW_RINGS: u32 = 4;
/// A lock that lapses sends no event, so a waiting join also looks again this often.
const LOOK_AGAIN: Duration = Duration::from_millis(500);

struct Visitor {
    player: PlayerRow,
    address: Option<IpAddr>,
    deadline: Instant,
}

pub(crate) async fn zone(cx: &Context, zone: ZoneId, player: PlayerId, address: IpAddr) -> Answer<Join> {
    let world = worlds::of_zone(cx, zone).await?;
    let mut visitor = Visitor::new(cx, player, address).await?;
    let ZoneId::Hex(_, hex) = zone;
    access::check_near(&visitor.player, &world, &[hex])?;
    visitor.join(cx, &world, hex).await
}

pub(crate) async fn world(cx: &Context, world: WorldId, player: PlayerId, address: IpAddr) -> Answer<Join> {
    let world = worlds::find(cx, world).await?;
    let mut visitor = Visitor::new(cx, player, address).await?;
    if let Some(hex) = visitor.own_hex(cx, &world).await? {
        return visitor.join(cx, &world, hex).await;
    }
    let at_spawn = visitor.join(cx, &world, access::SPAWN).await;
    if at_spawn.as_ref().is_err_and(|refusal| refusal.code == Code::ZoneFull) {
        for hex in Hex::spiral(world.rings.min(OVERFLOW_RINGS)).skip(1) {
            match visitor.join(cx, &world, hex).await {
                Err(refusal) if refusal.code == Code::ZoneFull => {}
                Err(refusal) if refusal.code == Code::NoServer && Instant::now() < visitor.deadline => {}
                settled => return settled,
            }
        }
    }
    at_spawn
}

async fn admissible(cx: &Context, player: PlayerId) -> Answer<PlayerRow> {
    let player = accounts::logged_in(&mut *cx.durable.peek().await?, player).await?;
    if player.banned { Err(banned(&player.name)) } else { Ok(player) }
}

impl Visitor {
    async fn new(cx: &Context, player: PlayerId, address: IpAddr) -> Answer<Self> {
        let (address, deadline) =
            (cx.settings.rate_limits.then_some(address), Instant::now() + cx.timings().join_wait);
        Ok(Self { player: admissible(cx, player).await?, address, deadline })
    }

    async fn own_hex(&self, cx: &Context, world: &World) -> Answer<Option<Hex>> {
        if let Some(holder) = self.player.holder
            && let Some(server) = cx.live.server(holder, Time::now()).await?
            && let ZoneId::Hex(id, hex) = server.row.zone
            && id == world.id
        {
            return Ok(Some(hex));
        }
        Ok(access::last_hex(&self.player, world))
    }

    async fn join(&mut self, cx: &Context, world: &World, hex: Hex) -> Answer<Join> {
        let zone = ZoneId::Hex(world.id, hex);
        if let Some(join) = self.try_seat(cx, world, zone).await? {
            return Ok(join);
        }
        let mut changes = cx.live.subscribe(Topic::Zone(zone)).await?.chain(futures_util::stream::pending());
        loop {
            if let Some(join) = self.try_seat(cx, world, zone).await? {
                return Ok(join);
            }
            if Instant::now() >= self.deadline || cx.stopping.is_cancelled() {
                return refuse(Code::NoServer, format!("hex {zone} has no server ready yet: try again"));
            }
            let _woken_or_not =
                timeout_at(self.deadline.min(Instant::now() + LOOK_AGAIN), changes.next()).await;
        }
    }

    /// Nothing if the zone is about to have a server.
    async fn try_seat(&mut self, cx: &Context, world: &World, zone: ZoneId) -> Answer<Option<Join>> {
        let mut admission = self.ask(cx, zone).await?;
        // The player's holder may have ended since they were read, which gives them a claim on the headroom.
        if admission == Admission::Shut(Shut::Full) && self.player.holder.is_some() {
            self.player = admissible(cx, self.player.id).await?;
            admission = self.ask(cx, zone).await?;
        }
        match admission {
            Admission::Seated(server) => Ok(Some(Join {
                visit_token: cx.visit_tokens.issue(&self.player, &server, access::rights(zone), false)?,
                server_host: server.host,
                server_port: server.port,
                server_id: server.id,
                zone_id: zone,
                url: server.url,
            })),
            Admission::Shut(Shut::Starting | Shut::Draining) => Ok(None),
            Admission::Shut(Shut::Idle) if starts::ensure(cx, world, zone, None).await? => Ok(None),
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
        let joiner = Joiner { player: player.id, holder: player.holder, resuming, address: self.address };
        Ok(cx.live.seat_joiner(zone, joiner, now).await?)
    }
}
