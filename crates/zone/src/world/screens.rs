//! What players are being shown.
//!
//! It never reaches the store. But a change waits in the journal until its transaction has committed, and answers are
//! checked against the latest, so a button that a hook has just taken away cannot be pressed a second time.

use std::collections::BTreeMap;

use hexshard_protocol::api::Hold;
use hexshard_protocol::{EntityId, Items, Uniques};

use super::World;
use super::journal::{Key, TransactionId, Write};
use crate::shown::Shown;

/// How far from its eye a player may be from what their window belongs to: a little past the reach of interacting.
const TETHER_MM: i64 = 8000;

/// One player, or with `None` all in the zone.
pub(crate) type Viewer = Option<Hold>;

/// By id, oldest first.
pub(crate) type Screen = Vec<(String, Shown)>;

#[derive(Default)]
pub(super) struct Screens(BTreeMap<Viewer, Screen>);

impl Screens {
    /// Gives what it replaces.
    fn put(&mut self, viewer: Viewer, id: &str, shown: Option<Shown>) -> Option<Shown> {
        let screen = self.0.entry(viewer).or_default();
        match (screen.iter().position(|(known, _)| known == id), shown) {
            (Some(place), Some(shown)) => Some(std::mem::replace(&mut screen[place].1, shown)),
            (Some(place), None) => Some(screen.remove(place).1),
            (None, shown) => {
                screen.extend(shown.map(|shown| (id.into(), shown)));
                None
            }
        }
    }
}

impl World {
    /// As clients have it.
    pub(crate) fn screen(&self, viewer: Viewer) -> &[(String, Shown)] {
        self.screens.0.get(&viewer).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn shown(&self, viewer: Viewer, id: &str) -> Option<&Shown> {
        self.screen(viewer).iter().find(|(known, _)| known == id).map(|(_, shown)| shown)
    }

    /// With the journal laid over it.
    pub(crate) fn latest_screen(&self, viewer: Viewer) -> impl Iterator<Item = (&str, &Shown)> {
        let pending = move || {
            self.journal.latest_in(Key::Shown(viewer, String::new())..).map_while(move |entry| match entry {
                (Key::Shown(owner, id), Write::Shown(shown)) if *owner == viewer => {
                    Some((id.as_str(), shown.as_ref()))
                }
                _ => None,
            })
        };
        let settled = self.screen(viewer).iter().map(|(id, shown)| (id.as_str(), shown));
        let settled = settled.filter(move |&(id, _)| pending().all(|(changing, _)| changing != id));
        settled.chain(pending().filter_map(|(id, shown)| Some((id, shown?))))
    }

    /// Carries out a committed transaction's change, and says whether clients must be told. A transaction that had
    /// nothing to store may overtake an earlier one, whose change is then dropped.
    pub(crate) fn apply_shown(&mut self, viewer: Viewer, id: &str, transaction: TransactionId) -> bool {
        let Some(Write::Shown(shown)) = self.journal.take_through(Key::Shown(viewer, id.into()), transaction)
        else {
            return false;
        };
        if viewer.is_some_and(|hold| self.entities.held(hold).is_none()) {
            return false;
        }
        let before = self.screens.put(viewer, id, shown);
        let now = self.shown(viewer, id);
        // The client may have closed a window, in a request that has yet to arrive.
        now != before.as_ref() || now.is_some_and(|shown| shown.is_window)
    }

    /// Takes it away at once, with any change that waits. Says whether it was shown.
    pub(crate) fn close_shown(&mut self, hold: Hold, id: &str) -> bool {
        self.journal.void(Key::Shown(Some(hold), id.into()), |_| true);
        self.screens.put(Some(hold), id, None).is_some()
    }

    /// Takes what the player's last server was showing them. What has been shown here already stays.
    pub(crate) fn carry_screen(&mut self, hold: Hold, mut carried: Screen) {
        let screen = self.screens.0.entry(Some(hold)).or_default();
        carried.retain(|(id, _)| screen.iter().all(|(known, _)| known != id));
        screen.splice(..0, carried);
    }

    pub(crate) fn forget_screen(&mut self, hold: Hold) {
        self.screens.0.remove(&Some(hold));
    }

    /// Gives what clients have been shown.
    pub(crate) fn clear_screens(&mut self) -> BTreeMap<Viewer, Screen> {
        let pending = self.journal.latest_in(Key::Shown(None, String::new())..).map(|(key, _)| key.clone());
        for key in Vec::from_iter(pending.take_while(|key| matches!(key, Key::Shown(..)))) {
            self.journal.void(key, |_| true);
        }
        std::mem::take(&mut self.screens.0)
    }

    /// Whether the player is alive and near all that it is tied to, or else it is tied to nothing.
    pub(crate) fn is_within_tethers(&self, hold: Hold, shown: &Shown) -> bool {
        let Some(player) = self.entities.held(hold) else { return false };
        shown.tethers().all(|id| {
            self.entities.appearance(id).is_some_and(|it| {
                let distance_mm =
                    player.eye().distance_mm(it.pose().position()) - it.girth_mm(&self.manifest);
                player.health() > 0 && distance_mm <= TETHER_MM
            })
        })
    }

    /// As committed, if this zone holds the thing.
    pub(crate) fn cargo(&self, thing: EntityId) -> Option<(&Items, &Uniques)> {
        let record = self.entities.local(thing)?.record.as_deref()?;
        Some((&record.cargo, &record.uniques))
    }
}
