//! Each client's own part of its frame.

use hexshard_protocol::PlayerId;
use hexshard_protocol::wire::{self, Mechanics, Message, ServerMessage, Tick, Welcome, You};
use hexshard_world::{Block, Edges};

use super::{Client, Presence, Sessions};
use crate::context::Context;
use crate::io::Output;
use crate::replication::{Replication, ViewerFrame};
use crate::world::{Player, World};

impl Sessions {
    pub(crate) fn write_frames(
        &mut self,
        cx: &Context,
        replication: &mut Replication,
        tick: Tick,
        node_name: &str,
        open_edges: impl Fn(&Player) -> Edges,
    ) {
        replication.begin_frames(tick, cx.world.entities(), !self.with_datagrams.is_empty());
        for (&player_id, session) in &mut self.sessions {
            let (Presence::Connected(client), Some(player)) =
                (&mut session.presence, cx.world.entities().player(player_id))
            else {
                continue;
            };
            if let Some(nonce) = client.ping.take() {
                ServerMessage::Pong { nonce }.write(&mut client.outbox);
            }
            let own = ViewerFrame {
                connection: client.connection,
                has_datagrams: self.with_datagrams.contains(&client.connection),
                welcome: if client.viewpoint.is_none() {
                    greeting(cx, player, node_name)
                } else {
                    Vec::new()
                },
                you: You {
                    last_input: session.progress.last_input,
                    body: player.body(),
                    open_edges: open_edges(player).0,
                    health: player.health(),
                    warps: player.warps(),
                    ride: player.ride(),
                    driven: cx.world.driven_by(player),
                },
                outbox: &mut client.outbox,
            };
            client.viewpoint = Some(replication.add_frames(&cx.world, player, client.viewpoint, own));
        }
        replication.end_frames();
    }

    /// Sends what waits for the player, which saves a confirmation most of a tick. The edits that it confirms go with
    /// it, and again with the next tick, when their versions show that they are known.
    pub(crate) fn flush(&mut self, cx: &mut Context, replication: &Replication, player_id: PlayerId) {
        if let Some(Client { connection, viewpoint: Some(viewpoint), outbox, .. }) = self.client(player_id)
            && !outbox.is_empty()
        {
            let mut frame = replication.block_updates(*viewpoint);
            frame.append(outbox);
            cx.outbox.push(Output::Send { connection: *connection, frame });
        }
    }
}

fn greeting(cx: &Context, player: &Player, node_name: &str) -> Vec<u8> {
    let mut frame = ServerMessage::Welcome(welcome(cx, player, node_name)).to_frame();
    let mechanics = Mechanics::of(cx.world.manifest());
    if mechanics != Mechanics::default() {
        ServerMessage::Mechanics(Box::new(mechanics)).write(&mut frame);
    }
    if let Some(clock) = clock(&cx.world) {
        clock.write(&mut frame);
    }
    frame
}

/// For a game that has day and night.
pub(crate) fn clock(world: &World) -> Option<ServerMessage<'static>> {
    (world.manifest().presentation.sky.day_length_ms > 0)
        .then(|| ServerMessage::Clock { unix_ms: world.time_ms() })
}

fn welcome(cx: &Context, player: &Player, node_name: &str) -> Box<Welcome> {
    let passable = cx.world.manifest().forms().filter(|(_, form)| !form.is_solid()).map(|(block, _)| block);
    let hex = cx.world.area().as_hex();
    Box::new(Welcome {
        version: wire::VERSION,
        server_id: cx.identity.server_id,
        zone_id: cx.identity.zone_id,
        node: node_name.into(),
        entity: player.id(),
        epoch: player.hold().epoch,
        rights: player.rights(),
        place: hex.map(|area| wire::HexPlace {
            hex: area.hex,
            radius_m: area.grid.radius_m(),
            rings: area.rings,
        }),
        movement: cx.world.movement(),
        passable: [Block::AIR, Block::WATER].into_iter().chain(passable).collect(),
        build_reach_mm: cx.world.reach_mm(),
        max_health: cx.world.manifest().combat.max_health,
    })
}
