//! A tree of widgets as a zone remembers it. The order of fields is the border link's format.

use hexshard_protocol::EntityId;
use hexshard_protocol::widget::Root;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shown {
    /// As clients are sent it. It is read again only for an answer.
    pub(crate) json: String,
    pub(crate) is_window: bool,
    /// Whether the player may close it by their client's own means, and by a button in it. A request to close has no
    /// rate limit, so it must not cost a reading of the JSON.
    pub(crate) is_closable: bool,
    pub(crate) has_close_button: bool,
    /// The entity that a window belongs to, such as a shopkeeper.
    pub(crate) host: Option<EntityId>,
    /// Those that its grids show or lead to.
    pub(crate) things: Vec<EntityId>,
    /// Those of them whose items it shows.
    pub(crate) watched: Vec<EntityId>,
    /// Whether the player must be near all its things too.
    pub(crate) needs_things_near: bool,
}

impl Shown {
    pub(crate) fn root(&self) -> Option<Root> {
        serde_json::from_str(&self.json).ok()
    }

    pub(crate) fn can_close(&self, by_button: bool) -> bool {
        if by_button { self.has_close_button } else { self.is_closable }
    }

    /// What the player must be near to keep a window open, or to move items.
    pub(crate) fn tethers(&self) -> impl Iterator<Item = EntityId> {
        self.things.iter().copied().filter(|_| self.needs_things_near).chain(self.host)
    }

    /// Whether it can change with no word from the rules.
    pub(crate) fn needs_watching(&self) -> bool {
        self.host.is_some() || !self.things.is_empty()
    }
}
