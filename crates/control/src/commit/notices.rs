//! What a commit means for the live store and for other servers.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::ControlEvent;
use hexshard_protocol::{ServerId, WorldId, ZoneId};

use super::draft::Draft;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::registry::starts;
use crate::store::durable::{Party, PlayerRow, ServerRow};
use crate::store::live::Moves;
use crate::system::clock::Time;

#[derive(Default)]
pub(super) struct Notices {
    targets: BTreeMap<ServerId, (ServerRow, Vec<PlayerRow>)>,
    source: Option<(ServerRow, Moves)>,
    must_sync: BTreeSet<ServerId>,
    zones_with_mail: BTreeSet<ZoneId>,
    /// An owned zone whose log has grown, and the one of its servers that knows.
    log_grew: Option<(ZoneId, ServerId)>,
    /// One whose values have changed.
    world: Option<WorldId>,
}

impl Notices {
    pub(super) fn of(draft: &Draft, head_before: u64) -> Self {
        let has_news = draft.zone.world().is_none() && draft.editor.zone().log_head > head_before;
        let log_grew = has_news.then_some((draft.zone, draft.server));
        let mut notices = Self { log_grew, world: draft.game_records.changed_world(), ..Self::default() };
        for (id, server) in draft.servers.changed() {
            if id == draft.server {
                notices.source = Some((server, Moves::default()));
            } else {
                notices.targets.insert(id, (server, Vec::new()));
            }
        }
        for &id in &draft.departed {
            let Some(player) = draft.players.get(id) else { continue };
            notices.source.iter_mut().for_each(|(_, moves)| moves.left.push(id));
            if let Some((target, arrivals)) =
                player.holder.and_then(|holder| notices.targets.get_mut(&holder))
            {
                arrivals.push(player.clone());
                // The notice of this mail went to the server that they have left.
                if draft.mail_counts.get(Party::Player(id)).is_some() {
                    notices.must_sync.insert(target.id);
                }
            }
        }
        for letter in draft.mail.changed().filter_map(|(_, letter)| letter) {
            match letter.to {
                Party::Player(id) => notices.must_sync.extend(draft.players.get(id).and_then(|it| it.holder)),
                Party::Zone(zone) => drop(notices.zones_with_mail.insert(zone)),
            }
        }
        notices
    }

    /// Targets come before the source, so that a player on the way is counted twice rather than not at all.
    pub(super) async fn send(self, cx: &Context) -> ServiceResult<()> {
        let now = Time::now();
        for (server_id, (target, arrivals)) in self.targets {
            let arrived = arrivals.iter().map(|player| player.id).collect();
            cx.live.put_server(&target, &Moves { arrived, left: Vec::new() }, now).await?;
            for PlayerRow { id: player_id, epoch, .. } in arrivals {
                cx.tell(&target, ControlEvent::Arrival { server_id, player_id, epoch }).await?;
            }
        }
        if let Some((source, moves)) = self.source {
            cx.live.put_server(&source, &moves, now).await?;
        }
        for zone in self.zones_with_mail {
            if zone.world().is_some() && cx.live.zone_servers(zone, now).await?.is_empty() {
                starts::again(cx, zone, None).await?;
            }
            cx.nudge_zone(zone).await?;
        }
        if self.world.is_some() {
            let mut hexes = cx.live.zones().await?;
            hexes.retain(|zone| zone.world() == self.world);
            for server in cx.live.servers_in(&hexes, now).await? {
                cx.tell(&server.row, ControlEvent::Changed { server_id: server.row.id }).await?;
            }
        }
        if let Some((zone, writer)) = self.log_grew {
            for instance in cx.live.zone_servers(zone, now).await? {
                if instance.row.id != writer {
                    cx.tell(&instance.row, ControlEvent::Changed { server_id: instance.row.id }).await?;
                }
            }
        }
        for server in self.must_sync {
            cx.nudge(server).await?;
        }
        Ok(())
    }
}
