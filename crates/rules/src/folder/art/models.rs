//! `[models]`, and the keys that name a model.

use hexshard_art::{Model, ROLES, guess_clip, guess_hand};
use hexshard_protocol::api::{ModelLook, find_named};

use super::Art;
use crate::folder::document::{Table, Value};
use crate::folder::files::FileType;
use crate::folder::models::Models;
use crate::folder::naming::each;
use crate::suggestion::suggestion;

const FOLDER: &str = "models/";

impl Art<'_> {
    /// Every glTF file is a model, under its own name.
    pub(super) fn add_gltf(&mut self, name: &str, model: Model) {
        let clip =
            |&(role, _): &(&str, _)| Some((role.to_owned(), guess_clip(role, &model.clips)?.to_owned()));
        let look = ModelLook {
            file: format!("{FOLDER}{name}"),
            links: model.links.clone(),
            hand: guess_hand(&model.nodes).map(String::from),
            clips: ROLES.iter().filter_map(clip).collect(),
            animations: model.clips.clone(),
            ..ModelLook::default()
        };
        self.presentation.models.insert(name.into(), look);
        self.gltf.insert(name.into(), model);
    }

    pub(super) fn read_models(&mut self, game: &Table, voxels: &mut Models) {
        let declared = each(game, "models", |name, table| (name, self.tuned(table, voxels)));
        self.presentation.models.extend(declared);
    }

    fn tuned(&mut self, table: &Table, voxels: &mut Models) -> ModelLook {
        let name = table.need("file", "\"knight.glb\"").and_then(|value| self.model(value, voxels));
        let mut look = name.as_ref().map(|name| self.presentation.models[name].clone()).unwrap_or_default();
        look.height_mm = table
            .get("height")
            .and_then(|value| value.measure(0.01..=64.0, "metres", 1000.0))
            .map(|mm| mm as u32);
        table.fill("yaw", &mut look.yaw_deg, |value| value.whole(-360..=360));

        // Nothing is known of a file that is missing or damaged, and that is the one mistake to name.
        let gltf = name.as_ref().and_then(|name| self.gltf.get(name));
        let is_known = name.is_some() && gltf != Some(&Model::default());
        let part = |value: &Value, sort: &str, names: fn(&Model) -> &[String]| {
            let (name, known) = (value.file_name()?, gltf.map_or(&[][..], names));
            if known.iter().any(|it| it == name) || !is_known {
                return Some(name.to_owned());
            }
            let remedy = match known {
                [] => "it has none".into(),
                known => suggestion(name, known.iter().map(String::as_str)),
            };
            value.spot.wrong(format_args!("names no {sort} of the model: {name:?}; {remedy}"))
        };
        table.fill("hand", &mut look.hand, |value| part(value, "node", |it| &it.nodes).map(Some));
        look.hide =
            table.list("hide").iter().filter_map(|value| part(value, "node", |it| &it.nodes)).collect();
        if let Some(clips) = table.get("clips") {
            clips.table(|clips| {
                for &(role, _) in ROLES {
                    let clip = clips.get(role).and_then(|value| part(value, "clip", |it| &it.clips));
                    look.clips.extend(clip.map(|clip| (role.to_owned(), clip)));
                }
            });
        }
        look
    }

    /// The key of the model that a value names. A `.vox` file becomes one by being named.
    pub(super) fn model(&mut self, value: &Value, voxels: &mut Models) -> Option<String> {
        if let Some(key) = find_named(&self.presentation.models, value.file_name()?) {
            return Some(key.into());
        }
        let name = self.voxel_model(value, voxels)?;
        let look = ModelLook { file: format!("{FOLDER}{name}"), ..ModelLook::default() };
        self.presentation.models.insert(name.clone(), look);
        Some(name)
    }

    /// Gives a kind its model. The result is the name of a plain `.vox` file, which the kind holds itself.
    pub(in crate::folder) fn kind(
        &mut self,
        kind: &str,
        table: &Table,
        voxels: &mut Models,
    ) -> Option<String> {
        let value = table.get("model")?;
        let key = find_named(&self.presentation.models, value.file_name()?);
        match key.filter(|key| FileType::of(&format!("{FOLDER}{key}")) != Some(FileType::Voxels)) {
            Some(key) => {
                self.presentation.kinds.insert(kind.into(), key.into());
                None
            }
            None => self.voxel_model(value, voxels),
        }
    }

    fn voxel_model(&self, value: &Value, voxels: &mut Models) -> Option<String> {
        let given = format!("{FOLDER}{}", value.file_name()?);
        let is_voxels =
            |path: &&String| self.files.contains_key(*path) && FileType::of(path) == Some(FileType::Voxels);
        match [&given, &format!("{given}.vox")].into_iter().find(is_voxels) {
            Some(path) => voxels.for_clients(&path[FOLDER.len()..], value),
            None => {
                let declared = self.presentation.models.keys().map(String::as_str);
                self.not_found(value, FOLDER, "a .glb, .gltf or .vox model", declared)
            }
        }
    }
}
