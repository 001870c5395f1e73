//! Following the zone's log. It is the only way that the zone's own blocks change, so whatever a player
//! sees or stands on is durable, and all instances of a zone agree.

use std::time::Duration;

use hexshard_protocol::api::{LoadRequest, Loaded, LogPage, StoredChunk, ZoneEvent};
use hexshard_protocol::wire::ServerMessage;
use hexshard_world::Chunk;

use crate::context::Context;
use crate::io::Call;
use crate::outbox::{PendingCall, Reach};
use crate::retry::{Attempt, RETRY_AFTER};
use crate::world::Part;

pub(crate) struct LogFollower {
    /// The last entry followed, and the last that a load included, whose edits need no following.
    head: u64,
    loaded_head: u64,
    load: Attempt,
}

fn show(cx: &mut Context, event: &ZoneEvent) {
    let message = match event {
        ZoneEvent::Chat { from, name, text } => {
            ServerMessage::Chat { from: (*from).into(), name, text, whisper: false, channel: "" }
        }
        ZoneEvent::Game(body) => ServerMessage::GameEvent { json: &body.0.to_string() },
        ZoneEvent::Notice(text) => ServerMessage::notice(text),
    };
    cx.outbox.broadcast(Reach::Zone, &message);
}

impl LogFollower {
    pub(crate) fn new(head: u64) -> Self {
        Self { head, loaded_head: head, load: Attempt::DueAt(Duration::ZERO) }
    }

    pub(crate) fn head(&self) -> u64 {
        self.head
    }

    pub(crate) fn follow(&mut self, cx: &mut Context, log: LogPage) {
        if self.load == Attempt::UnderWay {
            return;
        }
        if log.truncated && self.head < self.loaded_head {
            // The blocks are in hand, and what was said meanwhile is gone.
            self.head = self.loaded_head;
            return cx.sync_soon();
        }
        let (mut needs_load, mut edits) = (log.truncated, Vec::new());
        // Commits and syncs both bring entries, so some may be known.
        for entry in log.entries {
            if entry.number != self.head + 1 {
                continue;
            }
            if entry.number > self.loaded_head {
                if entry.bulk {
                    needs_load = true;
                    break;
                }
                edits.extend(entry.edits);
            }
            self.head = entry.number;
            // This server has shown its own already.
            if entry.server_id != Some(cx.identity.server_id) {
                for event in &entry.events {
                    show(cx, event);
                }
            }
        }
        cx.world.apply_own_edits(edits);
        if needs_load {
            self.reload(cx);
        } else if log.head > self.head {
            cx.sync_soon();
        }
    }

    pub(crate) fn reload(&mut self, cx: &mut Context) {
        if self.load.begin_if_due(cx.now) {
            cx.call(PendingCall::Load, Call::Load(LoadRequest { server_id: cx.identity.server_id }));
        }
    }

    /// Takes in the chunks that a bulk change has rewritten. After a failure the log leads here again.
    pub(crate) fn reloaded(&mut self, cx: &mut Context, reply: Option<&Loaded>) {
        self.load = Attempt::DueAt(if reply.is_some() { cx.now } else { cx.now + RETRY_AFTER });
        let Some(loaded) = reply else {
            cx.sync_at = cx.now + RETRY_AFTER;
            return;
        };
        let hex = cx.identity.zone_id.part();
        for &StoredChunk { position: chunk, version, ref edits } in &loaded.chunks {
            if version != cx.world.blocks().version(chunk, hex) {
                // The next server's start reports the damage.
                let Ok(edits) = Chunk::decode(edits) else { return cx.lifecycle.drain() };
                cx.world.replace_part(chunk, hex, Part { version, edits: Some(edits) });
            }
        }
        cx.world.reloaded(loaded);
        self.loaded_head = loaded.log_head;
        cx.sync_soon();
    }
}
