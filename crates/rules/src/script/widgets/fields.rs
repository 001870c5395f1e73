//! The fields of the tables that describe widgets. One that nothing asks for is a mistake.

use std::collections::HashMap;
use std::ffi::c_void;

use hexshard_protocol::widget::Root;
use hexshard_zone::HookError;
use mlua::{Table, Value};

use crate::script::call::{Done, Stop};
use crate::script::json::{number_of, whole_number_of};
use crate::suggestion::suggestion;

/// More than fits in what one id may show. A table may hold itself, or one table many times over.
const MAX_BYTES: usize = 2 * Root::MAX_BYTES;
/// The least that a field, or an entry of a list, takes as JSON.
const ENTRY_BYTES: usize = 4;

pub(super) fn mistake<T>(message: String) -> Done<T> {
    Err(Stop(HookError::fail(message)))
}

/// Bounds the work that one tree can cause.
#[derive(Default)]
pub(super) struct Reader {
    bytes: usize,
    /// The entries of each table that has been met more than once. An empty table may have room for a million, and takes
    /// as long to read as a full one.
    seen: HashMap<*const c_void, Option<Vec<(Value, Value)>>>,
}

impl Reader {
    pub(super) fn count(&mut self, bytes: usize) -> Done<()> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            return mistake(format!("one id shows at most {} KiB as JSON", Root::MAX_BYTES >> 10));
        }
        Ok(())
    }

    pub(super) fn entries(&mut self, table: &Table) -> Done<Vec<(Value, Value)>> {
        if let Some(Some(entries)) = self.seen.get(&table.to_pointer()).cloned() {
            return self.count(ENTRY_BYTES * entries.len()).map(|()| entries);
        }
        let mut entries = Vec::new();
        for entry in table.pairs() {
            self.count(ENTRY_BYTES)?;
            entries.push(entry?);
        }
        self.seen.entry(table.to_pointer()).and_modify(|known| *known = Some(entries.clone())).or_default();
        Ok(entries)
    }

    /// Text, or a number as text.
    pub(super) fn text(&mut self, value: &Value) -> Done<Option<String>> {
        let Some(text) = value.as_string() else {
            return Ok(number_of(value).map(|number| number.to_string()));
        };
        let bytes = text.as_bytes();
        self.count(bytes.len())?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// `what` is as "a button". `read` must ask for every field that it allows.
    pub(super) fn table<T>(
        &mut self,
        what: &'static str,
        table: &Table,
        read: impl FnOnce(&mut Fields<'_>) -> Done<T>,
    ) -> Done<T> {
        let entries = self.entries(table)?;
        let mut fields = Fields { what, entries, asked: Vec::with_capacity(12), reader: self };
        let found = read(&mut fields)?;
        let Fields { what, entries, asked, .. } = fields;
        match entries.first().map(|(name, _)| name.as_string()) {
            None => Ok(found),
            Some(None) => {
                mistake(format!("{what} has an entry with no name: put the widgets within it in `children`"))
            }
            Some(Some(name)) => {
                let name = String::from_iter(String::from_utf8_lossy(&name.as_bytes()).chars().take(64));
                mistake(format!("{what} has no field \"{name}\": {}", suggestion(&name, asked)))
            }
        }
    }
}

pub(super) struct Fields<'a> {
    pub(super) what: &'static str,
    /// Those that have yet to be asked for.
    entries: Vec<(Value, Value)>,
    asked: Vec<&'static str>,
    pub(super) reader: &'a mut Reader,
}

impl Fields<'_> {
    pub(super) fn take(&mut self, name: &'static str) -> Option<Value> {
        self.asked.push(name);
        let place =
            self.entries.iter().position(|(key, _)| key.as_string().is_some_and(|key| key == name))?;
        Some(self.entries.swap_remove(place).1)
    }

    fn wrong<T>(&self, name: &str, expected: &str, given: &Value) -> Done<T> {
        mistake(format!("`{name}` of {} must be {expected}, not that {}", self.what, given.type_name()))
    }

    pub(super) fn get<T>(
        &mut self,
        name: &'static str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Done<Option<T>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        read(&value).map_or_else(|| self.wrong(name, expected, &value), |found| Ok(Some(found)))
    }

    pub(super) fn needed<T>(
        &mut self,
        name: &'static str,
        read: fn(&mut Self, &'static str) -> Done<Option<T>>,
    ) -> Done<T> {
        read(self, name)?.map_or_else(|| mistake(format!("{} needs `{name}`", self.what)), Ok)
    }

    pub(super) fn text(&mut self, name: &'static str) -> Done<Option<String>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        self.reader.text(&value)?.map_or_else(|| self.wrong(name, "text", &value), |text| Ok(Some(text)))
    }

    pub(super) fn number(&mut self, name: &'static str) -> Done<Option<f64>> {
        self.get(name, "a number", number_of)
    }

    pub(super) fn size(&mut self, name: &'static str) -> Done<Option<u16>> {
        let is_fit = |size: &i64| (1..=4096).contains(size);
        self.get(name, "a whole number from 1 to 4096", |value| {
            Some(whole_number_of(value).filter(is_fit)? as u16)
        })
    }

    pub(super) fn flag(&mut self, name: &'static str, usual: bool) -> Done<bool> {
        Ok(self.get(name, "true or false", Value::as_boolean)?.unwrap_or(usual))
    }

    pub(super) fn choice<T: Copy>(&mut self, name: &'static str, known: &[(&str, T)]) -> Done<Option<T>> {
        let Some(given) = self.text(name)? else { return Ok(None) };
        match known.iter().find(|(word, _)| *word == given) {
            Some(&(_, found)) => Ok(Some(found)),
            None => {
                let hint = suggestion(&given, known.iter().map(|&(word, _)| word));
                mistake(format!("`{name}` of {} cannot be \"{given:.64}\": {hint}", self.what))
            }
        }
    }

    /// In order. Nil and false are passed over, so that an entry can have a condition.
    pub(super) fn list(&mut self, name: &'static str) -> Done<Vec<Value>> {
        let Some(table) = self.get(name, "a list", |value| value.as_table().cloned())? else {
            return Ok(Vec::new());
        };
        let mut listed = Vec::new();
        for (place, value) in self.reader.entries(&table)? {
            let Some(place) = whole_number_of(&place) else {
                return mistake(format!(
                    "`{name}` of {} must be a list: put one entry in braces too",
                    self.what
                ));
            };
            listed.extend((value != Value::Boolean(false)).then_some((place, value)));
        }
        listed.sort_by_key(|&(place, _)| place);
        Ok(listed.into_iter().map(|(_, value)| value).collect())
    }
}
