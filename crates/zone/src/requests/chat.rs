//! Chat lines and whispers.

use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Mail, Operation, Recipient, ZoneEvent};
use hexshard_protocol::checks::{BURST_LINES, check_line, check_recipient};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, PlayerId, Refusal};

use crate::game::Cause;
use crate::io::border::Ask;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::zone::Zone;

impl Zone {
    pub(super) fn say(&mut self, hold: Hold, text: String) -> Result<(), Refusal> {
        let player_id = hold.player_id;
        let name = self.admit_line(player_id, &text)?;
        let text = &match self
            .run_hook(Cause::request("chat", hold), |rules, scene| rules.chat(scene, player_id.into(), &text))
        {
            Ok(Some(ruled)) => {
                ruled.chars().filter(|it| !it.is_control()).take(2 * self.settings.chat_line_chars).collect()
            }
            // A hook that fails silences nobody.
            Err(refusal) if refusal.code != Code::ScriptFailed => return Err(refusal),
            _ => text,
        };
        if text.is_empty() {
            return Ok(());
        }
        let position = self.players[&player_id].state.body.position;
        self.show_to_all(
            position,
            &ServerMessage::Chat { from: player_id.into(), name: &name, text, whisper: false },
        );
        // With the store away, chat goes on within each instance.
        if self.place.as_estate().is_some() && self.can_commit() {
            let event = ZoneEvent::Chat { from: player_id, name, text: text.into() };
            self.commit(vec![Operation::Announce { event }], Purpose::Unawaited);
        }
        Ok(())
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
        self.commit_request(
            ask,
            None,
            action,
            Purpose::Request { ask, via: None, cell: None },
            Changes::default(),
        );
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
