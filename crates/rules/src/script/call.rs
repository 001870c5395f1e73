//! One call from a script to the host: reading its arguments, and making its result.

use hexshard_protocol::api::Manifest;
use hexshard_protocol::{EntityId, ItemId, Items, PlayerId};
use hexshard_world::{BlockPos, Hex, Position};
use hexshard_zone::{EntityView, HookError, RayHit, Scene};
use mlua::{Error, Function, IntoLua, Lua, MultiValue, Table, Value};
use serde_json::Value as Json;

use super::faults::words_of;
use super::json::{number_of, to_json, to_lua, whole_number_of};
use super::names::{block_name, item_id, item_name, kind_id};
use crate::suggestion::suggestion;

/// More than a hook may write in all.
const MAX_TEXT_BYTES: usize = (1 << 20) + 1;

/// Lets `?` work on the errors of both the zone and Luau.
pub(super) struct Stop(pub(super) HookError);

impl From<HookError> for Stop {
    fn from(error: HookError) -> Self {
        Self(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self(HookError::fail(words_of(&error)))
    }
}

pub(super) type Done<T = Value> = Result<T, Stop>;

pub(super) fn position_of(value: &Value) -> Option<Position> {
    let [x, y, z] = vector_of(value)?;
    Position::from_metres(x, y, z).ok()
}

pub(super) fn vector_of(value: &Value) -> Option<[f64; 3]> {
    let field = |name: &str| number_of(&value.as_table()?.raw_get(name).ok()?);
    Some([field("x")?, field("y")?, field("z")?])
}

pub(super) fn entity_of(value: &Value) -> Option<EntityId> {
    whole_number_of(&value.as_table()?.raw_get("id").ok()?)?.try_into().ok().map(EntityId)
}

fn hex_of(value: &Value) -> Option<Hex> {
    let field = |name: &str| i16::try_from(whole_number_of(&value.as_table()?.raw_get(name).ok()?)?).ok();
    Some(Hex::new(field("q")?.into(), field("r")?.into()))
}

/// Cut short where it is past every limit, as the budget does not count the host's memory.
pub(super) fn text_of(value: &Value) -> Option<String> {
    let bytes = value.as_string()?.as_bytes();
    Some(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]).into_owned())
}

pub(super) fn words_of_thrown(thrown: &Value) -> String {
    match thrown {
        Value::Error(error) => words_of(error),
        Value::String(_) => words_of(&Error::RuntimeError(text_of(thrown).unwrap_or_default())),
        other => format!("the script threw a {}: throw text", other.type_name()),
    }
}

/// Makes the values that scripts are given.
#[derive(Clone, Copy)]
pub(super) struct Maker<'a> {
    pub(super) lua: &'a Lua,
    pub(super) manifest: &'a Manifest,
    /// Gives the table that stands for an id.
    pub(super) wrap: &'a Function,
}

impl Maker<'_> {
    pub(super) fn plain(self, value: impl IntoLua) -> Done {
        Ok(value.into_lua(self.lua)?)
    }

    pub(super) fn table<const N: usize>(self, fields: [(&str, Value); N]) -> Done {
        self.plain(self.lua.create_table_from(fields)?)
    }

    pub(super) fn data(self, json: &Json) -> Done {
        Ok(to_lua(self.lua, json)?)
    }

    /// An object in which the fields of these names are entities' ids.
    pub(super) fn data_with_entities<'n>(
        self,
        json: &Json,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Done {
        let data = self.data(json)?;
        for name in names {
            if let Some((table, id)) = data.as_table().zip(json.get(name).and_then(Json::as_u64)) {
                table.raw_set(name, self.entity(EntityId(id))?)?;
            }
        }
        Ok(data)
    }

    pub(super) fn entity(self, id: impl Into<Option<EntityId>>) -> Done {
        Ok(id.into().map(|id| self.wrap.call(id.0 as f64)).transpose()?.unwrap_or_default())
    }

    /// The `id` of the player's entity, wherever they are.
    pub(super) fn player_id(self, player: Option<PlayerId>) -> Done {
        self.plain(player.map(|player| EntityId::from(player).0 as f64))
    }

    pub(super) fn entities(self, ids: Vec<EntityId>) -> Done {
        self.plain(ids.into_iter().map(|id| self.entity(id)).collect::<Done<Vec<_>>>()?)
    }

    pub(super) fn point(self, [x, y, z]: [f64; 3]) -> Done {
        self.table([("x", Value::Number(x)), ("y", Value::Number(y)), ("z", Value::Number(z))])
    }

    pub(super) fn position(self, position: Position) -> Done {
        self.point(<[i64; 3]>::from(position).map(|mm| mm as f64 / 1000.0))
    }

    pub(super) fn cell(self, cell: BlockPos) -> Done {
        self.point(<[i32; 3]>::from(cell).map(f64::from))
    }

    pub(super) fn hex(self, hex: impl Into<Option<Hex>>) -> Done {
        let Some(Hex { q, r }) = hex.into() else { return Ok(Value::Nil) };
        self.table([("q", Value::Number(q.into())), ("r", Value::Number(r.into()))])
    }

    pub(super) fn hit(self, RayHit { position, normal, entity, block, .. }: RayHit) -> Done {
        self.table([
            ("position", self.position(position)?),
            ("normal", self.point(normal)?),
            ("entity", self.entity(entity)?),
            ("cell", block.map_or(Ok(Value::Nil), |(cell, _)| self.cell(cell))?),
            ("block", self.plain(block.map(|(_, block)| block_name(self.manifest, block)))?),
        ])
    }

    pub(super) fn items(self, items: &Items) -> Done {
        let named = items.iter().map(|(&item, &count)| (item_name(self.manifest, item), f64::from(count)));
        self.plain(self.lua.create_table_from(named)?)
    }
}

pub(super) struct Call<'a> {
    pub(super) scene: &'a mut dyn Scene,
    pub(super) make: Maker<'a>,
    pub(super) name: &'static str,
    pub(super) arguments: MultiValue,
}

impl Call<'_> {
    /// The next argument, if `read` can make something of it.
    pub(super) fn next<T>(&mut self, expected: &str, read: impl FnOnce(&Value) -> Option<T>) -> Done<T> {
        let value = self.arguments.pop_front().unwrap_or_default();
        read(&value).ok_or_else(|| {
            let given = match &value {
                Value::Nil => "nil".into(),
                Value::Integer(_) | Value::Number(_) => value.to_string().unwrap_or_default(),
                other => format!("that {}", other.type_name()),
            };
            HookError::fail(format!("`{}` needs {expected}, not {given}", self.name)).into()
        })
    }

    /// The next argument, unless it is nil.
    pub(super) fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Done<T>) -> Done<Option<T>> {
        if self.arguments.front().is_none_or(Value::is_nil) {
            self.arguments.pop_front();
            return Ok(None);
        }
        read(self).map(Some)
    }

    pub(super) fn text(&mut self) -> Done<String> {
        self.next("text", text_of)
    }

    pub(super) fn number(&mut self) -> Done<f64> {
        self.next("a number", number_of)
    }

    pub(super) fn whole(&mut self) -> Done<i64> {
        self.next("a whole number", whole_number_of)
    }

    pub(super) fn count<T: TryFrom<i64>>(&mut self) -> Done<T> {
        self.next("a whole number from 0 that is not too large", |it| whole_number_of(it)?.try_into().ok())
    }

    pub(super) fn position(&mut self) -> Done<Position> {
        self.next("a position with x, y and z", position_of)
    }

    /// In millimetres a second.
    pub(super) fn velocity(&mut self) -> Done<[i32; 3]> {
        Ok(self.next("a velocity with x, y and z", vector_of)?.map(|speed| (speed * 1000.0).round() as i32))
    }

    /// Makes the fields of an optional table the next arguments. A field of any other name is a mistake.
    pub(super) fn options(&mut self, names: &[&str]) -> Done<()> {
        let Some(table) = self.optional(Self::table)? else {
            self.arguments.clear();
            return Ok(());
        };
        for pair in table.pairs::<Value, Value>() {
            let name: String = text_of(&pair?.0).unwrap_or_default().chars().take(64).collect();
            if !names.contains(&name.as_str()) {
                let hint = suggestion(&name, names.iter().copied());
                return Err(
                    HookError::fail(format!("`{}` has no option \"{name}\": {hint}", self.name)).into()
                );
            }
        }
        self.arguments =
            names.iter().map(|&name| table.raw_get::<Value>(name)).collect::<mlua::Result<_>>()?;
        Ok(())
    }

    pub(super) fn flag(&mut self) -> Done<bool> {
        self.next("true or false", Value::as_boolean)
    }

    pub(super) fn hex(&mut self) -> Done<Hex> {
        self.next("a hex with whole q and r", hex_of)
    }

    pub(super) fn table(&mut self) -> Done<Table> {
        self.next("a table", |value| value.as_table().cloned())
    }

    pub(super) fn entity(&mut self) -> Done<EntityId> {
        self.next("an entity (call its functions with a colon)", entity_of)
    }

    pub(super) fn view(&mut self) -> Done<EntityView> {
        let id = self.entity()?;
        Ok(self
            .scene
            .look(id)
            .ok_or_else(|| HookError::fail(format!("entity {} is no longer here", id.0)))?)
    }

    pub(super) fn data(&mut self) -> Done<Json> {
        Ok(to_json(&self.arguments.pop_front().unwrap_or_default()).map_err(HookError::fail)?)
    }

    pub(super) fn item(&mut self) -> Done<ItemId> {
        Ok(item_id(self.make.manifest, &self.text()?)?)
    }

    pub(super) fn kind(&mut self) -> Done<u16> {
        Ok(kind_id(self.make.manifest, &self.text()?)?)
    }
}
