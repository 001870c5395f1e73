//! The HTTP API as an operator calls it.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::{PlacedBlock, World, WorldList};
use hexshard_protocol::{Inventory, PlayerId, Refusal, ServerId, WorldId, ZoneId};
use hexshard_world::{Block, BlockPos, Position};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::services::Authority;
use crate::setup::ADMIN_KEY;
use crate::wait::until;

pub struct Admin {
    url: String,
    http: reqwest::Client,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ServerRow {
    pub server_id: ServerId,
    pub zone_id: ZoneId,
    pub node: Option<String>,
    pub player_count: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct PlayerRow {
    pub player_id: PlayerId,
    pub server_id: Option<ServerId>,
    pub zone_id: Option<ZoneId>,
    pub position: Option<Position>,
    /// Empty in a list.
    #[serde(default)]
    pub inventory: Inventory,
}

impl Admin {
    /// Make an `Api` first, which installs the TLS provider that reqwest insists on.
    pub fn new(url: &str) -> Self {
        let root = reqwest::Certificate::from_pem(Authority::shared().pem().as_bytes()).unwrap();
        // With no pool, a control that has restarted is never sent a request on a dead connection.
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([root]).pool_max_idle_per_host(0);
        Self { url: url.into(), http: http.timeout(Duration::from_secs(60)).build().unwrap() }
    }

    /// A request with no credential yet.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    /// Sends a request, and checks that a refusal has the status that goes with its code.
    pub async fn answer<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Refusal> {
        let reply = request.send().await.unwrap();
        let status = reply.status();
        if status.is_success() {
            return Ok(reply.json().await.unwrap());
        }
        let refusal: Refusal = reply.json().await.unwrap();
        assert_eq!(status.as_u16(), refusal.code.http_status(), "{refusal}");
        Err(refusal)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        Self::answer(self.request(Method::GET, path).bearer_auth(ADMIN_KEY)).await.unwrap()
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: impl Serialize) -> T {
        Self::answer(self.request(Method::POST, path).bearer_auth(ADMIN_KEY).json(&body)).await.unwrap()
    }

    async fn list<T: DeserializeOwned>(&self, subject: &str) -> Vec<T> {
        let mut all = Vec::new();
        for page in 1.. {
            let mut reply: Value = self.get(&format!("/api/admin/{subject}?limit=50&page={page}")).await;
            all.extend(serde_json::from_value::<Vec<T>>(reply[subject].take()).unwrap());
            if reply["pagination"]["pages"].as_u64().unwrap() <= page {
                break;
            }
        }
        all
    }

    /// A name that is in use gets a number after it.
    pub async fn world(&self, mut settings: Value) -> WorldId {
        let worlds = self.get::<WorldList>("/api/worlds?limit=50").await.worlds;
        if let Some(twin) = worlds.iter().find(|world| settings["name"] == world.name) {
            settings["name"] = format!("{} {}", twin.name, worlds.len() + 1).into();
        }
        self.post::<World>("/api/admin/worlds", settings).await.id
    }

    /// Seven hexes of radius 64 m, with the feet at height 32. The first one's eastern border is at 55.4 m. It has
    /// free travel, so that a story can start its players in any of them.
    pub async fn flat_world(&self, max_players: u32) -> WorldId {
        let terrain = json!({ "generator": "flat", "height": 32 });
        let settings = json!({
            "name": "Flat", "hex_radius": 64, "rings": 1, "max_players": max_players, "terrain": terrain,
            "free_travel": true,
        });
        self.world(settings).await
    }

    pub async fn node_id(&self, name: &str) -> Option<String> {
        let node = self.list::<Value>("nodes").await.into_iter().find(|node| node["name"] == name)?;
        node["id"].as_str().map(Into::into)
    }

    pub async fn servers(&self) -> Vec<ServerRow> {
        self.list("servers").await
    }

    pub async fn server_of(&self, zone: ZoneId) -> Option<ServerRow> {
        self.servers().await.into_iter().find(|server| server.zone_id == zone)
    }

    pub async fn players(&self) -> Vec<PlayerRow> {
        self.list("players").await
    }

    pub async fn player(&self, player: PlayerId) -> PlayerRow {
        self.get(&format!("/api/admin/players/{player}")).await
    }

    /// How many of a block the store has in a player's bag.
    pub async fn stored(&self, player: PlayerId, block: Block) -> u32 {
        self.player(player).await.inventory.items.get(&block.into()).copied().unwrap_or(0)
    }

    /// `kick`, `grant`, `teleport` and the like.
    pub async fn order(&self, player: PlayerId, action: &str, body: Value) {
        self.post::<Value>(&format!("/api/admin/players/{player}/{action}"), body).await;
    }

    pub async fn grant_credits(&self, player: PlayerId, amount: u64) {
        self.post::<Value>("/api/admin/credits/grant", json!({ "player_id": player, "amount": amount }))
            .await;
    }

    pub async fn paste(&self, zone: ZoneId, cells: &[BlockPos], block: Block) {
        let blocks: Vec<_> =
            cells.iter().map(|&BlockPos { x, y, z }| PlacedBlock { x, y, z, block }).collect();
        self.post::<Value>(&format!("/api/admin/zones/{zone}/blocks"), json!({ "blocks": blocks })).await;
    }

    /// Waits until servers hold exactly this many players.
    pub async fn online(&self, count: u32) {
        until(&format!("{count} players to be online"), async || {
            self.get::<Value>("/api/admin/players?online=true&limit=1").await["pagination"]["total"] == count
        })
        .await;
    }

    /// Waits until the store shows that one of these players' bags has changed since this call.
    pub async fn sees_building(&self, builders: &[PlayerId]) {
        let mut versions = BTreeMap::new();
        until("someone to build", async || {
            for &builder in builders {
                let version = self.player(builder).await.inventory.version;
                if *versions.entry(builder).or_insert(version) != version {
                    return true;
                }
            }
            false
        })
        .await;
    }

    /// As [`Self::sees_building`], for every one of them.
    pub async fn sees_each_building(&self, builders: &[PlayerId]) {
        let mut versions = Vec::new();
        for &builder in builders {
            versions.push((builder, self.player(builder).await.inventory.version));
        }
        for (builder, version) in versions {
            until(&format!("{builder} to build"), async || {
                self.player(builder).await.inventory.version != version
            })
            .await;
        }
    }

    /// Waits until the store shows that someone has changed hexes since this call.
    pub async fn sees_crossing(&self) {
        let mut zones = BTreeMap::new();
        until("someone to cross a border", async || {
            let mut placed =
                self.players().await.into_iter().filter_map(|row| Some((row.player_id, row.zone_id?)));
            placed.any(|(player, zone)| *zones.entry(player).or_insert(zone) != zone)
        })
        .await;
    }

    pub async fn player_ids(&self) -> Vec<PlayerId> {
        self.players().await.into_iter().map(|row| row.player_id).collect()
    }
}
