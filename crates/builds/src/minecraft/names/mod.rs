//! What Minecraft's blocks look like, by name. Most names are a material with an ending that gives the figure.

mod colours;
mod figures;
mod materials;
pub(super) mod numbers;
pub(super) mod old_names;

pub(super) use figures::Figure;
use hexshard_world::Block;
pub(super) use materials::{Finish, Material};

#[derive(Debug, Clone, Copy)]
pub(super) struct Look {
    pub(super) figure: Figure,
    pub(super) material: Material,
}

/// Whether the name of a block of Minecraft's, such as `oak_stairs`, is known here.
pub fn is_minecraft_name(name: &str) -> bool {
    !name.contains(':') && look_of(name).is_some()
}

/// Today's name for one that Minecraft has changed. An import reads old files by today's names.
pub fn newer_minecraft_name(name: &str) -> Option<String> {
    // With layers, `snow` is today's.
    old_names::renamed(name, |key| (key == "layers").then_some("1")).filter(|newer| newer != name)
}

/// Names to suggest in place of a misspelt one. They are not all that are known, nor does Minecraft have all of them.
pub fn minecraft_names() -> Vec<String> {
    let shaped = materials::stems()
        .flat_map(|stem| figures::ENDINGS.iter().map(move |(ending, _)| format!("{stem}{ending}")));
    let whole = figures::names().map(String::from).chain(materials::names());
    whole.chain(shaped).collect()
}

/// A mod's block is taken for Minecraft's of the same name.
pub(super) fn look_of(name: &str) -> Option<Look> {
    let name = name.rsplit(':').next().unwrap_or(name);
    let name = name.strip_prefix("waxed_").unwrap_or(name);
    if let Some(look) = figures::named(name) {
        return Some(look);
    }
    if let Some(material) = materials::named(name) {
        return Some(Look { figure: Figure::Cube, material });
    }
    if figures::is_thin(name) {
        return Some(Look { figure: Figure::Thin, material: Material::kind(Block::STONE) });
    }
    let (stem, figure) = figures::split(name)?;
    Some(Look { figure, material: materials::of_stem(stem)? })
}

/// For the name of one of Minecraft's blocks, or of a game's.
pub(super) fn is_wooden(name: &str) -> bool {
    const WORDS: [&str; 17] = [
        "acacia", "bamboo", "birch", "campfire", "cherry", "crimson", "jungle", "lectern", "mangrove", "oak",
        "plank", "planks", "spruce", "timber", "warped", "wood", "wooden",
    ];
    name.split(['_', ':']).any(|word| WORDS.contains(&word))
}

/// For a name that is not known. Its last word may still tell the figure or the material.
pub(super) fn guess(name: &str) -> Look {
    let block = match name.rsplit(['_', ':']).next().unwrap_or(name) {
        "planks" => Block::PLANKS,
        "log" | "wood" => Block::WOOD,
        "leaves" => Block::LEAVES,
        _ => Block::STONE,
    };
    let figure = figures::split(name).map_or(Figure::Cube, |(_, figure)| figure);
    Look { figure, material: Material::kind(block) }
}
