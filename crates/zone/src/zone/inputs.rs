//! Routing what the host hands in: clients' frames, control's replies and events, and neighbours' messages.

use std::time::Duration;

use hexshard_protocol::api::{ControlEvent, Mail, Recipient, Synced};
use hexshard_protocol::wire::{ClientMessage, ServerMessage, read_frame};
use hexshard_protocol::{Code, Inventory, Refusal};
use hexshard_world::Direction;

use super::Zone;
use crate::grid::GridCell;
use crate::io::border::BorderMessage;
use crate::io::{CallError, ConnectionId, Event, Output, Reply, StopReason};
use crate::outbox::PendingCall;
use crate::replication::Audience;
use crate::rules::Entrance;
use crate::store::Syncs;
use crate::{borders, mail};

impl Zone {
    /// Takes an event at any time. Drain [`Self::poll_output`] afterwards.
    pub fn handle(&mut self, now: Duration, event: Event) {
        self.set_time(now);
        let (is_stopped, cx) = (self.is_stopped(), &mut self.cx);
        match event {
            Event::Connected { connection, claims, token, session, has_datagrams } => {
                if has_datagrams {
                    self.sessions.enable_datagrams(connection);
                }
                self.sessions.greet(cx, connection, claims, token, session);
            }
            _ if is_stopped => {}
            Event::Disconnected { connection } => {
                self.sessions.forget_connection(connection, cx.now);
            }
            Event::Answered { call, answer } => {
                if let Some(pending) = cx.outbox.end_call(call) {
                    self.take_reply(pending, answer);
                }
            }
            Event::Control(ControlEvent::Gone { .. }) => self.stop(StopReason::Fenced),
            Event::Control(ControlEvent::Arrival { .. }) => cx.sync_within(Syncs::ARRIVAL_GRACE),
            Event::Control(ControlEvent::Ready | ControlEvent::Changed { .. }) => cx.sync_soon(),
            Event::Control(ControlEvent::Chat { .. }) => self.channels.note_new_lines(),
            Event::Control(_) => {}
            Event::Lease { held } => {
                if cx.lifecycle.has_lease() && !held {
                    self.sessions.send_to_each(&ServerMessage::Doubt);
                }
                cx.lifecycle.set_lease(held);
            }
            Event::Border(envelope) => {
                if let Some((edge, message)) = self.links.receive(cx, envelope) {
                    self.take_border_message(edge, message);
                }
            }
            Event::Game(game) => self.install_game(game),
            Event::Drain => cx.lifecycle.drain(),
        }
        self.dispatch();
    }

    /// Takes a frame or datagram that a client sent after its `Hello`.
    pub fn receive(&mut self, now: Duration, connection: ConnectionId, frame: &[u8]) {
        self.set_time(now);
        for message in read_frame::<ClientMessage>(frame) {
            if !self.sessions.is_open(connection) {
                break;
            }
            match message {
                Ok(ClientMessage::StopDigging) => {
                    if let Some(player_id) = self.sessions.player_on(connection) {
                        self.requests().stop_digging(player_id);
                    }
                }
                Ok(message) => {
                    if let Some(request) = self.sessions.receive(&mut self.cx, connection, message) {
                        self.requests().receive(request);
                    }
                }
                Err(error) => {
                    self.sessions.close(
                        &mut self.cx,
                        connection,
                        Refusal::new(Code::BadMessage, error.to_string()),
                    );
                }
            }
        }
        self.dispatch();
    }

    pub(super) fn end_overdue_calls(&mut self) {
        while let Some(pending) = self.cx.outbox.end_overdue_call(self.cx.now) {
            self.take_reply(pending, Err(CallError::Unknown));
        }
    }

    fn take_reply(&mut self, pending: PendingCall, reply: Result<Reply, CallError>) {
        let is_gone = matches!(&reply, Err(CallError::Refused(refusal)) if refusal.code == Code::ServerGone);
        let cx = &mut self.cx;
        match (pending, reply) {
            (PendingCall::Deregister, reply) => {
                // After a deregistration whose reply was lost, its retry hears that the server is gone.
                if let Some(reason) =
                    cx.lifecycle.deregistered(cx.now, &if is_gone { Ok(Reply::Done) } else { reply })
                {
                    self.stop(reason);
                }
            }
            _ if is_gone => self.stop(StopReason::Fenced),
            (PendingCall::Redeem(connection), Ok(Reply::Redeemed(held))) => {
                if self.roster.adopt(cx, &mut self.sessions, &mut self.mailboxes, *held, Entrance::Login) {
                    self.sessions.log_in(cx, connection);
                } else {
                    let moved_on =
                        CallError::Refused(Refusal::new(Code::Moved, "you have moved on: join again"));
                    self.sessions.login_failed(cx, connection, moved_on);
                }
            }
            (PendingCall::Redeem(connection), reply) => {
                self.sessions.login_failed(cx, connection, reply.err().unwrap_or(CallError::Unknown));
            }
            (PendingCall::Commit, reply) => self.take_commit_reply(reply),
            (PendingCall::Sync, Ok(Reply::Synced(synced))) => self.take_sync(synced),
            (PendingCall::Sync, _) => self.syncs.ended(cx, None),
            (PendingCall::Load, Ok(Reply::Loaded(loaded))) => {
                self.log.reloaded(cx, Some(&loaded));
                for edge in Direction::ALL {
                    self.links.start_stream(cx, edge);
                }
            }
            (PendingCall::Load, _) => self.log.reloaded(cx, None),
            (PendingCall::Wake(edge), Ok(Reply::Woken(woken))) => self.links.woken(cx, edge, Some(woken)),
            (PendingCall::Wake(edge), _) => self.links.woken(cx, edge, None),
            (PendingCall::Reserve(edge, party), reply) => {
                self.approaches.reserved(cx, &self.links, edge, party, reply)
            }
            // A seat that is not given back lapses by itself.
            (PendingCall::Unreserve, _) => {}
        }
    }

    fn take_sync(&mut self, mut synced: Synced) {
        self.syncs.defer_arrivals(&mut self.cx, &mut synced);
        self.syncs.ended(&mut self.cx, Some(&synced));
        let Synced { arrived, lost, mail, log, terms, world, records, chat, .. } = synced;
        self.log.follow(&mut self.cx, log);
        if let Some(records) = records {
            let stale = self.cx.world.receive_records(records);
            self.take_outcomes(stale, &[]);
        }
        let cx = &mut self.cx;
        mail::receive_world_values(cx, world);
        // For a player whose leaving is being committed, that commit's outcome says what became of them.
        for hold in cx.world.entities().players_where(|it| it.is_staying() && lost.contains(&it.hold().epoch))
        {
            self.roster.lose(cx, &mut self.sessions, hold);
        }
        for held in arrived {
            let player_id = held.player_id;
            if self.roster.adopt(cx, &mut self.sessions, &mut self.mailboxes, held, Entrance::Crossing) {
                self.sessions.promote_standby(cx, player_id);
            }
        }
        if let Some(terms) = terms {
            cx.world.apply_terms(terms);
        }
        if cx.world.area().is_owned() {
            self.game_mail.retain(&mail);
        }
        for letter in mail {
            match letter.to {
                Recipient::Player(player_id) if let Some(player) = cx.world.entities().player(player_id) => {
                    let hold = player.hold();
                    // It holds from now, for this sync's lines too, and not only once the letter is taken.
                    if let Mail::Blocks { blocked } = &letter.mail {
                        cx.world.set_blocked(player_id, blocked);
                    }
                    self.mailboxes.add(hold, letter);
                }
                Recipient::Zone(_) => self.game_mail.receive(cx, letter),
                _ => {}
            }
        }
        if let Some(page) = chat {
            self.channels.receive(cx, page);
        }
    }

    fn take_border_message(&mut self, edge: Direction, message: BorderMessage) {
        let cx = &mut self.cx;
        match message {
            BorderMessage::Ghosts { ghosts, .. } => self.ghosts.receive(cx, &mut self.links, edge, ghosts),
            BorderMessage::Left { entity, epoch } => {
                self.ghosts.receive_vanished(&mut cx.world, entity, epoch)
            }
            BorderMessage::Show { at, near_only, frame } => {
                let cell = GridCell::at(at);
                self.announce(
                    if near_only { Audience::Near(cell) } else { Audience::InSightOf(cell) },
                    &frame,
                );
            }
            BorderMessage::Strike(strike) if strike.from.is_in_range() => self.combat().struck(strike),
            BorderMessage::Relay(batch) => {
                for item in self.relay.receive(cx, &mut self.links, edge, batch) {
                    self.combat().receive(item);
                }
            }
            BorderMessage::Stop => self.relay.neighbour_stopped(edge),
            BorderMessage::RelayTaken { next } => self.relay.acknowledged(cx.now, edge, next),
            BorderMessage::Request { request, attempt } => {
                self.requests().receive_from_guest(edge, request, attempt)
            }
            BorderMessage::Reply { request, attempt, refusal, inventory, uniques } => {
                let inventory = inventory.map(|bag| Inventory { uniques, ..bag });
                self.requests().receive_reply(request, attempt, refusal, inventory);
            }
            BorderMessage::Arrive(arrival) => {
                borders::arrive(cx, &mut self.sessions, &mut self.roster, &mut self.mailboxes, *arrival);
                // For their mail.
                cx.sync_within(Syncs::ARRIVAL_GRACE);
            }
            BorderMessage::Thing(letter, thing) => self.game_mail.receive_thing(cx, letter, (*thing).into()),
            BorderMessage::InCombat { player, left_ms } if cx.world.entities().held(player).is_some() => {
                cx.world.keep_in_combat(player.player_id, Duration::from_millis(left_ms.into()));
            }
            _ => {}
        }
    }

    pub(super) fn finish_crossings(&mut self) {
        self.crossings.finish(
            &mut self.cx,
            &mut self.sessions,
            &mut self.roster,
            &mut self.links,
            &mut self.approaches,
        );
    }

    fn stop(&mut self, reason: StopReason) {
        self.finish_crossings();
        self.dispatch();
        self.sessions.close_all(&mut self.cx);
        self.links.tell_all(&mut self.cx.outbox, &BorderMessage::Stop);
        self.cx.outbox.abandon_calls();
        self.cx.lifecycle.stop();
        self.cx.outbox.push(Output::Stopped(reason));
    }
}
