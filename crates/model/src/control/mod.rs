//! Control: its real commit rules, within a model of the rest. The contract tests hold that to the real one's answers.

mod audit;
mod blocks;
mod chat;
mod commit;
mod leaderboards;
mod outside;
mod owned;
mod players;
mod process;
mod records;
mod refusals;
mod registry;
mod seats;
mod state;
mod store;

use std::time::Duration;

use hexshard_protocol::Refusal;
use hexshard_zone::{Call, Reply};
pub use owned::{OWNED_SPAWN, OWNED_ZONE, OwnedZone};
pub(crate) use process::ControlProcess;
pub use state::Control;
pub use store::{Fact, PlayerRow, Store, Venue};

use crate::api::{Request, Response};

impl Control {
    /// `now` is the wall clock. A join that the real one would keep waiting is refused with `no_server`.
    pub fn answer(&mut self, now: Duration, request: &Request) -> Result<Response, Refusal> {
        self.pass_time(now);
        match request {
            Request::Join(player, destination) => self.join(*player, *destination).map(Response::Join),
            Request::Chunks(_, chunks) => {
                Ok(Response::Chunks(chunks.iter().map(|&at| self.store.blocks.serve(at)).collect()))
            }
            Request::RegisterNode(node) => Ok(Response::Node(self.register_node(&node.name))),
            Request::Heartbeat(heartbeat) => self.heartbeat(heartbeat).map(Response::Orders),
            Request::DeregisterNode(node) => {
                self.end_node(*node, store::NodeStanding::Offline);
                Ok(Response::Done)
            }
            Request::Register(registration, key) => {
                self.register(registration, *key).map(Response::Registered)
            }
            Request::Load(server) => {
                self.store.load(*server, now).map(|loaded| Response::Loaded(Box::new(loaded)))
            }
            Request::Zone(call) => self.answer_zone(call).map(Response::Zone),
            Request::Order(player, order) => self.order(*player, order).map(|()| Response::Done),
        }
    }

    fn answer_zone(&mut self, call: &Call) -> Result<Reply, Refusal> {
        match call {
            Call::Redeem(redemption) => self.redeem(redemption).map(|held| Reply::Redeemed(Box::new(held))),
            Call::Commit(commit) => self.commit(commit).map(Reply::Committed),
            Call::Sync(request) => self.sync(request).map(Reply::Synced),
            Call::Load(request) => {
                self.store.load(request.server_id, self.now).map(|loaded| Reply::Loaded(Box::new(loaded)))
            }
            Call::Wake(request) => self.wake(request).map(Reply::Woken),
            Call::Reserve(request) => self.reserve(request).map(Reply::Reserved),
            Call::Unreserve(request) => self.unreserve(request).map(|()| Reply::Done),
            Call::Deregister(deregistration) => self.deregister(deregistration).map(|()| Reply::Done),
        }
    }
}
