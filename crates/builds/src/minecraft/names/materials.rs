//! What Minecraft's cubes are made of: one of the built-in kinds, or a colour.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hexshard_world::Block;

use super::colours::{CLEAR, DYES, GLOWING, KINDS, PLAIN};

#[derive(Debug, Clone, Copy)]
pub(in crate::minecraft) struct Material {
    /// `0xRRGGBB`.
    pub(in crate::minecraft) colour: u32,
    pub(in crate::minecraft) finish: Finish,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::minecraft) enum Finish {
    Kind(Block),
    Plain,
    Clear,
    Glowing,
}

impl Material {
    pub(super) fn kind(block: Block) -> Self {
        Self { colour: block.colour().unwrap_or_default(), finish: Finish::Kind(block) }
    }
}

const DYED: [&str; 7] = [
    "wool",
    "concrete",
    "concrete_powder",
    "glazed_terracotta",
    "shulker_box",
    "terracotta",
    "stained_glass",
];
const ORES: [&str; 9] =
    ["coal", "copper", "diamond", "emerald", "gold", "iron", "lapis", "quartz", "redstone"];
/// Words that tell how a material is worked, and leave its colour much the same.
const WORKINGS: [&str; 10] = [
    "chiseled",
    "cobbled",
    "cracked",
    "cut",
    "gilded",
    "infested",
    "polished",
    "reinforced",
    "smooth",
    "suspicious",
];

fn listed() -> impl Iterator<Item = (Material, &'static str)> {
    let coloured = [(PLAIN, Finish::Plain), (CLEAR, Finish::Clear), (GLOWING, Finish::Glowing)];
    let coloured = coloured.into_iter().flat_map(|(table, finish)| {
        table.iter().map(move |&(colour, names)| (Material { colour, finish }, names))
    });
    let rows = KINDS.iter().map(|&(block, names)| (Material::kind(block), names)).chain(coloured);
    rows.flat_map(|(material, names)| names.split(' ').map(move |name| (material, name)))
}

fn find(name: &str) -> Option<Material> {
    static BY_NAME: LazyLock<BTreeMap<&str, Material>> =
        LazyLock::new(|| listed().map(|(material, name)| (name, material)).collect());
    BY_NAME.get(name).copied()
}

pub(super) fn names() -> impl Iterator<Item = String> {
    let dyed = DYES.iter().flat_map(|(dye, ..)| DYED.map(|cube| format!("{dye}_{cube}")));
    listed().map(|(_, name)| name.to_owned()).chain(dyed).chain(ORES.map(|ore| format!("{ore}_ore")))
}

/// What may come before an ending such as `_stairs`.
pub(super) fn stems() -> impl Iterator<Item = &'static str> {
    let stem = |name: &'static str| match name.rsplit_once('_') {
        Some((stem, "planks" | "block")) => stem,
        _ if name.ends_with("bricks") || name.ends_with("tiles") => &name[..name.len() - 1],
        _ => name,
    };
    listed().map(move |(_, name)| stem(name))
}

pub(super) fn named(name: &str) -> Option<Material> {
    let name = Vec::from_iter(name.split('_').filter(|word| !WORKINGS.contains(word))).join("_");
    find(&name).or_else(|| dyed(&name)).or_else(|| timber(&name)).or_else(|| ore(&name)).or_else(|| {
        let copper = ["_bulb", "_chest", "_grate"].into_iter().find_map(|ending| name.strip_suffix(ending));
        let stem = copper.filter(|stem| stem.ends_with("copper")).unwrap_or(&name);
        // Such as `smooth_quartz` and `cut_copper`.
        find(stem).or_else(|| find(&format!("{stem}_block")))
    })
}

/// Of such as the `oak` in `oak_stairs`, the `stone_brick` in `stone_brick_wall` or the `red` in `red_bed`.
pub(super) fn of_stem(stem: &str) -> Option<Material> {
    let plural = if stem.ends_with("brick") || stem.ends_with("tile") { "s" } else { "" };
    ["_planks", plural, "_wool"].into_iter().find_map(|ending| named(&format!("{stem}{ending}")))
}

fn dyed(name: &str) -> Option<Material> {
    DYES.iter().find_map(|&(dye, wool, terracotta)| match name.strip_prefix(dye)?.strip_prefix('_')? {
        "terracotta" => Some(Material { colour: terracotta, finish: Finish::Plain }),
        "stained_glass" => Some(Material { colour: wool, finish: Finish::Clear }),
        cube => DYED.contains(&cube).then_some(Material { colour: wool, finish: Finish::Plain }),
    })
}

/// A trunk has its bark's colour, or without its bark that of its planks.
fn timber(name: &str) -> Option<Material> {
    let (tree, "log" | "wood" | "stem" | "hyphae" | "block") = name.rsplit_once('_')? else { return None };
    match tree.strip_prefix("stripped_") {
        Some(tree) => Some(Material { finish: Finish::Plain, ..find(&format!("{tree}_planks"))? }),
        None => find(&format!("{tree}_log")),
    }
}

/// An ore is mostly its rock.
fn ore(name: &str) -> Option<Material> {
    let name = name.strip_suffix("_ore")?;
    let (rock, mineral) = name.split_once('_').unwrap_or(("stone", name));
    find(if rock == "nether" { "netherrack" } else { rock }).filter(|_| ORES.contains(&mineral))
}
