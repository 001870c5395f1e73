//! One hex in this process, under a virtual clock, with a store that takes every commit at once.

use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use hexshard_protocol::api::{
    Committed, HeldPlayer, Hosting, Loaded, Outcome, Peer, Records, Space, Synced, World,
};
use hexshard_protocol::wire::{ClientMessage, Message};
use hexshard_protocol::{Epoch, PlayerId, Rights, ServerId, VisitClaims, WorldId, ZoneId};
use hexshard_world::{Hex, Terrain};
use hexshard_zone::{Call, ConnectionId, Event, Game, Output, Reply, Zone, ZoneSettings};

const SERVER: ServerId = ServerId(1);
const WATCHER: PlayerId = PlayerId(1);
const CONNECTION: ConnectionId = ConnectionId(1);

pub(crate) struct Host {
    zone: Zone,
    now: Duration,
}

impl Host {
    pub(crate) fn new(terrain: Terrain, game: Game) -> anyhow::Result<Self> {
        let world = World {
            id: WorldId(1),
            name: "Pasture".into(),
            seed: 0,
            hex_radius: 256,
            rings: 0,
            max_players: 1,
            hosting: Hosting::Nodes,
            free_travel: false,
            terrain,
            ..World::default()
        };
        let (zone_id, epoch, now) = (ZoneId::Hex(world.id, Hex::default()), Epoch(1), Duration::ZERO);
        let loaded = Loaded {
            zone_id,
            space: Space::Hex { world },
            max_players: 1,
            block_limit: 0,
            block_count: 0,
            log_head: 0,
            chunks: Vec::new(),
            records: Records::default(),
            terms: None,
        };
        let identity = Peer { server_id: SERVER, epoch, zone_id, link_url: String::new() };
        let mut zone = Zone::new(ZoneSettings::default(), identity, "bench".into(), loaded, now)?;
        zone.handle(now, Event::Game(game));
        let (rights, jti, token) = (Rights::default(), String::new(), String::new());
        let claims = VisitClaims {
            sub: WATCHER,
            zone_id,
            aud: SERVER,
            epoch,
            rights,
            jti,
            iat: 0,
            exp: 60,
            crossing: false,
        };
        zone.handle(
            now,
            Event::Connected { connection: CONNECTION, claims, token, session: 1, has_datagrams: false },
        );
        let mut host = Self { zone, now };
        host.serve()?;
        Ok(host)
    }

    /// Gives the time of the tick, and of the zone's taking in the store's answer to it.
    pub(crate) fn tick(&mut self) -> anyhow::Result<Duration> {
        self.now += self.zone.period();
        self.zone.receive(self.now, CONNECTION, &ClientMessage::Ping { nonce: 0 }.to_frame());
        let started = Instant::now();
        self.zone.tick(self.now, Duration::ZERO);
        self.serve()?;
        let time = started.elapsed();
        ensure!(self.zone.player_count() == 1, "the watcher has left");
        Ok(time)
    }

    fn serve(&mut self) -> anyhow::Result<()> {
        while let Some(output) = self.zone.poll_output() {
            match output {
                Output::Call { id, call } => {
                    self.zone.handle(self.now, Event::Answered { call: id, answer: Ok(reply(call)?) })
                }
                Output::Send { .. } => {}
                other => bail!("the zone gave {other:?}"),
            }
        }
        Ok(())
    }
}

fn reply(call: Call) -> anyhow::Result<Reply> {
    Ok(match call {
        Call::Redeem(_) => Reply::Redeemed(Box::new(HeldPlayer {
            player_id: WATCHER,
            epoch: Epoch(2),
            name: "Watcher".into(),
            rights: Rights::default(),
            muted: false,
            state: None,
            inventory: Default::default(),
            mail: Vec::new(),
            terms: None,
            chat_head: 0,
            blocked: Vec::new(),
        })),
        Call::Sync(_) => Reply::Synced(Synced::default()),
        Call::Commit(commit) => Reply::Committed(Committed {
            outcomes: vec![
                Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };
                commit.actions.len()
            ],
            log: Default::default(),
            inventories: Vec::new(),
            records: None,
        }),
        other => bail!("the zone called {}", other.path()),
    })
}
