//! The item in a client's hand, the projectiles in sight, and the items that have data of their own.

use std::mem::MaybeUninit;

use hexshard_protocol::wire::{Held, ItemAction};
use hexshard_protocol::{ItemId, UniqueId};

use super::lists::{HsProjectile, HsUniqueItem};
use super::state::{HsClient, with};
use crate::boundary::{FfiResult, HsResult, bad, give, given};
use crate::space::{HsVec3, pitch_degrees};

pub const HS_ACTION_NONE: u32 = 0;
/// It fires a weapon.
pub const HS_ACTION_PRIMARY: u32 = 1;
pub const HS_ACTION_SECONDARY: u32 = 2;
pub const HS_ACTION_RELOAD: u32 = 3;

/// What the player holds, and how they aim it.
#[repr(C)]
pub struct HsHands {
    /// 0 with empty hands.
    pub item: u16,
    /// Or 0.
    pub unique: u64,
    /// In degrees upwards.
    pub pitch: f64,
    /// Whether the server has told of this item's `rounds` and `reload_ms`.
    pub has_magazine: bool,
    pub rounds: u16,
    /// The time left of a reload, or 0.
    pub reload_ms: u32,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

fn read_action(action: u32) -> FfiResult<Option<ItemAction>> {
    match action {
        HS_ACTION_NONE => Ok(None),
        HS_ACTION_PRIMARY => Ok(Some(ItemAction::Primary)),
        HS_ACTION_SECONDARY => Ok(Some(ItemAction::Secondary)),
        HS_ACTION_RELOAD => Ok(Some(ItemAction::Reload)),
        other => Err(bad("action", format_args!("{other} is not an HS_ACTION_ value"))),
    }
}

/// Item 0 empties the hands. `unique` picks one that has data of its own, or is 0. It counts only while the bag
/// has it.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_hold(client: Option<&mut HsClient>, item: u16, unique: u64) -> HsResult {
    with(client, |state| {
        if item == 0 && unique != 0 {
            return Err(bad("item", format_args!("it is 0: give the item that unique {unique} is one of")));
        }
        let held = Held { item: ItemId(item), unique: (unique != 0).then_some(UniqueId(unique)) };
        state.joined().map(|client| client.hold((item != 0).then_some(held)))
    })
}

/// Uses the held item once, by an `HS_ACTION_` value. A use during the item's cooldown is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_use_item(client: Option<&mut HsClient>, action: u32) -> HsResult {
    with(client, |state| {
        let action =
            read_action(action)?.ok_or_else(|| bad("action", "HS_ACTION_NONE is only for a trigger"))?;
        state.joined().map(|client| client.use_item(action))
    })
}

/// Uses the held item as often as it can be, until the action is `HS_ACTION_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_set_trigger(client: Option<&mut HsClient>, action: u32) -> HsResult {
    with(client, |state| {
        let action = read_action(action)?;
        state.joined().map(|client| client.set_trigger(action))
    })
}

/// Sets the yaw and the pitch, so that the next shot passes through a point of the scene as it is drawn now.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_aim_at(client: Option<&mut HsClient>, target: HsVec3) -> HsResult {
    with(client, |state| {
        let target = target.to_position("target")?;
        state.joined().map(|client| client.aim_at(target))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_hands(
    client: Option<&mut HsClient>,
    hands: Option<&mut MaybeUninit<HsHands>>,
) -> HsResult {
    with(client, |state| {
        give(hands, || {
            let (held, pitch, magazine) = state
                .joined()?
                .view(|session, now| (session.held(), session.controls().pitch, session.magazine(now)));
            Ok(HsHands {
                item: held.map_or(0, |held| held.item.0),
                unique: held.and_then(|held| held.unique).map_or(0, |unique| unique.0),
                pitch: pitch_degrees(pitch),
                has_magazine: magazine.is_some(),
                rounds: magazine.map_or(0, |magazine| magazine.rounds),
                reload_ms: magazine.map_or(0, |magazine| magazine.reload_ms),
                reserved: [0; 4],
            })
        })
    })
}

/// Those in sight, in order of id. The array lasts until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_projectiles(
    client: Option<&mut HsClient>,
    projectiles: Option<&mut MaybeUninit<*const HsProjectile>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> HsResult {
    with(client, |state| {
        let (projectiles, count) = (given(projectiles, "projectiles")?, given(count, "count")?);
        state.lent.projectiles = state.joined()?.view(|session, now| {
            let exported = session.projectiles(now).map(|projectile| HsProjectile {
                id: projectile.id,
                kind: projectile.kind,
                position: HsVec3::of(projectile.position),
                velocity: projectile.velocity_mm_s.map(|mm| f64::from(mm) / 1000.0).into(),
                reserved: [0; 4],
            });
            exported.collect()
        });
        projectiles.write(state.lent.projectiles.as_ptr());
        count.write(state.lent.projectiles.len());
        Ok(())
    })
}

/// `hs_client_items` counts these too. The array and its strings last until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_unique_items(
    client: Option<&mut HsClient>,
    items: Option<&mut MaybeUninit<*const HsUniqueItem>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> HsResult {
    with(client, |state| {
        let (items, count, client) = (given(items, "items")?, given(count, "count")?, state.joined()?);
        let data = state.lent.unique_data.renew();
        state.lent.unique_items = client.view(|session, _| {
            let exported = session.unique_items().iter().map(|unique| HsUniqueItem {
                unique: unique.id.0,
                item: unique.item.0,
                json: data.keep(&unique.json),
                reserved: [0; 4],
            });
            exported.collect()
        });
        items.write(state.lent.unique_items.as_ptr());
        count.write(state.lent.unique_items.len());
        Ok(())
    })
}
