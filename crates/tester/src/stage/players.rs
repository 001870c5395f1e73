//! Making players, their logins, and what an operator does to them.

use hexshard_client::{Config, Destination, Ending, Session, Status};
use hexshard_model::{Client, Order};
use hexshard_protocol::{Character, EntityId, GameState, Items, OwnedZoneId, PlayerId, PlayerState, ZoneId};
use hexshard_world::{Body, Hex, Position};

use super::Stage;
use super::actor::Actor;
use crate::failure::{Done, Stop};

const MAX_PLAYERS: usize = 1000;
/// No test is played there, so a player who was last saved in it is a newcomer wherever they join.
const ELSEWHERE: ZoneId = ZoneId::Owned(OwnedZoneId(2));

pub(crate) struct Newcomer {
    pub(crate) name: String,
    pub(crate) items: Items,
    pub(crate) credits: u32,
    pub(crate) character: Character,
    pub(crate) state: GameState,
    /// As if they had logged out there. Without it they spawn, in `hex` or where newcomers do.
    pub(crate) at: Option<Position>,
    pub(crate) hex: Option<Hex>,
}

impl Stage {
    /// They have yet to log in.
    pub(crate) fn add_player(&mut self, newcomer: Newcomer) -> Done<PlayerId> {
        let Newcomer { name, items, credits, character, state, at, hex } = newcomer;
        if self.actors.values().any(|actor| actor.name().to_lowercase() == name.to_lowercase()) {
            return Err(format!("there is a player named {name} already").into());
        }
        if self.actors.len() == MAX_PLAYERS {
            return Err(format!("a test may have {MAX_PLAYERS} players").into());
        }
        let zone = at.map_or_else(|| self.zone(hex), |at| self.zone_at(at))?;
        let is_new = at.is_none() && character == Character::default() && state.0.is_null();
        let saved = PlayerState {
            zone_id: if at.is_some() { zone } else { ELSEWHERE },
            body: Body { position: at.unwrap_or_default(), ..Body::default() },
            health: self.game.manifest().combat.max_health,
            group: 0,
            game: state,
            home: None,
            character: Character { version: self.game.manifest().version, ..character },
        };
        let control = self.cluster.control_mut();
        let player = control.add_player_with(&name, items);
        control.top_up(player, credits);
        if !is_new {
            control.place(player, saved);
        }
        self.actors.insert(player, Actor::new(name, Some(zone)));
        Ok(player)
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = (PlayerId, &Actor)> {
        self.actors.iter().map(|(&player, actor)| (player, actor))
    }

    pub(crate) fn player_of(&self, id: EntityId) -> Option<PlayerId> {
        id.player().filter(|player| self.actors.contains_key(player))
    }

    pub(crate) fn actor(&self, player: PlayerId) -> &Actor {
        &self.actors[&player]
    }

    pub(crate) fn actor_mut(&mut self, player: PlayerId) -> &mut Actor {
        self.actors.get_mut(&player).expect("a player's id comes from their stage")
    }

    pub(super) fn client_index(&self, player: PlayerId) -> Done<usize> {
        self.actor(player).client.ok_or_else(|| self.actor(player).absence())
    }

    pub(crate) fn client(&self, player: PlayerId) -> Done<&Client> {
        Ok(&self.cluster.clients()[self.client_index(player)?])
    }

    pub(crate) fn session(&self, player: PlayerId) -> Done<&Session> {
        self.client(player).map(Client::session)
    }

    pub(crate) fn is_playing(&self, player: PlayerId) -> bool {
        self.session(player).is_ok_and(|session| session.status() == Status::Playing)
    }

    /// Begins to join where the player left off.
    pub(crate) fn log_in(&mut self, player: PlayerId) {
        if self.actor(player).is_online() {
            return;
        }
        let has_played = self.store().players[&player].epoch != Default::default();
        let first_zone = self.actor(player).first_zone.filter(|_| !has_played);
        let mut config = Config::new(first_zone.map_or(Destination::Current, Destination::Zone));
        // With no chunks the body follows the server, and no terrain is made for it.
        config.view_distance_m = None;
        let client = self.cluster.log_in(player, config);
        let actor = self.actor_mut(player);
        (actor.client, actor.ending) = (Some(client), None);
        actor.asked.clear();
        actor.commands.clear();
        actor.refusals.clear();
        self.log.note(format_args!("{} logs in", self.actors[&player].name()));
    }

    /// After a login that has not led into the game.
    pub(crate) fn why_not_playing(&self, player: PlayerId) -> Stop {
        let actor = self.actor(player);
        match &actor.ending {
            Some(Ending::Refused(refusal)) => {
                Stop::Refused { what: format!("{}'s login", actor.name()), refusal: refusal.clone() }
            }
            Some(_) => actor.absence(),
            None => Stop::Hindered(format!("{} has found no server", actor.name())),
        }
    }

    pub(crate) fn log_out(&mut self, player: PlayerId) {
        if let Some(client) = self.actor(player).client {
            self.cluster.log_out(client);
        }
    }

    pub(crate) fn order(&mut self, player: PlayerId, order: Order) -> Done {
        let what = format!("the operator's order for {}", self.actor(player).name());
        self.changed_at = self.cluster.now();
        self.cluster.order(player, order).map_err(|refusal| Stop::Refused { what, refusal })
    }

    /// As their client has it, or else as it is stored.
    pub(crate) fn position_of_player(&self, player: PlayerId) -> Option<Position> {
        let told = self.session(player).ok().and_then(Session::confirmed).map(|you| you.body.position);
        told.or_else(|| Some(self.store().players[&player].state.as_ref()?.body.position))
    }
}
