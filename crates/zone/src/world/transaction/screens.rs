//! Showing and hiding.

use hexshard_protocol::api::Hold;
use hexshard_protocol::{EntityId, PlayerId};

use super::Transaction;
use crate::shown::Shown;
use crate::world::journal::{Key, Write};
use crate::world::screens::is_within_tethers;
use crate::world::{Effect, Viewer};

impl Transaction<'_> {
    /// Of a player of this zone, even one who is leaving.
    pub(crate) fn viewer(&self, player_id: PlayerId) -> Option<Hold> {
        self.world.entities.player(player_id).map(|player| player.hold)
    }

    pub(crate) fn shown(&self, viewer: Viewer, id: &str) -> Option<&Shown> {
        self.read(Key::Shown(viewer, id.into()));
        self.peek_shown(viewer, id)
    }

    /// Notes no read, so it is only for what a hook cannot tell.
    pub(crate) fn peek_shown(&self, viewer: Viewer, id: &str) -> Option<&Shown> {
        self.world.latest_shown(viewer, id)
    }

    /// How many ids the viewer is shown beside this one, and their bytes.
    pub(crate) fn others_shown(&self, viewer: Viewer, id: &str) -> (usize, usize) {
        let others = self.world.latest_screen(viewer).filter(|&(known, _)| known != id);
        others.fold((0, 0), |(count, bytes), (_, shown)| (count + 1, bytes + shown.json.len()))
    }

    pub(crate) fn is_within_tethers(&self, hold: Hold, shown: &Shown) -> bool {
        is_within_tethers(self.manifest(), hold, shown, |id| self.view(id))
    }

    /// With none, it hides.
    pub(crate) fn show(&mut self, viewer: Viewer, id: &str, shown: Option<Shown>) {
        self.write(Key::Shown(viewer, id.into()), Write::Shown(shown));
        self.cause(Effect::Screen { viewer, id: id.into(), transaction: self.author.transaction });
    }

    /// Frees the windows that this step has shown from an entity.
    pub(crate) fn unhost_windows(&mut self, host: EntityId) {
        for key in self.writes.iter().filter(|key| matches!(key, Key::Shown(..))) {
            for entry in self.world.journal.entries_mut(key).filter(|entry| entry.author == self.author) {
                if let Write::Shown(Some(shown)) = &mut entry.write {
                    shown.host.take_if(|id| *id == host);
                }
            }
        }
    }
}
