//! Chat lines and whispers.

use std::time::Duration;

use hexshard_protocol::api::{Action, Mail, Operation, Recipient, ZoneEvent};
use hexshard_protocol::checks::{BURST_LINES, check_line, check_recipient};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, PlayerId, Refusal};

use crate::game::Cause;
use crate::io::border::Ask;
use crate::state::changes::{Changes, Effect};
use crate::state::commits::Purpose;
use crate::zone::{Zone, storage_away};

impl Zone {
    /// A line is said at once, unless its hook could still be undone.
    pub(super) fn say(&mut self, ask: Ask, again: bool, text: String) {
        match self.judge_line(ask, text) {
            Ok((text, changes)) if changes.is_final() => {
                self.changes_applied(changes);
                self.speak(ask.player_id, &text);
                self.accept_passing(ask);
            }
            Ok((_, changes)) if !self.can_commit() => {
                self.undo(changes);
                self.reply(ask, Some(storage_away()));
            }
            Ok((text, mut changes)) => {
                changes.effects.push(Effect::Say { player_id: ask.player_id, text });
                self.commit_hook(ask, changes);
            }
            Err(refusal) => self.turn_down(ask, again && self.can_commit(), None, refusal),
        }
    }

    /// Gives the line as the rules would have it.
    fn judge_line(&mut self, ask: Ask, text: String) -> Result<(String, Changes), Refusal> {
        self.admit_line(ask.player_id, &text)?;
        let cause = Cause::request("chat", ask.hold());
        let (ruled, changes) =
            self.transact(cause, |rules, scene| rules.chat(scene, ask.player_id.into(), &text))?;
        let max_chars = 2 * self.settings.chat_line_chars;
        let tidy = |ruled: String| ruled.chars().filter(|it| !it.is_control()).take(max_chars).collect();
        Ok((ruled.map_or(text, tidy), changes))
    }

    pub(crate) fn speak(&mut self, player_id: PlayerId, text: &str) {
        let Some(player) = self.players.get(&player_id).filter(|_| !text.is_empty()) else { return };
        let (name, position) = (player.name.clone(), player.state.body.position);
        self.show_to_all(
            position,
            &ServerMessage::Chat { from: player_id.into(), name: &name, text, whisper: false },
        );
        // With the store away, chat goes on within each instance.
        if self.place.as_estate().is_some() && self.can_commit() {
            let event = ZoneEvent::Chat { from: player_id, name, text: text.into() };
            self.commit(vec![Operation::Announce { event }], Purpose::Unawaited);
        }
    }

    /// A whisper goes by mail, which finds its reader on any server, once.
    pub(super) fn whisper(&mut self, ask: Ask, to: String, text: &str) -> Result<(), Refusal> {
        check_recipient(&to)?;
        let mail = Mail::Whisper {
            from: ask.player_id,
            name: self.admit_line(ask.player_id, text)?,
            text: text.into(),
        };
        let action = Action {
            operations: vec![Operation::Post { to: Recipient::PlayerNamed(to), mail }],
            ..Action::default()
        };
        self.commit_request(ask, None, action, Purpose::Request { ask, via: None }, Changes::default());
        Ok(())
    }

    /// Returns the speaker's name.
    fn admit_line(&mut self, player_id: PlayerId, text: &str) -> Result<String, Refusal> {
        let (max_chars, rate) = (self.settings.chat_line_chars, self.settings.chat_lines_per_minute);
        let player =
            self.players.get_mut(&player_id).ok_or_else(|| Refusal::new(Code::NotHeld, "you have left"))?;
        check_line(text, player.muted || player.terms.as_ref().is_some_and(|terms| terms.muted), max_chars)?;
        if !player.requests.chat.take(self.now, rate, Duration::from_secs(60), BURST_LINES) {
            return Err(Refusal::new(Code::RateLimited, format!("at most {rate} chat lines a minute")));
        }
        Ok(player.name.clone())
    }
}
