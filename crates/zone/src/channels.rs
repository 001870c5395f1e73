//! The lines of chat channels, from control's syncs to each player's frames: once, and in order.
//!
//! Control numbers every line. A player's cursor says how far they have been sent, and goes with them to their next
//! server, so it stands still from the moment that their leaving is being committed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::api::{Channel, ChatLine, ChatPage, Hold};
use hexshard_protocol::wire::{Message, ServerMessage};

use crate::context::Context;
use crate::sessions::Sessions;
use crate::world::Player;

/// However busy the channels are, they cost a zone no more than one sync in this time.
const SYNC_INTERVAL: Duration = Duration::from_millis(200);
/// A player is sent no more lines in a tick once they have had this much, so that a flood cannot fill their socket.
const BYTES_PER_TICK: usize = 8 << 10;
/// For one player, whose client may be away. Past it the oldest are dropped.
const MAX_WAITING: usize = 4096;

#[derive(Default)]
pub(crate) struct Channels {
    /// The players who were here when the latest sync was sent. Its reply is complete for them alone.
    listeners: BTreeMap<Hold, Listener>,
    /// The newest line that control has told of.
    head: u64,
    is_behind: bool,
    next_sync_at: Duration,
    has_lines_to_send: bool,
}

struct Listener {
    /// Every line up to this number has been sent, is waiting, or is not for them.
    fetched: u64,
    /// Each with its number.
    waiting: VecDeque<(u64, Arc<[u8]>)>,
}

fn channel_name(channel: Channel) -> String {
    match channel {
        Channel::World => "world".into(),
        Channel::Faction(_) => "faction".into(),
        Channel::Group(id) => id.to_string(),
    }
}

fn encode(ChatLine { channel, from, name, text, .. }: &ChatLine) -> Arc<[u8]> {
    let channel = &channel_name(*channel);
    let message = match *from {
        Some(from) => ServerMessage::Chat { from: from.into(), name, text, whisper: false, channel },
        None => ServerMessage::Notice { text, channel },
    };
    message.to_frame().into()
}

impl Channels {
    /// Control has said that there are new lines.
    pub(crate) fn note_new_lines(&mut self) {
        self.is_behind = true;
    }

    /// A sync that was sent before the player came may have brought lines that they have yet to hear.
    pub(crate) fn note_player(&mut self, player: &Player) {
        let listener = self.listeners.get(&player.hold());
        self.is_behind |= listener.map_or(player.hearing().cursor, |it| it.fetched) < self.head;
    }

    pub(crate) fn needs_sync(&self, cx: &Context) -> bool {
        self.is_behind && self.next_sync_at <= cx.now && cx.world.entities().player_count() > 0
    }

    /// Gives the `chat_after` of a sync that is about to be sent.
    pub(crate) fn begin_sync(&mut self, cx: &Context) -> Option<u64> {
        let entities = cx.world.entities();
        self.listeners.retain(|&hold, _| entities.held(hold).is_some());
        for player in entities.players() {
            let new = || Listener { fetched: player.hearing().cursor, waiting: VecDeque::new() };
            self.listeners.entry(player.hold()).or_insert_with(new);
        }
        let after = self.listeners.values().map(|listener| listener.fetched).min()?;
        (self.is_behind, self.next_sync_at) = (false, cx.now + SYNC_INTERVAL);
        Some(after)
    }

    pub(crate) fn receive(&mut self, cx: &Context, ChatPage { lines, through, head }: ChatPage) {
        let (entities, frames) = (cx.world.entities(), Vec::from_iter(lines.iter().map(encode)));
        for (&hold, listener) in self.listeners.iter_mut().filter(|(_, listener)| listener.fetched < through)
        {
            // Once the store has handed a player off, a page leaves out the lines of their chat groups.
            let Some(player) = entities.held(hold).filter(|player| player.is_staying()) else { continue };
            for (line, frame) in lines.iter().zip(&frames) {
                if line.number > listener.fetched && player.may_hear(line) {
                    listener.waiting.push_back((line.number, frame.clone()));
                }
            }
            listener.waiting.drain(..listener.waiting.len().saturating_sub(MAX_WAITING));
            listener.fetched = through;
            self.has_lines_to_send = true;
        }
        self.head = head;
        if through < head {
            self.next_sync_at = cx.now;
        }
        for player in entities.players() {
            self.note_player(player);
        }
    }

    /// Comes right before a tick's frames are written, so that what counts as sent has left with them.
    pub(crate) fn send(&mut self, cx: &mut Context, sessions: &mut Sessions) {
        // A drain saves the cursors as they stand.
        if !cx.is_running() || !std::mem::take(&mut self.has_lines_to_send) {
            return;
        }
        for (&hold, Listener { fetched, waiting }) in &mut self.listeners {
            let Some(is_staying) = cx.world.entities().held(hold).map(Player::is_staying) else { continue };
            if is_staying && sessions.is_connected(hold.player_id) {
                let mut bytes = 0;
                while bytes < BYTES_PER_TICK
                    && let Some((_, frame)) = waiting.pop_front()
                {
                    sessions.send_frame(hold.player_id, &frame);
                    bytes += frame.len();
                }
            }
            cx.world.set_chat_cursor(hold.player_id, waiting.front().map_or(*fetched, |&(next, _)| next - 1));
            self.has_lines_to_send |= !waiting.is_empty();
        }
    }
}
