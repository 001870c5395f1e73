//! What a commit means for the live store and for other servers.

use std::collections::BTreeMap;

use hexshard_commit::Departure;
use hexshard_protocol::api::{ControlEvent, Hold};
use hexshard_protocol::{PlayerId, ServerId, ZoneId};

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::registry::starts;
use crate::store::durable::ServerRow;
use crate::store::live::Moves;
use crate::system::clock::Time;

/// The committing server and the targets of its handoffs, with their head counts brought up to date.
pub(super) struct Moved {
    source: ServerRow,
    left: Vec<PlayerId>,
    targets: BTreeMap<ServerId, (ServerRow, Vec<Hold>)>,
}

impl Moved {
    pub(super) fn new(source: ServerRow) -> Self {
        Self { source, left: Vec::new(), targets: BTreeMap::new() }
    }

    pub(super) fn zone(&self) -> ZoneId {
        self.source.zone
    }

    /// `target` is the row of a handoff's target, as it was loaded.
    pub(super) fn add(&mut self, Departure { player_id, to }: Departure, target: Option<&ServerRow>) {
        self.source.let_go();
        self.left.push(player_id);
        if let Some(((id, epoch), target)) = to.zip(target) {
            let (target, arrivals) = self.targets.entry(id).or_insert_with(|| (target.clone(), Vec::new()));
            target.admit();
            arrivals.push(Hold { player_id, epoch });
        }
    }

    pub(super) fn changed_servers(&self) -> Vec<&ServerRow> {
        let source = (!self.left.is_empty()).then_some(&self.source);
        self.targets.values().map(|(target, _)| target).chain(source).collect()
    }
}

/// What the commit has left for control's background duties.
pub(super) struct Duties {
    pub(super) has_lines: bool,
    pub(super) has_events: bool,
}

pub(super) struct Notices {
    moved: Moved,
    must_sync: hexshard_commit::Notices,
    duties: Duties,
}

impl Notices {
    pub(super) fn new(moved: Moved, must_sync: hexshard_commit::Notices, duties: Duties) -> Self {
        Self { moved, must_sync, duties }
    }

    /// Targets come before the source, so that a player on the way is counted twice rather than not at all.
    pub(super) async fn send(self, cx: &Context) -> ServiceResult<()> {
        if self.duties.has_lines {
            cx.chat_lines_added.notify_one();
        }
        if self.duties.has_events {
            cx.webhook_events_added.notify_one();
        }
        let (Moved { source, left, targets }, now) = (self.moved, Time::now());
        for (server_id, (target, arrivals)) in targets {
            let arrived = arrivals.iter().map(|hold| hold.player_id).collect();
            cx.live.put_server(&target, &Moves { arrived, left: Vec::new() }, now).await?;
            for Hold { player_id, epoch } in arrivals {
                cx.tell(&target, ControlEvent::Arrival { server_id, player_id, epoch }).await?;
            }
        }
        if !left.is_empty() {
            cx.live.put_server(&source, &Moves { arrived: Vec::new(), left }, now).await?;
        }
        for zone in self.must_sync.zones_with_mail {
            if zone.world().is_some() && cx.live.zone_servers(zone, now).await?.is_empty() {
                starts::again(cx, zone, None).await?;
            }
            cx.nudge_zone(zone).await?;
        }
        if self.must_sync.whole_world {
            let mut hexes = cx.live.zones().await?;
            hexes.retain(|zone| zone.world() == source.zone.world());
            for server in cx.live.servers_in(&hexes, now).await? {
                cx.tell(&server.row, ControlEvent::Changed { server_id: server.row.id }).await?;
            }
        }
        if self.must_sync.other_instances {
            for instance in cx.live.zone_servers(source.zone, now).await? {
                if instance.row.id != source.id {
                    cx.tell(&instance.row, ControlEvent::Changed { server_id: instance.row.id }).await?;
                }
            }
        }
        for server in self.must_sync.servers {
            cx.nudge(server).await?;
        }
        Ok(())
    }
}
