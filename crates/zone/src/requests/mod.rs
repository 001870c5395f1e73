//! A client's requests, from their arrival to their one reply.
//!
//! The player's server checks what concerns the player. The owner of the target, here or across a border,
//! checks the rest and commits. A copy that is sent again is told apart by its key, in the store.

mod arguments;
mod chat;
mod digging;
mod doors;
mod edits;
mod game;
mod gifts;
mod interface;
mod replies;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub(crate) use chat::speak;
use digging::Dig;
use hexshard_protocol::api::{Action, Hold};
use hexshard_protocol::checks::Allowance;
use hexshard_protocol::wire::{Request, ServerMessage};
use hexshard_protocol::{Code, EntityId, PlayerId, Refusal};
use hexshard_world::{Direction, Edges};
use interface::{Move, is_closing};

use crate::borders::Links;
use crate::context::Context;
use crate::io::border::{BorderMessage, CheckedRequest, Intent, RequestId};
use crate::origin::{Origin, RequestKind, Requester};
use crate::players::Mailboxes;
use crate::scripts::Payer;
use crate::sessions::{ClientRequest, Sessions};
use crate::world::{Transaction, storage_away};

/// For one session. Clients keep to it too, so that a copy, which may have applied already, is not refused for it.
const MAX_PENDING: usize = 128;
/// With those of the sessions that it has replaced.
const MAX_PENDING_FOR_PLAYER: usize = 8 * MAX_PENDING;
const FORWARD_AGAIN_AFTER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Requests {
    players: BTreeMap<Hold, PlayerRequests>,
    /// Neighbours' requests that are being decided, with the latest attempt of each.
    guests: BTreeMap<RequestId, (CheckedRequest, u32)>,
}

#[derive(Default)]
struct PlayerRequests {
    /// Unanswered. A session that another has replaced may come back and ask again.
    pending: BTreeMap<RequestId, Pending>,
    /// The latest refusals. A copy of a refused request must not succeed after the client has heard no.
    refused: VecDeque<(RequestId, Refusal)>,
    /// Those of `pending` that have closed a window, each with the entity that it belonged to.
    closings: BTreeMap<RequestId, Option<EntityId>>,
    dig: Option<Dig>,
    /// The latest request that they had made when they last stopped digging.
    given_up: Option<RequestId>,
    edit_rate: Allowance,
    chat_rate: Allowance,
    game_rate: Allowance,
}

enum Pending {
    /// Kept while it waits for script time or for its block to be dug, or while the player may be leaving. If they do, the client sends it
    /// to their next server.
    Deferred(Incoming),
    Committing(Incoming),
    Forwarded {
        edge: Direction,
        request: CheckedRequest,
        attempt: u32,
        retry_at: Duration,
    },
}

struct Incoming {
    id: RequestId,
    /// An earlier copy may have been applied already.
    again: bool,
    /// It was undone by a conflict, and has been counted against the player's rates already.
    is_rerun: bool,
    request: Request,
}

/// The requests, together with what they need of the other subjects.
pub(crate) struct RequestHandler<'a> {
    requests: &'a mut Requests,
    cx: &'a mut Context,
    sessions: &'a mut Sessions,
    links: &'a mut Links,
    mailboxes: &'a Mailboxes,
}

/// How far a request that has passed its checks has got.
enum Handled {
    Done,
    /// It is to be tried again in each tick.
    Digging,
    Committing,
    Forwarded(Direction, CheckedRequest),
}

/// Whether a request is answered without the store, as a rule.
fn is_transient(request: &Request) -> bool {
    matches!(request, Request::Say { .. } | Request::Group { .. })
}

/// Commits under the request's key. `partner` is the server of a neighbour's player.
fn commit(tx: Transaction<'_>, links: &Links, requester: Requester, kind: RequestKind) {
    let (key, actor) = (Some(requester.id.key()), Some(requester.id.hold()));
    let partner = requester.via.and_then(|edge| links.partner(edge));
    tx.commit_as(Action { key, actor, partner, ..Action::default() }, Origin::Request(requester, kind));
}

/// Sees to it that the request is answered once its writes, and all that it read, are durable.
fn commit_own(tx: Transaction<'_>, links: &Links, id: RequestId) -> Handled {
    let kind = if tx.has_writes() { RequestKind::Write } else { RequestKind::ReadOnly };
    commit(tx, links, Requester { id, via: None }, kind);
    Handled::Committing
}

impl Requests {
    pub(crate) fn handler<'a>(
        &'a mut self,
        cx: &'a mut Context,
        sessions: &'a mut Sessions,
        links: &'a mut Links,
        mailboxes: &'a Mailboxes,
    ) -> RequestHandler<'a> {
        RequestHandler { requests: self, cx, sessions, links, mailboxes }
    }

    fn of(&mut self, hold: Hold) -> &mut PlayerRequests {
        self.players.entry(hold).or_default()
    }

    /// Whether a neighbour may be changing the player's bag.
    pub(crate) fn has_forwarded(&self, hold: Hold) -> bool {
        self.players.get(&hold).is_some_and(|player| player.forwarded_to().next().is_some())
    }

    /// The edges behind which a reply is awaited.
    pub(crate) fn awaited_edges(&self) -> Edges {
        self.players.values().flat_map(PlayerRequests::forwarded_to).collect()
    }

    /// Drops the waiting requests of the sessions before.
    pub(crate) fn begin_session(&mut self, hold: Hold, session: Option<u32>) {
        if let Some(player) = self.players.get_mut(&hold) {
            player.pending.retain(|id, pending| {
                Some(id.session) == session || !matches!(pending, Pending::Deferred(_))
            });
        }
    }

    pub(crate) fn forget(&mut self, hold: Hold) {
        self.players.remove(&hold);
    }
}

impl PlayerRequests {
    fn is_full(&self, session: u32) -> bool {
        let all = self.pending.len();
        all >= MAX_PENDING_FOR_PLAYER
            || all >= MAX_PENDING
                && self.pending.keys().filter(|id| id.session == session).count() >= MAX_PENDING
    }

    fn forwarded_to(&self) -> impl Iterator<Item = Direction> {
        self.pending
            .values()
            .filter_map(|it| if let Pending::Forwarded { edge, .. } = *it { Some(edge) } else { None })
    }

    fn deferred(&self) -> impl Iterator<Item = &Request> {
        self.pending
            .values()
            .filter_map(|it| if let Pending::Deferred(it) = it { Some(&it.request) } else { None })
    }
}

impl RequestHandler<'_> {
    pub(crate) fn receive(&mut self, ClientRequest { player_id, number, again, request }: ClientRequest) {
        let Some(Hold { epoch, .. }) = self.cx.world.entities().player(player_id).map(|player| player.hold())
        else {
            return;
        };
        let id = RequestId {
            player_id,
            epoch,
            session: self.sessions.progress(player_id).session.unwrap_or(0),
            number,
        };
        let player = self.requests.of(id.hold());
        if player.pending.contains_key(&id) {
            return;
        }
        match player.refused.iter().find(|(refused, _)| again && *refused == id) {
            Some((_, refusal)) => {
                self.sessions
                    .send(player_id, &ServerMessage::Refused { id: number, refusal: refusal.clone() });
            }
            None => self.admit(Incoming { id, again, is_rerun: false, request }),
        }
    }

    /// Whether the player is leaving, or a hook has sent them elsewhere or killed them and that has yet to happen.
    fn is_unsettled(&self, hold: Hold) -> bool {
        let Some(player) = self.cx.world.entities().held(hold).filter(|player| player.is_staying()) else {
            return true;
        };
        let changes = self.cx.world.forecast(player.id()).is_some_and(|forecast| {
            forecast.has_journey
                || forecast.destination.is_some()
                || player.health() > 0 && forecast.health == 0
        });
        changes || self.mailboxes.is_about_to_travel(hold)
    }

    /// Begins a request, defers it, or refuses it unseen.
    fn admit(&mut self, incoming: Incoming) {
        let (id, needs_commit) = (incoming.id, !is_transient(&incoming.request));
        let (payer, is_unsettled) =
            (Payer::Player(id.player_id), needs_commit && self.is_unsettled(id.hold()));
        let player = self.requests.of(id.hold());
        // Transient requests are told from their copies by their order.
        let must_wait =
            is_unsettled || player.deferred().any(|earlier| needs_commit || is_transient(earlier));
        let has_time = self.cx.scripts.scheduler().may_run(payer);
        if (needs_commit || must_wait || !has_time) && player.is_full(id.session) {
            let message = format!("at most {MAX_PENDING} requests may wait for an answer");
            return self.reply(id, Some(Refusal::new(Code::TooManyPending, message)));
        }
        // A copy may have been applied already, so it cannot be refused unseen: it waits.
        if needs_commit && !incoming.again && !self.cx.can_commit() && !is_closing(&incoming.request) {
            return self.reply(id, Some(storage_away()));
        }
        if !self.cx.is_running() {
            // The client sends it to the next server.
            return;
        }
        if !has_time {
            self.cx.scripts.scheduler().await_turn(payer);
        }
        let handled = if must_wait || !has_time { None } else { Some(self.handle(&incoming)) };
        let pending = match handled {
            None | Some(Ok(Handled::Digging)) => Pending::Deferred(incoming),
            Some(Ok(Handled::Done)) => return self.reply(id, None),
            Some(Ok(Handled::Committing)) => Pending::Committing(incoming),
            Some(Ok(Handled::Forwarded(edge, request))) => {
                self.links.tell(&mut self.cx.outbox, edge, BorderMessage::Request { request, attempt: 0 });
                Pending::Forwarded { edge, request, attempt: 0, retry_at: self.cx.now + FORWARD_AGAIN_AFTER }
            }
            // A copy often fails its checks because the first one succeeded, so the store is asked.
            Some(Err(refusal)) if incoming.again && (needs_commit || self.cx.can_commit()) => {
                self.probe(Requester { id, via: None }, refusal);
                Pending::Committing(incoming)
            }
            Some(Err(refusal)) => return self.reply(id, Some(refusal)),
        };
        self.requests.of(id.hold()).pending.insert(id, pending);
    }

    fn handle(&mut self, incoming: &Incoming) -> Result<Handled, Refusal> {
        let id = incoming.id;
        let is_copy =
            !incoming.is_rerun && id.number <= self.sessions.progress(id.player_id).last_transient_request;
        let handled = match incoming.request {
            Request::Place { cell, block } => {
                self.begin_edit(incoming, Intent::Build { cell, block: Some(block) })
            }
            Request::Remove { cell } => self.begin_edit(incoming, Intent::Build { cell, block: None }),
            Request::Give { to, item, count } => match to.player() {
                Some(to) => self.begin_edit(incoming, Intent::Give { to, item, count }),
                None => Err(Refusal::new(Code::NotFound, "only players can be given items")),
            },
            Request::Open { cell, open } => self.begin_edit(incoming, Intent::Open { cell, open }),
            Request::GiveUnique { to, id } => self.begin_unique_gift(incoming, to, id),
            Request::Whisper { ref to, ref text } => self.whisper(incoming, to, text),
            Request::Speak { ref channel, ref text } => self.speak_in(incoming, channel, text),
            Request::Interact { entity } => self.interact(incoming, entity),
            Request::Game { ref name, ref json } => self.game_message(incoming, name, json),
            Request::Answer { ref id, .. } if is_closing(&incoming.request) => {
                self.close_window(incoming, id, true)
            }
            Request::Answer { ref id, ref action, ref json, shared } => {
                self.answer(incoming, (id, shared), action, json)
            }
            Request::Close { ref id } => self.close_window(incoming, id, false),
            Request::MoveItems { ref id, grid, item, count, unique } => {
                self.move_items(incoming, id, Move { grid, item, count, unique })
            }
            Request::Rescue => self.rescue(incoming),
            Request::Dismount => self.dismount(incoming),
            Request::Say { .. } | Request::Group { .. } if is_copy => Ok(Handled::Done),
            Request::Say { ref text } => self.say(incoming, text),
            Request::Group { number } => {
                self.cx.world.set_group(id.player_id, number);
                if let Some(player) = self.cx.world.entities().player(id.player_id) {
                    self.sessions.send_group(player);
                }
                Ok(Handled::Done)
            }
            _ => Err(Refusal::new(Code::BadRequest, "this server does not know that request")),
        }?;
        if matches!(handled, Handled::Done) {
            self.sessions.remember_unkeyed(id, is_transient(&incoming.request));
        }
        Ok(handled)
    }

    /// Takes up a player's deferred requests. Those that still cannot run are deferred again.
    pub(crate) fn resume(&mut self, player_id: PlayerId) {
        let Some(player) = self.cx.world.entities().player(player_id).filter(|player| player.is_staying())
        else {
            return;
        };
        let deferred = self
            .requests
            .of(player.hold())
            .pending
            .extract_if(.., |_, it| matches!(it, Pending::Deferred(_)));
        for (_, pending) in deferred.collect::<Vec<_>>() {
            if let Pending::Deferred(incoming) = pending {
                self.admit(incoming);
            }
        }
    }

    /// Takes up the requests that were deferred, and forwards again what has had no reply.
    pub(crate) fn tend(&mut self) {
        let (now, mut resuming) = (self.cx.now, Vec::new());
        for (&hold, player) in
            self.requests.players.iter_mut().filter(|(_, player)| !player.pending.is_empty())
        {
            if !self.cx.world.entities().held(hold).is_some_and(|player| player.is_staying()) {
                continue;
            }
            resuming.extend(player.deferred().next().map(|_| hold.player_id));
            for pending in player.pending.values_mut() {
                if let Pending::Forwarded { edge, request, attempt, retry_at } = pending
                    && *retry_at <= now
                {
                    (request.again, *attempt, *retry_at) = (true, *attempt + 1, now + FORWARD_AGAIN_AFTER);
                    let message = BorderMessage::Request { request: *request, attempt: *attempt };
                    self.links.tell(&mut self.cx.outbox, *edge, message);
                }
            }
        }
        for player_id in resuming {
            self.resume(player_id);
        }
    }
}
