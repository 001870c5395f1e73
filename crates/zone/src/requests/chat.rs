//! Chat lines and whispers.

use std::time::Duration;

use hexshard_protocol::api::{Mail, Operation, Recipient, ZoneEvent};
use hexshard_protocol::checks::{BURST_LINES, check_line, check_recipient};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, PlayerId, Refusal};

use super::{Handled, Incoming, RequestHandler, commit_own};
use crate::context::Context;
use crate::origin::Origin;
use crate::outbox::Reach;
use crate::world::{Effect, storage_away};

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

impl RequestHandler<'_> {
    /// A line is said at once, unless its hook could still be undone.
    pub(super) fn say(&mut self, incoming: &Incoming, text: &str) -> Result<Handled, Refusal> {
        self.admit_line(incoming, text)?;
        let (speaker, can_commit) = (incoming.id.hold(), self.cx.can_commit());
        let (mut tx, player_id) = (self.cx.world.begin(), speaker.player_id);
        let ruled = self.cx.scripts.run_for_request(&mut tx, "chat", speaker, |rules, scene| {
            rules.chat(scene, player_id.into(), text)
        })?;
        let text = match ruled {
            Some(ruled) => ruled
                .chars()
                .filter(|it| !it.is_control())
                .take(2 * self.cx.settings.chat_line_chars)
                .collect(),
            None => text.into(),
        };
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
