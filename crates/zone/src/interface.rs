//! Keeping clients' windows, HUD parts and item grids in step with the world.

use std::collections::BTreeMap;

use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{EntityId, Items, Uniques};

use crate::context::Context;
use crate::outbox::Reach;
use crate::sessions::Sessions;
use crate::shown::Shown;
use crate::world::{TransactionId, Viewer, World};

#[derive(Default)]
pub(crate) struct Interface {
    /// The players who may have a window that is tied to an entity, or a grid of a thing. Each with what their client has
    /// been told that those things hold.
    watchers: BTreeMap<Hold, BTreeMap<EntityId, (Items, Uniques)>>,
}

fn message<'a>(viewer: Viewer, id: &'a str, shown: Option<&'a Shown>) -> ServerMessage<'a> {
    let shared = viewer.is_none();
    match shown {
        Some(Shown { json, .. }) => ServerMessage::Show { id, json, shared },
        None => ServerMessage::Hide { id, shared },
    }
}

/// Closes a window outside any transaction. Says whether it was open.
pub(crate) fn close(world: &mut World, sessions: &mut Sessions, hold: Hold, id: &str) -> bool {
    sessions.send(hold.player_id, &message(Some(hold), id, None));
    world.close_shown(hold, id)
}

impl Interface {
    /// Carries out what a committed transaction has shown or hidden.
    pub(crate) fn apply(
        &mut self,
        cx: &mut Context,
        sessions: &mut Sessions,
        (viewer, id): (Viewer, &str),
        transaction: TransactionId,
    ) {
        if !cx.world.apply_shown(viewer, id, transaction) {
            return;
        }
        let shown = cx.world.shown(viewer, id);
        let Some(hold) = viewer else { return cx.outbox.broadcast(Reach::Zone, &message(viewer, id, shown)) };
        sessions.send(hold.player_id, &message(viewer, id, shown));
        if shown.is_some_and(Shown::needs_watching) {
            // A client forgets what it no longer shows, so each showing comes with the contents.
            self.watchers.insert(hold, BTreeMap::new());
        }
    }

    /// For a new connection, which keeps only what its first frame shows.
    pub(crate) fn show_all(&mut self, world: &World, sessions: &mut Sessions, hold: Hold) {
        for viewer in [None, Some(hold)] {
            for (id, shown) in world.screen(viewer) {
                sessions.send(hold.player_id, &message(viewer, id, Some(shown)));
            }
        }
        self.watchers.insert(hold, BTreeMap::new());
    }

    /// For new rules, which need not know the old ones' ids and actions.
    pub(crate) fn hide_all(cx: &mut Context, sessions: &mut Sessions) {
        for (viewer, screen) in cx.world.clear_screens() {
            for hide in screen.iter().map(|(id, _)| message(viewer, id, None)) {
                match viewer {
                    Some(hold) => sessions.send(hold.player_id, &hide),
                    None => cx.outbox.broadcast(Reach::Zone, &hide),
                }
            }
        }
    }

    /// Closes the windows that players have left behind, and tells them of changes to what their grids show.
    pub(crate) fn tend(&mut self, world: &mut World, sessions: &mut Sessions) {
        self.watchers.retain(|&hold, told| {
            let is_lost = |shown: &Shown| {
                !world.is_within_tethers(hold, shown)
                    || shown.things.iter().any(|&id| world.entities().local(id).is_none())
            };
            let lost = world.screen(Some(hold)).iter().filter(|(_, shown)| shown.is_window && is_lost(shown));
            for id in Vec::from_iter(lost.map(|(id, _)| id.clone())) {
                close(world, sessions, hold, &id);
            }

            let screen = world.screen(Some(hold));
            let things = || screen.iter().flat_map(|(_, shown)| shown.watched.iter().copied());
            told.retain(|known, _| things().any(|thing| thing == *known));
            let nothing = (Items::new(), Uniques::default());
            for entity in things() {
                let (items, uniques) = world.cargo(entity).unwrap_or((&nothing.0, &nothing.1));
                if told.get(&entity).is_none_or(|told| told.0 != *items || told.1 != *uniques) {
                    told.insert(entity, (items.clone(), uniques.clone()));
                    let contents = ServerMessage::Contents {
                        entity,
                        items: items.iter().map(|(&item, &count)| (item, count)).collect(),
                        uniques: uniques.iter().map(|it| (it.id, it.item, it.data.0.to_string())).collect(),
                    };
                    sessions.send(hold.player_id, &contents);
                }
            }
            screen.iter().any(|(_, shown)| shown.needs_watching())
        });
    }
}
