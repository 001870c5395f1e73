//! The functions of an entity that concern items with data of their own.

use hexshard_protocol::{UniqueId, Uniques};
use hexshard_zone::{HookError, UniqueView};
use mlua::Value;

use super::function::nothing;
use crate::script::call::{Call, Done};
use crate::script::json::whole_number_of;
use crate::script::names::item_name;

pub(super) fn unique_id(call: &mut Call<'_>) -> Done<UniqueId> {
    call.next("the id of an item with data", |value| whole_number_of(value)?.try_into().ok()).map(UniqueId)
}

/// With data, gives the id of the first item that it makes.
pub(super) fn give(call: &mut Call<'_>) -> Done {
    let (id, item, count, data) = (call.entity()?, call.item()?, call.count::<u32>()?, call.data()?);
    if data.is_null() {
        return nothing(call.scene.issue(id, item, count.into()));
    }
    Uniques::check_count(count as usize).map_err(HookError::Refused)?;
    let mut first = None;
    for _ in 0..count {
        first.get_or_insert(call.scene.make_unique(id, item, data.clone())?);
    }
    call.make.plain(first.map(|unique| unique.0 as f64))
}

pub(super) fn room(call: &mut Call<'_>) -> Done {
    let (id, item) = (call.entity()?, call.item()?);
    call.make.plain(f64::from(call.scene.room(id, item)?))
}

pub(super) fn uniques(call: &mut Call<'_>) -> Done {
    let (id, item, make) = (call.entity()?, call.optional(Call::item)?, call.make);
    let table = |UniqueView { id, item, data, .. }| {
        let item = make.plain(item_name(make.manifest, item))?;
        make.table([("id", Value::Number(id.0 as f64)), ("item", item), ("data", make.data(&data)?)])
    };
    make.plain(call.scene.uniques(id, item)?.into_iter().map(table).collect::<Done<Vec<_>>>()?)
}

pub(super) fn item_data(call: &mut Call<'_>) -> Done {
    let (id, unique) = (call.entity()?, unique_id(call)?);
    call.make.data(&call.scene.item_data(id, unique)?)
}

pub(super) fn set_item_data(call: &mut Call<'_>) -> Done {
    let (id, unique, data) = (call.entity()?, unique_id(call)?, call.data()?);
    nothing(call.scene.set_item_data(id, unique, data))
}

pub(super) fn take_unique(call: &mut Call<'_>) -> Done {
    let (id, unique) = (call.entity()?, unique_id(call)?);
    nothing(call.scene.destroy_unique(id, unique))
}

pub(super) fn move_unique(call: &mut Call<'_>) -> Done {
    let (from, to, unique) = (call.entity()?, call.entity()?, unique_id(call)?);
    nothing(call.scene.move_unique(from, to, unique))
}
