//! Borders: waking the neighbour, the wall while it cannot take the player, and the handoff.

use std::time::Duration;

use hexshard_protocol::api::{Avatar, Handoff, Hold, Join, Passage, Traveller, WakeRequest};
use hexshard_protocol::checks::exit_at;
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::{Body, Direction, Position};

use super::control::{RETRY_AFTER, Replied, Reply, patience};
use super::player::{Player, Wall};
use super::run::Run;
use super::zone_space::ZoneSpace;
use crate::event::{Event, HsEventKind};

const WAKE_EVERY: Duration = Duration::from_secs(5);

impl ZoneSpace {
    /// The edge that a body has gone far enough through.
    fn exit_at(&self, position: Position) -> Option<Direction> {
        exit_at(self.world()?.grid(), self.zone_id.part(), &self.fence()?, position)
    }
}

impl Run {
    /// Gives the body as far as it may go. The dead stay where they are, as do those whom a drain has saved.
    pub(in crate::server) fn move_player(&mut self, id: PlayerId, mut body: Body) -> Result<Body, Refusal> {
        let player = self.players.playing(id)?;
        let from = player.state.body.position;
        if player.state.health == 0 || self.drain_by.is_some() {
            return Ok(player.state.body);
        }
        if let Some(fence) = self.place.fence() {
            let wall = player.stay.wall.as_ref().map(|wall| wall.edge);
            let open = Direction::ALL
                .into_iter()
                .filter(|&it| Some(it) != wall && self.place.neighbour(it).is_some());
            let fence = fence.with_open(open.collect());
            let slid = fence.slide(from, body.position);
            // In a corner, sliding off one edge can end beyond another.
            body.position = if fence.slide(from, slid) == slid { slid } else { from };
        }
        player.state.body = body;
        Ok(body)
    }

    pub(super) fn wake_neighbours(&mut self) {
        let Some(fence) = self.place.fence().filter(|_| self.drain_by.is_none()) else { return };
        for edge in Direction::ALL {
            let is_near = |it: &Player| fence.depth_mm(edge, it.state.body.position) > -self.settings.wake_mm;
            if self.due.wake[edge.index()] <= self.now
                && let Some(zone_id) = self.place.neighbour(edge)
                && self.players.0.values().any(is_near)
            {
                self.due.wake[edge.index()] = self.now + WAKE_EVERY;
                let request = WakeRequest { server_id: self.identity.server_id, zone_id };
                self.control.order("wake", request, patience::NONE, Reply::Woken);
            }
        }
    }

    pub(super) fn begin_crossings(&mut self) {
        if self.drain_by.is_some() {
            return;
        }
        for hold in self.players.holds_where(Player::is_settled) {
            let Some(player) = self.players.holder_of(hold) else { continue };
            let exit = self.place.exit_at(player.state.body.position).filter(|_| player.state.health > 0);
            if let Some(wall) = player.stay.wall.take_if(|wall| Some(wall.edge) != exit) {
                self.events.push_back(border(hold, wall.edge));
            }
            let Some(edge) = exit else { continue };
            // What they have asked for here is done here first.
            if player.stay.pending > 0 || player.stay.wall.as_ref().is_some_and(|wall| wall.ask_at > self.now)
            {
                continue;
            }
            // A handoff saves the body and the game's state, and not the health.
            if player.stay.saved.as_ref().is_none_or(|saved| saved.health != player.state.health) {
                self.save(hold);
                continue;
            }
            player.stay.is_crossing = true;
            let avatar = Avatar::of(player.state.body, self.place.origin(), player.state.game.clone());
            let (server_id, direction) = (self.identity.server_id, edge.index() as u8);
            let handoff =
                Handoff { server_id, direction, travellers: vec![Traveller { player: hold, avatar }] };
            self.control
                .send("handoff", handoff, patience::ENDLESS, move |it| Reply::HandedOff(hold, edge, it));
        }
    }

    pub(super) fn handed_off(&mut self, hold: Hold, edge: Direction, reply: Replied<Passage>) {
        let Some(player) = self.players.holder_of(hold) else { return };
        player.stay.is_crossing = false;
        let (reason, place) = match reply {
            Ok(Passage::Granted { to, mut tickets }) => {
                self.players.0.remove(&hold.player_id);
                let seat = Join {
                    visit_token: tickets.pop().map(|ticket| ticket.visit_token).unwrap_or_default(),
                    server_host: to.host,
                    server_port: to.port,
                    server_id: to.server_id,
                    zone_id: to.zone_id,
                    url: to.address,
                };
                let event =
                    Event { kind: HsEventKind::Crossed, seat: Some(Box::new(seat)), ..border(hold, edge) };
                return self.events.push_back(event);
            }
            Ok(Passage::Waiting { reason, place, .. }) => (reason, place.unwrap_or(0)),
            Err(refusal) if refusal.code == Code::NotHeld => return self.lose(hold),
            Err(refusal) => {
                self.due.wants_sync = true;
                (refusal, 0)
            }
        };
        let wait = if reason.code == Code::ZoneStarting { RETRY_AFTER } else { RETRY_AFTER * 4 };
        let wall = Wall { edge, code: reason.code, place, ask_at: self.now + wait };
        let told = player.stay.wall.replace(wall).map(|wall| (wall.code, wall.place));
        if told != Some((reason.code, place)) {
            self.events.push_back(Event { number: place, ..border(hold, edge).because(reason) });
        }
    }
}

fn border(hold: Hold, edge: Direction) -> Event {
    Event { direction: edge.index() as u8, ..Event::about(HsEventKind::Border, hold.player_id.0) }
}
