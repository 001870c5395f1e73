//! Luau values to and from the JSON in which they are stored and sent.

use std::collections::{HashMap, HashSet};
use std::ffi::c_void;

use mlua::{Lua, Table, Value};
use serde_json::{Map, Value as Json};

const MAX_DEPTH: usize = 32;
/// More than fits in any record. A table may hold itself, or one table many times over.
const MAX_BYTES: usize = 64 << 10;
/// Whole numbers are exact up to here.
pub(super) const MAX_WHOLE: f64 = 9_007_199_254_740_991.0;

pub(super) fn number_of(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

pub(super) fn whole_number_of(value: &Value) -> Option<i64> {
    number_of(value)
        .filter(|number| number.fract() == 0.0 && number.abs() <= MAX_WHOLE)
        .map(|number| number as i64)
}

pub(super) fn to_json(value: &Value) -> Result<Json, String> {
    Conversion::default().convert(value, 0)
}

fn depth_of(json: &Json) -> usize {
    let deepest = match json {
        Json::Array(list) => list.iter().map(depth_of).max(),
        Json::Object(fields) => fields.values().map(depth_of).max(),
        _ => None,
    };
    deepest.map_or(0, |depth| depth + 1)
}

#[derive(Default)]
struct Conversion {
    bytes: usize,
    seen: HashSet<*const c_void>,
    /// Tables that were met twice, each with its bytes. They are not read again: an empty table may have room for a
    /// million entries, and takes as long to read as a full one.
    repeated: HashMap<*const c_void, (Json, usize)>,
}

impl Conversion {
    fn count(&mut self, bytes: usize, depth: usize) -> Result<(), String> {
        self.bytes += bytes;
        if depth > MAX_DEPTH || self.bytes > MAX_BYTES {
            return Err("that data is too large or too deep to save, or holds itself".into());
        }
        Ok(())
    }

    fn convert(&mut self, value: &Value, depth: usize) -> Result<Json, String> {
        self.count(2 + value.as_string().map_or(0, |text| text.as_bytes().len()), depth)?;
        match value {
            Value::Nil => Ok(Json::Null),
            Value::Boolean(flag) => Ok((*flag).into()),
            Value::Integer(_) | Value::Number(_) => {
                let number =
                    whole_number_of(value).map(Json::from).or_else(|| number_of(value).map(Json::from));
                number.ok_or_else(|| "a number that is infinite or not a number cannot be saved".into())
            }
            Value::String(text) => {
                Ok(text.to_str().map_err(|_| "text that is not UTF-8 cannot be saved")?.to_owned().into())
            }
            Value::Table(table) if table.has_metatable() => {
                Err("an entity, or any table with a metatable, cannot be saved: save its `id`".into())
            }
            Value::Table(table) => self.convert_shared(table, depth),
            other => Err(format!("a {} cannot be saved", other.type_name())),
        }
    }

    fn convert_shared(&mut self, table: &Table, depth: usize) -> Result<Json, String> {
        let (address, bytes_before) = (table.to_pointer(), self.bytes);
        if let Some((json, bytes)) = self.repeated.get(&address).cloned() {
            self.count(bytes, depth + depth_of(&json))?;
            return Ok(json);
        }
        let json = self.convert_table(table, depth + 1)?;
        if !self.seen.insert(address) {
            self.repeated.insert(address, (json.clone(), self.bytes - bytes_before));
        }
        Ok(json)
    }

    fn convert_table(&mut self, table: &Table, depth: usize) -> Result<Json, String> {
        let (mut list, mut fields) = (Vec::new(), Map::new());
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair.map_err(|error| error.to_string())?;
            match (self.convert(&key, depth)?, self.convert(&value, depth)?) {
                (Json::String(name), value) => drop(fields.insert(name, value)),
                (key, value) => list.push((key.as_u64(), value)),
            }
        }
        list.sort_by_key(|&(place, _)| place);
        let is_list =
            fields.is_empty() && list.iter().zip(1..).all(|(&(place, _), next)| place == Some(next));
        match (list.is_empty(), is_list) {
            (true, _) => Ok(fields.into()),
            (false, true) => Ok(list.into_iter().map(|(_, value)| value).collect()),
            (false, false) => {
                Err("a saved table is a list with no gaps, or has only text keys: use `tostring` on ids"
                    .into())
            }
        }
    }
}

pub(super) fn to_lua(lua: &Lua, json: &Json) -> mlua::Result<Value> {
    Ok(match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Boolean(*flag),
        Json::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
        Json::String(text) => Value::String(lua.create_string(text)?),
        Json::Array(list) => {
            let table = lua.create_table_with_capacity(list.len(), 0)?;
            (1..).zip(list).try_for_each(|(place, value)| table.raw_seti(place, to_lua(lua, value)?))?;
            Value::Table(table)
        }
        Json::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            fields.iter().try_for_each(|(name, value)| table.raw_set(name.as_str(), to_lua(lua, value)?))?;
            Value::Table(table)
        }
    })
}
