//! What players and operators do.

use hexshard_client::{Config, Destination, RequestId};
use hexshard_model::{OWNED_ZONE, Order, Venue};
use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_protocol::{PlayerId, PlayerState, Refusal, ZoneId, wire};
use hexshard_world::{BlockPos, Body, Controls, Hex, Position};

use super::state::Sim;
use crate::skirmish::Gun;

impl Sim {
    /// Makes an account that last logged out standing in `cell`.
    pub fn add_player(&mut self, name: &str, cell: BlockPos) -> PlayerId {
        let player = self.cluster.control_mut().add_player(name, self.starter_blocks);
        let zone_id = self.store().zone_at(cell).expect("the player starts in a zone");
        let state = PlayerState {
            zone_id,
            body: Body::standing_in(cell),
            health: 100,
            group: 0,
            game: Default::default(),
            home: None,
            character: Default::default(),
        };
        self.cluster.control_mut().place(player, state);
        player
    }

    /// Starts a session, in `hex` or else where the player left off. Returns its client's index.
    pub fn log_in(&mut self, player: PlayerId, hex: Option<Hex>) -> usize {
        let world = self.world().id;
        let mut config = Config::new(match self.venue() {
            Venue::World => hex.map_or(Destination::World(world), |hex| ZoneId::Hex(world, hex).into()),
            Venue::OwnedZone => OWNED_ZONE.into(),
        });
        config.view_distance_m = Some(self.world().grid().sight_m());
        self.cluster.log_in(player, config)
    }

    pub fn log_out(&mut self, client: usize) {
        self.cluster.log_out(client);
    }

    /// Heads straight for the goal, and stops there.
    pub fn walk(&mut self, client: usize, goal: Position) {
        self.cluster.client_mut(client).walk(goal);
    }

    /// Holds these down, in place of walking anywhere.
    pub fn hold(&mut self, client: usize, controls: Controls) {
        self.cluster.client_mut(client).hold(controls);
    }

    pub fn swing(&mut self, client: usize) {
        self.cluster.client_mut(client).swing();
    }

    /// Stands still, and fires once through a point of the scene as the client draws it.
    pub fn fire(&mut self, client: usize, gun: Gun, target: Position) {
        let (now, client) = (self.now(), self.cluster.client_mut(client));
        client.hold(Controls::default());
        self.history.shooters.insert(client.player);
        client.use_item(now, Held { item: gun.item(), unique: None }, ItemAction::Primary, Some(target));
    }

    /// `None` if the session does not take it.
    pub fn request(&mut self, client: usize, request: wire::Request) -> Option<RequestId> {
        self.cluster.request(client, request)
    }

    /// An operator's call, which reaches the store at once. Word each grant and kick like no other.
    pub fn order(&mut self, player: PlayerId, order: Order) -> Result<(), Refusal> {
        match &order {
            Order::Kick(reason) => self.history.kicks.extend([(player, reason.clone())]),
            Order::Ban => self.history.kicks.extend([(player, "banned".into())]),
            Order::Teleport(_) => *self.history.teleports.entry(player).or_default() += 1,
            Order::Grant(..) => {}
        }
        self.cluster.order(player, order)
    }
}
