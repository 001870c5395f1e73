//! What the game's rules are showing the player, and what the things in its item grids hold.

use std::collections::BTreeMap;

use hexshard_protocol::widget::Root;
use hexshard_protocol::{EntityId, ItemId, UniqueId};

use crate::event::Event;
use crate::io::Outbox;

/// A window, a HUD part or a label.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shown {
    pub id: String,
    /// Whether all in the zone are shown it. Those have ids of their own.
    pub shared: bool,
    pub json: String,
}

impl Shown {
    /// `None` if it is of a type that this version does not know.
    pub fn widget(&self) -> Option<Root> {
        serde_json::from_str(&self.json).ok()
    }
}

/// An item that has data of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniqueItem {
    pub id: UniqueId,
    pub item: ItemId,
    pub json: String,
}

impl UniqueItem {
    pub(crate) fn list(items: Vec<(UniqueId, ItemId, String)>) -> Vec<Self> {
        items.into_iter().map(|(id, item, json)| Self { id, item, json }).collect()
    }
}

/// What a thing holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The counts include the items that have data.
    pub items: BTreeMap<ItemId, u32>,
    pub unique_items: Vec<UniqueItem>,
}

#[derive(Default)]
pub(crate) struct Interface {
    /// Oldest first.
    shown: Vec<Shown>,
    /// While a `Welcome`'s frame is read: what it has yet to show again.
    doubted: Vec<(String, bool)>,
    contents: BTreeMap<EntityId, Contents>,
}

impl Interface {
    pub(crate) fn shown(&self) -> &[Shown] {
        &self.shown
    }

    pub(crate) fn contents(&self, thing: EntityId) -> Option<&Contents> {
        self.contents.get(&thing)
    }

    pub(crate) fn welcome(&mut self) {
        self.doubted = self.shown.iter().map(|it| (it.id.clone(), it.shared)).collect();
        self.contents.clear();
    }

    pub(crate) fn end_frame(&mut self, out: &mut Outbox) {
        for (id, shared) in std::mem::take(&mut self.doubted) {
            self.hide(&id, shared, out);
        }
    }

    pub(crate) fn show(&mut self, id: &str, shared: bool, json: &str, out: &mut Outbox) {
        self.doubted.retain(|doubted| (doubted.0.as_str(), doubted.1) != (id, shared));
        match self.shown.iter_mut().find(|it| it.id == id && it.shared == shared) {
            Some(known) if known.json == json => return,
            Some(known) => json.clone_into(&mut known.json),
            None => self.shown.push(Shown { id: id.into(), shared, json: json.into() }),
        }
        out.tell(Event::Shown { id: id.into(), shared, json: json.into() });
    }

    pub(crate) fn hide(&mut self, id: &str, shared: bool, out: &mut Outbox) {
        let Some(place) = self.shown.iter().position(|it| it.id == id && it.shared == shared) else { return };
        self.shown.remove(place);
        out.tell(Event::Hidden { id: id.into(), shared });
        if !self.contents.is_empty() {
            let roots = Vec::from_iter(self.shown.iter().filter_map(Shown::widget));
            self.contents
                .retain(|&thing, _| roots.iter().flat_map(Root::grids).any(|grid| grid.of == Some(thing)));
        }
    }

    pub(crate) fn set_contents(&mut self, thing: EntityId, contents: Contents, out: &mut Outbox) {
        self.contents.insert(thing, contents);
        out.tell(Event::ContentsChanged(thing));
    }
}
