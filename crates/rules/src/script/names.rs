//! Scripts use names where the zone uses ids.

use hexshard_protocol::api::{Manifest, Permission};
use hexshard_protocol::wire::{Description, Property};
use hexshard_protocol::{FactionId, ItemId};
use hexshard_world::Block;
use hexshard_zone::{HookError, HookResult};

use crate::suggestion::{file_suggestion, suggestion};

const PLAYER: &str = "player";

fn find<'a, T>(what: &str, name: &str, known: impl Iterator<Item = (T, &'a str)>) -> HookResult<T> {
    let mut names = Vec::new();
    for (id, known) in known {
        if known == name {
            return Ok(id);
        }
        names.push(known);
    }
    Err(unknown(what, name, &suggestion(name, names)))
}

fn unknown(what: &str, name: &str, remedy: &str) -> HookError {
    HookError::fail(format!("the game has no {what} named \"{name:.64}\": {remedy}"))
}

pub(super) fn unknown_art<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> HookError {
    unknown(what, name, &file_suggestion(name, known))
}

fn colour(name: &str) -> Option<Block> {
    let digits = name.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    u32::from_str_radix(digits, 16).ok().map(Block::of_colour)
}

pub(super) fn item_id(manifest: &Manifest, name: &str) -> HookResult<ItemId> {
    let unnamed = colour(name).map(ItemId::from).or_else(|| name.parse().ok().map(ItemId));
    unnamed.map_or_else(|| find("item", name, manifest.item_names()), Ok)
}

/// One that the game no longer has goes by its number.
pub(super) fn item_name(manifest: &Manifest, id: ItemId) -> String {
    let coloured = || Block(id.0).colour().map(|rgb| format!("#{rgb:06x}"));
    manifest.item_name(id).map(Into::into).or_else(coloured).unwrap_or_else(|| id.0.to_string())
}

pub(super) fn block_id(manifest: &Manifest, name: &str) -> HookResult<Block> {
    let known = manifest.blocks.iter().map(|block| (block.id, block.name.as_str()));
    colour(name).map_or_else(|| find("block", name, known.chain([(Block::AIR, "air")])), Ok)
}

pub(super) fn block_name(manifest: &Manifest, block: Block) -> String {
    if block == Block::AIR { "air".into() } else { item_name(manifest, manifest.item_of(block)) }
}

pub(super) fn kind_id(manifest: &Manifest, name: &str) -> HookResult<u16> {
    let known = manifest.kinds.iter().map(|kind| (kind.id, kind.name.as_str()));
    find("kind", name, known.chain([(Description::PLAYER, PLAYER)]))
}

pub(super) fn kind_name(manifest: &Manifest, id: u16) -> String {
    match manifest.kind(id) {
        Some(kind) => kind.name.clone(),
        None if id == Description::PLAYER => PLAYER.into(),
        None => id.to_string(),
    }
}

pub(super) fn projectile_id(manifest: &Manifest, name: &str) -> HookResult<u16> {
    find("projectile", name, manifest.projectiles.iter().map(|it| (it.id, it.name.as_str())))
}

pub(super) fn projectile_name(manifest: &Manifest, id: u16) -> String {
    manifest.projectile(id).map_or_else(|| id.to_string(), |it| it.name.clone())
}

pub(super) fn faction_id(manifest: &Manifest, name: &str) -> HookResult<FactionId> {
    find("faction", name, manifest.factions.iter().map(|faction| (faction.id, faction.name.as_str())))
}

pub(super) fn faction_name(manifest: &Manifest, id: FactionId) -> Option<String> {
    manifest.factions.iter().find(|faction| faction.id == id).map(|faction| faction.name.clone())
}

pub(super) fn permission_named(name: &str) -> HookResult<Permission> {
    let names = Permission::ALL.map(|permission| permission.to_string());
    find("permission", name, Permission::ALL.into_iter().zip(names.iter().map(String::as_str)))
}

pub(super) fn property_id(manifest: &Manifest, name: &str) -> HookResult<Property> {
    find("property", name, manifest.properties.iter().map(|property| (property.id, property.name.as_str())))
}
