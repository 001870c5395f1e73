//! Widgets, sounds, particles and models, as hooks ask for them.

use hexshard_protocol::api::Hold;
use hexshard_protocol::widget::{Near, Root, Widget};
use hexshard_protocol::wire::{Message, Property, ServerMessage, Value};
use hexshard_protocol::{Code, EntityId, Refusal};
use hexshard_world::Position;

use super::{HookScene, check_name, check_position};
use crate::grid::NEAR_M;
use crate::placement::Footprint;
use crate::rules::{Entities, HookError, HookResult, Presenting};
use crate::shown::Shown;
use crate::world::{Effect, Viewer};

/// Of ids for one player, and for the zone.
const MAX_IDS: usize = 64;
const MAX_SHARED_IDS: usize = 256;
/// For either, as JSON. A new connection is sent it all in one frame.
const MAX_SCREEN_BYTES: usize = 128 << 10;

fn unknown(sort: &str, key: &str) -> HookError {
    HookError::fail(format!("the game has no {sort} {key:.96}"))
}

fn text(text: Option<&str>) -> Value {
    text.map_or(Value::Nothing, |text| Value::Text(text.into()))
}

impl HookScene<'_, '_> {
    /// The windows that the hook shows its actor belong to this entity, unless they say otherwise.
    pub(crate) fn set_host(&mut self, host: Option<EntityId>) {
        self.host = host;
    }

    /// What a player's answer is to.
    pub(crate) fn offer(&self, viewer: Viewer, id: &str) -> Option<Shown> {
        self.tx.shown(viewer, id).cloned()
    }

    pub(crate) fn check_tethers(&self, hold: Hold, shown: &Shown) -> HookResult {
        if self.tx.is_within_tethers(hold, shown) {
            return Ok(());
        }
        Err(HookError::Refused(Refusal::new(Code::TooFar, "that is out of your reach")))
    }

    /// So that a wall which goes up after a window has opened keeps the player out, as it would have before.
    pub(crate) fn check_line_of_sight(&mut self, player: EntityId, target: EntityId) -> HookResult {
        let is_seen = self.tx.view(player).zip(self.tx.view(target)).is_some_and(|(player, it)| {
            let footprint = Footprint::of_kind(self.tx.manifest().kind(it.kind), it.yaw);
            footprint.is_seen(it.position, player.eye, &mut *self.tx)
        });
        if is_seen {
            return Ok(());
        }
        Err(HookError::Refused(Refusal::new(Code::OutOfSight, "there are blocks in the way")))
    }

    /// `None` for a player across a border, whose own server decides what they see.
    fn viewer(&self, viewer: Option<EntityId>) -> HookResult<Option<Viewer>> {
        let Some(id) = viewer else { return Ok(Some(None)) };
        let player = id.player().ok_or_else(|| HookError::fail("only a player can be shown something"))?;
        Ok(self.tx.viewer(player).map(Some))
    }

    /// The things that a player's grids show or lead to.
    fn things_in(&self, hold: Hold, root: &Root) -> HookResult<Vec<EntityId>> {
        let mut things = Vec::new();
        for id in root.grids().flat_map(|grid| [grid.of, grid.to]).flatten() {
            if id.player().is_some_and(|player| player != hold.player_id) {
                return Err(HookError::fail(
                    "a grid's `of` and `to` are its viewer or a thing, and no other player",
                ));
            }
            if id.player().is_none() && !things.contains(&id) {
                self.thing(id)?;
                things.push(id);
            }
        }
        Ok(things)
    }

    fn remember(&self, viewer: Viewer, id: &str, root: &Root, json: String) -> HookResult<Shown> {
        let near = if let Root::Window { near, .. } = *root { Some(near) } else { None };
        let Some(hold) = viewer else {
            let is_live = |widget: &Widget| matches!(widget, Widget::Items(grid) if grid.of.is_some());
            if near.is_some() || root.widgets().any(is_live) {
                return Err(HookError::fail(
                    "a window, or a grid with `of`, is shown to one player at a time",
                ));
            }
            return Ok(Shown {
                json,
                is_window: false,
                is_closable: false,
                has_close_button: false,
                host: None,
                things: Vec::new(),
                watched: Vec::new(),
                needs_things_near: false,
            });
        };
        let is_actor = self.cause.actor == viewer;
        let host = match near {
            Some(Near::Entity(host)) => Some(host),
            Some(Near::Implied) => self
                .host
                .filter(|_| is_actor)
                .or_else(|| self.tx.peek_shown(viewer, id).and_then(|old| old.host)),
            Some(Near::Nothing) | None => None,
        };
        let things = self.things_in(hold, root)?;
        let shown = Shown {
            json,
            is_window: near.is_some(),
            is_closable: matches!(root, Root::Window { closable: true, .. }),
            has_close_button: near.is_some() && root.has_close_button(),
            host,
            watched: things
                .iter()
                .copied()
                .filter(|&id| root.grids().any(|grid| grid.of == Some(id)))
                .collect(),
            things,
            needs_things_near: near.is_none_or(|near| near == Near::Implied),
        };
        // It would close at once, with no word to the player who has asked for it.
        if is_actor && shown.is_window && host.is_none() {
            self.check_tethers(hold, &shown)?;
        }
        Ok(shown)
    }

    fn broadcast_at(&mut self, at: Position, near_only: bool, message: &ServerMessage<'_>) -> HookResult {
        check_position(at)?;
        self.cause(Effect::ShowAt { at, near_only, frame: message.to_frame() })
    }
}

impl Presenting for HookScene<'_, '_> {
    fn show(&mut self, viewer: Option<EntityId>, id: &str, mut root: Root) -> HookResult {
        check_name("an id", id)?;
        let json = root.prepare(self.tx.manifest()).map_err(HookError::fail)?;
        let Some(viewer) = self.viewer(viewer)? else { return Ok(()) };
        let ((ids, bytes), most) =
            (self.tx.others_shown(viewer, id), viewer.map_or(MAX_SHARED_IDS, |_| MAX_IDS));
        if ids >= most || bytes + json.len() > MAX_SCREEN_BYTES {
            let (whom, kib) = (viewer.map_or("a zone", |_| "a player"), MAX_SCREEN_BYTES >> 10);
            return Err(HookError::fail(format!(
                "{whom} is shown at most {most} ids, of {kib} KiB in all: hide some"
            )));
        }
        self.add_bytes(json.len())?;
        let shown = self.remember(viewer, id, &root, json)?;
        self.change()?.show(viewer, id, Some(shown));
        Ok(())
    }

    fn hide(&mut self, viewer: Option<EntityId>, id: &str) -> HookResult {
        check_name("an id", id)?;
        if let Some(viewer) = self.viewer(viewer)? {
            self.change()?.show(viewer, id, None);
        }
        Ok(())
    }

    fn is_shown(&mut self, player: EntityId, id: &str) -> HookResult<bool> {
        Ok(self.viewer(Some(player))?.is_some_and(|viewer| self.tx.shown(viewer, id).is_some()))
    }

    fn sound(&mut self, listener: Option<EntityId>, name: &str, position: Option<Position>) -> HookResult {
        let sound = self.tx.manifest().presentation.sounds.get(name).ok_or_else(|| unknown("sound", name))?;
        let (near_only, message) = (sound.range_mm <= NEAR_M * 1000, ServerMessage::Sound { name, position });
        if let Some(at) = position.filter(|_| listener.is_none()) {
            return self.broadcast_at(at, near_only, &message);
        }
        position.map_or(Ok(()), check_position)?;
        let to =
            listener.map(|id| id.player().ok_or_else(|| HookError::fail("only a player can hear a sound")));
        self.cause(Effect::Show(to.transpose()?, message.to_frame()))
    }

    fn particles(&mut self, name: &str, position: Position) -> HookResult {
        if !self.tx.manifest().presentation.particles.contains_key(name) {
            return Err(unknown("particles", name));
        }
        self.broadcast_at(position, false, &ServerMessage::Particles { name, position })
    }

    fn model(&mut self, id: EntityId) -> HookResult<Option<String>> {
        if let Value::Text(own) = self.property(id, Property::MODEL)? {
            return Ok(Some(own));
        }
        let view = self.look(id).ok_or_else(|| self.absent(id))?;
        let (manifest, art) = (self.tx.manifest(), &self.tx.manifest().presentation);
        if id.player().is_none() {
            return Ok(manifest.kind(view.kind).and_then(|kind| art.kinds.get(&kind.name)).cloned());
        }
        let faction = manifest.factions.iter().find(|faction| Some(faction.id) == view.faction);
        Ok(faction.and_then(|faction| art.factions.get(&faction.name)).or(art.player.as_ref()).cloned())
    }

    fn animate(&mut self, entity: EntityId, name: &str) -> HookResult {
        check_name("a clip's name", name)?;
        let at = self.look(entity).ok_or_else(|| self.absent(entity))?.position;
        self.broadcast_at(at, false, &ServerMessage::Animate { entity, name })
    }

    fn set_model(&mut self, id: EntityId, model: Option<&str>) -> HookResult {
        match model.filter(|&key| !self.tx.manifest().presentation.models.contains_key(key)) {
            Some(key) => Err(unknown("model", key)),
            None => self.put_property(id, Property::MODEL, text(model)),
        }
    }

    fn set_animation(&mut self, id: EntityId, clip: Option<&str>) -> HookResult {
        self.put_property(id, Property::ANIMATION, text(clip))
    }

    fn set_label(&mut self, id: EntityId, label: Option<&str>) -> HookResult {
        self.put_property(id, Property::LABEL, text(label))
    }

    fn set_music(&mut self, player: EntityId, sound: Option<&str>) -> HookResult {
        self.player(player)?;
        match sound
            .filter(|&key| !key.is_empty() && !self.tx.manifest().presentation.sounds.contains_key(key))
        {
            Some(key) => Err(unknown("sound", key)),
            None => self.put_property(player, Property::MUSIC, text(sound)),
        }
    }
}
