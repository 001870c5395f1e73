//! Blocks by name, and their variants by what they mean.

use std::f64::consts::FRAC_PI_2;

use hexshard_world::{Block, Shape};
use mlua::{Table, Value};

use super::function::nothing;
use crate::script::call::{Call, Done};
use crate::script::names::block_id;

fn has_facing(shape: Shape) -> bool {
    matches!(shape, Shape::Stairs | Shape::Panel | Shape::Door)
}

/// Options that the block's shape does not have are ignored, so that one table suits any block.
fn variant(call: &mut Call<'_>, shape: Shape, options: &Table) -> Done<u16> {
    let values = ["facing", "upper", "open"].map(|name| options.raw_get::<Value>(name));
    call.arguments = values.into_iter().collect::<mlua::Result<_>>()?;
    let quarters = (call.optional(Call::number)?.unwrap_or(0.0) / FRAC_PI_2).round().rem_euclid(4.0) as u16;
    let (is_upper, is_open) =
        (call.optional(Call::flag)? == Some(true), call.optional(Call::flag)? == Some(true));
    Ok(match shape {
        Shape::Slab => is_upper.into(),
        Shape::Door if is_open => quarters + Shape::OPEN,
        _ if has_facing(shape) => quarters,
        _ => 0,
    })
}

pub(super) fn set(call: &mut Call<'_>) -> Done {
    let (cell, name, options) = (call.position()?.block(), call.text()?, call.optional(Call::table)?);
    let first = block_id(call.make.manifest, &name)?;
    let Some(options) = options else { return nothing(call.scene.set_block(cell, first)) };
    let shape = call.make.manifest.block(first).map(|known| known.shape).unwrap_or_default();
    let block = Block(first.0 + variant(call, shape, &options)?);
    if options.raw_get("for_zone")? {
        nothing(call.scene.set_block_for_zone(cell, block))
    } else {
        nothing(call.scene.set_block(cell, block))
    }
}

pub(super) fn state(call: &mut Call<'_>) -> Done {
    let (cell, make) = (call.position()?.block(), call.make);
    let block = call.scene.block(cell)?;
    let known = make.manifest.block(block);
    let (shape, variant) = known.map(|known| (known.shape, block.0 - known.id.0)).unwrap_or_default();
    make.table([
        ("facing", make.plain(has_facing(shape).then(|| f64::from(variant % 4) * FRAC_PI_2))?),
        ("upper", make.plain((shape == Shape::Slab).then_some(variant == 1))?),
        ("open", make.plain((shape == Shape::Door).then_some(variant >= Shape::OPEN))?),
    ])
}
