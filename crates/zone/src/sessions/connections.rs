//! Sockets, from their `Hello` to their `Close`.

use std::time::Duration;

use hexshard_protocol::api::Redemption;
use hexshard_protocol::wire::{ClientMessage, Message, Request, ServerMessage};
use hexshard_protocol::{Code, PlayerId, Refusal, Rights, VisitClaims};

use super::inputs::InputQueue;
use super::{Client, Presence, Session, Sessions, logged_out, replaced};
use crate::context::Context;
use crate::io::{Call, CallError, ConnectionId, Output};
use crate::lifecycle::hex_moved;
use crate::outbox::PendingCall;
use crate::retry::{Attempt, RETRY_AFTER};

/// As long as control may be away without anyone being dropped.
const REDEEM_PATIENCE: Duration = Duration::from_secs(35);
/// Longer than a token lasts. A client that is still near opens another with its renewed seat's token.
const STANDBY_PATIENCE: Duration = Duration::from_secs(300);
const TOKEN_MEMORY: Duration = Duration::from_secs(120);
/// A token passes the node's check for a minute, however often it is shown, and each showing is a call to control.
const MAX_LOGINS_AT_ONCE: usize = 4;
/// An honest client has at most 128 unanswered.
const MAX_REQUESTS_PER_TICK: u32 = 1024;

pub(super) struct Connection {
    player_id: PlayerId,
    session: u32,
    opened_at: Duration,
    state: ConnectionState,
}

enum ConnectionState {
    /// Control is being asked to make this server the player's holder.
    Redeeming(Redemption, Attempt),
    /// The player is still a neighbour's, and may cross. The inputs are copies of those that the neighbour gets, for
    /// carrying on from wherever it stops.
    Standby(Rights, InputQueue),
    Playing,
}

pub(crate) struct ClientRequest {
    pub(crate) player_id: PlayerId,
    pub(crate) number: u32,
    pub(crate) again: bool,
    pub(crate) request: Request,
}

/// What a connection is told when a later one has its player.
fn displaced(is_same_client: bool) -> Refusal {
    if is_same_client { Refusal::new(Code::Moved, "you have reconnected") } else { replaced() }
}

impl Sessions {
    pub(crate) fn enable_datagrams(&mut self, id: ConnectionId) {
        self.with_datagrams.insert(id);
    }

    pub(crate) fn greet(
        &mut self,
        cx: &mut Context,
        id: ConnectionId,
        claims: VisitClaims,
        token: String,
        session: u32,
    ) {
        let (player_id, opened_at) = (claims.sub, cx.now);
        let state = if !cx.is_running() {
            Err(hex_moved())
        } else if claims.epoch != cx.identity.epoch {
            Err(Refusal::new(
                Code::TokenOldEpoch,
                "the token is for an earlier server of this zone: join again",
            ))
        } else if claims.crossing {
            self.begin_standby(cx, claims)
        } else {
            self.begin_login(cx, id, player_id, token)
        };
        match state {
            Ok(state) => {
                let is_standby = matches!(state, ConnectionState::Standby(..));
                self.connections.insert(id, Connection { player_id, session, opened_at, state });
                if is_standby {
                    self.promote_standby(cx, player_id);
                }
            }
            Err(refusal) => self.close(cx, id, refusal),
        }
    }

    fn begin_login(
        &self,
        cx: &mut Context,
        id: ConnectionId,
        player_id: PlayerId,
        visit_token: String,
    ) -> Result<ConnectionState, Refusal> {
        if self.logins().filter(|login| login.player_id == player_id).count() >= MAX_LOGINS_AT_ONCE {
            let message = format!("this player has {MAX_LOGINS_AT_ONCE} logins under way here already");
            return Err(Refusal::new(Code::RateLimited, message));
        }
        let server_id = cx.identity.server_id;
        let redemption = Redemption { server_id, visit_token, attempt: format!("{server_id}.{}", id.0) };
        cx.call(PendingCall::Redeem(id), Call::Redeem(redemption.clone()));
        Ok(ConnectionState::Redeeming(redemption, Attempt::UnderWay))
    }

    fn logins(&self) -> impl Iterator<Item = &Connection> {
        self.connections
            .values()
            .filter(|connection| matches!(connection.state, ConnectionState::Redeeming(..)))
    }

    pub(crate) fn has_login_under_way(&self) -> bool {
        self.logins().next().is_some()
    }

    fn begin_standby(&mut self, cx: &mut Context, claims: VisitClaims) -> Result<ConnectionState, Refusal> {
        if self.used_tokens.insert(claims.jti, cx.now + TOKEN_MEMORY).is_some() {
            return Err(Refusal::new(Code::TokenUsed, "the token has been used: it works once"));
        }
        if let Some(older) = self.standby_of(claims.sub) {
            self.close(
                cx,
                older,
                Refusal::new(Code::TokenSuperseded, "a newer standby connection has opened"),
            );
        }
        Ok(ConnectionState::Standby(claims.rights, InputQueue::default()))
    }

    fn standby_of(&self, player_id: PlayerId) -> Option<ConnectionId> {
        let is_theirs =
            |it: &Connection| it.player_id == player_id && matches!(it.state, ConnectionState::Standby(..));
        self.connections.iter().find(|(_, connection)| is_theirs(connection)).map(|(&id, _)| id)
    }

    /// Joins a player who has arrived to their standby connection, once both are here.
    pub(crate) fn promote_standby(&mut self, cx: &mut Context, player_id: PlayerId) {
        if let Some(id) = self.standby_of(player_id).filter(|_| self.is_expected(player_id))
            && let Some(session) = self.sessions.get_mut(&player_id)
            && let Some(Connection { session: number, state: ConnectionState::Standby(rights, inputs), .. }) =
                self.connections.get_mut(&id)
            // A login that has been replaced may have left its standby behind.
            && session.progress.session.is_none_or(|expected| expected == *number)
        {
            cx.world.set_rights(player_id, *rights);
            // Without the last server's word on which inputs it applied, only the client knows.
            if session.progress.session.is_some() {
                session.inputs = std::mem::take(inputs);
            }
            self.attach(cx, id);
        }
    }

    /// A sync may bring a player before their last server has named their session, and join them to the
    /// standby connection of a replaced login. This closes that one and awaits `number`, and says whether it
    /// had to. A login that was made here is newer than either, and stays.
    pub(crate) fn drop_replaced_standby(
        &mut self,
        cx: &mut Context,
        player_id: PlayerId,
        number: u32,
    ) -> bool {
        let is_replaced =
            |it: &Session| it.greeted_at.is_none() && it.progress.session.is_some_and(|it| it != number);
        if !self.sessions.get(&player_id).is_some_and(is_replaced) {
            return false;
        }
        self.disconnect(cx, player_id, replaced());
        if let Some(session) = self.sessions.get_mut(&player_id) {
            session.begin(number);
            session.presence = Presence::Away { since: cx.now, is_expected: true };
        }
        true
    }

    /// Two logins on one server share an epoch, and control's replies to them may come in either order.
    pub(crate) fn log_in(&mut self, cx: &mut Context, id: ConnectionId) {
        let Some(&Connection { player_id, session: number, opened_at, .. }) = self.connections.get(&id)
        else {
            return;
        };
        let Some(session) = self.sessions.get_mut(&player_id) else { return };
        if session.greeted_at.is_some_and(|latest| opened_at < latest) {
            let reason = displaced(session.progress.session == Some(number));
            return self.close(cx, id, reason);
        }
        session.greeted_at = Some(opened_at);
        self.attach(cx, id);
    }

    pub(crate) fn login_failed(&mut self, cx: &mut Context, id: ConnectionId, error: CallError) {
        match (error, self.connections.get_mut(&id).map(|connection| &mut connection.state)) {
            (CallError::Refused(refusal), Some(_)) => self.close(cx, id, refusal),
            (CallError::Refused(_), None) => {}
            (CallError::Unknown, Some(ConnectionState::Redeeming(_, attempt))) => {
                *attempt = Attempt::DueAt(cx.now + RETRY_AFTER);
            }
            // Nobody is left to retry for, and this server may hold the player all the same.
            (CallError::Unknown, _) => cx.sync_soon(),
        }
    }

    fn attach(&mut self, cx: &mut Context, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        connection.state = ConnectionState::Playing;
        let (player_id, number) = (connection.player_id, connection.session);
        let is_same_client = self.progress(player_id).session == Some(number);
        self.disconnect(cx, player_id, displaced(is_same_client));
        let Some((session, player)) =
            self.sessions.get_mut(&player_id).zip(cx.world.entities().player(player_id))
        else {
            return;
        };
        if !is_same_client {
            session.begin(number);
        }
        session.transient.adjustments.restate();
        session.presence = Presence::Connected(Client {
            connection: id,
            heard_at: cx.now,
            viewpoint: None,
            ping: None,
            requests_this_tick: 0,
            terms: None,
            bag_version: None,
            magazine: None,
            outbox: Vec::new(),
        });
        self.attached.push_back(player.hold());
        self.send_bag(player_id, player.inventory());
        self.send_group(player);
        self.send_terms(&cx.world, player);
        if !cx.lifecycle.has_lease() {
            self.send(player_id, &ServerMessage::Doubt);
        }
    }

    pub(crate) fn is_open(&self, id: ConnectionId) -> bool {
        self.connections.contains_key(&id)
    }

    /// The player who is playing on the connection.
    pub(crate) fn player_on(&self, id: ConnectionId) -> Option<PlayerId> {
        self.connections
            .get(&id)
            .filter(|it| matches!(it.state, ConnectionState::Playing))
            .map(|it| it.player_id)
    }

    /// Gives a request back, for the caller to see to.
    pub(crate) fn receive(
        &mut self,
        cx: &mut Context,
        id: ConnectionId,
        message: ClientMessage,
    ) -> Option<ClientRequest> {
        let Connection { player_id, state, .. } = self.connections.get_mut(&id)?;
        let player_id = *player_id;
        match (state, &message) {
            (_, ClientMessage::Hello { .. }) => {
                self.close(cx, id, Refusal::new(Code::BadMessage, "Hello may be sent only once"));
            }
            (ConnectionState::Standby(_, inputs), &ClientMessage::Input(input)) => inputs.push(input),
            (ConnectionState::Playing, _) => return self.receive_from_player(cx, player_id, message),
            _ => {}
        }
        None
    }

    fn receive_from_player(
        &mut self,
        cx: &mut Context,
        player_id: PlayerId,
        message: ClientMessage,
    ) -> Option<ClientRequest> {
        let session = self.sessions.get_mut(&player_id)?;
        let client = session.client()?;
        client.heard_at = cx.now;
        match message {
            ClientMessage::Input(input) => session.inputs.push(input),
            ClientMessage::Request { .. } if client.requests_this_tick == MAX_REQUESTS_PER_TICK => {
                let message = format!("a client may send at most {MAX_REQUESTS_PER_TICK} requests in a tick");
                self.disconnect(cx, player_id, Refusal::new(Code::RateLimited, message));
            }
            ClientMessage::Request { id, again, request } => {
                client.requests_this_tick += 1;
                return Some(ClientRequest { player_id, number: id, again, request });
            }
            ClientMessage::Ping { nonce } => client.ping = Some(nonce),
            ClientMessage::Bye => {
                session.is_logging_out = true;
                let player = cx.world.entities().player(player_id)?;
                // Otherwise they hear it once they are saved, so that their next join finds their last step.
                if !player.is_staying() || player.must_stay(cx.now) || !cx.can_commit() {
                    self.disconnect(cx, player_id, logged_out());
                }
            }
            _ => {}
        }
        None
    }

    /// Sends what the client is still owed, then the reason.
    pub(crate) fn close(&mut self, cx: &mut Context, id: ConnectionId, reason: Refusal) {
        let mut frame = self.forget_connection(id, cx.now);
        ServerMessage::Close(reason).write(&mut frame);
        cx.outbox.push(Output::Close { connection: id, frame });
    }

    /// Closes the connection that the player is playing on, if any.
    pub(crate) fn disconnect(&mut self, cx: &mut Context, player_id: PlayerId, reason: Refusal) {
        if let Some(id) = self.client(player_id).map(|client| client.connection) {
            self.close(cx, id, reason);
        }
    }

    pub(crate) fn close_all(&mut self, cx: &mut Context) {
        while let Some(&id) = self.connections.keys().next() {
            self.close(cx, id, hex_moved());
        }
    }

    /// Returns the messages that were waiting for it.
    pub(crate) fn forget_connection(&mut self, id: ConnectionId, now: Duration) -> Vec<u8> {
        self.with_datagrams.swap_remove(&id);
        if let Some(Connection { player_id, state: ConnectionState::Playing, .. }) = self.connections.swap_remove(&id)
            && let Some(session) = self.sessions.get_mut(&player_id)
            // A client that has had no `Welcome` can make nothing of the rest.
            && let Presence::Connected(Client { viewpoint: Some(_), outbox, .. }) =
                std::mem::replace(&mut session.presence, Presence::Away { since: now, is_expected: false })
        {
            return outbox;
        }
        Vec::new()
    }

    /// Retries logins, and closes connections that have waited or been silent for too long.
    pub(crate) fn tend(&mut self, cx: &mut Context) {
        let mut overdue = Vec::new();
        for (&id, Connection { opened_at, state, .. }) in &mut self.connections {
            match state {
                ConnectionState::Redeeming(..) if cx.now - *opened_at > REDEEM_PATIENCE => {
                    overdue.push((id, Code::Unavailable, "control did not answer: join again"));
                }
                ConnectionState::Redeeming(redemption, attempt) if attempt.is_due(cx.now) => {
                    *attempt = Attempt::UnderWay;
                    cx.call(PendingCall::Redeem(id), Call::Redeem(redemption.clone()));
                }
                ConnectionState::Standby(..) if cx.now - *opened_at > STANDBY_PATIENCE => {
                    overdue.push((id, Code::TokenExpired, "the standby connection was never used"));
                }
                _ => {}
            }
        }
        for client in self.sessions.values_mut().filter_map(Session::client) {
            client.requests_this_tick = 0;
            if cx.now - client.heard_at > cx.settings.silence {
                overdue.push((
                    client.connection,
                    Code::Silent,
                    "nothing has come from this client for too long",
                ));
            }
        }
        for (id, code, message) in overdue {
            self.close(cx, id, Refusal::new(code, message));
        }
        self.used_tokens.retain(|_, until| *until > cx.now);
    }
}
