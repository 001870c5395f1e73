//! Lines said aloud, lines said in channels, and whispers.

use std::time::Duration;

use hexshard_protocol::api::{Channel, ChatLine, Mail, Operation, Recipient, ZoneEvent};
use hexshard_protocol::checks::{BURST_LINES, check_line, check_recipient};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, PlayerId, Refusal};

use super::{Handled, Incoming, RequestHandler, commit_own};
use crate::context::Context;
use crate::origin::Origin;
use crate::outbox::Reach;
use crate::world::{Effect, Transaction, storage_away};

pub(crate) fn speak(cx: &mut Context, player_id: PlayerId, text: String) {
    let Some(player) = cx.world.entities().player(player_id).filter(|_| !text.is_empty()) else { return };
    let line = ServerMessage::Chat {
        from: player.id(),
        name: player.name(),
        text: &text,
        whisper: false,
        channel: "",
    };
    cx.outbox.broadcast(Reach::ZoneAndInSightOf(player.body().position), &line);
    // With the store away, chat goes on within each instance.
    if cx.world.area().is_owned() && cx.can_commit() {
        let event = ZoneEvent::Chat { from: player_id, name: player.name().into(), text };
        let mut tx = cx.world.begin();
        tx.operate(Operation::Announce { event });
        tx.commit(Origin::Unawaited);
    }
}

/// The line, or what the rules have put in its place, cut to fit.
fn as_ruled(text: &str, ruled: Option<String>, max_chars: usize) -> String {
    match ruled {
        Some(ruled) => ruled.chars().filter(|it| !it.is_control()).take(max_chars).collect(),
        None => text.into(),
    }
}

/// Control alone knows who is in a chat group.
fn find_channel(tx: &Transaction<'_>, speaker: PlayerId, name: &str) -> Result<Channel, Refusal> {
    let refusal = |message: &str| Refusal::new(Code::BadRequest, message);
    match name {
        "world" | "faction" if tx.area().is_owned() => {
            Err(refusal("an owned zone is in no world, so it has no world or faction channel"))
        }
        "world" => Ok(Channel::World),
        "faction" => {
            let faction = tx.view(speaker.into()).and_then(|speaker| speaker.faction);
            faction.map(Channel::Faction).ok_or_else(|| refusal("you are in no faction"))
        }
        id => id
            .parse()
            .map(Channel::Group)
            .map_err(|_| refusal("a channel is world, faction, or the id of a chat group")),
    }
}

impl RequestHandler<'_> {
    /// A line is said at once, unless its hook could still be undone.
    pub(super) fn say(&mut self, incoming: &Incoming, text: &str) -> Result<Handled, Refusal> {
        self.admit_line(incoming, text)?;
        let (speaker, can_commit) = (incoming.id.hold(), self.cx.can_commit());
        let (mut tx, player_id) = (self.cx.world.begin(), speaker.player_id);
        let ruled = self.cx.scripts.run_for_request(&mut tx, "chat", speaker, |rules, scene| {
            rules.chat(scene, player_id.into(), text)
        })?;
        let text = as_ruled(text, ruled, 2 * self.cx.settings.chat_line_chars);
        if tx.is_final() {
            tx.commit_if_needed(Origin::Unawaited);
            speak(self.cx, player_id, text);
            Ok(Handled::Done)
        } else if can_commit {
            tx.cause(Effect::Say { player_id, text });
            Ok(commit_own(tx, self.links, incoming.id))
        } else {
            Err(storage_away())
        }
    }

    /// The line commits with what its hook has changed. The speaker hears it from control, as everyone does.
    pub(super) fn speak_in(
        &mut self,
        incoming: &Incoming,
        channel: &str,
        text: &str,
    ) -> Result<Handled, Refusal> {
        self.admit_line(incoming, text)?;
        let speaker = incoming.id.hold();
        let (mut tx, player_id) = (self.cx.world.begin(), speaker.player_id);
        let channel = find_channel(&tx, player_id, channel)?;
        let ruled = self.cx.scripts.run_for_request(&mut tx, "chat", speaker, |rules, scene| {
            rules.channel_chat(scene, player_id.into(), text, channel)
        })?;
        let text = as_ruled(text, ruled, ChatLine::MAX_CHARS);
        if !text.trim().is_empty() {
            tx.operate(Operation::Speak { channel, from: Some(player_id), text });
        }
        Ok(commit_own(tx, self.links, incoming.id))
    }

    /// A whisper goes by mail, which finds its reader on any server, once.
    pub(super) fn whisper(&mut self, incoming: &Incoming, to: &str, text: &str) -> Result<Handled, Refusal> {
        check_recipient(to)?;
        let mail = Mail::Whisper {
            from: incoming.id.player_id,
            name: self.admit_line(incoming, text)?,
            text: text.into(),
        };
        let mut tx = self.cx.world.begin();
        tx.operate(Operation::Post { to: Recipient::PlayerNamed(to.into()), mail });
        Ok(commit_own(tx, self.links, incoming.id))
    }

    /// Returns the speaker's name.
    fn admit_line(&mut self, incoming: &Incoming, text: &str) -> Result<String, Refusal> {
        let (hold, rate) = (incoming.id.hold(), self.cx.settings.chat_lines_per_minute);
        let player = self
            .cx
            .world
            .entities()
            .held(hold)
            .ok_or_else(|| Refusal::new(Code::NotHeld, "you have left"))?;
        check_line(text, player.is_muted(), self.cx.settings.chat_line_chars)?;
        let allowance = &mut self.requests.of(hold).chat_rate;
        if !incoming.is_rerun && !allowance.take(self.cx.now, rate, Duration::from_secs(60), BURST_LINES) {
            return Err(Refusal::new(Code::RateLimited, format!("at most {rate} chat lines a minute")));
        }
        Ok(player.name().into())
    }
}
