//! Chat lines, whispers and a game's own events, on their way out. They come back in by the log or by mail.

use std::time::Duration;

use hexshard_protocol::api::{Action, Broadcast, Mail, Message, Operation, Reach, Recipient};
use hexshard_protocol::checks::{BURST_LINES, check_line, check_recipient};
use hexshard_protocol::{Code, GameState, PlayerId, Refusal};

use super::control::{Replied, Reply, patience};
use super::player::Player;
use super::run::{ActionPurpose, Run};

const LINE_CHARS: usize = 500;
const LINES_PER_MINUTE: u32 = 60;
const MAX_QUEUED: usize = 1024;

impl Run {
    fn admit_line(&mut self, speaker: PlayerId, text: &str) -> Result<&mut Player, Refusal> {
        self.check_open()?;
        let (now, player) = (self.age(), self.players.playing(speaker)?);
        check_line(text, player.is_muted(), LINE_CHARS)?;
        if !player.stay.lines.take(now, LINES_PER_MINUTE, Duration::from_secs(60), BURST_LINES) {
            return Err(Refusal::new(
                Code::RateLimited,
                format!("at most {LINES_PER_MINUTE} chat lines a minute"),
            ));
        }
        Ok(player)
    }

    pub(in crate::server) fn say(
        &mut self,
        request: u64,
        speaker: PlayerId,
        to: Reach,
        text: &str,
    ) -> Result<(), Refusal> {
        let message = Message::Chat { player: self.admit_line(speaker, text)?.hold, text: text.into() };
        self.broadcast(request, Some(speaker), to, message)
    }

    pub(in crate::server) fn emit(
        &mut self,
        request: u64,
        to: Reach,
        event: GameState,
    ) -> Result<(), Refusal> {
        self.broadcast(request, None, to, Message::Game(event))
    }

    pub(in crate::server) fn whisper(
        &mut self,
        request: u64,
        from: PlayerId,
        to: &str,
        text: &str,
    ) -> Result<(), Refusal> {
        check_recipient(to)?;
        let mail = Mail::Whisper { from, name: self.admit_line(from, text)?.name.clone(), text: text.into() };
        let operations = vec![Operation::Post { to: Recipient::PlayerNamed(to.into()), mail }];
        let action = Action { operations, ..self.action_of(from, None)? };
        self.queue(action, ActionPurpose::Request(request, None));
        Ok(())
    }

    fn broadcast(
        &mut self,
        request: u64,
        speaker: Option<PlayerId>,
        to: Reach,
        message: Message,
    ) -> Result<(), Refusal> {
        if self.broadcasts.queue.len() == MAX_QUEUED {
            return Err(Refusal::new(
                Code::TooManyPending,
                "too many lines and events are waiting to be sent",
            ));
        }
        self.broadcasts.queue.push((
            request,
            speaker,
            Broadcast { server_id: self.identity.server_id, to, message },
        ));
        Ok(())
    }

    pub(super) fn send_broadcasts(&mut self) {
        let speaking = &mut self.broadcasts.speaking;
        for (request, speaker, broadcast) in
            self.broadcasts.queue.extract_if(.., |next| speaking.insert(next.1))
        {
            self.control.order("broadcast", broadcast, patience::SOME, move |it| {
                Reply::Broadcast(request, speaker, it)
            });
        }
    }

    pub(super) fn broadcast_done(&mut self, request: u64, speaker: Option<PlayerId>, reply: Replied<()>) {
        self.broadcasts.speaking.remove(&speaker);
        self.due.wants_sync = true;
        self.answer(request, reply);
    }
}
