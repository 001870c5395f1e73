//! Several games in one cluster, and the life of a world.

mod games;
mod life;
mod portals;
mod resets;

use hexshard_protocol::api::*;
use hexshard_protocol::{Code, ItemId, WorldId, ZoneId};
use hexshard_world::{Block, Hex};
use reqwest::Method;
use serde_json::{Value, json};

use crate::game::{SUPPLIES, action_of, bundle, publish};
use crate::harness::*;

/// It has the id that the first game gives to supplies.
const TICKET: ItemId = SUPPLIES;

fn lobby() -> GameBundle {
    let mut game = bundle();
    (game.manifest.name, game.manifest.items[0].name) = ("Lobby".into(), "ticket".into());
    (game.manifest.starting_items, game.manifest.combat.max_health) = ([(TICKET, 3)].into(), 40);
    game
}

async fn new_world(cluster: &Cluster, name: &str, game: &str) -> World {
    let terrain = json!({"generator": "flat", "height": GROUND});
    let new = json!({"name": name, "game": game, "terrain": terrain, "free_travel": true});
    cluster.admin.post("/api/admin/worlds", new).await.unwrap()
}

/// The first world runs the first game, and the second, Hall, runs the lobby.
async fn two_games() -> (Cluster, ZoneId) {
    let cluster = Cluster::start().await;
    publish(&cluster, &bundle()).await.unwrap();
    assert_eq!(publish(&cluster, &lobby()).await, Ok(Published { revision: 3, changed: true, added: true }));
    let hall = middle(new_world(&cluster, "Hall", "lobby").await.id);
    (cluster, hall)
}

fn middle(world: WorldId) -> ZoneId {
    ZoneId::Hex(world, Hex::default())
}

async fn change(cluster: &Cluster, world: &str, body: Value) -> ApiResult<World> {
    answer(cluster.admin.request(Method::PATCH, &format!("/api/admin/worlds/{world}")).json(&body)).await
}

async fn reset(cluster: &Cluster, world: &str, body: Value) -> ApiResult<World> {
    cluster.admin.post(&format!("/api/admin/worlds/{world}/reset"), body).await
}

async fn delete(cluster: &Cluster, world: &str) -> ApiResult<Value> {
    answer(cluster.admin.request(Method::DELETE, &format!("/api/admin/worlds/{world}"))).await
}

fn hold(held: &HeldPlayer) -> Hold {
    Hold { player_id: held.player_id, epoch: held.epoch }
}

fn count(held: &HeldPlayer, item: impl Into<ItemId>) -> u32 {
    held.inventory.items.get(&item.into()).copied().unwrap_or(0)
}

/// Does as a server should once it is told to drain.
async fn makes_way(server: &Server) {
    until("the server is told to drain", async || server.report(0, "active").await.unwrap()["drain"] == true)
        .await;
    server.deregister(false).await.unwrap();
}
