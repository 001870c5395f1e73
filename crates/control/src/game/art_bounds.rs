//! What clients may take for granted of a game's presentation: that every path and key in it leads somewhere.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Command, GameBundle, ParticlesType};

use super::files::MAX_FILES;
use crate::game_revision::parse_colour;

/// Gives the first problem.
pub(super) fn check(bundle: &GameBundle) -> Result<(), String> {
    let (art, commands) = (&bundle.manifest.presentation, &bundle.manifest.commands);
    if bundle.files().count() > MAX_FILES {
        return Err(format!("a game has at most {MAX_FILES} files"));
    }
    let (theme, sky) = (&art.theme, &art.sky);
    let looks = || art.blocks.values().chain(art.items.values());
    let is_voxels =
        |file: &&String| file.strip_prefix("models/").is_some_and(|it| bundle.models.contains_key(it));

    let paths = [&theme.logo, &theme.backdrop, &theme.font, &art.client_module].into_iter();
    let paths = paths.chain(looks().flat_map(|look| look.faces.iter().flatten().chain([&look.icon])));
    let paths =
        paths.chain(art.particles.values().map(|it| &it.image)).chain(commands.iter().map(|it| &it.icon));
    let paths = paths.flatten().chain(art.sounds.values().map(|sound| &sound.file));
    let paths = paths.chain(art.models.values().map(|model| &model.file).filter(|file| !is_voxels(file)));
    all_known("file", paths.chain(art.models.values().flat_map(|model| model.links.values())), &art.files)?;

    let models = looks().map(|look| &look.model).chain([&art.player]).flatten();
    all_known("model", models.chain(art.kinds.values()).chain(art.factions.values()), &art.models)?;
    let sounds =
        looks().map(|look| &look.sound).chain(art.projectiles.values().map(|it| &it.sound)).flatten();
    all_known("sound", sounds.chain(&art.audio.music).chain(art.audio.cues.values()), &art.sounds)?;
    all_known("particles", art.projectiles.values().flat_map(|it| &it.particles), &art.particles)?;

    let colours = [&theme.accent, &theme.panel, &theme.text, &sky.day, &sky.horizon, &sky.dusk, &sky.night];
    let mut colours = colours
        .into_iter()
        .flatten()
        .chain(art.particles.values().flat_map(|it| [&it.colour, &it.end_colour]));
    if let Some(colour) = colours.find(|colour| parse_colour(colour).is_none()) {
        return Err(format!("the colour {colour:.32?} is not like #8d9197"));
    }
    if let Some((name, _)) = art.particles.iter().find(|(_, burst)| burst.count > ParticlesType::MAX_COUNT) {
        return Err(format!("the particles {name:.64} may count {}", ParticlesType::MAX_COUNT));
    }
    match commands.iter().find(|command| command.arguments.len() > Command::MAX_ARGUMENTS) {
        Some(command) => {
            Err(format!("the command {} may have {} arguments", command.name, Command::MAX_ARGUMENTS))
        }
        None => Ok(()),
    }
}

fn all_known<'a, T>(
    sort: &str,
    mut names: impl Iterator<Item = &'a String>,
    known: &BTreeMap<String, T>,
) -> Result<(), String> {
    match names.find(|name| !known.contains_key(*name)) {
        Some(name) => Err(format!("the presentation names the {sort} {name:.128}, and does not list it")),
        None => Ok(()),
    }
}
