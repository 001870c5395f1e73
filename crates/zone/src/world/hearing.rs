//! What decides which chat lines a player is sent: how far they have heard, their faction, and whom they have blocked.

use hexshard_protocol::api::{Channel, ChatLine};
use hexshard_protocol::{PlayerId, ZoneId};

use super::World;
use super::entity::{Departure, Player};
use crate::io::border::Hearing;

impl Player {
    pub(crate) fn hearing(&self) -> &Hearing {
        &self.hearing
    }

    pub(crate) fn has_blocked(&self, speaker: PlayerId) -> bool {
        self.hearing.blocked.contains(&speaker)
    }

    /// A change of faction counts once it is committed, as it may yet be refused.
    pub(crate) fn may_hear(&self, line: &ChatLine) -> bool {
        let is_in_channel = match line.channel {
            Channel::World => true,
            Channel::Faction(faction) => {
                self.local.record.as_ref().is_some_and(|record| record.character.faction == Some(faction))
            }
            Channel::Group(_) => line.members.contains(&self.hold.player_id),
        };
        is_in_channel && line.from.is_none_or(|speaker| !self.has_blocked(speaker))
    }
}

impl World {
    pub(crate) fn set_blocked(&mut self, player_id: PlayerId, blocked: &[PlayerId]) {
        if let Some(player) = self.entities.player_mut(player_id) {
            player.hearing.blocked = blocked.iter().copied().collect();
        }
    }

    pub(crate) fn set_chat_cursor(&mut self, player_id: PlayerId, cursor: u64) {
        if let Some(player) = self.entities.player_mut(player_id) {
            player.hearing.cursor = cursor;
        }
    }

    /// For a drain, after which every player carries on at the zone's next server.
    pub(crate) fn save_chat_cursors(&mut self) {
        if !std::mem::replace(&mut self.saves_chat_cursors, true) {
            self.unsaved.extend(self.entities.players().map(Player::id));
        }
    }

    /// `None` if their next server is to start from its newest line. Another world may keep a state of its own for the
    /// player, and the cursor in this one would be out of date when they came back to it.
    pub(super) fn chat_cursor_to_save(&self, player: &Player, departure: Option<&Departure>) -> Option<u64> {
        let is_in_this_world = |zone: ZoneId| zone.world().is_some() && zone.world() == self.zone_id.world();
        let carries_on = match departure {
            Some(Departure::Crossing { .. }) => true,
            Some(&Departure::Release { to: Some((zone, _)), .. }) => is_in_this_world(zone),
            Some(_) => false,
            None => self.saves_chat_cursors,
        };
        carries_on.then_some(player.hearing.cursor)
    }
}
