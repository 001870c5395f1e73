//! The keys by which blocks, items, projectiles, factions and players get their art.

use hexshard_protocol::api::{ImpactLook, ItemLook};

use super::Art;
use crate::folder::document::{Table, Value};
use crate::folder::models::Models;

const MAX_DESCRIPTION_CHARS: usize = 400;

impl Art<'_> {
    pub(in crate::folder) fn block(&mut self, name: &str, table: &Table) {
        let faces = table.get("texture").and_then(|value| self.faces(value));
        let look = ItemLook { faces, ..self.carried(table) };
        if look != ItemLook::default() {
            self.presentation.blocks.insert(name.into(), look);
        }
    }

    pub(in crate::folder) fn item(&mut self, name: &str, table: &Table, voxels: &mut Models) {
        let model = table.get("model").and_then(|value| self.model(value, voxels));
        let look = ItemLook { model, ..self.carried(table) };
        if look != ItemLook::default() {
            self.presentation.items.insert(name.into(), look);
        }
    }

    pub(in crate::folder) fn projectile(&mut self, name: &str, table: &Table) {
        let known = Vec::from_iter(self.presentation.particles.keys().map(|key| (key.as_str(), key)));
        let look = ImpactLook {
            sound: table.get("sound").and_then(|value| self.sound(value)),
            particles: table.get("particles").and_then(|value| value.choice("particles", &known)).cloned(),
        };
        if look != ImpactLook::default() {
            self.presentation.projectiles.insert(name.into(), look);
        }
    }

    pub(in crate::folder) fn faction(&mut self, name: &str, table: &Table, voxels: &mut Models) {
        if let Some(model) = table.get("model").and_then(|value| self.model(value, voxels)) {
            self.presentation.factions.insert(name.into(), model);
        }
    }

    pub(super) fn read_player(&mut self, game: &Table, voxels: &mut Models) {
        let model = |table: &Table| table.get("model").and_then(|value| self.model(value, voxels));
        self.presentation.player = game.get("player").and_then(|value| value.table(model)?);
    }

    fn carried(&self, table: &Table) -> ItemLook {
        ItemLook {
            label: table.get("label").and_then(Value::text),
            description: table.get("description").and_then(|value| value.line(MAX_DESCRIPTION_CHARS)),
            icon: table.get("icon").and_then(|value| self.image(value)),
            sound: table.get("sound").and_then(|value| self.sound(value)),
            ..ItemLook::default()
        }
    }

    /// Towards +x, -x, +y, -y, +z and -z.
    fn faces(&self, value: &Value) -> Option<[Option<String>; 6]> {
        if !value.raw.is_table() {
            let all = self.image(value)?;
            return Some(std::array::from_fn(|_| Some(all.clone())));
        }
        value.table(|table| {
            let image = |key| table.get(key).and_then(|value| self.image(value));
            let (side, top) = (image("side"), image("top"));
            let wall = |key| image(key).or_else(|| side.clone());
            let bottom = image("bottom").or_else(|| top.clone()).or_else(|| side.clone());
            [wall("east"), wall("west"), top.or_else(|| side.clone()), bottom, wall("south"), wall("north")]
        })
    }
}
