//! An owned zone's terms, as they reach the players who are already inside.

use hexshard_protocol::api::Terms;
use hexshard_protocol::wire::{self, ServerMessage};
use hexshard_world::BlockPos;

use crate::place::Place;
use crate::state::player::Player;
use crate::zone::Zone;

impl Zone {
    /// Has the next sync bring the terms whole, for a newcomer who is not in those held.
    pub(super) fn ask_for_terms(&mut self) {
        if let Some(estate) = self.place.as_estate_mut() {
            estate.terms_version = 0;
            self.sync_soon();
        }
    }

    pub(crate) fn apply_terms(&mut self, Terms { version, settings, sub_zones, players, .. }: Terms) {
        let Some(estate) = self.place.as_estate_mut() else { return };
        (estate.settings, estate.sub_zones) = (settings, sub_zones);
        for terms in players {
            if let Some(player) = self.players.get_mut(&terms.player_id) {
                player.rights = terms.rights;
                player.terms = Some(terms);
            }
        }
        // Someone may have come in after control read them.
        estate.terms_version =
            if self.players.values().all(|player| player.terms.is_some()) { version } else { 0 };
        self.players.values_mut().for_each(|player| player.send_terms(&self.place));
    }
}

impl Player {
    /// Sends the player's terms unless the client has them.
    pub(super) fn send_terms(&mut self, place: &Place) {
        let Some(estate) = place.as_estate() else { return };
        let allowed = self.terms.as_ref().map_or(&[][..], |terms| &terms.sub_zones);
        let terms = wire::Terms {
            rights: self.rights,
            movement: place.movement(),
            pvp: estate.settings.pvp,
            sub_zones: estate
                .sub_zones
                .iter()
                .map(|outline| (outline.into(), allowed.contains(&outline.id)))
                .collect(),
        };
        let Some(client) = self.client().filter(|client| client.terms.as_ref() != Some(&terms)) else {
            return;
        };
        client.terms = Some(terms.clone());
        self.send(&ServerMessage::Terms(Box::new(terms)));
    }

    pub(crate) fn may_build(&self, place: &Place, cell: BlockPos) -> bool {
        let mut sub_zones = place.as_estate().into_iter().flat_map(|estate| &estate.sub_zones);
        match sub_zones.find(|outline| outline.cells().contains(cell)) {
            Some(outline) => self.terms.as_ref().is_some_and(|terms| terms.sub_zones.contains(&outline.id)),
            None => self.rights.can_build,
        }
    }
}
