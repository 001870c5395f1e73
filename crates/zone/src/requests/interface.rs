//! A player's answers to what they are shown. Only what is on offer reaches the rules.

use std::collections::BTreeSet;

use hexshard_protocol::widget::{self, Grid, Root};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, EntityId, ItemId, Refusal, UniqueId};
use serde_json::{Map, Value, json};

use super::{Handled, Incoming, RequestHandler};
use crate::interface;
use crate::rules::{Entities, HookError, HookResult, Inventories, Land, UniqueItems};
use crate::scripts::HookScene;
use crate::shown::Shown;
use crate::world::Viewer;

/// What a client asks to move out of a grid.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) grid: u16,
    pub(super) item: ItemId,
    pub(super) count: u32,
    pub(super) unique: Option<UniqueId>,
}

fn refuse<T>(code: Code, message: &str) -> HookResult<T> {
    Err(HookError::Refused(Refusal::new(code, message)))
}

fn offer(scene: &HookScene<'_, '_>, viewer: Viewer, id: &str) -> HookResult<(Shown, Root)> {
    match scene.offer(viewer, id).and_then(|shown| shown.root().map(|root| (shown, root))) {
        Some(offer) => Ok(offer),
        None => refuse(Code::NotOffered, "that is not on offer now"),
    }
}

fn has_item(scene: &mut HookScene<'_, '_>, grid: &Grid, name: &str) -> bool {
    scene.manifest().item_named(name).is_some_and(|item| match grid.of {
        Some(holder) => scene.count(holder, item).is_ok_and(|count| count > 0),
        None => grid.items.iter().any(|stack| stack.item == item),
    })
}

/// Whether it closes a window, which needs nothing of the store.
pub(super) fn is_closing(request: &Request) -> bool {
    match request {
        Request::Answer { action, shared, .. } => action == widget::CLOSE && !shared,
        other => matches!(other, Request::Close { .. }),
    }
}

impl RequestHandler<'_> {
    pub(super) fn answer(
        &mut self,
        incoming: &Incoming,
        (id, is_shared): (&str, bool),
        action: &str,
        json: &str,
    ) -> Result<Handled, Refusal> {
        let given = if json.is_empty() { Ok(Map::new()) } else { serde_json::from_str(json) };
        let given = given.map_err(|error| {
            Refusal::new(Code::BadRequest, format!("the values are not a JSON object: {error}"))
        })?;
        let (hold, player) = (incoming.id.hold(), EntityId::from(incoming.id.player_id));
        self.ask_rules(incoming, "ui", |rules, scene| {
            let (shown, root) = offer(scene, Some(hold).filter(|_| !is_shared), id)?;
            if shown.is_window {
                scene.check_tethers(hold, &shown)?;
            }
            if let Some(host) = shown.host {
                scene.check_line_of_sight(player, host)?;
            }
            let values = root.check_answer(action, given, |grid, name| has_item(scene, grid, name));
            let values = values.map_err(HookError::Refused)?;
            scene.set_host(shown.host);
            rules.ui(scene, player, id, action, values.into())
        })
    }

    /// The window closes whatever the rules make of it, and while the store is away too. `by_button` says how the player
    /// has closed it.
    pub(super) fn close_window(
        &mut self,
        incoming: &Incoming,
        id: &str,
        by_button: bool,
    ) -> Result<Handled, Refusal> {
        let (request, hold) = (incoming.id, incoming.id.hold());
        if !incoming.is_rerun {
            let is_copy = self.sessions.progress(hold.player_id).unkeyed.contains(request.number);
            let world = &mut self.cx.world;
            let Some(shown) = world.shown(Some(hold), id).filter(|_| !is_copy) else {
                return Ok(Handled::Done);
            };
            // A hook that has taken it away already is not followed by one for its closing.
            let Some(latest) = world.latest_shown(Some(hold), id) else { return Ok(Handled::Done) };
            if !shown.can_close(by_button) || !latest.can_close(by_button) {
                return Err(Refusal::new(Code::NotOffered, "that cannot be closed"));
            }
            self.requests.of(hold).closings.insert(request, shown.host);
            interface::close(world, self.sessions, hold, id);
        }
        if !self.cx.can_commit() {
            return Ok(Handled::Done);
        }
        let host = self.requests.of(hold).closings.get(&request).copied().flatten();
        let told = self.ask_rules(incoming, "ui", |rules, scene| {
            scene.set_host(host);
            rules.ui(scene, hold.player_id.into(), id, widget::CLOSE, Map::new().into())
        });
        Ok(told.unwrap_or(Handled::Done))
    }

    pub(super) fn move_items(
        &mut self,
        incoming: &Incoming,
        id: &str,
        asked: Move,
    ) -> Result<Handled, Refusal> {
        let (hold, player) = (incoming.id.hold(), EntityId::from(incoming.id.player_id));
        let Move { item, unique, .. } = asked;
        let count = if unique.is_some() { 1 } else { asked.count };
        self.ask_rules(incoming, "ui", |rules, scene| {
            let (shown, root) = offer(scene, Some(hold), id)?;
            let Some(grid @ &Grid { of: Some(from), to: Some(to), .. }) = root.grids().nth(asked.grid.into())
            else {
                return refuse(Code::NotOffered, "items cannot be moved from there");
            };
            if scene.look(player).is_none_or(|view| view.health == 0) {
                return refuse(Code::Dead, "wait until you have respawned");
            }
            scene.check_tethers(hold, &shown)?;
            if [from, to].into_iter().any(|id| scene.look(id).is_none_or(|view| !view.is_here)) {
                return refuse(Code::NotFound, "that is no longer there");
            }
            // A chest is both its window's entity and a thing in its grids, and is looked at once.
            let involved = shown.tethers().filter(|&id| id == from || id == to || shown.host == Some(id));
            for tether in BTreeSet::from_iter(involved) {
                scene.check_line_of_sight(player, tether)?;
            }
            if count == 0 {
                return refuse(Code::BadRequest, "move at least one");
            }
            // The rules hear of a move that has worked, and may still refuse it.
            match unique {
                Some(unique) if scene.uniques(from, Some(item))?.iter().all(|it| it.id != unique) => {
                    return refuse(Code::NotEnoughItems, "that item is no longer there");
                }
                Some(unique) => scene.move_unique(from, to, unique)?,
                None => scene.move_items(from, to, item, count)?,
            }
            let name = scene.manifest().item_name(item).map_or_else(|| item.0.to_string(), String::from);
            let values: Value =
                json!({ "item": name, "count": count, "from": from.0, "to": to.0, "id": unique });
            scene.set_host(shown.host);
            rules.items_moved(scene, player, id, grid.move_action(), values)
        })
    }
}
