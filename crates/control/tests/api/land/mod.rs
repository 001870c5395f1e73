//! Credits, accounts, sub-zones and rent.

mod accounts;
mod archives;
mod credits;
mod leases;
mod rent;
mod sales;
mod terms;
mod things;

use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Lease, Login, Me, SubZone};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const MOST: u64 = (1 << 53) - 1;
pub(crate) const PASSWORD: &str = "a good password";

pub(crate) async fn give(cluster: &Cluster, player: &Player, amount: u64) {
    let grant = json!({"player_id": player.id, "amount": amount});
    cluster.admin.send("/api/admin/credits/grant", grant).await.unwrap();
}

pub(crate) async fn balance(player: &Player) -> u64 {
    player.api.get::<Me>("/api/me").await.unwrap().credits
}

async fn guest_with(cluster: &Cluster, credits: u64) -> Player {
    let guest = cluster.guest().await;
    give(cluster, &guest, credits).await;
    guest
}

fn logged_in(cluster: &Cluster, login: Login) -> Player {
    Player { id: login.player_id, api: cluster.anyone.with(&login.token), login }
}

pub(crate) async fn registered(cluster: &Cluster, name: &str) -> Player {
    let credentials = json!({"name": name, "password": PASSWORD});
    logged_in(cluster, cluster.anyone.post("/api/auth/register", credentials).await.unwrap())
}

async fn alter(api: &Api, path: &str, body: Value) -> ApiResult<Value> {
    answer(api.request(Method::PATCH, path).json(&body)).await
}

pub(crate) async fn remove(api: &Api, path: &str) -> ApiResult<Value> {
    answer(api.request(Method::DELETE, path)).await
}

/// One field of each item of a list.
pub(crate) async fn column(api: &Api, path: &str, list: &str, field: &str) -> Value {
    api.read(path).await[list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// Moves the stored times back. The two minutes more make that a day even for a run at 06:00 sharp.
async fn pass_a_day(cluster: &Cluster) {
    let (day, more) = (86_400_000, 86_520_000);
    // Slots move in two steps, so that none lands on one that has yet to move.
    let sql = format!(
        "UPDATE leases SET signed_at = signed_at - {more},
            due_at = CASE WHEN due_at < {more} THEN 0 ELSE due_at - {more} END,
            ends_at = ends_at - {more}, notice_at = notice_at - {more},
            last_run = CASE WHEN last_run < {day} THEN 0 ELSE last_run - {day} END;
        UPDATE rent_runs SET slot = -slot;
        UPDATE rent_runs SET slot = -slot - {day}, started_at = started_at - {day};
        UPDATE rent_failures SET slot = -slot;
        UPDATE rent_failures SET slot = -slot - {day}"
    );
    execute(cluster.stores(), &sql).await.unwrap();
}

async fn run_rent(cluster: &Cluster) -> Value {
    cluster.admin.send("/api/admin/rent/run", json!({})).await.unwrap()
}

pub(crate) async fn next_run(cluster: &Cluster) -> Value {
    pass_a_day(cluster).await;
    run_rent(cluster).await
}

/// A plot whose owner has no credits left.
struct Plot {
    owner: Player,
    zone: ZoneId,
}

/// A sub-zone, by its route.
struct Stall(String);

impl Plot {
    async fn buy(cluster: &Cluster) -> Self {
        let owner = guest_with(cluster, 100).await;
        let new = json!({"name": "Market", "size_tier": "plot", "coord_x": owner.id.0, "coord_y": 0});
        let zone =
            serde_json::from_value(owner.api.send("/api/zones", new).await.unwrap()["id"].take()).unwrap();
        Self { owner, zone }
    }

    /// `more` adds to a daily offer of 100 credits for the cells from 0,0,0 to 3,3,3, or replaces its fields.
    async fn draw(&self, by: &Api, more: Value) -> ApiResult<Stall> {
        let mut body =
            json!({"name": "Stall", "min": [0, 0, 0], "max": [3, 3, 3], "rent": 100, "period": "daily"});
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let drawn: SubZone = by.post(&format!("/api/zones/{}/sub-zones", self.zone), body).await?;
        Ok(Stall(format!("/api/sub-zones/{}", drawn.id)))
    }

    async fn stall(&self, x: i32) -> Stall {
        self.draw(&self.owner.api, json!({"min": [x, 0, 0], "max": [x + 3, 3, 3]})).await.unwrap()
    }
}

impl Stall {
    async fn sign(&self, tenant: &Player) -> ApiResult<Value> {
        tenant.api.send(&format!("{}/lease", self.0), json!({})).await
    }

    async fn pay(&self, tenant: &Player) -> ApiResult<Value> {
        tenant.api.send(&format!("{}/lease/pay", self.0), json!({})).await
    }

    async fn amend(&self, by: &Player, change: Value) -> ApiResult<Value> {
        alter(&by.api, &format!("{}/lease", self.0), change).await
    }

    async fn lease(&self, cluster: &Cluster) -> Option<Lease> {
        cluster.admin.get::<SubZone>(&self.0).await.unwrap().lease
    }
}
