//! What players are being shown.
//!
//! It never reaches the store. But a change waits in the journal until its transaction has committed, and answers are
//! checked against the latest, so a button that a hook has just taken away cannot be pressed a second time.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Hold, Manifest};
use hexshard_protocol::{EntityId, Items, Uniques};

use super::World;
use super::appearance::girth_mm;
use super::journal::{Key, TransactionId, Write};
use crate::rules::EntityView;
use crate::shown::Shown;

/// How far from its eye a player may be from what their window belongs to: a little past the reach of interacting.
const TETHER_MM: i64 = 8000;

pub(super) fn is_within_tethers(
    manifest: &Manifest,
    hold: Hold,
    shown: &Shown,
    view: impl Fn(EntityId) -> Option<EntityView>,
) -> bool {
    shown.tethers().all(|id| {
        view(hold.player_id.into()).zip(view(id)).is_some_and(|(player, it)| {
            // In the next hex, an answer would meet another zone's values.
            it.is_here
                && player.health > 0
                && player.eye.distance_mm(it.position) - girth_mm(manifest, it.kind) <= TETHER_MM
        })
    })
}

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
    pub(crate) fn latest_shown(&self, viewer: Viewer, id: &str) -> Option<&Shown> {
        match self.journal.latest(&Key::Shown(viewer, id.into())) {
            Some(Write::Shown(shown)) => shown.as_ref(),
            _ => self.shown(viewer, id),
        }
    }

    /// The same for all ids.
    pub(super) fn latest_screen(&self, viewer: Viewer) -> impl Iterator<Item = (&str, &Shown)> {
        let pending =
            self.journal.latest_in(Key::Shown(viewer, String::new())..).map_while(|entry| match entry {
                (Key::Shown(owner, id), Write::Shown(shown)) if *owner == viewer => {
                    Some((id.as_str(), shown.as_ref()))
                }
                _ => None,
            });
        let mut latest = Vec::from_iter(pending);
        let pending_count = latest.len();
        for (id, shown) in self.screen(viewer) {
            if latest[..pending_count].binary_search_by_key(&id.as_str(), |&(id, _)| id).is_err() {
                latest.push((id, Some(shown)));
            }
        }
        latest.into_iter().filter_map(|(id, shown)| Some((id, shown?)))
    }

    /// For the player's next server. A change that has yet to commit may be undone, so it stays behind, and takes with
    /// it what it would have hidden, or any window that it would have replaced.
    pub(crate) fn screen_to_carry(&self, hold: Hold) -> Screen {
        let stands = |(id, shown): &&(String, Shown)| {
            self.latest_shown(Some(hold), id).is_some_and(|latest| latest == shown || !shown.is_window)
        };
        self.screen(Some(hold)).iter().filter(stands).cloned().collect()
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
        let view = |id| {
            let is_here = self.entities.local(id).is_some();
            self.entities.appearance(id).map(|it| EntityView { is_here, ..it.view(&self.manifest) })
        };
        is_within_tethers(&self.manifest, hold, shown, view)
    }

    /// As committed, if this zone holds the thing.
    pub(crate) fn cargo(&self, thing: EntityId) -> Option<(&Items, &Uniques)> {
        let record = self.entities.local(thing)?.record.as_deref()?;
        Some((&record.cargo, &record.uniques))
    }
}
