//! The functions by which scripts show widgets, play sounds and dress entities.

use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::find_named;
use hexshard_zone::{HookError, HookResult};
use mlua::Value;

use super::function::nothing;
use crate::script::call::{Call, Done};
use crate::script::names::unknown_art;
use crate::script::widgets;
use crate::suggestion::suggestion;

fn key<'a, T>(sort: &str, known: &'a BTreeMap<String, T>, name: &str) -> HookResult<&'a str> {
    find_named(known, name).ok_or_else(|| unknown_art(sort, name, known.keys().map(String::as_str)))
}

pub(super) fn show(call: &mut Call<'_>, viewer: Option<EntityId>) -> Done {
    let (id, widget) = (call.text()?, call.arguments.pop_front().unwrap_or_default());
    let root = widgets::read(&widget, call.make.manifest)?;
    nothing(call.scene.show(viewer, &id, root))
}

pub(super) fn hide(call: &mut Call<'_>, viewer: Option<EntityId>) -> Done {
    let id = call.text()?;
    nothing(call.scene.hide(viewer, &id))
}

pub(super) fn is_shown(call: &mut Call<'_>) -> Done {
    let (player, id) = (call.entity()?, call.text()?);
    call.make.plain(call.scene.is_shown(player, &id)?)
}

pub(super) fn sound(call: &mut Call<'_>, listener: Option<EntityId>) -> Done {
    let (name, at) = (call.text()?, call.optional(Call::position)?);
    nothing(call.scene.sound(listener, key("sound", &call.make.manifest.presentation.sounds, &name)?, at))
}

pub(super) fn particles(call: &mut Call<'_>) -> Done {
    let (name, at) = (call.text()?, call.position()?);
    nothing(call.scene.particles(key("particles", &call.make.manifest.presentation.particles, &name)?, at))
}

pub(super) fn set_music(call: &mut Call<'_>) -> Done {
    let player = call.entity()?;
    if call.arguments.front() == Some(&Value::Boolean(false)) {
        return nothing(call.scene.set_music(player, Some("")));
    }
    let sounds = &call.make.manifest.presentation.sounds;
    let sound = call.optional(Call::text)?.map(|name| key("sound", sounds, &name)).transpose()?;
    nothing(call.scene.set_music(player, sound))
}

pub(super) fn set_model(call: &mut Call<'_>) -> Done {
    let (id, models) = (call.entity()?, &call.make.manifest.presentation.models);
    let model = call.optional(Call::text)?.map(|name| match key("model", models, &name) {
        Err(_) if name.ends_with(".vox") => Err(HookError::fail(format!(
            "a script can use a .vox model once game.toml names it: add a table [models.NAME] with file = \"{name:.96}\""
        ))),
        found => found,
    });
    nothing(call.scene.set_model(id, model.transpose()?))
}

pub(super) fn set_label(call: &mut Call<'_>) -> Done {
    let (id, text) = (call.entity()?, call.optional(Call::text)?);
    nothing(call.scene.set_label(id, text.as_deref()))
}

pub(super) fn animate(call: &mut Call<'_>) -> Done {
    let id = call.entity()?;
    let Some(clip) = call.optional(Call::text)? else { return nothing(call.scene.set_animation(id, None)) };
    call.options(&["loop"])?;
    // A role is never a mistake, so that one script serves models with and without such a clip.
    if hexshard_art::ROLES.iter().all(|&(role, _)| role != clip) {
        let key = call.scene.model(id)?;
        let model = key.as_ref().and_then(|key| call.make.manifest.presentation.models.get(key));
        let Some((key, model)) = key.as_ref().zip(model).filter(|(_, model)| !model.animations.is_empty())
        else {
            return Err(HookError::fail(format!(
                "that has no model with clips, so it cannot play \"{clip:.96}\""
            ))
            .into());
        };
        if !model.animations.contains(&clip) {
            let hint = suggestion(&clip, model.animations.iter().map(String::as_str));
            return Err(
                HookError::fail(format!("the model {key} has no clip named \"{clip:.96}\": {hint}")).into()
            );
        }
    }
    match call.optional(Call::flag)? {
        Some(true) => nothing(call.scene.set_animation(id, Some(&clip))),
        _ => nothing(call.scene.animate(id, &clip)),
    }
}
