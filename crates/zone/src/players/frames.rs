//! Each client's own part of its frame.

use hexshard_protocol::PlayerId;
use hexshard_protocol::checks::REACH_MM;
use hexshard_protocol::wire::{self, Message, ServerMessage, Welcome, You};
use hexshard_world::{Block, BlockKind};

use crate::io::Output;
use crate::replication::{Cell, Own, View, Viewer};
use crate::state::player::{Client, Player, Presence};
use crate::zone::Zone;

impl Zone {
    pub(crate) fn write_frames(&mut self) {
        let tick = self.pace.tick();
        self.replication.begin_frames(tick, &self.entities, !self.with_datagrams.is_empty());
        for player in self.players.values_mut() {
            let you = You {
                last_input: player.progress.last_input,
                body: player.state.body,
                open_edges: player.open_edges().0,
                health: player.state.health,
                warps: player.progress.warps,
                ride: player.state.character.ride,
            };
            let Presence::Connected(client) = &mut player.presence else { continue };
            let welcome = client.view.is_none().then(|| Welcome {
                version: wire::VERSION,
                server_id: self.identity.server_id,
                zone_id: self.identity.zone_id,
                node: self.node_name.clone(),
                entity: player.hold.player_id.into(),
                epoch: player.hold.epoch,
                rights: player.rights,
                place: self.place.as_hex().map(|place| wire::HexPlace {
                    hex: place.hex,
                    radius_m: place.grid.radius_m(),
                    rings: place.rings,
                }),
                movement: self.place.movement(),
                passable: passable_blocks(),
                build_reach_mm: REACH_MM as u32,
                max_health: self.play.manifest.combat.max_health,
            });
            // A view moves only with the keys, when the pages change too.
            let now = client.view.filter(|_| !tick.is_key).unwrap_or_else(|| Cell::at(you.body.position));
            let before = client.view.replace(now);
            client.takes_datagrams |=
                tick.is_key && before.is_some() && self.with_datagrams.contains(&client.connection);
            let view = View { before, now, takes_datagrams: client.takes_datagrams };
            let viewer = Viewer { player_id: player.hold.player_id, faction: player.state.character.faction };
            if std::mem::replace(&mut client.faction, viewer.faction) != viewer.faction {
                self.replication.retell_secrets(viewer, now, &self.entities, &mut client.outbox);
            }
            if let Some(nonce) = client.ping.take() {
                ServerMessage::Pong { nonce }.write(&mut client.outbox);
            }
            let own = Own { welcome: welcome.map(Box::new), you, outbox: &mut client.outbox };
            self.replication.add_frames(
                client.connection,
                (viewer, view),
                (&self.entities, &self.blocks),
                own,
            );
        }
        self.replication.end_frames();
    }

    /// Sends what waits for the player, which saves a confirmation most of a tick. The edits that it confirms go with
    /// it, and again with the next tick, when their versions show that they are known.
    pub(crate) fn answer_at_once(&mut self, player_id: PlayerId) {
        let client = self.players.get_mut(&player_id).and_then(Player::client);
        if let Some(Client { connection, view: Some(cell), outbox, .. }) = client {
            let mut frame = self.replication.news_of_blocks(*cell);
            frame.append(outbox);
            self.outputs.push_back(Output::Send { connection: *connection, frame });
        }
    }
}

fn passable_blocks() -> Vec<Block> {
    let kinds = BlockKind::ALL.iter().map(|kind| kind.block);
    std::iter::once(Block::AIR).chain(kinds).filter(|block| !block.is_solid()).collect()
}
