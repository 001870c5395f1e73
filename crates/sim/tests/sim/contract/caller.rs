//! Control's calls in a few words each, whichever control it is.

use hexshard_client::Destination;
use hexshard_protocol::api::*;
use hexshard_protocol::{Code, NodeId, PlayerId, ZoneId};
use hexshard_sim::{Order, Request, Response};
use hexshard_world::Hex;
use hexshard_zone::{Call, Reply};

use super::{Api, world};

pub(super) type ApiResult<T> = Result<T, Code>;

pub(super) fn zone(hex: Hex) -> ZoneId {
    ZoneId::Hex(world().id, hex)
}

/// Makes a call, and takes the one kind of response that it can have.
macro_rules! ask {
    ($caller:expr, $request:expr, $response:pat => $value:expr) => {
        match $caller.api.call($request) {
            Ok($response) => Ok($value),
            Ok(_) => panic!("the response is not of the request's kind"),
            Err(refusal) => Err(refusal.code),
        }
    };
}

pub(super) struct Caller {
    pub(super) api: Box<dyn Api>,
    /// Numbers commits, attempts, names and keys.
    serial: u64,
}

impl Caller {
    pub(super) fn new(api: Box<dyn Api>) -> Self {
        Self { api, serial: 0 }
    }

    pub(super) fn serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn guest(&mut self) -> PlayerId {
        let name = format!("Guest {}", self.serial());
        self.api.guest(&name)
    }

    pub(super) fn node(&mut self, name: &str) -> NodeId {
        let registration = NodeRegistration {
            name: name.into(),
            url: "http://127.0.0.1:1".into(),
            api_version: API_VERSION,
        };
        ask!(self, Request::RegisterNode(registration), Response::Node(node) => node.node_id).unwrap()
    }

    pub(super) fn beat(
        &mut self,
        node_id: NodeId,
        servers: &[(Registered, ZoneStatus)],
    ) -> ApiResult<NodeOrders> {
        let report = |&(Registered { server_id, .. }, status)| ServerReport {
            server_id,
            player_count: 0,
            status,
            busy: 0.0,
        };
        let servers = servers.iter().map(report).collect();
        let heartbeat =
            NodeHeartbeat { node_id, draining: false, servers, load: NodeLoad::default(), games: Vec::new() };
        ask!(self, Request::Heartbeat(heartbeat), Response::Orders(orders) => orders)
    }

    pub(super) fn register(
        &mut self,
        node: NodeId,
        hex: Hex,
        starting: bool,
        key: u64,
    ) -> ApiResult<Registered> {
        let url = Some("ws://127.0.0.1:1/play".to_owned());
        let registration = Registration {
            zone_id: zone(hex),
            host: "127.0.0.1".into(),
            port: 1,
            max_players: u32::MAX,
            link_url: url.clone(),
            url,
            node_id: Some(node),
            starting,
            address: None,
            instance: None,
            api_version: API_VERSION,
        };
        ask!(self, Request::Register(registration, key), Response::Registered(server) => server)
    }

    /// An active server on a node of its own.
    pub(super) fn server(&mut self, hex: Hex) -> Registered {
        let key = self.serial();
        let node = self.node(&format!("node{key}"));
        self.register(node, hex, false, key).unwrap()
    }

    pub(super) fn deregister(&mut self, server: Registered, only_if_empty: bool) -> ApiResult<()> {
        let call = Call::Deregister(Deregistration { server_id: server.server_id, only_if_empty });
        ask!(self, Request::Zone(call), Response::Zone(Reply::Done) => ())
    }

    pub(super) fn load(&mut self, server: Registered) -> ApiResult<Loaded> {
        ask!(self, Request::Load(server.server_id), Response::Loaded(loaded) => *loaded)
    }

    pub(super) fn chunk(&mut self, hex: Hex, at: hexshard_world::ChunkPos) -> ServedChunk {
        ask!(self, Request::Chunks(zone(hex), vec![at]), Response::Chunks(mut all) => all.remove(0)).unwrap()
    }

    /// To the hex, or else to wherever the player belongs.
    pub(super) fn join(&mut self, player: PlayerId, hex: Option<Hex>) -> ApiResult<Join> {
        let destination = hex.map_or(Destination::World(world().id), |hex| zone(hex).into());
        ask!(self, Request::Join(player, destination), Response::Join(join) => join)
    }

    pub(super) fn redeem(&mut self, server: Registered, token: &str, attempt: &str) -> ApiResult<HeldPlayer> {
        let redemption =
            Redemption { server_id: server.server_id, visit_token: token.into(), attempt: attempt.into() };
        ask!(self, Request::Zone(Call::Redeem(redemption)), Response::Zone(Reply::Redeemed(held)) => *held)
    }

    pub(super) fn log_in(&mut self, player: PlayerId, server: Registered) -> HeldPlayer {
        let hex = self.load(server).unwrap().zone_id.part();
        let join = self.join(player, Some(hex)).unwrap();
        self.redeem(server, &join.visit_token, "only").unwrap()
    }

    /// A new player, held by the server.
    pub(super) fn resident(&mut self, server: Registered) -> Hold {
        let player_id = self.guest();
        Hold { player_id, epoch: self.log_in(player_id, server).epoch }
    }

    pub(super) fn send(
        &mut self,
        server: Registered,
        sequence: u64,
        actions: Vec<Action>,
    ) -> ApiResult<Committed> {
        let Registered { server_id, epoch } = server;
        let commit = Commit { server_id, epoch, sequence, actions, log_after: Some(0), records_after: None };
        ask!(self, Request::Zone(Call::Commit(commit)), Response::Zone(Reply::Committed(done)) => done)
    }

    pub(super) fn commit(&mut self, server: Registered, actions: Vec<Action>) -> ApiResult<Committed> {
        let sequence = self.serial();
        self.send(server, sequence, actions)
    }

    /// Commits one action. A refusal of the action and of the commit read alike.
    pub(super) fn act(&mut self, server: Registered, action: Action) -> ApiResult<Outcome> {
        match self.commit(server, vec![action])?.outcomes.remove(0) {
            Outcome::Refused(refusal) => Err(refusal.code),
            outcome => Ok(outcome),
        }
    }

    pub(super) fn hand_off(
        &mut self,
        from: Registered,
        party: &[Hold],
        to: Registered,
    ) -> ApiResult<Vec<Hold>> {
        let operations =
            party.iter().map(|&player| Operation::HandOff { player, to: to.server_id }).collect();
        match self.act(from, Action { operations, ..Action::default() })? {
            Outcome::Applied { handed_off, .. } => Ok(handed_off),
            other => panic!("a handoff came to {other:?}"),
        }
    }

    pub(super) fn sync(&mut self, server: Registered, held: &[Hold]) -> ApiResult<Synced> {
        self.sync_chat(server, held, None)
    }

    pub(super) fn sync_chat(
        &mut self,
        server: Registered,
        held: &[Hold],
        chat_after: Option<u64>,
    ) -> ApiResult<Synced> {
        let held = held.iter().map(|hold| hold.epoch).collect();
        let request = SyncRequest {
            server_id: server.server_id,
            held,
            log_after: 0,
            terms_after: 0,
            world_after: Some(0),
            records_after: None,
            chat_after,
        };
        ask!(self, Request::Zone(Call::Sync(request)), Response::Zone(Reply::Synced(synced)) => synced)
    }

    pub(super) fn wake(&mut self, server: Registered, hex: Hex) -> ApiResult<Woken> {
        let request = WakeRequest { server_id: server.server_id, zone_id: zone(hex) };
        ask!(self, Request::Zone(Call::Wake(request)), Response::Zone(Reply::Woken(woken)) => woken)
    }

    pub(super) fn reserve(&mut self, server: Registered, party: &[Hold], hex: Hex) -> ApiResult<Reservation> {
        let call = Call::Reserve(seats(server, party, hex));
        ask!(self, Request::Zone(call), Response::Zone(Reply::Reserved(reservation)) => reservation)
    }

    /// The player's place in the hex's queue.
    pub(super) fn queue(&mut self, server: Registered, player: Hold, hex: Hex, priority: i32) -> u32 {
        let call = Call::Reserve(SeatsRequest { priority, ..seats(server, &[player], hex) });
        ask!(self, Request::Zone(call), Response::Zone(Reply::Reserved(Reservation::Queued { place, .. })) => place).unwrap()
    }

    pub(super) fn unreserve(&mut self, server: Registered, party: &[Hold], hex: Hex) {
        ask!(self, Request::Zone(Call::Unreserve(seats(server, party, hex))), Response::Zone(Reply::Done) => ()).unwrap();
    }

    pub(super) fn order(&mut self, player: PlayerId, order: Order) -> ApiResult<()> {
        ask!(self, Request::Order(player, order), Response::Done => ())
    }
}

fn seats(server: Registered, party: &[Hold], hex: Hex) -> SeatsRequest {
    let players = party.iter().map(|hold| hold.player_id).collect();
    SeatsRequest { server_id: server.server_id, zone_id: zone(hex), players, priority: 0 }
}
