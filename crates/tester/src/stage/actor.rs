//! One of a test's players: their client, what they are doing, and what they have been told.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_client::{Ending, Event, RequestId};
use hexshard_protocol::{Refusal, ZoneId};
use serde_json::{Value, json};

use super::walking::Walk;
use crate::coverage::{Coverage, Reached};
use crate::failure::{Done, Stop};
use crate::log::Log;

/// Of each sort, the latest this many are kept.
const MAX_HEARD: usize = 10_000;

/// The sorts of thing that a player is told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heard {
    Notice,
    Chat,
    Event,
    Sound,
}

pub(crate) struct Actor {
    name: String,
    /// The latest login's, until it has ended.
    pub(super) client: Option<usize>,
    /// Where their first login goes.
    pub(super) first_zone: Option<ZoneId>,
    /// Why the latest login ended.
    pub(super) ending: Option<Ending>,
    /// The requests that are unanswered, each in words.
    pub(super) asked: BTreeMap<RequestId, String>,
    /// The names of those that are commands or messages.
    pub(super) commands: BTreeMap<RequestId, String>,
    /// The refusals that nobody has read.
    pub(super) refusals: BTreeMap<RequestId, Stop>,
    pub(super) walk: Option<Walk>,
    pub(super) last_walk: Done,
    /// The end of the cooldown of their last swing or shot.
    pub(super) busy_until: Duration,
    heard: BTreeMap<Heard, VecDeque<Value>>,
}

impl Actor {
    pub(super) fn new(name: String, first_zone: Option<ZoneId>) -> Self {
        let (client, ending, asked, commands, refusals, walk, busy_until, heard) = Default::default();
        Self {
            name,
            client,
            first_zone,
            ending,
            asked,
            commands,
            refusals,
            walk,
            last_walk: Ok(()),
            busy_until,
            heard,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_online(&self) -> bool {
        self.client.is_some()
    }

    pub(crate) fn is_walking(&self) -> bool {
        self.walk.is_some()
    }

    pub(crate) fn unanswered(&self) -> usize {
        self.asked.len()
    }

    /// Oldest first.
    pub(crate) fn heard(&self, sort: Heard) -> impl Iterator<Item = &Value> {
        self.heard.get(&sort).into_iter().flatten()
    }

    pub(crate) fn forget_heard(&mut self) {
        self.heard.clear();
    }

    pub(super) fn absence(&self) -> Stop {
        let why = self.ending.as_ref().map_or("they have not logged in".into(), ToString::to_string);
        Stop::Hindered(format!("{} is not online: {why}", self.name))
    }

    fn hear(&mut self, sort: Heard, what: Value) {
        let heard = self.heard.entry(sort).or_default();
        if heard.len() == MAX_HEARD {
            heard.pop_front();
        }
        heard.push_back(what);
    }

    /// Says whether it is the acceptance of a request.
    pub(super) fn take(&mut self, event: Event, log: &mut Log) -> bool {
        let name = &self.name;
        match event {
            Event::Accepted { id } => return self.asked.remove(&id).is_some(),
            Event::Refused { id, refusal } => self.refuse(id, refusal, log),
            Event::Abandoned { id } => {
                self.asked.remove(&id);
            }
            Event::Notice { text, .. } => {
                log.note(format_args!("{name} is told: {text}"));
                self.hear(Heard::Notice, text.into());
            }
            Event::Chat { name: from, text, whisper, channel, .. } => {
                let channel = channel.as_deref().unwrap_or(if whisper { "whisper" } else { "aloud" });
                self.hear(Heard::Chat, json!({ "from": from, "text": text, "channel": channel }));
            }
            Event::Game { json } => self.hear(Heard::Event, serde_json::from_str(&json).unwrap_or_default()),
            Event::Sound { name, .. } => self.hear(Heard::Sound, name.into()),
            Event::Crossed { to, .. } => log.note(format_args!("{name} crosses into hex {},{}", to.q, to.r)),
            Event::Reconnecting(why) => log.note(format_args!("{name} reconnects: {why}")),
            Event::Closed(ending) => {
                log.note(format_args!("{name} is offline: {ending}"));
                (self.client, self.ending, self.walk) = (None, Some(ending), None);
                self.last_walk = Err(self.absence());
            }
            _ => {}
        }
        false
    }

    /// For an event that answers a command.
    pub(super) fn note_command(&mut self, event: &Event, coverage: &mut Coverage) {
        let (id, reached) = match event {
            Event::Accepted { id } => (id, Reached::Yes),
            Event::Refused { id, refusal } => (id, Reached::No(Some(refusal.message.clone()))),
            _ => return,
        };
        if let Some(name) = self.commands.remove(id) {
            coverage.note_command(&name, reached);
        }
    }

    fn refuse(&mut self, id: RequestId, refusal: Refusal, log: &mut Log) {
        let Some(what) = self.asked.remove(&id) else { return };
        log.note(format_args!("{what} is refused: {}", refusal.message));
        if self.refusals.len() == MAX_HEARD {
            self.refusals.pop_first();
        }
        self.refusals.insert(id, Stop::Refused { what, refusal });
    }
}
