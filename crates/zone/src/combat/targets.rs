//! Whom an attack can harm, and what stops it.

use hexshard_protocol::FactionId;
use hexshard_protocol::api::Manifest;

use crate::attack::Attacker;
use crate::world::{Appearance, World};

pub(super) fn is_spared(manifest: &Manifest, attackers: Option<FactionId>, target: &Appearance) -> bool {
    attackers.is_some() && attackers == target.faction() && !manifest.combat.friendly_fire
}

/// Whether the zone lets the attack hurt or throw anything. One that allows no fighting lets only its scripts do so.
pub(super) fn is_allowed(world: &World, attacker: Option<&Attacker>) -> bool {
    world.area().allows_pvp() || attacker.is_none_or(|attacker| attacker.id.player().is_none())
}

/// Whether a ray or a projectile ends at the entity. It passes its attacker, what they ride, players whom it
/// cannot hurt, and things that have no health, mass or solidity.
pub(super) fn stops_shots(manifest: &Manifest, attacker: Option<&Attacker>, target: &Appearance) -> bool {
    let about = target.description();
    if attacker.is_some_and(|it| it.id == about.entity || it.vehicle == Some(about.entity)) {
        return false;
    }
    match manifest.kind(about.kind) {
        Some(kind) => kind.health > 0 || kind.mass_kg > 0 || kind.solid,
        None => target.is_alive() && !is_spared(manifest, attacker.and_then(|it| it.faction), target),
    }
}
