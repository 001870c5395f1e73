//! Which server holds which player, and the players' saved states.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Hold, Registered, ZoneStatus};
use hexshard_protocol::{Code, Epoch, PlayerId, PlayerState, Refusal, ServerId, ZoneId};

use crate::refusals::{Checked, banned, not_found, refuse, require};
use crate::safeguards::{Safeguard, Safeguards};
use crate::staged::Staged;

/// The part of a player's row that a commit reads. It may change `muted` and all that follows it.
#[derive(Debug, Clone)]
pub struct Player {
    pub name: String,
    pub banned: bool,
    pub muted: bool,
    pub holder: Option<ServerId>,
    pub epoch: Epoch,
    /// Where the next login goes.
    pub zone: Option<ZoneId>,
}

/// The part of a live server's row that a commit reads.
#[derive(Debug, Clone, Copy)]
pub struct Server {
    pub epoch: Epoch,
    pub zone: ZoneId,
    pub status: ZoneStatus,
    pub free_places: u32,
}

/// A player has left the committing server.
#[derive(Debug, Clone, Copy)]
pub struct Departure {
    pub player_id: PlayerId,
    /// The target of a handoff, and the player's epoch there.
    pub to: Option<(ServerId, Epoch)>,
}

pub(crate) struct Roster {
    server: ServerId,
    safeguards: Safeguards,
    servers: Staged<ServerId, Server>,
    players: Staged<PlayerId, Player>,
    named: BTreeMap<String, PlayerId>,
    states: Staged<PlayerId, PlayerState>,
    departures: Vec<Departure>,
    /// How many of `departures` came before the action in hand.
    settled: usize,
}

pub struct RosterChanges {
    pub players: Vec<(PlayerId, Player)>,
    pub states: Vec<(PlayerId, PlayerState)>,
    pub departures: Vec<Departure>,
}

impl Roster {
    pub(crate) fn new(
        server: ServerId,
        safeguards: Safeguards,
        servers: Vec<(ServerId, Server)>,
        players: Vec<(PlayerId, Player)>,
        named: BTreeMap<String, PlayerId>,
        states: Vec<(PlayerId, PlayerState)>,
    ) -> Self {
        Self {
            server,
            safeguards,
            servers: servers.into_iter().collect(),
            players: players.into_iter().collect(),
            named,
            states: states.into_iter().collect(),
            departures: Vec::new(),
            settled: 0,
        }
    }

    pub(crate) fn player(&self, id: PlayerId) -> Checked<&Player> {
        self.players.get(&id).ok_or_else(|| not_found("player", id))
    }

    pub(crate) fn named(&self, name: &str) -> Checked<PlayerId> {
        let unknown = || not_found("player named", name.chars().take(64).collect::<String>());
        self.named.get(name).copied().ok_or_else(unknown)
    }

    pub(crate) fn zone_of(&self, server: ServerId) -> Option<ZoneId> {
        self.servers.get(&server).map(|server| server.zone)
    }

    pub(crate) fn state(&self, id: PlayerId) -> Option<&PlayerState> {
        self.states.get(&id)
    }

    pub(crate) fn departures(&self) -> &[Departure] {
        &self.departures
    }

    /// Whether the committing server holds the player, at any epoch.
    pub(crate) fn holds(&self, id: PlayerId) -> bool {
        self.players.get(&id).is_some_and(|player| player.holder == Some(self.server))
    }

    /// The player, if the committing server or `partner` holds them at that epoch.
    pub(crate) fn held(&self, hold: Hold, partner: Option<ServerId>) -> Checked<&Player> {
        let (Hold { player_id, epoch }, server) = (hold, self.server);
        let is_ours = |holder| holder == server || Some(holder) == partner;
        let is_held = |player: &&Player| {
            (player.epoch == epoch && player.holder.is_some_and(is_ours))
                || !self.safeguards.has(Safeguard::Epochs)
        };
        let message = || format!("server {server} does not hold player {player_id} at epoch {}", epoch.0);
        self.players.get(&player_id).filter(is_held).ok_or_else(|| Refusal::new(Code::NotHeld, message()))
    }

    /// Whom an action may charge.
    pub(crate) fn payer(&self, actor: Option<Hold>) -> Checked<PlayerId> {
        match actor {
            Some(actor) => self.held(actor, None).map(|_| actor.player_id),
            None => refuse(Code::Forbidden, "only the actor, who asked for the action, can be charged"),
        }
    }

    pub(crate) fn check_partner(&self, Registered { server_id, epoch }: Registered) -> Checked {
        if self.servers.get(&server_id).is_none_or(|server| server.epoch != epoch) {
            return refuse(Code::ServerGone, format!("the partner, server {server_id}, has ended"));
        }
        Ok(())
    }

    pub(crate) fn mute(&mut self, id: PlayerId, muted: bool) {
        self.players.change(id, |player| player.muted = muted);
    }

    pub(crate) fn save(&mut self, id: PlayerId, state: PlayerState) {
        if self.players.get(&id).is_some_and(|player| player.zone != Some(state.zone_id)) {
            self.players.change(id, |player| player.zone = Some(state.zone_id));
        }
        self.states.set(id, state);
    }

    pub(crate) fn release(&mut self, hold: Hold) -> Checked {
        self.held(hold, None)?;
        self.players.change(hold.player_id, |player| player.holder = None);
        self.departures.push(Departure { player_id: hold.player_id, to: None });
        Ok(())
    }

    /// Moves the player from the zone `from` to the server `to`, at the new `epoch`.
    pub(crate) fn hand_off(&mut self, hold: Hold, from: ZoneId, to: ServerId, epoch: Epoch) -> Checked {
        let player = self.held(hold, None)?;
        if player.banned {
            return Err(banned(&player.name));
        }
        require(to != self.server, "a server cannot hand a player to itself")?;
        let Some(&Server { zone, status, free_places, .. }) = self.servers.get(&to) else {
            return refuse(Code::ServerGone, format!("the target, server {to}, has ended"));
        };
        require(
            zone.world().is_some() && from.world().is_some(),
            "only hexes hand players over: a player joins an owned zone, and joins to leave it",
        )?;
        match status {
            ZoneStatus::Starting => return refuse(Code::ZoneStarting, format!("hex {zone} is starting")),
            ZoneStatus::Draining => return refuse(Code::ZoneDraining, format!("hex {zone} is draining")),
            _ if free_places == 0 => return refuse(Code::ZoneFull, format!("hex {zone} is full")),
            _ => {}
        }
        self.players
            .change(hold.player_id, |it| (it.holder, it.epoch, it.zone) = (Some(to), epoch, Some(zone)));
        self.servers.change(to, |target| target.free_places -= 1);
        self.departures.push(Departure { player_id: hold.player_id, to: Some((to, epoch)) });
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.servers.settle(keep);
        self.players.settle(keep);
        self.states.settle(keep);
        if !keep {
            self.departures.truncate(self.settled);
        }
        self.settled = self.departures.len();
    }

    pub(crate) fn finish(self) -> RosterChanges {
        RosterChanges {
            players: self.players.into_changed().collect(),
            states: self.states.into_changed().collect(),
            departures: self.departures,
        }
    }
}
