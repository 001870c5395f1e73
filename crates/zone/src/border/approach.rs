//! Seats behind an edge for those who head for it. Without one, the edge is a wall.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::{Hold, Reservation, SeatsRequest};
use hexshard_protocol::wire::{BorderState, ServerMessage};
use hexshard_protocol::{Code, EntityId, PlayerId, Refusal};
use hexshard_world::{Body, Direction, Fence};

use crate::io::{Call, CallError, Reply};
use crate::place::HexPlace;
use crate::scheduler::Payer;
use crate::state::calls::{Errand, RETRY_AFTER};
use crate::state::neighbour::Neighbour;
use crate::state::player::{Approach, Player};
use crate::zone::Zone;

/// A seat is wanted by whoever heads for the edge from this near, or is this close and not walking away.
const HEADING_MM: i64 = 16_000;
const CLOSE_MM: i64 = 6000;
/// The rest of a group is seated too from this near. Beyond it, every seat is given back.
const PARTY_MM: i64 = 24_000;
/// Slower than this, in millimetres a tick, counts as neither coming nor going.
const DRIFT_MM: i64 = 20;
const KEEP_UNWANTED: Duration = Duration::from_secs(5);
const RENEW_EVERY: Duration = Duration::from_secs(20);

fn wants_to_cross(fence: &Fence, edge: Direction, body: &Body) -> bool {
    let speed = Fence::outward(edge, body.velocity[0].into(), body.velocity[2].into());
    match -fence.depth_mm(edge, body.position) {
        ..=0 => true,
        1..CLOSE_MM => speed > -DRIFT_MM,
        CLOSE_MM..HEADING_MM => speed > DRIFT_MM,
        _ => false,
    }
}

/// A rider goes where the vehicle goes, with or without a client.
fn is_underway(player: &Player) -> bool {
    player.is_connected() || player.state.character.ride.is_some()
}

fn shut(code: Code, message: &str) -> BorderState {
    BorderState::Shut { reason: Refusal::new(code, message), place: 0 }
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
        if let Some(ride) = player.state.character.ride {
            Self::Riders(ride.vehicle)
        } else if player.state.group == 0 {
            Self::Alone(player.hold.player_id)
        } else {
            Self::Group(player.state.group)
        }
    }
}

impl Zone {
    pub(crate) fn tend_approaches(&mut self) {
        let Some(HexPlace { fence, .. }) = self.place.as_hex() else { return };
        let mut near: [Vec<Hold>; 6] = Default::default();
        for player in self.players.values().filter(|player| player.is_held()) {
            for edge in Direction::ALL {
                if fence.depth_mm(edge, player.state.body.position) > -PARTY_MM
                    || player.approaches.contains_key(&edge)
                {
                    near[edge.index()].push(player.hold);
                }
            }
        }
        for (edge, near) in Direction::ALL.into_iter().zip(near).filter(|(_, near)| !near.is_empty()) {
            self.tend_edge(&fence, edge, &near);
        }
    }

    fn tend_edge(&mut self, fence: &Fence, edge: Direction, near: &[Hold]) {
        let (now, can_commit) = (self.now, self.can_commit());
        let players = near.iter().filter_map(|hold| self.players.get(&hold.player_id));
        let heading: BTreeSet<Party> = players
            .filter(|player| is_underway(player) && wants_to_cross(fence, edge, &player.state.body))
            .map(Party::of)
            .collect();

        let neighbour = self.neighbours[edge.index()].as_ref();
        let mut parties = BTreeMap::<Party, Vec<(Hold, Option<Duration>)>>::new();
        let mut given_up = Vec::new();
        for hold in near {
            let Some(player) = self.players.get_mut(&hold.player_id) else { continue };
            let is_near = is_underway(player) && fence.depth_mm(edge, player.state.body.position) > -PARTY_MM;
            let party = Party::of(player);
            if is_near && heading.contains(&party) {
                player.approaches.entry(edge).or_insert_with(|| Approach::new(now)).wanted_at = now;
            }
            let Some(approach) = player.approaches.get_mut(&edge) else { continue };
            if matches!(approach.state, BorderState::Shut { place: 1.., .. }) {
                // Whoever is in the queue keeps their place while they play on nearby.
                approach.wanted_at = now;
            }
            let state = if approach.ask_at.is_some() && (!is_near || now - approach.wanted_at > KEEP_UNWANTED)
            {
                given_up.push(hold.player_id);
                BorderState::Far
            } else {
                let state = approach.review(neighbour, can_commit, now);
                parties.entry(party).or_default().push((*hold, approach.ask_at));
                state
            };
            if approach.told != state {
                approach.told = state.clone();
                player.send(&ServerMessage::Border { direction: edge.index() as u8, state });
            }
        }

        for player_id in given_up {
            if let Some(player) = self.players.get_mut(&player_id) {
                player.approaches.remove(&edge);
            }
            self.unreserve(edge, player_id);
        }
        for members in parties.into_values() {
            // `None`, a call under way, sorts first.
            if members.iter().map(|&(_, ask_at)| ask_at).min().flatten().is_some_and(|at| at <= now)
                && self.has_turn(Payer::Player(members[0].0.player_id))
            {
                self.reserve(edge, members.into_iter().map(|(hold, _)| hold).collect());
            }
        }
    }

    fn seats_request(&self, edge: Direction, players: Vec<PlayerId>, priority: i32) -> Option<SeatsRequest> {
        let zone_id = self.neighbours[edge.index()].as_ref()?.zone_id;
        Some(SeatsRequest { server_id: self.identity.server_id, zone_id, players, priority })
    }

    fn reserve(&mut self, edge: Direction, party: Vec<Hold>) {
        let priority = match self.clear_for_crossing(&party, edge) {
            Ok((priority, changes)) => {
                self.commit_unawaited(changes);
                priority
            }
            Err(refusal) => return self.turn_back(edge, party, refusal),
        };
        let Some(request) =
            self.seats_request(edge, party.iter().map(|hold| hold.player_id).collect(), priority)
        else {
            return;
        };
        for &hold in &party {
            if let Some(approach) = self.approach_of(hold, edge) {
                approach.ask_at = None;
            }
        }
        self.call(Errand::Reserve(edge, party), Call::Reserve(request));
    }

    /// The rules have shut the edge to a party, who give up whatever they had behind it.
    fn turn_back(&mut self, edge: Direction, party: Vec<Hold>, refusal: Refusal) {
        let was_told = |approach: &mut Approach| matches!(&approach.state, BorderState::Shut { reason, .. } if *reason == refusal);
        for &hold in &party {
            if !self.approach_of(hold, edge).is_some_and(was_told) {
                self.unreserve(edge, hold.player_id);
            }
        }
        self.reserved(edge, party, Err(CallError::Refused(refusal)));
    }

    pub(crate) fn unreserve(&mut self, edge: Direction, player_id: PlayerId) {
        if let Some(request) = self.seats_request(edge, vec![player_id], 0) {
            self.call(Errand::Unreserve, Call::Unreserve(request));
        }
    }

    pub(super) fn approach_of(&mut self, hold: Hold, edge: Direction) -> Option<&mut Approach> {
        self.holder_of(hold)?.approaches.get_mut(&edge)
    }

    pub(crate) fn reserved(&mut self, edge: Direction, party: Vec<Hold>, answer: Result<Reply, CallError>) {
        let now = self.now;
        for hold in party {
            let Some(approach) = self.approach_of(hold, edge) else {
                // The player left meanwhile, and their giving up may have overtaken this call.
                self.unreserve(edge, hold.player_id);
                continue;
            };
            approach.ask_at = Some(now + RETRY_AFTER);
            match &answer {
                Ok(Reply::Reserved(Reservation::Seated { server_id, url, seats })) => {
                    if let Some(seat) = seats.iter().find(|seat| seat.player_id == hold.player_id) {
                        approach.state = BorderState::Open {
                            server_id: *server_id,
                            url: url.clone(),
                            token: seat.visit_token.clone(),
                        };
                        approach.ask_at = Some(now + RENEW_EVERY);
                    }
                }
                Ok(Reply::Reserved(Reservation::Queued { place, reason })) => {
                    approach.state = BorderState::Shut { reason: reason.clone(), place: *place };
                }
                Err(CallError::Refused(reason)) => {
                    approach.state = BorderState::Shut { reason: reason.clone(), place: 0 };
                    approach.ask_at = Some(now + RETRY_AFTER * 4);
                }
                Ok(_) | Err(CallError::Unknown) => approach.state = control_away(),
            }
        }
    }
}

fn control_away() -> BorderState {
    shut(Code::Unavailable, "the world's storage is out of reach, so borders are shut for now")
}

impl Approach {
    /// How the edge stands now. A seat opens it only while the crossing could be committed and the
    /// neighbour's blocks are known.
    fn review(&mut self, neighbour: Option<&Neighbour>, can_commit: bool, now: Duration) -> BorderState {
        let Some(neighbour) = neighbour else { return shut(Code::WorldRim, "this is the edge of the world") };
        let BorderState::Open { server_id, .. } = self.state else { return self.state.clone() };
        let peer = neighbour.peer_in_step().map(|peer| peer.server_id);
        if can_commit && peer == Some(server_id) {
            return self.state.clone();
        }
        let state = if can_commit {
            shut(Code::ZoneStarting, "the next hex is not in touch yet")
        } else {
            control_away()
        };
        // A token that the client has had is spent, and a seat on a server that has gone is worthless.
        if self.is_open() || peer.is_some_and(|peer| peer != server_id) {
            self.state = state.clone();
            self.ask_at = self.ask_at.map(|_| now + RETRY_AFTER);
        }
        state
    }
}
