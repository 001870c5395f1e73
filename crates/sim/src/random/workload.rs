//! What the players and the operator of a random run get up to, around one corner of three hexes or in
//! the middle of the owned zone.

use std::time::Duration;

use fastrand::Rng;
use hexshard_model::{OWNED_SPAWN, Order, Venue};
use hexshard_protocol::PlayerId;
use hexshard_protocol::wire::Request;
use hexshard_world::{Block, BlockPos, Controls, Direction, Hex, Position, Yaw};

use crate::haulage::{Haul, Leg, Subject};
use crate::market::Trade;
use crate::sim::Sim;

/// Few kinds, so that bags run empty.
const BLOCKS: [Block; 2] = [Block::BRICK, Block::GRASS];

pub(super) struct Workload {
    pub(super) rng: Rng,
    pub(super) players: Vec<PlayerId>,
    corner: Position,
    /// Makes each line, grant and kick like no other.
    serial: u32,
}

fn name(player: PlayerId) -> String {
    format!("Player {}", player.0)
}

impl Workload {
    pub(super) fn gather(mut rng: Rng, sim: &mut Sim) -> Self {
        // Now and then on the world's rim, where the third hex is missing.
        let hex = if rng.u8(..8) == 0 { Hex::new(1, 0) } else { Hex::default() };
        let (grid, side) = (sim.world().grid(), rng.usize(..6));
        let [a, b] = [side, (side + 1) % 6].map(|side| grid.centre(hex.neighbour(Direction::ALL[side])));
        let centre = grid.centre(hex);
        let corner = Position::new((a.x + b.x + centre.x) / 3, 0, (a.z + b.z + centre.z) / 3);
        let (corner, players) = match sim.venue() {
            Venue::World => (corner, rng.u64(3..=6)),
            // Enough for two instances.
            Venue::OwnedZone => (OWNED_SPAWN.centre(), 2 * u64::from(sim.world().max_players) - rng.u64(..2)),
        };
        let mut workload = Self { rng, players: Vec::new(), corner, serial: 0 };
        for number in 1..=players {
            let cell = workload.cell_near(sim, 8);
            workload.players.push(sim.add_player(&name(PlayerId(number)), cell));
        }
        workload
    }

    /// On the terrain, and inside a zone.
    pub(super) fn cell_near(&mut self, sim: &Sim, metres: i32) -> BlockPos {
        let corner = self.corner.block();
        loop {
            let [x, z] = [corner.x, corner.z].map(|middle| middle + self.rng.i32(-metres..=metres));
            if let Some(cell) = sim.surface(x, z) {
                return cell;
            }
        }
    }

    pub(super) fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn anyone(&mut self) -> PlayerId {
        self.players[self.rng.usize(..self.players.len())]
    }

    pub(super) fn any_hex(&mut self, sim: &Sim) -> Hex {
        self.rng.choice(Hex::spiral(sim.world().rings).collect::<Vec<_>>()).unwrap_or_default()
    }

    /// The player's newest client that is still alive.
    pub(super) fn client_of(sim: &Sim, player: PlayerId) -> Option<usize> {
        sim.clients().iter().rposition(|client| client.player == player && client.is_alive())
    }

    /// Logs in where they left off, or anywhere if they have just found that full.
    pub(super) fn log_in(&mut self, sim: &mut Sim, player: PlayerId) {
        let was_shut_out =
            sim.clients().iter().rfind(|it| it.player == player).is_some_and(|it| it.is_shut_out);
        let hex = was_shut_out.then(|| self.any_hex(sim));
        sim.log_in(player, hex);
    }

    /// One player does one thing.
    pub(super) fn act(&mut self, sim: &mut Sim) {
        let (player, other) = (self.anyone(), self.anyone());
        let Some(client) = Self::client_of(sim, player) else {
            if self.rng.u8(..3) == 0 {
                self.log_in(sim, player);
            }
            return;
        };
        if sim.clients()[client].has_arrived() || self.rng.u8(..25) == 0 {
            self.set_out(sim, client);
        }
        match self.rng.u16(..1000) {
            ..650 => drop(sim.request(client, self.request(sim, other))),
            650..850 => fight(sim, client),
            850..865 => self.band_together(sim, client, other),
            865..905 => drop(sim.order(player, self.order(sim))),
            905..910 => sim.log_out(client),
            910..914 => drop(sim.log_in(player, None)),
            914..917 => drop(sim.log_in(player, Some(self.any_hex(sim)))),
            _ => {}
        }
    }

    /// One player may ask something of the game.
    pub(super) fn haul(&mut self, sim: &mut Sim) {
        let Some(client) = Self::client_of(sim, self.anyone()) else { return };
        let haul = match self.rng.u8(..100) {
            ..4 => {
                let rests = 0..self.rng.u8(..3);
                let onward =
                    rests.map(|_| (Duration::from_millis(self.rng.u64(..6000)), self.any_hex(sim))).collect();
                Haul::Ship { leg: Leg { number: self.serial(), to: self.any_hex(sim), onward }, bricks: 1 }
            }
            4..8 => Haul::Cart,
            8..22 => {
                let to = self.cell_near(sim, 12).centre();
                Haul::Drive { number: self.serial(), to, ride: self.rng.u8(..3) == 0 }
            }
            22 => Haul::Scrap,
            23..26 => {
                sim.request(client, Request::Dismount);
                return;
            }
            26..36 => return self.claim_reward(sim, client),
            _ => return,
        };
        sim.request(client, haul.into());
    }

    /// Up to three players ask something of the owned zone's game at the same moment.
    pub(super) fn trade(&mut self, sim: &mut Sim) {
        for _ in 0..3 {
            if let Some(client) = Self::client_of(sim, self.anyone()) {
                self.trade_as(sim, client);
            }
        }
    }

    fn trade_as(&mut self, sim: &mut Sim, client: usize) {
        let request = match self.rng.u8(..100) {
            ..40 => Trade::Add.into(),
            40..52 => Trade::Buy.into(),
            52..60 => {
                Trade::Alarm { number: self.serial(), after: Duration::from_millis(self.rng.u64(..6000)) }
                    .into()
            }
            60..65 => Haul::Cart.into(),
            65..70 => Haul::Scrap.into(),
            70..74 => {
                Haul::Drive { number: self.serial(), to: self.cell_near(sim, 12).centre(), ride: false }
                    .into()
            }
            74..80 => return self.claim_reward(sim, client),
            80..92 => Trade::Strike.into(),
            _ => return,
        };
        sim.request(client, request);
    }

    /// Changes something, whether or not the store will have it, and in the same frame asks to be paid for it.
    fn claim_reward(&mut self, sim: &mut Sim, client: usize) {
        let (cell, block) = (self.cell_near(sim, 6), BLOCKS[self.rng.usize(..BLOCKS.len())]);
        let (place, remove) = (Request::Place { cell, block }, Request::Remove { cell });
        let (requests, of) = match self.rng.u8(..3) {
            0 => (vec![place], Subject::Cell(cell)),
            1 => (vec![place, remove], Subject::Bag(block.into())),
            _ => (vec![place, remove, Haul::Cart.into()], Subject::Carts),
        };
        for request in requests.into_iter().chain([Haul::Survey { number: self.serial(), of }.into()]) {
            sim.request(client, request);
        }
    }

    fn set_out(&mut self, sim: &mut Sim, client: usize) {
        sim.hold(
            client,
            Controls { run: self.rng.bool(), jump: self.rng.u8(..6) == 0, ..Controls::default() },
        );
        let metres = if self.rng.u8(..12) == 0 { 40 } else { 9 };
        sim.walk(client, self.cell_near(sim, metres).centre());
    }

    fn request(&mut self, sim: &Sim, other: PlayerId) -> Request {
        let (mut cell, block) = (self.cell_near(sim, 2), BLOCKS[self.rng.usize(..BLOCKS.len())]);
        cell.y -= i32::from(self.rng.u8(..4) == 0);
        match self.rng.u8(..20) {
            ..6 => Request::Place { cell, block },
            6..12 => Request::Remove { cell },
            12..16 => Request::Give { to: other.into(), item: block.into(), count: self.rng.u32(1..4) },
            16..19 => Request::Whisper { to: name(other), text: format!("whisper {}", self.serial()) },
            _ => Request::Say { text: format!("line {}", self.serial()) },
        }
    }

    fn band_together(&mut self, sim: &mut Sim, client: usize, other: PlayerId) {
        let (number, goal) = (self.rng.u32(..3), self.cell_near(sim, 9).centre());
        for member in Self::client_of(sim, other).into_iter().chain([client]) {
            sim.request(member, Request::Group { number });
            sim.walk(member, goal);
        }
    }

    fn order(&mut self, sim: &Sim) -> Order {
        match self.rng.u8(..8) {
            ..5 => Order::Grant(Block::GOLD.into(), self.serial()),
            5 => Order::Kick(format!("kick {}", self.serial())),
            _ if sim.venue() == Venue::OwnedZone => Order::Grant(Block::GOLD.into(), self.serial()),
            _ => Order::Teleport(self.cell_near(sim, 12).centre()),
        }
    }
}

/// Turns on whoever is nearest, and strikes.
fn fight(sim: &mut Sim, client: usize) {
    let fighter = &sim.clients()[client];
    let at = fighter.session().body().position;
    let nearest =
        fighter.entities(sim.now()).map(|entity| entity.position).min_by_key(|&to| at.distance_mm(to));
    if let Some(target) = nearest.filter(|&target| at.distance_mm(target) < 4000) {
        let yaw = Yaw::towards((target.x - at.x) as f64, (target.z - at.z) as f64);
        sim.hold(client, Controls { yaw, ..Controls::default() });
        sim.swing(client);
    }
}
