//! What scripts can ask of the world.

use hexshard_protocol::EntityId;
use hexshard_world::HexGrid;
use hexshard_zone::HookError;

use super::function::{Function, nothing};
use crate::script::call::{Call, Done};
use crate::script::json::whole_number_of;

pub(super) const FUNCTIONS: &[Function] = &[
    ("rings", |call| call.make.plain(shape(call)?.1)),
    ("centre", |call| call.make.position(shape(call)?.0.centre(call.hex()?))),
    ("hex_at", |call| call.make.hex(shape(call)?.0.hex_at(call.position()?))),
    ("get", |call| {
        let name = call.text()?;
        call.make.data(&call.scene.world_value(&name)?)
    }),
    ("set", |call| set(call, false)),
    ("replace", |call| set(call, true)),
    ("add", |call| {
        let (key, name, amount, note) = (call.text()?, call.text()?, call.whole()?, call.data()?);
        nothing(call.scene.add_to_world_value(&key, &name, amount, note))
    }),
    ("pay", |call| {
        let key = call.text()?;
        let player =
            call.next("a player's entity id", |id| EntityId(whole_number_of(id)?.try_into().ok()?).player())?;
        let (amount, note) = (call.count()?, call.data()?);
        nothing(call.scene.pay(&key, player, amount, note))
    }),
];

fn shape(call: &Call<'_>) -> Done<(HexGrid, u32)> {
    Ok(call
        .scene
        .world()
        .ok_or_else(|| HookError::fail("an owned zone is in no world: check `hex.here()` first"))?)
}

fn set(call: &mut Call<'_>, if_unchanged: bool) -> Done {
    let (key, name, value, note) = (call.text()?, call.text()?, call.data()?, call.data()?);
    nothing(call.scene.set_world_value(&key, &name, value, if_unchanged, note))
}
