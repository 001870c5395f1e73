//! The handoff. Its commit is the crossing; the rest only makes it smooth.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, Operation, Outcome};
use hexshard_protocol::checks::exit_at;
use hexshard_protocol::wire::{BorderState, Description};
use hexshard_protocol::{EntityId, Epoch, PlayerState, Refusal, ServerId};
use hexshard_world::{Direction, Position};

use super::approach::Party;
use crate::entities::Owner;
use crate::io::border::{Arrival, ArrivingPlayer, BorderMessage};
use crate::place::HexPlace;
use crate::rules::{Entrance, Exit};
use crate::scheduler::Payer;
use crate::state::calls::RETRY_AFTER;
use crate::state::commits::Purpose;
use crate::state::player::{Player, Standing};
use crate::zone::Zone;

/// How long the first of a group waits for the rest. Stragglers follow on the seats that they hold.
const WAIT_FOR_GROUP: Duration = Duration::from_secs(3);

impl Player {
    /// The server behind an edge, if the player has a seat there and may take it now.
    pub(super) fn seated_behind(&self, edge: Direction) -> Option<ServerId> {
        // A call under way may be taking the seat back, if the group has grown too large for the room.
        let approach = self.approaches.get(&edge).filter(|approach| approach.ask_at.is_some())?;
        let BorderState::Open { server_id, .. } = approach.told else { return None };
        (self.is_settled() && self.state.health > 0 && !self.body_changes.has_teleport()).then_some(server_id)
    }
}

impl Zone {
    /// The edge that a position is far enough through.
    pub(super) fn exit_at(&self, position: Position) -> Option<Direction> {
        let HexPlace { grid, hex, fence, .. } = self.place.as_hex()?;
        exit_at(grid, hex, &fence, position)
    }

    pub(crate) fn begin_crossings(&mut self) {
        self.begin_things_crossings();
        let mut ready = BTreeMap::<_, Vec<Hold>>::new();
        for player in
            self.players.values().filter(|it| !it.approaches.is_empty() && it.state.character.ride.is_none())
        {
            if let Some(edge) = self.exit_at(player.state.body.position)
                && let Some(to) = player.seated_behind(edge)
            {
                ready.entry((edge, to, Party::of(player))).or_default().push(player.hold);
            }
        }
        let waiting_since = std::mem::take(&mut self.groups_waiting);
        for ((edge, to, party), members) in ready {
            if let Party::Group(number) = party {
                let since = waiting_since.get(&(edge, number)).copied().unwrap_or(self.now);
                let seated = self.players_where(|player| {
                    Party::of(player) == party && player.is_held() && player.open_edges().contains(edge)
                });
                if members.len() < seated.len() && self.now - since < WAIT_FOR_GROUP {
                    self.groups_waiting.insert((edge, number), since);
                    continue;
                }
            }
            self.commit_handoff(edge, to, members, None);
        }
    }

    /// One action takes them all over, or none of them.
    pub(super) fn commit_handoff(
        &mut self,
        edge: Direction,
        to: ServerId,
        party: Vec<Hold>,
        thing: Option<EntityId>,
    ) {
        let Some(zone_id) = self.neighbours[edge.index()].as_ref().map(|neighbour| neighbour.zone_id) else {
            return;
        };
        if party.first().is_some_and(|first| !self.has_turn(Payer::Player(first.player_id))) {
            return;
        }
        let mut changes = match self.clear_for_crossing(&party, edge) {
            Ok((_, changes)) => changes,
            Err(refusal) => return party.into_iter().for_each(|hold| self.shut_edge(hold, edge, &refusal)),
        };
        party.iter().for_each(|&hold| changes.append(self.see_off(hold, Exit::Crossing)));
        let mut operations = Vec::new();
        for &hold in &party {
            let Some(player) = self.holder_of(hold) else { continue };
            player.standing = Standing::Crossing(edge, to);
            let state = PlayerState { zone_id, ..player.to_save() };
            operations.extend([
                Operation::SavePlayer { player: hold, state },
                Operation::HandOff { player: hold, to },
            ]);
        }
        operations.extend(thing.and_then(|id| self.send_thing(id, edge, zone_id)).into_iter().flatten());
        changes.kinds.extend(thing.and_then(|id| self.kind_if_leaving(id)));
        self.commit_with(Action { operations, ..Action::default() }, Purpose::HandOff(party, thing), changes);
    }

    /// The kind of a player or a thing whose leaving is being committed.
    pub(crate) fn kind_if_leaving(&self, id: EntityId) -> Option<u16> {
        match id.player() {
            Some(player_id) => {
                self.players.get(&player_id).filter(|it| !it.is_held()).map(|_| Description::PLAYER)
            }
            None => self
                .play
                .things
                .get(&id)
                .filter(|kept| kept.leaving_by().is_some())
                .map(|kept| kept.thing.kind),
        }
    }

    fn shut_edge(&mut self, hold: Hold, edge: Direction, reason: &Refusal) {
        let now = self.now;
        if let Some(approach) = self.approach_of(hold, edge) {
            approach.state = BorderState::Shut { reason: reason.clone(), place: 0 };
            approach.ask_at = approach.ask_at.map(|_| now + RETRY_AFTER);
        }
    }

    pub(crate) fn handed_off(&mut self, party: Vec<Hold>, thing: Option<EntityId>, outcome: Outcome) {
        thing.into_iter().for_each(|id| self.thing_handed_off(id, &outcome));
        for hold in party {
            let Some(player) = self.holder_of(hold) else { continue };
            let Standing::Crossing(edge, to) = player.standing else { continue };
            match &outcome {
                Outcome::Applied { handed_off, .. } => {
                    match handed_off.iter().find(|new| new.player_id == hold.player_id) {
                        Some(&new) => player.standing = Standing::Crossed(edge, to, new),
                        None => self.lose(hold),
                    }
                }
                Outcome::Repeated => self.lose(hold),
                Outcome::Refused(refusal) => {
                    player.standing = Standing::Held;
                    self.shut_edge(hold, edge, refusal);
                    // One of the party may have logged in elsewhere.
                    self.sync_soon();
                }
            }
        }
    }

    /// Keeps in view, as the neighbour's ghost, what has just crossed.
    pub(super) fn leave_ghost(&mut self, id: EntityId, edge: Direction, epoch: Epoch) {
        if let Some(entity) = self.entities.get_mut(&id) {
            entity.owner = Owner::Neighbour { edge, heard_at: self.now, is_described: false };
            entity.epoch = epoch;
        }
    }

    /// Passes on those whose handoff has committed: vehicles first, so that their riders find them.
    pub(crate) fn finish_crossings(&mut self) {
        self.finish_things_crossings();
        for hold in self.players_where(|player| matches!(player.standing, Standing::Crossed(..))) {
            let Some(player) = self.remove_player(hold) else { continue };
            let Standing::Crossed(edge, to, new) = player.standing else { continue };
            self.leave_ghost(player.entity(), edge, new.epoch);
            // The link may by now lead to a later server, which must not believe that it holds the player.
            if self.partner(edge).is_none_or(|partner| partner.server_id != to) {
                continue;
            }
            let (state, combat_left) = (Some(player.to_save()), player.combat_left(self.now));
            let Player { name, rights, muted, inventory, progress, .. } = player;
            let Hold { player_id, epoch } = new;
            let player =
                ArrivingPlayer { player_id, epoch, name, rights, muted, state, inventory, mail: Vec::new() };
            self.tell(edge, BorderMessage::Arrive(Box::new(Arrival { player, progress })));
            if !combat_left.is_zero() {
                self.tell(
                    edge,
                    BorderMessage::InCombat { player: new, left_ms: combat_left.as_millis() as u32 },
                );
            }
        }
    }

    pub(super) fn arrive(&mut self, Arrival { player: record, progress }: Arrival) {
        let hold = Hold { player_id: record.player_id, epoch: record.epoch };
        let max_health = self.play.manifest.combat.max_health;
        let fresh = record.state.as_ref().map(|state| (state.body, state.health.min(max_health)));
        let fresh = fresh.filter(|(body, _)| self.can_stand(body));
        if !self.adopt(record.into(), Entrance::Crossing) {
            return;
        }
        // If a replaced login has played the body here, its position and health are newer than the message's.
        let was_played = progress.session.is_some_and(|session| self.drop_replaced_standby(hold, session));
        // A sync may have been quicker, with the state as it was committed a few ticks ago.
        if let Some(player) = self.holder_of(hold)
            && player.progress.session.is_none_or(|session| progress.session == Some(session))
            && player.progress.last_input <= progress.last_input
        {
            player.progress = progress;
            if let Some((body, health)) = fresh.filter(|_| !was_played) {
                (player.state.body, player.state.health) = (body, health);
                self.show_player(hold.player_id);
            }
        }
        self.promote_standby(hold.player_id);
        // For their mail.
        self.sync_after_arrival();
    }
}
