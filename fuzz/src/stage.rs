//! A hex with neighbours and one player near its border, under a control that agrees to everything.

use std::time::Duration;

use hexshard_protocol::api::{Committed, Loaded, Outcome, Peer, Synced};
use hexshard_protocol::{Epoch, PlayerId, Rights, ServerId, VisitClaims};
use hexshard_world::{BlockPos, Body};
use hexshard_zone::{Call, CallError, ConnectionId, Event, Output, Reply, Zone, ZoneSettings};
use serde_json::{from_value, json};

/// These three are whom the golden envelopes are for.
const ZONE: &str = "w1_1_0";
const SERVER: ServerId = ServerId(2);
const PLAYER: PlayerId = PlayerId(7);
const CONNECTION: ConnectionId = ConnectionId(1);

pub(crate) struct Stage {
    zone: Zone,
    now: Duration,
}

impl Stage {
    pub(crate) fn new() -> Self {
        let world = json!({
            "id": "w1", "name": "Fuzz", "seed": 0, "hex_radius": 32, "rings": 2, "max_players": 10, "hosting": "nodes",
            "free_travel": true, "terrain": { "generator": "flat", "height": 32 },
        });
        let (zone_id, epoch, now) = (ZONE.parse().unwrap(), Epoch(1), Duration::ZERO);
        let loaded = Loaded {
            zone_id,
            space: hexshard_protocol::api::Space::Hex { world: from_value(world).unwrap() },
            max_players: 10,
            block_limit: 1000,
            block_count: 0,
            log_head: 0,
            chunks: Vec::new(),
            records: Default::default(),
            terms: None,
        };
        let identity = Peer { server_id: SERVER, epoch, zone_id, link_url: String::new() };
        let zone = Zone::new(ZoneSettings::default(), identity, "fuzz".into(), loaded, now).unwrap();
        let (rights, jti) = (Rights { can_build: true, ..Rights::default() }, String::new());
        let claims = VisitClaims {
            sub: PLAYER,
            zone_id,
            aud: SERVER,
            epoch,
            rights,
            jti,
            iat: 0,
            exp: 60,
            crossing: false,
        };
        let mut stage = Self { zone, now };
        let token = String::new();
        stage.handle(Event::Connected {
            connection: CONNECTION,
            claims,
            token,
            session: 77,
            has_datagrams: false,
        });
        stage.ticks(1);
        assert_eq!(stage.zone.player_count(), 1);
        stage
    }

    pub(crate) fn handle(&mut self, event: Event) {
        self.zone.handle(self.now, event);
    }

    pub(crate) fn receive(&mut self, frame: &[u8]) {
        self.zone.receive(self.now, CONNECTION, frame);
    }

    pub(crate) fn ticks(&mut self, count: usize) {
        for _ in 0..count {
            self.now += self.zone.period();
            self.zone.tick(self.now, Duration::ZERO);
            while let Some(output) = self.zone.poll_output() {
                if let Output::Call { id, call } = output {
                    self.handle(Event::Answered { call: id, answer: answer(call) });
                }
            }
        }
    }
}

fn answer(call: Call) -> Result<Reply, CallError> {
    match call {
        Call::Redeem(_) => {
            let body = Body { grounded: true, ..Body::standing_in(BlockPos::new(29, 32, 0)) };
            let player = json!({
                "player_id": PLAYER, "epoch": 31, "name": "Ada", "muted": false, "mail": [],
                "state": { "zone_id": ZONE, "body": body, "health": 100, "group": 0 },
                "rights": { "is_owner": false, "can_build": true, "can_moderate": false },
                "inventory": { "version": 1, "items": { "9": 200 } },
            });
            Ok(Reply::Redeemed(from_value(player).unwrap()))
        }
        Call::Commit(commit) => {
            let applied = Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };
            let outcomes = vec![applied; commit.actions.len()];
            Ok(Reply::Committed(Committed {
                outcomes,
                log: Default::default(),
                inventories: Vec::new(),
                records: None,
            }))
        }
        Call::Sync(_) => Ok(Reply::Synced(Synced::default())),
        _ => Err(CallError::Unknown),
    }
}
