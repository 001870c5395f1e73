//! Players, servers and nodes, reduced to the calls that they make.

use futures_util::future::join_all;
use hexshard_protocol::api::*;
use hexshard_protocol::{Code, Epoch, NodeId, PlayerId, PlayerState, ServerId, ZoneId};
use hexshard_world::{Block, BlockPos};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Api, ApiResult, Cluster, Events, GROUND};

pub(crate) struct Player {
    pub(crate) id: PlayerId,
    pub(crate) login: Login,
    pub(crate) api: Api,
}

impl Player {
    pub(crate) fn at(self, cluster: &Cluster) -> Self {
        Self { api: cluster.anyone.with(&self.login.token), ..self }
    }

    pub(crate) async fn join(&self, zone: ZoneId) -> ApiResult<Join> {
        self.api.get(&format!("/api/zones/{zone}/join")).await
    }

    pub(crate) async fn join_world(&self) -> ApiResult<Join> {
        self.api.get("/api/worlds/w1/join").await
    }
}

pub(crate) struct Server {
    pub(crate) id: ServerId,
    pub(crate) epoch: Epoch,
    pub(crate) zone: ZoneId,
    pub(crate) sequence: u64,
    api: Api,
}

impl Server {
    pub(crate) fn at(self, cluster: &Cluster) -> Self {
        Self { api: cluster.servers.clone(), ..self }
    }

    /// The body gets this server's id.
    pub(crate) async fn call<T: DeserializeOwned>(&self, verb: &str, mut body: Value) -> ApiResult<T> {
        body["server_id"] = json!(self.id);
        self.api.post(&format!("/api/zones/servers/{verb}"), body).await
    }

    pub(crate) async fn report(&self, players: u32, status: &str) -> ApiResult<Value> {
        self.call("heartbeat", json!({"player_count": players, "status": status})).await
    }

    pub(crate) async fn deregister(&self, only_if_empty: bool) -> ApiResult<Value> {
        self.call("deregister", json!({"only_if_empty": only_if_empty})).await
    }

    pub(crate) async fn load(&self) -> Loaded {
        self.call("load", json!({})).await.unwrap()
    }

    pub(crate) async fn redeem(&self, token: &str, attempt: &str) -> ApiResult<HeldPlayer> {
        self.call("redeem", json!({"visit_token": token, "attempt": attempt})).await
    }

    pub(crate) async fn receive(&self, player: &Player) -> HeldPlayer {
        self.redeem(&player.join(self.zone).await.unwrap().visit_token, "socket").await.unwrap()
    }

    pub(crate) async fn admit(&self, player: &Player) -> Hold {
        Hold { player_id: player.id, epoch: self.receive(player).await.epoch }
    }

    pub(crate) async fn commit_as(
        &self,
        sequence: u64,
        actions: &[Action],
        log_after: u64,
    ) -> ApiResult<Committed> {
        let body =
            json!({"epoch": self.epoch, "sequence": sequence, "actions": actions, "log_after": log_after});
        self.call("commit", body).await
    }

    pub(crate) async fn commit(&mut self, actions: &[Action]) -> ApiResult<Committed> {
        self.sequence += 1;
        self.commit_as(self.sequence, actions, 0).await
    }

    /// Commits one action, and gives the players whom it handed off.
    pub(crate) async fn act(&mut self, action: Action) -> Result<Vec<Hold>, Code> {
        match self.commit(&[action]).await.map_err(|refusal| refusal.code)?.outcomes.remove(0) {
            Outcome::Applied { handed_off, .. } => Ok(handed_off),
            Outcome::Repeated => panic!("the action was taken for a repeat"),
            Outcome::Refused(refusal) => Err(refusal.code),
        }
    }

    /// Commits under the current sequence number, as an owned zone's instance whose records are at `revision`.
    /// Gives each action's refusal, and the reply's news.
    pub(crate) async fn send_from(
        &self,
        revision: u64,
        actions: &[Action],
    ) -> (Vec<Option<Code>>, RecordChanges) {
        let (epoch, sequence) = (self.epoch, self.sequence);
        let body =
            json!({"epoch": epoch, "sequence": sequence, "actions": actions, "records_after": revision});
        let committed: Committed = self.call("commit", body).await.unwrap();
        let code = |outcome| if let Outcome::Refused(refusal) = outcome { Some(refusal.code) } else { None };
        (committed.outcomes.into_iter().map(code).collect(), committed.records.unwrap())
    }

    /// Commits one action as such an instance, and gives its refusal.
    pub(crate) async fn act_from(&mut self, revision: u64, action: Action) -> Option<Code> {
        self.sequence += 1;
        self.send_from(revision, &[action]).await.0[0]
    }

    /// As an instance that has heard of every change.
    pub(crate) async fn act_on_latest(&mut self, action: Action) -> Option<Code> {
        let revision = self.load().await.records.revision;
        self.act_from(revision, action).await
    }

    pub(crate) async fn sync(&self, held: &[Hold], log_after: u64) -> Synced {
        let held: Vec<_> = held.iter().map(|hold| hold.epoch).collect();
        self.call("sync", json!({"held": held, "log_after": log_after})).await.unwrap()
    }

    pub(crate) async fn reserve(&self, zone: ZoneId, group: &[Hold]) -> ApiResult<Reservation> {
        self.call("reserve", seats(zone, group)).await
    }

    pub(crate) async fn unreserve(&self, zone: ZoneId, group: &[Hold]) {
        self.call::<Value>("unreserve", seats(zone, group)).await.unwrap();
    }

    pub(crate) async fn events(&self) -> Events {
        Events::open(&self.api, format!("server_id={}", self.id)).await
    }
}

fn seats(zone: ZoneId, group: &[Hold]) -> Value {
    json!({"zone_id": zone, "players": group.iter().map(|hold| hold.player_id).collect::<Vec<_>>()})
}

pub(crate) struct Node {
    pub(crate) id: NodeId,
    api: Api,
}

impl Node {
    pub(crate) fn at(self, cluster: &Cluster) -> Self {
        Self { api: cluster.servers.clone(), ..self }
    }

    pub(crate) async fn report(&self, servers: &[&Server], draining: bool) -> ApiResult<NodeOrders> {
        let report = |it: &&Server| ServerReport {
            server_id: it.id,
            player_count: 0,
            status: ZoneStatus::Active,
            busy: 0.0,
        };
        let load = NodeLoad { tick_ms: 2.5, ..NodeLoad::default() };
        let heartbeat = NodeHeartbeat {
            node_id: self.id,
            draining,
            servers: servers.iter().map(report).collect(),
            load,
            games: Vec::new(),
        };
        self.api.post("/api/nodes/heartbeat", heartbeat).await
    }

    pub(crate) async fn orders(&self) -> NodeOrders {
        self.report(&[], false).await.unwrap()
    }

    /// The server is left starting.
    pub(crate) async fn begin(&self, zone: ZoneId) -> Server {
        let more = json!({"node_id": self.id, "starting": true, "link_url": "ws://127.0.0.1:9/link"});
        register(&self.api, zone, more).await.unwrap()
    }

    pub(crate) async fn host(&self, zone: ZoneId) -> Server {
        let server = self.begin(zone).await;
        self.report(&[&server], false).await.unwrap();
        server
    }

    pub(crate) async fn events(&self) -> Events {
        Events::open(&self.api, format!("node_id={}", self.id)).await
    }
}

/// `more` adds to the registration's fields, or replaces them.
pub(crate) async fn register(api: &Api, zone: ZoneId, more: Value) -> ApiResult<Server> {
    let mut body = json!({"zone_id": zone, "host": "127.0.0.1", "port": 9, "max_players": 1000});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let Registered { server_id, epoch } = api.post("/api/zones/servers/register", body).await?;
    Ok(Server { id: server_id, epoch, zone, sequence: 0, api: api.clone() })
}

impl Cluster {
    pub(crate) async fn named(&self, name: impl Serialize) -> Player {
        let login: Login = self.anyone.post("/api/auth/guest", json!({"name": name})).await.unwrap();
        Player { id: login.player_id, api: self.anyone.with(&login.token), login }
    }

    pub(crate) async fn guest(&self) -> Player {
        self.named(()).await
    }

    pub(crate) async fn guests(&self, count: usize) -> Vec<Player> {
        let mut guests = Vec::new();
        while guests.len() < count {
            guests.extend(join_all((0..(count - guests.len()).min(10)).map(|_| self.guest())).await);
        }
        guests
    }

    /// An outside server.
    pub(crate) async fn server(&self, zone: ZoneId) -> Server {
        register(&self.servers, zone, json!({})).await.unwrap()
    }

    /// New guests, whom the server then holds.
    pub(crate) async fn fill<const N: usize>(&self, server: &Server) -> [Hold; N] {
        let mut holds = Vec::new();
        for guest in self.guests(N).await {
            holds.push(server.admit(&guest).await);
        }
        holds.try_into().unwrap()
    }

    pub(crate) async fn node(&self, name: &str) -> Node {
        let body = json!({"name": name, "url": "ws://127.0.0.1:9"});
        let registered: NodeRegistered = self.servers.post("/api/nodes/register", body).await.unwrap();
        Node { id: registered.node_id, api: self.servers.clone() }
    }

    pub(crate) async fn order(&self, player: PlayerId, verb: &str, body: Value) -> ApiResult<Value> {
        self.admin.send(&format!("/api/admin/players/{player}/{verb}"), body).await
    }

    pub(crate) async fn carried(&self, player: PlayerId, block: Block) -> u64 {
        let player = self.admin.read(&format!("/api/admin/players/{player}")).await;
        player["inventory"]["items"][block.0.to_string()].as_u64().unwrap_or(0)
    }
}

pub(crate) fn above_ground(x: i32) -> BlockPos {
    BlockPos::new(x, GROUND, 0)
}

pub(crate) fn action<const N: usize>(actor: Hold, operations: [Operation; N]) -> Action {
    Action { actor: Some(actor), operations: operations.into(), ..Action::default() }
}

pub(crate) fn keyed(key: &str, action: Action) -> Action {
    Action { key: Some(key.into()), ..action }
}

/// A brick from the bag into a free cell.
pub(crate) fn place(player: Hold, cell: BlockPos) -> Action {
    let pay = Operation::ChangeItems { player, item: Block::BRICK.into(), change: -1 };
    action(player, [pay, Operation::SetCell { cell, block: Block::BRICK, expect: Some(Block::AIR) }])
}

pub(crate) fn dig(player: Hold, cell: BlockPos, block: Block) -> Action {
    let gain = Operation::ChangeItems { player, item: block.into(), change: 1 };
    action(player, [Operation::SetCell { cell, block: Block::AIR, expect: Some(block) }, gain])
}

pub(crate) fn state(zone: ZoneId, x_mm: i64) -> PlayerState {
    let body =
        json!({"position": [x_mm, GROUND * 1000, 0], "velocity": [3, 0, -4], "yaw": 1234, "grounded": true});
    serde_json::from_value(
        json!({"zone_id": zone, "body": body, "health": 70, "game": {"quest": [1, "é\"\u{0}"]}}),
    )
    .unwrap()
}

pub(crate) fn save(player: Hold, zone: ZoneId, x_mm: i64) -> Operation {
    Operation::SavePlayer { player, state: state(zone, x_mm) }
}

pub(crate) fn release(player: Hold) -> Action {
    action(player, [Operation::ReleasePlayer { player }])
}

pub(crate) fn cross(player: Hold, to: &Server) -> Action {
    action(player, [save(player, to.zone, 224_000), Operation::HandOff { player, to: to.id }])
}
