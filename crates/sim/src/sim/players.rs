//! What players and operators do.

use hexshard_client::{Config, Destination, RequestId};
use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_protocol::{PlayerId, PlayerState, Refusal, ZoneId, wire};
use hexshard_world::{BlockPos, Body, Controls, Hex, Position};

use super::state::Sim;
use crate::api::{Order, Request};
use crate::client::Client;
use crate::control::{OWNED_ZONE, Venue};
use crate::net::Host;
use crate::skirmish::Gun;

impl Sim {
    /// Makes an account that last logged out standing in `cell`.
    pub fn add_player(&mut self, name: &str, cell: BlockPos) -> PlayerId {
        let player = self.control.model.add_player(name, self.starter_blocks);
        let zone_id = self.control.model.store.zone_at(cell).expect("the player starts in a zone");
        let state = PlayerState {
            zone_id,
            body: Body::standing_in(cell),
            health: 100,
            group: 0,
            game: Default::default(),
            home: None,
            character: Default::default(),
        };
        self.control.model.place(player, state);
        player
    }

    /// Starts a session, in `hex` or else where the player left off. Returns its client's index.
    pub fn log_in(&mut self, player: PlayerId, hex: Option<Hex>) -> usize {
        let (world, index) = (self.world().id, self.clients.len());
        let mut config = Config::new(match self.venue() {
            Venue::World => hex.map_or(Destination::World(world), |hex| ZoneId::Hex(world, hex).into()),
            Venue::OwnedZone => OWNED_ZONE.into(),
        });
        config.view_distance_m = Some(self.world().grid().sight_m());
        self.net.note(|| format!("client{index} logs in as {player}"));
        self.clients.push(Client::new(Host::Client(index), player, config, &mut self.net));
        index
    }

    pub fn log_out(&mut self, client: usize) {
        let client = &mut self.clients[client];
        if client.is_alive() {
            client.session.leave(client.clock.steady(self.net.now));
            client.flush(&mut self.net);
        }
    }

    /// Heads straight for the goal, and stops there.
    pub fn walk(&mut self, client: usize, goal: Position) {
        self.clients[client].goal = Some(goal);
    }

    /// Holds these down, in place of walking anywhere.
    pub fn hold(&mut self, client: usize, controls: Controls) {
        self.clients[client].hold(controls);
    }

    pub fn swing(&mut self, client: usize) {
        let session = &mut self.clients[client].session;
        session.hold(None);
        session.swing();
    }

    /// Stands still, and fires once through a point of the scene as the client draws it.
    pub fn fire(&mut self, client: usize, gun: Gun, target: Position) {
        let client = &mut self.clients[client];
        client.hold(Controls::default());
        self.history.shooters.insert(client.player);
        client.session.hold(Some(Held { item: gun.item(), unique: None }));
        client.session.aim_at(client.clock.steady(self.net.now), target);
        client.session.use_item(ItemAction::Primary);
    }

    /// `None` if the session does not take it.
    pub fn request(&mut self, client: usize, request: wire::Request) -> Option<RequestId> {
        let client = Some(&mut self.clients[client]).filter(|client| client.is_alive())?;
        let id = client.session.request(request.clone()).ok()?;
        client.requests.push(request);
        client.flush(&mut self.net);
        Some(id)
    }

    /// An operator's call, which reaches the store at once. Word each grant and kick like no other.
    pub fn order(&mut self, player: PlayerId, order: Order) -> Result<(), Refusal> {
        self.net.note(|| format!("ORDER for {player}: {order:?}"));
        match &order {
            Order::Kick(reason) => self.history.kicks.extend([(player, reason.clone())]),
            Order::Ban => self.history.kicks.extend([(player, "banned".into())]),
            Order::Teleport(_) => *self.history.teleports.entry(player).or_default() += 1,
            Order::Grant(..) => {}
        }
        self.control.model.answer(self.control.clock.wall(self.net.now), &Request::Order(player, order))?;
        self.control.publish(&mut self.net);
        Ok(())
    }
}
