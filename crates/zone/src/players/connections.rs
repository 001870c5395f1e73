//! Sockets, from their `Hello` to their `Close`.

use std::time::Duration;

use hexshard_protocol::api::{Hold, Redemption};
use hexshard_protocol::wire::{ClientMessage, Message, ServerMessage, read_frame};
use hexshard_protocol::{Code, PlayerId, Refusal, VisitClaims};

use crate::io::{Call, CallError, ConnectionId, Output, Reply};
use crate::lifecycle::hex_moved;
use crate::rules::Entrance;
use crate::state::calls::{Errand, RETRY_AFTER};
use crate::state::connection::{Connection, Standby};
use crate::state::inputs::InputQueue;
use crate::state::player::{Client, Presence, Standing, logged_out};
use crate::zone::{Phase, Zone};

/// As long as control may be away without anyone being dropped.
const REDEEM_PATIENCE: Duration = Duration::from_secs(35);
/// Longer than a token lasts. A client that is still near opens another with its renewed seat's token.
const STANDBY_PATIENCE: Duration = Duration::from_secs(300);
const TOKEN_MEMORY: Duration = Duration::from_secs(120);
/// A token is good at the door for a minute, however often it is shown, and each showing is a call to control.
const MAX_LOGINS_AT_ONCE: usize = 4;
/// An honest client has at most 128 unanswered.
const MAX_REQUESTS_PER_TICK: u32 = 1024;

/// What a connection is told when a later one has its player.
fn displaced(is_same_client: bool) -> Refusal {
    if is_same_client { Refusal::new(Code::Moved, "you have reconnected") } else { Standing::Held.farewell() }
}

impl Zone {
    pub(crate) fn greet(
        &mut self,
        connection: ConnectionId,
        claims: VisitClaims,
        token: String,
        session: u32,
    ) {
        if self.phase != Phase::Running {
            return self.close(connection, hex_moved());
        }
        if claims.epoch != self.identity.epoch {
            let message = "the token is for an earlier server of this zone: join again";
            return self.close(connection, Refusal::new(Code::TokenOldEpoch, message));
        }
        if claims.crossing {
            return self.greet_standby(connection, claims, session);
        }
        let is_theirs = |state: &&Connection| matches!(state, Connection::Redeeming { player_id, .. } if *player_id == claims.sub);
        if self.connections.values().filter(is_theirs).count() >= MAX_LOGINS_AT_ONCE {
            let message = format!("this player has {MAX_LOGINS_AT_ONCE} logins under way here already");
            return self.close(connection, Refusal::new(Code::RateLimited, message));
        }
        let attempt = format!("{}.{}", self.identity.server_id, connection.0);
        let redemption = Redemption { server_id: self.identity.server_id, visit_token: token, attempt };
        self.call(Errand::Redeem(connection), Call::Redeem(redemption.clone()));
        let redeeming = Connection::Redeeming {
            player_id: claims.sub,
            redemption,
            session,
            since: self.now,
            retry_at: None,
        };
        self.connections.insert(connection, redeeming);
    }

    fn greet_standby(&mut self, connection: ConnectionId, claims: VisitClaims, session: u32) {
        if self.used_tokens.insert(claims.jti, self.now + TOKEN_MEMORY).is_some() {
            return self
                .close(connection, Refusal::new(Code::TokenUsed, "the token has been used: it works once"));
        }
        if let Some(older) = self.standby_of(claims.sub) {
            self.close(older, Refusal::new(Code::TokenSuperseded, "a newer standby connection has opened"));
        }
        let (player_id, rights, inputs) = (claims.sub, claims.rights, InputQueue::default());
        let standby = Standby { player_id, session, rights, since: self.now, inputs };
        self.connections.insert(connection, Connection::Standby(standby));
        self.promote_standby(player_id);
    }

    fn standby_of(&self, player_id: PlayerId) -> Option<ConnectionId> {
        let is_theirs = |state: &Connection| matches!(state, Connection::Standby(standby) if standby.player_id == player_id);
        self.connections.iter().find(|(_, state)| is_theirs(state)).map(|(&connection, _)| connection)
    }

    /// Joins a player who has arrived to their standby connection, once both are here.
    pub(crate) fn promote_standby(&mut self, player_id: PlayerId) {
        let Some(connection) = self.standby_of(player_id) else { return };
        if let Some(player) = self.players.get_mut(&player_id)
            && matches!(player.presence, Presence::Away { is_expected: true, .. })
            // A login that has been replaced may have left its standby behind.
            && matches!(self.connections.get(&connection), Some(Connection::Standby(standby))
                if player.progress.session.is_none_or(|session| session == standby.session))
            && let Some(Connection::Standby(standby)) = self.connections.remove(&connection)
        {
            player.rights = standby.rights;
            // Without the last server's word on which inputs it applied, only the client knows.
            if player.progress.session == Some(standby.session) {
                player.inputs = standby.inputs;
            }
            self.attach(player_id, connection, standby.session);
        }
    }

    /// A sync may bring a player before their last server has named their session, and join them to the
    /// standby connection of a replaced login. This closes that one and awaits `session`, and says whether it
    /// had to. A login that was made here is newer than either, and stays.
    pub(crate) fn drop_replaced_standby(&mut self, hold: Hold, session: u32) -> bool {
        let Some(player) = self.holder_of(hold) else { return false };
        if player.greeted_at.is_some() || player.progress.session.is_none_or(|joined| joined == session) {
            return false;
        }
        if let Some(connection) = player.client().map(|client| client.connection) {
            self.close(connection, displaced(false));
        }
        if let Some(player) = self.players.get_mut(&hold.player_id) {
            player.begin_session(session);
            player.presence = Presence::Away { since: self.now, is_expected: true };
        }
        true
    }

    pub(crate) fn redeemed(&mut self, connection: ConnectionId, answer: Result<Reply, CallError>) {
        match answer {
            Ok(Reply::Redeemed(record)) => {
                let player_id = record.player_id;
                let is_here = self.adopt(*record, Entrance::Login);
                match self.connections.get(&connection) {
                    Some(&Connection::Redeeming { session, since, .. }) if is_here => {
                        self.log_in(player_id, connection, session, since)
                    }
                    Some(_) => {
                        self.close(connection, Refusal::new(Code::Moved, "you have moved on: join again"))
                    }
                    None => {}
                }
            }
            Err(CallError::Refused(refusal)) if self.connections.contains_key(&connection) => {
                self.close(connection, refusal)
            }
            Err(CallError::Refused(_)) => {}
            Ok(_) | Err(CallError::Unknown) => match self.connections.get_mut(&connection) {
                Some(Connection::Redeeming { retry_at, .. }) => *retry_at = Some(self.now + RETRY_AFTER),
                // Nobody is left to retry for, and this server may hold the player all the same.
                _ => self.sync_soon(),
            },
        }
    }

    /// Two logins on one server share an epoch, and control's answers to them may come in either order.
    fn log_in(&mut self, player_id: PlayerId, connection: ConnectionId, session: u32, greeted_at: Duration) {
        let Some(player) = self.players.get_mut(&player_id) else { return };
        if player.greeted_at.is_some_and(|latest| greeted_at < latest) {
            let reason = displaced(player.progress.session == Some(session));
            return self.close(connection, reason);
        }
        player.greeted_at = Some(greeted_at);
        self.attach(player_id, connection, session);
    }

    fn attach(&mut self, player_id: PlayerId, connection: ConnectionId, session: u32) {
        let Some(player) = self.players.get_mut(&player_id) else { return };
        let is_same_client = player.progress.session == Some(session);
        if !is_same_client {
            player.begin_session(session);
        }
        if let Some(older) = player.client().map(|client| client.connection) {
            self.close(older, displaced(is_same_client));
        }

        self.connections.insert(connection, Connection::Playing(player_id));
        let Some(player) = self.players.get_mut(&player_id) else { return };
        let client = Client {
            connection,
            heard_at: self.now,
            view: None,
            takes_datagrams: false,
            faction: player.state.character.faction,
            ping: None,
            requests_this_tick: 0,
            terms: None,
            outbox: Vec::new(),
        };
        player.presence = Presence::Connected(client);
        player.send_inventory();
        player.send_group();
        player.send_terms(&self.place);
        if !self.has_lease {
            player.send(&ServerMessage::Doubt);
        }
        player.approaches.values_mut().for_each(|approach| approach.start_afresh(self.now));
    }

    pub(crate) fn read_client(&mut self, connection: ConnectionId, frame: &[u8]) {
        for message in read_frame::<ClientMessage>(frame) {
            match (message, self.connections.get_mut(&connection)) {
                (_, None) => return,
                (Err(error), _) => {
                    return self.close(connection, Refusal::new(Code::BadMessage, error.to_string()));
                }
                (Ok(ClientMessage::Hello { .. }), _) => {
                    return self
                        .close(connection, Refusal::new(Code::BadMessage, "Hello may be sent only once"));
                }
                (Ok(ClientMessage::Input(input)), Some(Connection::Standby(standby))) => {
                    standby.inputs.push(input);
                }
                (Ok(message), Some(&mut Connection::Playing(player_id))) => {
                    self.read_player(connection, player_id, message)
                }
                (Ok(_), Some(_)) => {}
            }
        }
    }

    fn read_player(&mut self, connection: ConnectionId, player_id: PlayerId, message: ClientMessage) {
        let Some(player) = self.players.get_mut(&player_id) else { return };
        let Presence::Connected(client) = &mut player.presence else { return };
        client.heard_at = self.now;
        match message {
            ClientMessage::Input(input) => player.inputs.push(input),
            ClientMessage::Request { .. } if client.requests_this_tick == MAX_REQUESTS_PER_TICK => {
                let message = format!("a client may send at most {MAX_REQUESTS_PER_TICK} requests in a tick");
                self.close(connection, Refusal::new(Code::RateLimited, message));
            }
            ClientMessage::Request { id, again, request } => {
                client.requests_this_tick += 1;
                self.request(player_id, id, again, request);
            }
            ClientMessage::Ping { nonce } => client.ping = Some(nonce),
            ClientMessage::Bye => {
                player.is_logging_out = true;
                // Otherwise they hear it once they are saved, so that their next join finds their last step.
                if !player.is_settled() || !player.combat_left(self.now).is_zero() || !self.can_commit() {
                    self.close(connection, logged_out());
                }
            }
            _ => {}
        }
    }

    /// Sends what the client is still owed, then the reason.
    pub(crate) fn close(&mut self, connection: ConnectionId, reason: Refusal) {
        let mut frame = self.forget_connection(connection);
        ServerMessage::Close(reason).write(&mut frame);
        self.outputs.push_back(Output::Close { connection, frame });
    }

    /// Returns the messages that were waiting for it.
    pub(crate) fn forget_connection(&mut self, connection: ConnectionId) -> Vec<u8> {
        self.with_datagrams.remove(&connection);
        if let Some(Connection::Playing(player_id)) = self.connections.remove(&connection)
            && let Some(player) = self.players.get_mut(&player_id)
        {
            let away = Presence::Away { since: self.now, is_expected: false };
            // A client that has had no `Welcome` can make nothing of the rest.
            if let Presence::Connected(Client { view: Some(_), outbox, .. }) =
                std::mem::replace(&mut player.presence, away)
            {
                return outbox;
            }
        }
        Vec::new()
    }

    pub(crate) fn tend_connections(&mut self) {
        let now = self.now;
        let (mut retries, mut overdue) = (Vec::new(), Vec::new());
        for (&connection, state) in &mut self.connections {
            match state {
                Connection::Redeeming { since, .. } if now - *since > REDEEM_PATIENCE => {
                    overdue.push((connection, Code::Unavailable, "control did not answer: join again"));
                }
                Connection::Redeeming { redemption, retry_at, .. } => {
                    retries
                        .extend(retry_at.take_if(|at| *at <= now).map(|_| (connection, redemption.clone())));
                }
                Connection::Standby(standby) if now - standby.since > STANDBY_PATIENCE => {
                    overdue.push((connection, Code::TokenExpired, "the standby connection was never used"));
                }
                _ => {}
            }
        }
        for client in self.players.values_mut().filter_map(|player| player.client()) {
            client.requests_this_tick = 0;
            if now - client.heard_at > self.settings.silence {
                overdue.push((
                    client.connection,
                    Code::Silent,
                    "nothing has come from this client for too long",
                ));
            }
        }
        for (connection, redemption) in retries {
            self.call(Errand::Redeem(connection), Call::Redeem(redemption));
        }
        for (connection, code, message) in overdue {
            self.close(connection, Refusal::new(code, message));
        }
        self.used_tokens.retain(|_, until| *until > now);
        self.release_the_absent();
    }
}
