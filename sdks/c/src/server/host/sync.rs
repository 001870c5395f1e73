//! Asking control what has changed, and following the zone's log: the only way that its blocks change here.
//! Control's events only bring the next sync forward, so a lost one costs time and nothing else.

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_client::ControlEvents;
use hexshard_protocol::Refusal;
use hexshard_protocol::api::{
    ControlEvent, LoadRequest, Loaded, LogPage, SyncRequest, Synced, Terms, ZoneEvent,
};

use super::control::{RETRY_AFTER, Replied, Reply, patience};
use super::run::Run;
use crate::event::{Event, HsEventKind};

const INTERVAL: Duration = Duration::from_secs(5);
/// A change of rights must hold within two seconds, even if its event is lost.
const OWNED_INTERVAL: Duration = Duration::from_secs(1);

impl Run {
    /// Waits for the next events, on this stream or a new one.
    pub(super) fn listen(&mut self, stream: Option<Box<ControlEvents>>) {
        let (api, server_id) = (self.control.api.clone(), self.identity.server_id);
        self.control.tasks.spawn(async move {
            let heard = async {
                let mut stream = match stream {
                    Some(stream) => stream,
                    None => Box::new(api.events(server_id).await.ok()?),
                };
                Some(Reply::Events(stream.next().await?, Some(stream)))
            };
            if let Some(reply) = heard.await {
                return reply;
            }
            tokio::time::sleep(RETRY_AFTER * 2).await;
            Reply::Events(Vec::new(), None)
        });
    }

    pub(super) fn heard_events(&mut self, events: Vec<ControlEvent>, stream: Option<Box<ControlEvents>>) {
        // These servers do not follow the chat channels.
        self.due.wants_sync |= events.iter().any(|event| !matches!(event, ControlEvent::Chat { .. }));
        if events.contains(&ControlEvent::Drain) {
            self.drain();
        }
        self.listen(stream);
    }

    pub(super) fn send_sync(&mut self) {
        let due = &mut self.due;
        if due.sync.take_if(|at| *at <= self.now || due.wants_sync).is_some() {
            due.wants_sync = false;
            let request = SyncRequest {
                server_id: self.identity.server_id,
                held: self.players.0.values().map(|player| player.hold.epoch).collect(),
                log_after: self.log_head,
                terms_after: self.place.terms_version,
                world_after: None,
                records_after: None,
                chat_after: None,
            };
            self.control.send("sync", request, patience::SOME, Reply::Synced);
        }
    }

    pub(super) fn synced(&mut self, reply: Replied<Box<Synced>>) {
        self.due.sync = Some(self.now + if self.place.world().is_some() { INTERVAL } else { OWNED_INTERVAL });
        let Ok(Synced { lost, mail, log, terms, .. }) = reply.map(|synced| *synced) else { return };
        self.follow_log(log);
        self.players
            .holds_where(|player| lost.contains(&player.hold.epoch))
            .into_iter()
            .for_each(|it| self.lose(it));
        terms.into_iter().for_each(|terms| self.apply_terms(terms));
        mail.into_iter().for_each(|letter| self.take(letter));
    }

    fn apply_terms(&mut self, Terms { version, settings, sub_zones, players, .. }: Terms) {
        self.place.set_settings(settings);
        self.place.sub_zones = sub_zones;
        for terms in players {
            let id = terms.player_id;
            let Some(player) =
                self.players.0.get_mut(&id).filter(|it| it.stay.terms.as_ref() != Some(&terms))
            else {
                continue;
            };
            terms.expelled.iter().for_each(|why| player.dismiss(why.clone()));
            (player.rights, player.stay.terms) = (terms.rights, Some(terms));
            self.tell(HsEventKind::PlayerChanged, id);
        }
        // Someone may have come in after control read them.
        let is_whole = self.players.0.values().all(|player| player.stay.terms.is_some());
        self.place.terms_version = if is_whole { version } else { 0 };
    }

    pub(super) fn follow_log(&mut self, log: LogPage) {
        let (mut changed, mut needs_load) = (BTreeSet::new(), log.truncated);
        if self.is_reloading {
            return;
        }
        // Commits and syncs both bring entries, so some may be known.
        for entry in log.entries {
            if entry.number != self.log_head + 1 {
                continue;
            }
            if entry.bulk {
                needs_load = true;
                break;
            }
            self.log_head = entry.number;
            for edit in entry.edits {
                self.blocks.apply(edit);
                changed.insert(edit.cell.chunk());
                let (who, number) = (entry.player_id.map_or(0, |player| player.0), edit.block.0.into());
                self.events.push_back(Event { who, number, ..Event::at(HsEventKind::Edited, edit.cell) });
            }
            self.events.extend(entry.events.into_iter().filter_map(|event| match event {
                ZoneEvent::Chat { from, name, text } => {
                    Some(Event { name, text, ..Event::about(HsEventKind::Chat, from.0) })
                }
                ZoneEvent::Game(game) => {
                    Some(Event { text: game.0.to_string(), ..Event::of(HsEventKind::Game) })
                }
                ZoneEvent::Notice(_) => None,
            }));
        }
        self.events.extend(changed.into_iter().map(|at| Event::at(HsEventKind::ChunkChanged, at)));
        if needs_load {
            self.is_reloading = true;
            let request = LoadRequest { server_id: self.identity.server_id };
            self.control.send("load", request, patience::ENDLESS, Reply::Reloaded);
        } else {
            self.due.wants_sync |= log.head > self.log_head;
        }
    }

    /// Takes in what an import or an eviction has rewritten.
    pub(super) fn reloaded(&mut self, reply: Replied<Box<Loaded>>) -> Result<(), Refusal> {
        let loaded = *reply?;
        (self.is_reloading, self.log_head, self.due.wants_sync) = (false, loaded.log_head, true);
        let changed = self.blocks.load(loaded)?;
        self.events.extend(changed.into_iter().map(|at| Event::at(HsEventKind::ChunkChanged, at)));
        Ok(())
    }
}
