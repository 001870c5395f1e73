//! Puts `luau/builtins.luau` in place of the built-in functions that the budget could not stop.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use memchr::memmem;
use mlua::{Function, Lua, LuaString, Table, Value};

use super::budget::Watch;

/// Luau's inline forms of these meet no interrupt, though their cost grows with their arguments.
pub(super) const NEVER_INLINED: [&str; 4] = ["tonumber", "string.sub", "table.unpack", "unpack"];

/// `replacements` is the loaded script. It needs the `debug` library, and the others not yet frozen.
pub(super) fn replace(lua: &Lua, replacements: &Function, watch: &Arc<Watch>) -> mlua::Result<()> {
    let libraries: BTreeMap<String, Table> = replacements.call(host_table(lua, watch)?)?;
    for (name, functions) in libraries {
        let library: Table = lua.globals().raw_get(name)?;
        functions.for_each(|name: Value, function: Function| library.raw_set(name, function))?;
    }
    Ok(())
}

fn host_table(lua: &Lua, watch: &Arc<Watch>) -> mlua::Result<Table> {
    let search = |_: &Lua, (text, part, from): (LuaString, LuaString, usize)| {
        let text = text.as_bytes();
        let found = text.get(from.wrapping_sub(1)..).and_then(|rest| memmem::find(rest, &part.as_bytes()));
        Ok(found.map(|offset| (from + offset) as f64))
    };
    let has_equality = |_: &Lua, table: Table| match table.metatable() {
        Some(metatable) => Ok(!metatable.raw_get::<Value>("__eq")?.is_nil()),
        None => Ok(false),
    };
    let (asked, told) = (watch.clone(), watch.clone());
    let fits = move |_: &Lua, nanoseconds: f64| Ok(asked.allows(Duration::from_nanos(nanoseconds as u64)));
    let overrun = move |_: &Lua, ()| {
        told.declare_overrun();
        Ok(())
    };
    lua.create_table_from([
        ("search", lua.create_function(search)?),
        ("has_equality", lua.create_function(has_equality)?),
        ("fits", lua.create_function(fits)?),
        ("overrun", lua.create_function(overrun)?),
    ])
}
