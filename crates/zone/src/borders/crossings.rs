//! The handoff. Its commit is the crossing; the rest only makes it smooth.
//!
//! A thing crosses as a letter, posted by the transaction that hands off its riders.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::{Hold, Outcome};
use hexshard_protocol::checks::exit_at;
use hexshard_protocol::{EntityId, Epoch, MailId, ServerId};
use hexshard_world::{Direction, Position};

use super::approaches::{Party, ask_rules};
use super::{Approaches, Links};
use crate::area::HexArea;
use crate::context::Context;
use crate::io::border::{Arrival, ArrivalExtra, BorderMessage, Progress};
use crate::origin::{Crossing, Origin};
use crate::players::{Mailboxes, Roster, run_leave_hook};
use crate::retry::RETRY_AFTER;
use crate::rules::{Entrance, Exit};
use crate::scripts::Payer;
use crate::sessions::Sessions;
use crate::world::{Departure, Player, World};

/// How long the first of a group waits for the rest. Stragglers follow on the seats that they hold.
const WAIT_FOR_GROUP: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Crossings {
    /// Since when the first of each group has stood past an edge, waiting for the rest.
    groups_waiting: BTreeMap<(Direction, u32), Duration>,
    /// When each thing whose crossing was refused is tried again.
    things_held_up: BTreeMap<EntityId, Duration>,
    /// Those whose crossing has committed, who leave after the tick's frames: things with their letters, and
    /// players with their old and new holds.
    crossed_things: Vec<(EntityId, Option<MailId>)>,
    crossed_players: Vec<(Hold, Hold)>,
}

/// The edge that a position is far enough through.
fn exit(world: &World, position: Position) -> Option<Direction> {
    let HexArea { grid, hex, fence, .. } = world.area().as_hex()?;
    exit_at(grid, hex, &fence, position)
}

fn can_leave(world: &World, id: EntityId) -> bool {
    world.entities().local(id).is_some_and(|local| local.is_staying() && !local.is_dying())
        && world.has(id)
        && world.forecast(id).is_some_and(|forecast| forecast.destination.is_none())
}

impl Crossings {
    /// `things` are those that may have moved.
    pub(crate) fn begin(
        &mut self,
        cx: &mut Context,
        links: &Links,
        approaches: &mut Approaches,
        mailboxes: &Mailboxes,
        things: impl Iterator<Item = EntityId>,
    ) {
        let seat_of = |world: &World, approaches: &Approaches, edge, player: &Player| {
            let is_ready =
                player.health() > 0 && can_leave(world, player.id()) && !mailboxes.is_taking(player.hold());
            approaches.seat(edge, player.hold()).filter(|_| is_ready)
        };
        self.things_held_up.retain(|_, until| *until > cx.now);
        for id in things.filter(|id| !self.things_held_up.contains_key(id)) {
            let world = &cx.world;
            if let Some(edge) =
                world.entities().local(id).and_then(|thing| exit(world, thing.body().position))
                && let Some(to) = links.peer_in_step(edge).filter(|_| cx.can_commit() && can_leave(world, id))
                && let riders = world.riders_of(id)
                && riders.iter().all(|rider| seat_of(world, approaches, edge, rider) == Some(to))
            {
                let party = riders.into_iter().map(Player::hold).collect();
                hand_off(cx, links, approaches, to, Crossing { edge, party, thing: Some(id) });
            }
        }

        let mut ready = BTreeMap::<_, Vec<Hold>>::new();
        for edge in Direction::ALL {
            for player in approaches.seated(edge).filter_map(|hold| cx.world.entities().held(hold)) {
                if player.ride().is_none()
                    && exit(&cx.world, player.body().position) == Some(edge)
                    && let Some(to) = seat_of(&cx.world, approaches, edge, player)
                {
                    ready.entry((edge, to, Party::of(player))).or_default().push(player.hold());
                }
            }
        }
        let waiting_since = std::mem::take(&mut self.groups_waiting);
        for ((edge, to, party), members) in ready {
            if let Party::Group(number) = party {
                let since = waiting_since.get(&(edge, number)).copied().unwrap_or(cx.now);
                let seated = approaches.seated(edge).filter_map(|hold| cx.world.entities().held(hold));
                let seated =
                    seated.filter(|player| Party::of(player) == party && player.is_staying()).count();
                if members.len() < seated && cx.now - since < WAIT_FOR_GROUP {
                    self.groups_waiting.insert((edge, number), since);
                    continue;
                }
            }
            hand_off(cx, links, approaches, to, Crossing { edge, party: members, thing: None });
        }
    }

    pub(crate) fn committed(
        &mut self,
        cx: &mut Context,
        approaches: &mut Approaches,
        crossing: Crossing,
        outcome: Outcome,
    ) {
        let Crossing { edge, party, thing } = crossing;
        match outcome {
            Outcome::Applied { handed_off, posted } => {
                self.crossed_things.extend(thing.map(|id| (id, posted.last().copied())));
                let new_hold =
                    |old: Hold| Some((old, *handed_off.iter().find(|new| new.player_id == old.player_id)?));
                self.crossed_players.extend(party.into_iter().filter_map(new_hold));
            }
            Outcome::Refused(refusal) => {
                self.things_held_up.extend(thing.map(|id| (id, cx.now + RETRY_AFTER)));
                approaches.shut(cx.now, edge, &party, &refusal);
                if !party.is_empty() {
                    // One of them may have logged in elsewhere.
                    cx.sync_soon();
                }
            }
            // A crossing has no key.
            Outcome::Repeated => {}
        }
    }

    /// Passes on those whose handoff has committed: vehicles first, so that their riders find them.
    pub(crate) fn finish(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        roster: &mut Roster,
        links: &mut Links,
        approaches: &mut Approaches,
    ) {
        for (id, letter) in self.crossed_things.drain(..) {
            let edge = cx.world.entities().local(id).and_then(|thing| thing.crossing_edge());
            let Some((edge, thing)) = edge.zip(cx.world.thing_to_save(id)) else { continue };
            cx.world.turn_into_ghost(id, edge, Epoch(thing.crossings));
            if let Some(letter) = letter {
                links.tell(&mut cx.outbox, edge, BorderMessage::Thing(letter, Box::new((*thing).into())));
            }
        }
        for (old, new) in self.crossed_players.drain(..) {
            let Some(player) = cx.world.entities().held(old) else { continue };
            let Some(&Departure::Crossing { edge, server_id, .. }) = player.local().departure() else {
                continue;
            };
            let progress = Progress { warps: player.warps(), ..sessions.progress(old.player_id) };
            let hearing = player.hearing().clone();
            let (left_ms, player) =
                (player.combat_left(cx.now).as_millis() as u32, cx.world.player_for_arrival(new));
            let transient = sessions.transient(old.player_id);
            let screen = cx.world.screen_to_carry(old);
            roster.end_session(cx, sessions, old);
            approaches.use_seat(edge, old);
            cx.world.turn_into_ghost(old.player_id.into(), edge, new.epoch);
            // The link may by now lead to a later server, which must not believe that it holds the player.
            if let Some(player) =
                player.filter(|_| links.partner(edge).is_some_and(|it| it.server_id == server_id))
            {
                let movement =
                    player.state.as_ref().map(|state| state.character.movement).unwrap_or_default();
                let uniques = player.inventory.uniques.clone();
                let arrival = Arrival {
                    player,
                    progress,
                    extra: ArrivalExtra { movement, transient, uniques, screen, hearing },
                };
                links.tell(&mut cx.outbox, edge, BorderMessage::Arrive(Box::new(arrival)));
                if left_ms > 0 {
                    links.tell(&mut cx.outbox, edge, BorderMessage::InCombat { player: new, left_ms });
                }
            }
        }
    }
}

/// One transaction takes them all over, or none of them.
fn hand_off(
    cx: &mut Context,
    links: &Links,
    approaches: &mut Approaches,
    server_id: ServerId,
    crossing: Crossing,
) {
    let Crossing { edge, ref party, thing } = crossing;
    let has_turn =
        party.first().is_none_or(|first| cx.scripts.scheduler().has_turn(Payer::Player(first.player_id)));
    let Some(zone_id) = links.zone_behind(edge).filter(|_| has_turn) else { return };
    let mut tx = cx.world.begin();
    if let Err(refusal) = ask_rules(&mut cx.scripts, &mut tx, party, edge) {
        return approaches.shut(cx.now, edge, party, &refusal);
    }
    for hold in party {
        run_leave_hook(&mut cx.scripts, &mut tx, hold.player_id, Exit::Crossing);
    }
    for id in party.iter().map(|hold| hold.player_id.into()).chain(thing) {
        tx.depart(id, Departure::Crossing { edge, zone_id, server_id });
    }
    tx.commit(Origin::Crossing(crossing));
}

/// Takes in a player whom a neighbour has handed off.
pub(crate) fn arrive(
    cx: &mut Context,
    sessions: &mut Sessions,
    roster: &mut Roster,
    mailboxes: &mut Mailboxes,
    Arrival { mut player, progress, extra }: Arrival,
) {
    if let Some(state) = &mut player.state {
        state.character.movement = extra.movement;
    }
    player.inventory.uniques = extra.uniques;
    let (player_id, latest) =
        (player.player_id, player.state.as_ref().map(|state| (state.body, state.health)));
    if !roster.adopt(cx, sessions, mailboxes, player.into_held(extra.hearing), Entrance::Crossing) {
        return;
    }
    // If a replaced login has played the body here, its position and health are newer than the message's.
    let was_played =
        progress.session.is_some_and(|number| sessions.drop_replaced_standby(cx, player_id, number));
    // A sync may have been quicker, with the state as it was committed a few ticks ago.
    let is_latest = sessions.catch_up(player_id, progress);
    sessions.carry_on(player_id, extra.transient, is_latest, cx.world.tick());
    if is_latest {
        cx.world.catch_up(player_id, progress.warps, latest.filter(|_| !was_played));
    }
    // A client that has been welcomed here has let go of it all, and may have answered what was shown in its place.
    if let Some(player) =
        cx.world.entities().player(player_id).filter(|_| sessions.is_expected(player_id) && !was_played)
    {
        cx.world.carry_screen(player.hold(), extra.screen);
    }
    sessions.promote_standby(cx, player_id);
}
