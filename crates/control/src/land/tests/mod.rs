//! Land through the real services and store, under a clock that the tests hold.

mod model;
mod runs;
mod year;

use chrono::{DateTime, Utc};
use hexshard_protocol::api::{GuestRequest, Lease, LeaseRequest, NewSubZone, Period};
use hexshard_protocol::{OwnedZoneId, PlayerId, SubZoneId};
use hexshard_world::BlockPos;
use serde_json::json;
use tempfile::TempDir;

use super::{leases, rent, sub_zones};
use crate::ControlSettings;
use crate::access::Actor;
use crate::accounts;
use crate::audit;
use crate::context::Context;
use crate::credits::operator::{self, CreditGrant};
use crate::game::publishing;
use crate::ledger;
use crate::refusals::ServiceResult;
use crate::requests::operator::Operator;
use crate::requests::retry::Retry;
use crate::system::clock::Time;
use crate::worlds;
use crate::zones::ownership;
use crate::zones::request::Request;

const LOOPBACK: [u8; 4] = [127, 0, 0, 1];

fn at(text: &str) -> Time {
    Time(text.parse::<DateTime<Utc>>().unwrap().timestamp_millis() as u64)
}

fn by(player: PlayerId) -> Request {
    Request { actor: Actor::Player(player), address: LOOPBACK.into(), retry: Retry::default() }
}

struct Town {
    cx: Context,
    folder: TempDir,
}

impl Town {
    async fn open(folder: TempDir) -> Self {
        let mut settings = ControlSettings::default();
        settings.stores.data_dir = folder.path().join("data");
        settings.limits.sub_zones_per_zone = 1000;
        let game = settings.game.clone();
        let cx = Context::open(settings).await.unwrap();
        publishing::at_start(&cx, game).await.unwrap();
        worlds::create_first(&cx).await.unwrap();
        Self { cx, folder }
    }

    async fn new() -> Self {
        Self::open(TempDir::new().unwrap()).await
    }

    async fn restart(self) -> Self {
        self.cx.durable.close().await;
        self.cx.folder.unlock();
        Self::open(self.folder).await
    }

    async fn player(&self) -> PlayerId {
        accounts::guest(&self.cx, GuestRequest::default(), Retry::default()).await.unwrap().player_id
    }

    async fn grant(&self, player_id: PlayerId, credits: u64) {
        let by = Operator { address: LOOPBACK.into(), retry: Retry::default() };
        operator::grant(&self.cx, by, CreditGrant { player_id, amount: credits.into() }, Time(0))
            .await
            .unwrap();
    }

    async fn credits(&self, player: PlayerId) -> u64 {
        ledger::balance(&mut *self.cx.durable.peek().await.unwrap(), player).await.unwrap().0
    }

    /// A new player who has spent all their credits on a plot.
    async fn landlord(&self) -> (PlayerId, OwnedZoneId) {
        let owner = self.player().await;
        self.grant(owner, 100).await;
        let new = json!({"name": "Town", "size_tier": "plot", "coord_x": owner.0, "coord_y": 0});
        let zone = ownership::buy(&self.cx, owner, Retry::default(), serde_json::from_value(new).unwrap());
        (owner, serde_json::from_value(json!(zone.await.unwrap())["id"].take()).unwrap())
    }

    /// One cell, the zone's `place`th.
    async fn offer(
        &self,
        (owner, zone): (PlayerId, OwnedZoneId),
        place: i32,
        rent: u64,
        period: Period,
    ) -> SubZoneId {
        let cell = BlockPos::new(place % 64, 0, place / 64);
        let new = NewSubZone { name: "Stall".into(), min: cell, max: cell, rent: rent.into(), period };
        sub_zones::create(&self.cx, by(owner), zone, new).await.unwrap().id
    }

    async fn sign(&self, tenant: PlayerId, id: SubZoneId, auto_renew: bool, now: Time) -> ServiceResult<()> {
        let request = LeaseRequest { auto_renew: Some(auto_renew), ..LeaseRequest::default() };
        leases::sign(&self.cx, tenant, id, request, Retry::default(), now).await.map(drop)
    }

    async fn lease(&self, id: SubZoneId) -> Option<Lease> {
        sub_zones::get(&self.cx, Actor::Admin, id).await.unwrap().lease
    }

    async fn run(&self, now: &str) {
        rent::run(&self.cx, at(now)).await.unwrap();
    }

    async fn assert_sound(&self) {
        let report = audit(&self.cx.settings.stores).await.unwrap();
        assert!(report.is_clean(), "{report}");
    }
}
