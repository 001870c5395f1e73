//! Players coming and going, and what control says of them: their rights and their terms.

use std::time::Duration;

use hexshard_protocol::api::{HeldPlayer, Hold, Terms};
use hexshard_protocol::wire::Description;
use hexshard_protocol::{Character, PlayerId, PlayerState, Rights};
use hexshard_world::{BlockPos, Body};

use super::entity::{Departure, EntityRecord, Local, Player, Role};
use super::journal::{Key, Write};
use super::{World, WorldEvent};
use crate::area::ZoneTerms;
use crate::io::border::{ArrivingPlayer, Hearing};
use crate::rules::Entrance;

impl World {
    /// Says whether they are new to this world or zone, so that the rules may place them.
    pub(crate) fn add_player(&mut self, held: HeldPlayer, how: Entrance, is_offline: bool) -> bool {
        let HeldPlayer {
            player_id,
            epoch,
            name,
            rights,
            muted,
            state,
            inventory,
            terms,
            chat_head,
            blocked,
            ..
        } = held;
        let (state, is_new) = self.starting_state(player_id, state, how);
        let PlayerState { body, health, group, game, home, character, .. } = state;
        let ride = character.ride.filter(|&ride| !self.is_seat_taken(ride));
        let cursor = character.chat_cursor.map_or(chat_head, |cursor| cursor.min(chat_head));
        let record = EntityRecord {
            character: Character { ride: None, chat_cursor: None, ..character },
            game,
            ..EntityRecord::default()
        };
        let player = Player {
            local: Local::new(Description::PLAYER, body, health, Some(Box::new(record))),
            hold: Hold { player_id, epoch },
            name,
            rights,
            is_muted: muted,
            hearing: Hearing { cursor, blocked: blocked.into_iter().collect() },
            terms: None,
            inventory,
            ride,
            group,
            home,
            warps: 0,
            in_combat_until: Duration::ZERO,
            stays_until: Duration::ZERO,
            posture: Default::default(),
            movement: Default::default(),
            journey_until: Duration::ZERO,
            is_offline,
        };
        self.entities.put(player_id.into(), epoch, Role::Player(Box::new(player)), body.position);
        self.unsaved.insert(player_id.into());
        self.refresh_entity(player_id.into());
        if let Some(terms) = terms {
            self.apply_terms(terms);
        }
        is_new
    }

    /// For a player who leaves by any way but a border.
    pub(crate) fn remove_player(&mut self, hold: Hold) {
        let id = hold.player_id.into();
        if self.entities.hide(id) {
            self.events.push_back(WorldEvent::Vanished(id, hold.epoch));
        }
        self.forget_entity(id);
        self.entities.remove(id);
        self.events.push_back(WorldEvent::PlayerGone(hold));
    }

    /// From now on the player can be read, and not changed, whatever becomes of the writes to them.
    pub(crate) fn mark_lost(&mut self, player_id: PlayerId) {
        let id = player_id.into();
        let uncommitted =
            self.journal.entries_mut(&Key::Entity(id)).filter_map(|entry| match &mut entry.write {
                Write::Entity(record) => record.as_deref_mut(),
                _ => None,
            });
        for record in
            uncommitted.chain(self.entities.local_mut(id).and_then(|local| local.record.as_deref_mut()))
        {
            record.departure = Some(Departure::Lost);
        }
        self.refresh_entity(id);
    }

    /// The player as their next server is to have them.
    pub(crate) fn player_for_arrival(&self, new: Hold) -> Option<ArrivingPlayer> {
        let Hold { player_id, epoch } = new;
        let Player { name, rights, is_muted, inventory, .. } = self.entities.player(player_id)?;
        let (name, inventory, state) = (name.clone(), inventory.clone(), self.player_to_save(player_id));
        Some(ArrivingPlayer {
            player_id,
            epoch,
            name,
            rights: *rights,
            muted: *is_muted,
            state,
            inventory,
            mail: Vec::new(),
        })
    }

    /// Takes what the last server had of a player after it had committed their crossing.
    pub(crate) fn catch_up(&mut self, player_id: PlayerId, warps: u8, latest: Option<(Body, u16)>) {
        let Some(player) = self.entities.player_mut(player_id) else { return };
        player.warps = warps;
        if let Some((body, health)) = latest.filter(|(body, _)| self.area.has_room_at(body.position)) {
            player.local.health = health.min(self.manifest.combat.max_health);
            self.set_body(player_id.into(), body);
            self.refresh_entity(player_id.into());
        }
    }

    fn change_player(&mut self, player_id: PlayerId, change: impl FnOnce(&mut Player)) {
        if let Some(player) = self.entities.player_mut(player_id) {
            change(player);
        }
    }

    /// Takes control's word on a player who is here already.
    pub(crate) fn update_player(&mut self, held: HeldPlayer, has_logged_in: bool) {
        self.change_player(held.player_id, |player| {
            player.rights = held.rights;
            player.is_offline &= !has_logged_in;
        });
        if has_logged_in {
            self.set_blocked(held.player_id, &held.blocked);
        }
        self.refresh_entity(held.player_id.into());
        self.receive_inventory(held.player_id, held.inventory);
        if let Some(terms) = held.terms {
            self.apply_terms(terms);
        }
    }

    pub(crate) fn set_rights(&mut self, player_id: PlayerId, rights: Rights) {
        self.change_player(player_id, |player| player.rights = rights);
    }

    pub(crate) fn set_muted(&mut self, player_id: PlayerId, is_muted: bool) {
        self.change_player(player_id, |player| player.is_muted = is_muted);
    }

    pub(crate) fn set_group(&mut self, player_id: PlayerId, group: u32) {
        self.change_player(player_id, |player| player.group = group);
        self.unsaved.insert(player_id.into());
    }

    pub(crate) fn keep_in_combat(&mut self, player_id: PlayerId, time: Duration) {
        let until = self.now + time;
        self.change_player(player_id, |player| player.in_combat_until = until);
    }

    /// Keeps the body here for at least so long, though the player logs out.
    pub(crate) fn keep_body(&mut self, player_id: PlayerId, time: Duration) {
        let until = self.now + time;
        self.change_player(player_id, |player| player.stays_until = player.stays_until.max(until));
    }

    /// The letter of their teleport has been dealt with.
    pub(crate) fn end_journey(&mut self, player_id: PlayerId) {
        self.change_player(player_id, |player| player.journey_until = Duration::ZERO);
    }

    /// Terms come with loads, logins and syncs, in any order. The later version wins.
    pub(crate) fn apply_terms(&mut self, Terms { version, settings, sub_zones, players, owner_id }: Terms) {
        self.area.set_terms(ZoneTerms { version, owner: owner_id, settings, sub_zones });
        for terms in players {
            self.change_player(terms.player_id, |player| {
                if player.terms_version() <= version {
                    (player.rights, player.terms) = (terms.rights, Some(Box::new((version, terms))));
                }
            });
        }
        self.events.push_back(WorldEvent::TermsChanged);
    }

    /// The oldest version of an owned zone's terms that is in force for anyone here.
    pub(crate) fn terms_version(&self) -> Option<u64> {
        let version = self.area.terms()?.version;
        Some(self.entities.players().map(Player::terms_version).fold(version, u64::min))
    }

    pub(crate) fn has_outdated_terms(&self) -> bool {
        self.area.terms().is_some_and(|latest| self.terms_version() < Some(latest.version.max(1)))
    }

    pub(crate) fn may_build(&self, player: &Player, cell: BlockPos) -> bool {
        match self.area.terms().and_then(|terms| terms.sub_zone_at(cell)) {
            Some(outline) => player.terms().is_some_and(|terms| terms.sub_zones.contains(&outline.id)),
            None => player.rights.can_build,
        }
    }
}

impl Player {
    pub(super) fn terms_version(&self) -> u64 {
        self.terms.as_deref().map_or(0, |&(version, _)| version)
    }
}
