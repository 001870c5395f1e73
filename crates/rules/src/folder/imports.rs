//! `[import]`: the game's own choice of blocks for Minecraft's names.

use std::cell::LazyCell;

use hexshard_builds::{is_minecraft_name, minecraft_names, newer_minecraft_name};
use hexshard_protocol::api::{ImportRule, Manifest};
use hexshard_world::Block;

use super::document::{Table, Value};
use crate::suggestion::nearest;

pub(super) fn read(game: &Table, manifest: &Manifest) -> Vec<ImportRule> {
    let blocks = manifest.blocks.iter().map(|block| (block.name.as_str(), block.id));
    let blocks = Vec::from_iter([("air", Block::AIR)].into_iter().chain(blocks));
    let names = LazyCell::new(minecraft_names);
    let rule = |(key, value): (&str, Value)| {
        let is_allowed =
            |letter: u8| matches!(letter, b'a'..=b'z' | b'0'..=b'9') || b"_:*./-".contains(&letter);
        let pattern = key.strip_prefix("minecraft:").unwrap_or(key);
        if !(1..=ImportRule::MAX_PATTERN_BYTES).contains(&pattern.len()) || !pattern.bytes().all(is_allowed) {
            value.spot.wrong::<()>(
                "needs a name such as oak_stairs, \"*_wool\" or \"a_mod:pipe\": \
                 up to 64 small letters, digits and underscores, with no [state]",
            );
        } else if let Some(newer) = newer_minecraft_name(pattern) {
            value.spot.wrong::<()>(format_args!(
                "is an old name, and old files are read by today's: write {newer}"
            ));
        } else if !key.contains([':', '*']) && !is_minecraft_name(key) {
            let remedy = match nearest(key, names.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant}?"),
                None => {
                    format!("if it is a new one or a mod's, write \"minecraft:{key}\" or \"a_mod:{key}\"")
                }
            };
            value.spot.wrong::<()>(format_args!("is no known block of Minecraft's; {remedy}"));
        }
        Some(ImportRule { pattern: pattern.into(), block: block(&value, &blocks)? })
    };
    game.entries("import").into_iter().filter_map(rule).collect()
}

fn block(value: &Value, blocks: &[(&str, Block)]) -> Option<Block> {
    if !value.raw.as_str().is_some_and(|text| text.starts_with('#')) {
        return value.choice("block", blocks);
    }
    u32::from_str_radix(&value.colour()?[1..], 16).ok().map(Block::of_colour)
}
