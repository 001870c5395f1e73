//! Owned zones, each test around one zone and its owner.

mod access;
mod asset_store;
mod assets;
mod building;
mod builds;
mod directory;
mod instances;
mod ownership;
mod roles;
mod rollback;
mod travel;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hexshard_protocol::api::{Action, Hold, Join, Operation, PlayerTerms, Synced, Terms};
use hexshard_protocol::{Code, Rights, VisitClaims, ZoneId};
use hexshard_world::{Block, BlockPos};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, ApiResult, Cluster, Player, Server, action, answer};

const VISITOR: Rights = Rights { is_owner: false, can_build: false, can_moderate: false };
const BUILDER: Rights = Rights { can_build: true, ..VISITOR };

pub(crate) async fn fund(cluster: &Cluster, player: &Player, amount: u64) {
    let grant = json!({"player_id": player.id, "amount": amount});
    cluster.admin.send("/api/admin/credits/grant", grant).await.unwrap();
}

async fn credits(player: &Player) -> u64 {
    player.api.read("/api/me").await["credits"].as_u64().unwrap()
}

/// A plot at 0,0. `more` adds to the order's fields, or replaces them.
fn order(more: Value) -> Value {
    let mut body = json!({"name": "Meadow", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    body
}

pub(crate) async fn buy(buyer: &Player, more: Value) -> ApiResult<ZoneId> {
    let zone = buyer.api.send("/api/zones", order(more)).await?;
    Ok(zone["id"].as_str().unwrap().parse().unwrap())
}

async fn call(api: &Api, method: Method, path: &str, body: Value) -> ApiResult<Value> {
    answer(api.request(method, path).json(&body)).await
}

async fn befriend(one: &Player, other: &Player) {
    for (from, to) in [(one, other), (other, one)] {
        call(&from.api, Method::PUT, &format!("/api/friends/{}", to.id), json!({})).await.unwrap();
    }
}

fn token_rights(join: &Join) -> Rights {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(join.visit_token.split('.').nth(1).unwrap()).unwrap();
    serde_json::from_slice::<VisitClaims>(&claims).unwrap().rights
}

fn cell(x: i32) -> BlockPos {
    BlockPos::new(x, 0, 0)
}

fn set(player: Hold, cell: BlockPos, block: Block) -> Action {
    action(player, [Operation::SetCell { cell, block, expect: None }])
}

async fn terms_after(server: &Server, version: u64) -> Option<Terms> {
    let body = json!({"held": [], "log_after": 0, "terms_after": version});
    server.call::<Synced>("sync", body).await.unwrap().terms
}

async fn terms_of(server: &Server, player: &Player) -> PlayerTerms {
    terms_after(server, 0).await.unwrap().players.into_iter().find(|it| it.player_id == player.id).unwrap()
}

struct Plot {
    cluster: Cluster,
    owner: Player,
    zone: ZoneId,
}

impl Plot {
    async fn new(more: Value) -> Self {
        Self::on(Cluster::start().await, more).await
    }

    async fn on(cluster: Cluster, more: Value) -> Self {
        let owner = cluster.named("Owner").await;
        fund(&cluster, &owner, 100).await;
        let zone = buy(&owner, more).await.unwrap();
        Self { cluster, owner, zone }
    }

    fn path(&self, rest: &str) -> String {
        format!("/api/zones/{}{rest}", self.zone)
    }

    async fn server(&self) -> Server {
        self.cluster.server(self.zone).await
    }

    async fn patch(&self, by: &Player, body: Value) -> ApiResult<Value> {
        call(&by.api, Method::PATCH, &self.path(""), body).await
    }

    /// Adds a player to the list of `invites`, `mutes` or `bans`.
    async fn put(&self, by: &Player, list: &str, whom: &Player) -> ApiResult<Value> {
        call(&by.api, Method::PUT, &self.path(&format!("/{list}/{}", whom.id)), json!({})).await
    }

    async fn remove(&self, by: &Player, list: &str, whom: &Player) -> ApiResult<Value> {
        call(&by.api, Method::DELETE, &self.path(&format!("/{list}/{}", whom.id)), json!({})).await
    }

    async fn assign(&self, by: &Player, whom: &Player, roles: &[&str]) -> ApiResult<Value> {
        let path = self.path(&format!("/members/{}", whom.id));
        call(&by.api, Method::PUT, &path, json!({"roles": roles})).await
    }

    async fn member(&self, roles: &[&str]) -> Player {
        let player = self.cluster.guest().await;
        self.assign(&self.owner, &player, roles).await.unwrap();
        player
    }

    /// Whether the player may enter. The join, both chunk routes and the zone's own page must agree.
    async fn admits(&self, player: &Player) -> bool {
        let join = player.join(self.zone).await.map(drop).map_err(|refusal| refusal.code);
        assert!(matches!(join, Ok(()) | Err(Code::Forbidden | Code::Banned)), "{join:?}");
        let blocks = player.api.request(Method::GET, &self.path("/blocks?chunk_x=0&chunk_y=0&chunk_z=0"));
        let chunks =
            player.api.request(Method::POST, &self.path("/chunks")).json(&json!({"chunks": [[0, 0, 0]]}));
        for request in [blocks, chunks] {
            assert_eq!(request.send().await.unwrap().status(), if join.is_ok() { 200 } else { 403 });
        }
        let page = player.api.get::<Value>(&self.path("")).await;
        let listed = player.api.read("/api/zones").await["pagination"]["total"] == 1;
        assert_eq!(listed, page.is_ok(), "the directory and the zone's page disagree");
        assert_eq!(page.is_ok_and(|page| page["access"]["can_enter"] == true), join.is_ok());
        join.is_ok()
    }
}
