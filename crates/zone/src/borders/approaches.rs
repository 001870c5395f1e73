//! Seats behind an edge for those who head for it. Without one, the edge is a wall.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::{Hold, Reservation, SeatsRequest};
use hexshard_protocol::wire::{BorderState, ServerMessage};
use hexshard_protocol::{Code, EntityId, PlayerId, Refusal, ServerId};
use hexshard_world::{Body, Direction, Edges, Fence};

use super::Links;
use crate::context::Context;
use crate::io::{Call, CallError, Reply};
use crate::origin::Origin;
use crate::outbox::PendingCall;
use crate::retry::{Attempt, RETRY_AFTER};
use crate::scripts::{Cause, Payer, Scripts};
use crate::sessions::Sessions;
use crate::world::{Player, Transaction};

/// A seat is wanted by whoever heads for the edge from this near, or is this close and not walking away.
const HEADING_MM: i64 = 16_000;
const CLOSE_MM: i64 = 6000;
/// The rest of a group is seated too from this near. Beyond it, every seat is given back.
const PARTY_MM: i64 = 24_000;
/// Slower than this, in millimetres a tick, counts as neither coming nor going.
const DRIFT_MM: i64 = 20;
const KEEP_UNWANTED: Duration = Duration::from_secs(5);
const RENEW_EVERY: Duration = Duration::from_secs(20);

/// For each edge, the players who want a seat behind it.
#[derive(Default)]
pub(crate) struct Approaches([BTreeMap<Hold, Approach>; 6]);

struct Approach {
    wanted_at: Duration,
    reservation: Attempt,
    /// Control's last reply; `Far` until there is one.
    state: BorderState,
    /// What the client was last told.
    told: BorderState,
}

/// Who asks for seats together: a vehicle's riders, a group, or else one player.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Party {
    Alone(PlayerId),
    Group(u32),
    Riders(EntityId),
}

impl Party {
    pub(super) fn of(player: &Player) -> Self {
        match (player.ride(), player.group()) {
            (Some(ride), _) => Self::Riders(ride.vehicle),
            (None, 0) => Self::Alone(player.hold().player_id),
            (None, group) => Self::Group(group),
        }
    }
}

fn wants_to_cross(fence: &Fence, edge: Direction, body: Body) -> bool {
    let speed = Fence::outward(edge, body.velocity[0].into(), body.velocity[2].into());
    match -fence.depth_mm(edge, body.position) {
        ..=0 => true,
        1..CLOSE_MM => speed > -DRIFT_MM,
        CLOSE_MM..HEADING_MM => speed > DRIFT_MM,
        _ => false,
    }
}

fn shut(code: Code, message: &str) -> BorderState {
    BorderState::Shut { reason: Refusal::new(code, message), place: 0 }
}

fn control_away() -> BorderState {
    shut(Code::Unavailable, "the world's storage is out of reach, so borders are shut for now")
}

/// Runs the `crossing` hook for each of the party, and gives their priority. After a refusal the transaction must be
/// dropped.
pub(super) fn ask_rules(
    scripts: &mut Scripts,
    tx: &mut Transaction<'_>,
    party: &[Hold],
    edge: Direction,
) -> Result<i32, Refusal> {
    let (to, mut highest) = (tx.zone_id().part().neighbour(edge), None);
    for &Hold { player_id, .. } in party {
        let cause = Cause::about("crossing", player_id);
        let priority = scripts.run(tx, cause, |rules, scene| rules.crossing(scene, player_id.into(), to))?;
        highest = highest.max(Some(priority));
    }
    Ok(highest.unwrap_or(0))
}

fn seats_request(
    cx: &Context,
    links: &Links,
    edge: Direction,
    party: &[Hold],
    priority: i32,
) -> Option<SeatsRequest> {
    let players = party.iter().map(|hold| hold.player_id).collect();
    Some(SeatsRequest {
        server_id: cx.identity.server_id,
        zone_id: links.zone_behind(edge)?,
        players,
        priority,
    })
}

fn unreserve(cx: &mut Context, links: &Links, edge: Direction, hold: Hold) {
    if let Some(request) = seats_request(cx, links, edge, &[hold], 0) {
        cx.call(PendingCall::Unreserve, Call::Unreserve(request));
    }
}

impl Approaches {
    fn get_mut(&mut self, edge: Direction, hold: Hold) -> Option<&mut Approach> {
        self.0[edge.index()].get_mut(&hold)
    }

    pub(super) fn is_approached(&self, edge: Direction) -> bool {
        !self.0[edge.index()].is_empty()
    }

    /// Those who have been told that the edge is open to them.
    pub(super) fn seated(&self, edge: Direction) -> impl Iterator<Item = Hold> {
        self.0[edge.index()].iter().filter(|(_, approach)| approach.is_open()).map(|(&hold, _)| hold)
    }

    /// The server behind an edge, if the player has a seat there and may take it now.
    pub(super) fn seat(&self, edge: Direction, hold: Hold) -> Option<ServerId> {
        // A call under way may be taking the seat back, if the group has grown too large for the room.
        let approach = self.0[edge.index()].get(&hold).filter(|it| it.reservation != Attempt::UnderWay)?;
        let BorderState::Open { server_id, .. } = approach.told else { return None };
        Some(server_id)
    }

    pub(crate) fn open_edges(&self, player: &Player) -> Edges {
        if let Some(edge) = player.local().crossing_edge() {
            return Edges::from_iter([edge]);
        }
        let edges = Direction::ALL.into_iter().zip(&self.0).filter(|(_, approaches)| !approaches.is_empty());
        edges
            .filter(|(_, it)| it.get(&player.hold()).is_some_and(Approach::is_open))
            .map(|(edge, _)| edge)
            .collect()
    }

    pub(crate) fn tend(&mut self, cx: &mut Context, sessions: &mut Sessions, links: &Links) {
        let Some(area) = cx.world.area().as_hex() else { return };
        let mut near: [Vec<Hold>; 6] = Default::default();
        for player in cx.world.entities().players().filter(|player| player.is_staying()) {
            for edge in Direction::ALL {
                if area.fence.depth_mm(edge, player.body().position) > -PARTY_MM
                    || self.get_mut(edge, player.hold()).is_some()
                {
                    near[edge.index()].push(player.hold());
                }
            }
        }
        for (edge, near) in Direction::ALL.into_iter().zip(near).filter(|(_, near)| !near.is_empty()) {
            self.tend_edge(cx, sessions, links, (&area.fence, edge), &near);
        }
    }

    fn tend_edge(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        links: &Links,
        (fence, edge): (&Fence, Direction),
        near: &[Hold],
    ) {
        let now = cx.now;
        // A rider goes where the vehicle goes, with or without a client.
        let can_move =
            |player: &Player| sessions.is_connected(player.hold().player_id) || player.ride().is_some();
        let players: Vec<_> = near
            .iter()
            .filter_map(|&hold| cx.world.entities().held(hold))
            .map(|it| (it, can_move(it)))
            .collect();
        let heading = players
            .iter()
            .filter(|(player, can_move)| *can_move && wants_to_cross(fence, edge, player.body()));
        let heading: BTreeSet<Party> = heading.map(|(player, _)| Party::of(player)).collect();

        let (approaches, mut given_up) = (&mut self.0[edge.index()], Vec::new());
        let mut parties = BTreeMap::<Party, Vec<(Hold, Attempt)>>::new();
        for (player, can_move) in players {
            let (hold, party) = (player.hold(), Party::of(player));
            let is_near = can_move && fence.depth_mm(edge, player.body().position) > -PARTY_MM;
            if is_near && heading.contains(&party) {
                approaches.entry(hold).or_insert_with(|| Approach::new(now)).wanted_at = now;
            }
            let Some(approach) = approaches.get_mut(&hold) else { continue };
            if matches!(approach.state, BorderState::Shut { place: 1.., .. }) {
                // Whoever is in the queue keeps their place while they play on nearby.
                approach.wanted_at = now;
            }
            let is_unwanted = !is_near || now - approach.wanted_at > KEEP_UNWANTED;
            let state = if is_unwanted && approach.reservation != Attempt::UnderWay {
                given_up.push(hold);
                BorderState::Far
            } else {
                let state = approach.review(cx, links, edge);
                parties.entry(party).or_default().push((hold, approach.reservation));
                state
            };
            if approach.told != state {
                approach.told = state.clone();
                sessions
                    .send(hold.player_id, &ServerMessage::Border { direction: edge.index() as u8, state });
            }
        }

        for hold in given_up {
            approaches.remove(&hold);
            unreserve(cx, links, edge, hold);
        }
        for members in parties.into_values() {
            // A call under way sorts first.
            if members.iter().map(|&(_, attempt)| attempt).min().is_some_and(|attempt| attempt.is_due(now))
                && cx.scripts.scheduler().has_turn(Payer::Player(members[0].0.player_id))
            {
                self.reserve(cx, links, edge, members.into_iter().map(|(hold, _)| hold).collect());
            }
        }
    }

    fn reserve(&mut self, cx: &mut Context, links: &Links, edge: Direction, party: Vec<Hold>) {
        let mut tx = cx.world.begin();
        let priority = match ask_rules(&mut cx.scripts, &mut tx, &party, edge) {
            Ok(priority) => priority,
            Err(refusal) => {
                drop(tx);
                return self.turn_back(cx, links, edge, party, refusal);
            }
        };
        tx.commit_if_needed(Origin::Unawaited);
        let Some(request) = seats_request(cx, links, edge, &party, priority) else { return };
        for &hold in &party {
            if let Some(approach) = self.get_mut(edge, hold) {
                approach.reservation = Attempt::UnderWay;
            }
        }
        cx.call(PendingCall::Reserve(edge, party), Call::Reserve(request));
    }

    /// The rules have shut the edge to a party, who give up whatever they had behind it.
    fn turn_back(
        &mut self,
        cx: &mut Context,
        links: &Links,
        edge: Direction,
        party: Vec<Hold>,
        refusal: Refusal,
    ) {
        let was_told =
            |it: &mut Approach| matches!(&it.state, BorderState::Shut { reason, .. } if *reason == refusal);
        for &hold in &party {
            if !self.get_mut(edge, hold).is_some_and(was_told) {
                unreserve(cx, links, edge, hold);
            }
        }
        self.reserved(cx, links, edge, party, Err(CallError::Refused(refusal)));
    }

    pub(crate) fn reserved(
        &mut self,
        cx: &mut Context,
        links: &Links,
        edge: Direction,
        party: Vec<Hold>,
        reply: Result<Reply, CallError>,
    ) {
        for hold in party {
            let Some(approach) = self.get_mut(edge, hold) else {
                // The player left meanwhile, and their giving up may have overtaken this call.
                unreserve(cx, links, edge, hold);
                continue;
            };
            let mut wait = RETRY_AFTER;
            match &reply {
                Ok(Reply::Reserved(Reservation::Seated { server_id, url, seats })) => {
                    if let Some(seat) = seats.iter().find(|seat| seat.player_id == hold.player_id) {
                        let (url, token) = (url.clone(), seat.visit_token.clone());
                        (approach.state, wait) =
                            (BorderState::Open { server_id: *server_id, url, token }, RENEW_EVERY);
                    }
                }
                Ok(Reply::Reserved(Reservation::Queued { place, reason })) => {
                    approach.state = BorderState::Shut { reason: reason.clone(), place: *place };
                }
                Err(CallError::Refused(reason)) => {
                    (approach.state, wait) =
                        (BorderState::Shut { reason: reason.clone(), place: 0 }, RETRY_AFTER * 4);
                }
                Ok(_) | Err(CallError::Unknown) => approach.state = control_away(),
            }
            approach.reservation = Attempt::DueAt(cx.now + wait);
        }
    }

    /// For a party whose crossing has been refused.
    pub(super) fn shut(&mut self, now: Duration, edge: Direction, party: &[Hold], reason: &Refusal) {
        for &hold in party {
            if let Some(approach) = self.get_mut(edge, hold) {
                approach.state = BorderState::Shut { reason: reason.clone(), place: 0 };
                approach.reservation.reschedule(now + RETRY_AFTER);
            }
        }
    }

    /// For a new client, which has heard nothing and needs a token of its own.
    pub(crate) fn start_afresh(&mut self, now: Duration, hold: Hold) {
        for approach in self.0.iter_mut().filter_map(|approaches| approaches.get_mut(&hold)) {
            approach.reservation.reschedule(now);
            *approach = Approach { reservation: approach.reservation, ..Approach::new(now) };
        }
    }

    pub(super) fn use_seat(&mut self, edge: Direction, hold: Hold) {
        self.0[edge.index()].remove(&hold);
    }

    /// Gives back the seats that a player has left unused.
    pub(crate) fn forget(&mut self, cx: &mut Context, links: &Links, hold: Hold) {
        for edge in Direction::ALL {
            if self.0[edge.index()].remove(&hold).is_some() {
                unreserve(cx, links, edge, hold);
            }
        }
    }
}

impl Approach {
    fn new(now: Duration) -> Self {
        Self {
            wanted_at: now,
            reservation: Attempt::DueAt(now),
            state: BorderState::Far,
            told: BorderState::Far,
        }
    }

    fn is_open(&self) -> bool {
        matches!(self.told, BorderState::Open { .. })
    }

    /// How the edge stands now. A seat opens it only while the crossing could be committed and the
    /// neighbour's blocks are known.
    fn review(&mut self, cx: &Context, links: &Links, edge: Direction) -> BorderState {
        if links.zone_behind(edge).is_none() {
            return shut(Code::WorldRim, "this is the edge of the world");
        }
        let BorderState::Open { server_id, .. } = self.state else { return self.state.clone() };
        let peer = links.peer_in_step(edge);
        let state = match cx.can_commit() {
            true if peer == Some(server_id) => return self.state.clone(),
            true => shut(Code::ZoneStarting, "the next hex is not in touch yet"),
            false => control_away(),
        };
        // A token that the client has had is spent, and a seat on a server that has gone is worthless.
        if self.is_open() || peer.is_some_and(|peer| peer != server_id) {
            self.state = state.clone();
            self.reservation.reschedule(cx.now + RETRY_AFTER);
        }
        state
    }
}
