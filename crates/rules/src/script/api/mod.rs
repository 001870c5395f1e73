//! The functions that scripts call. `luau/hexshard.luau` gives their types, and a test holds the two together.

mod blocks;
mod combat;
mod community;
mod entity;
mod function;
mod hex;
mod items;
mod presenting;
mod world;

use function::Function;
use hexshard_zone::HookError;

const TOP: &[Function] = &[
    ("refuse", |call| Err(HookError::refuse(call.text()?.chars().take(500).collect::<String>()).into())),
    ("publish", community::publish),
    ("now", |call| call.make.plain(call.scene.now_ms() as f64 / 1000.0)),
    ("time_of_day", |call| call.make.plain(call.make.manifest.presentation.sky.hour_at(call.scene.now_ms()))),
    ("distance", |call| {
        let (a, b) = (call.position()?, call.position()?);
        call.make.plain(a.distance_mm(b) as f64 / 1000.0)
    }),
];

/// By the name that the runtime knows each by.
pub(super) const GROUPS: [(&str, &[Function]); 4] =
    [("top", TOP), ("hex", hex::FUNCTIONS), ("world", world::FUNCTIONS), ("entity", entity::FUNCTIONS)];

const GROUP_SIZE: usize = 256;

pub(super) fn number(group: usize, place: usize) -> usize {
    group * GROUP_SIZE + place
}

pub(super) fn numbered(number: usize) -> Option<Function> {
    GROUPS.get(number / GROUP_SIZE)?.1.get(number % GROUP_SIZE).copied()
}

#[cfg(test)]
mod tests {
    use super::GROUPS;
    use crate::API_SOURCE;
    use crate::script::sandbox::HOOKS;

    /// The fields of an exported type that are functions.
    fn declared(name: &str) -> Vec<&'static str> {
        let body = API_SOURCE.split(&format!("export type {name} = {{\n")).nth(1).unwrap();
        let lines = body.lines().take_while(|line| *line != "}").filter(|line| !line.starts_with("\t--"));
        let mut names: Vec<_> = lines.filter_map(|line| Some(line.split_once(": (")?.0.trim())).collect();
        names.sort_unstable();
        names
    }

    #[test]
    fn the_type_definitions_list_exactly_what_scripts_get() {
        let functions = GROUPS.map(|(_, group)| group.iter().map(|&(name, _)| name).collect::<Vec<_>>());
        let types = ["Hexshard", "Zone", "World", "Entity", "Hooks"];
        for (mut names, declaration) in functions.into_iter().chain([HOOKS.to_vec()]).zip(types) {
            names.sort_unstable();
            assert_eq!(names, declared(declaration));
        }
    }
}
