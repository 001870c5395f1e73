//! Typed values out of `game.toml`. A wrong one is noted with its line and reads as absent, so that one
//! pass finds them all.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use hexshard_protocol::api::BadSetting;
use hexshard_protocol::api::bounds::Bound;
use hexshard_world::BlockPos;
use toml::de::{DeTable, DeValue};

use super::files::{SETTINGS, line_at};
use super::mistakes::Mistakes;
use crate::pasted::pasted_into_toml;
use crate::suggestion::{nearest, suggestion};

const MAX_ENTRIES: usize = 1000;

pub(super) struct Document<'a> {
    text: &'a str,
    mistakes: RefCell<Mistakes>,
}

/// Where a value is, and what messages call it.
#[derive(Clone)]
pub(super) struct Spot<'a> {
    document: &'a Document<'a>,
    path: String,
    offset: usize,
}

#[derive(Clone)]
pub(super) struct Value<'a> {
    pub(super) spot: Spot<'a>,
    pub(super) raw: &'a DeValue<'a>,
}

pub(super) struct Table<'a> {
    pub(super) spot: Spot<'a>,
    entries: Vec<(&'a str, Value<'a>)>,
    asked: RefCell<Vec<&'static str>>,
}

/// Gives `read` the top table, unless the text is not TOML.
pub(super) fn read<T>(text: &str, mistakes: &mut Mistakes, read: impl FnOnce(&Table) -> T) -> Option<T> {
    let (root, errors) = DeTable::parse_recoverable(text);
    let (mut last_line, pasted) = (0, pasted_into_toml(text));
    for error in &errors {
        let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        if let Some(problem) = pasted.get(&(line as usize)) {
            mistakes.add(SETTINGS, line, problem);
        } else if std::mem::replace(&mut last_line, line) != line {
            // One slip can be several errors to the parser.
            let source = text.lines().nth(line as usize - 1).unwrap_or_default().trim();
            let hint = match source.split_once('=').map(|(_, value)| value.trim_start()) {
                Some(value) if value.starts_with('#') => ": put a colour in quotes, as \"#b5653a\"",
                _ => "",
            };
            mistakes.add(SETTINGS, line, format_args!("{}{hint}, in `{source:.60}`", error.message()));
        }
        if mistakes.is_full() {
            break;
        }
    }
    if !errors.is_empty() {
        return None;
    }
    let root = DeValue::Table(root.into_inner());
    let document = Document { text, mistakes: RefCell::new(std::mem::take(mistakes)) };
    let found =
        Value { spot: Spot { document: &document, path: String::new(), offset: 0 }, raw: &root }.table(read);
    *mistakes = document.mistakes.into_inner();
    found
}

impl Spot<'_> {
    /// Notes a mistake, whose message begins with the value's name.
    pub(super) fn wrong<T>(&self, problem: impl Display) -> Option<T> {
        let mut mistakes = self.document.mistakes.borrow_mut();
        if !mistakes.is_full() {
            let line = line_at(self.document.text.as_bytes(), self.offset);
            mistakes.add(SETTINGS, line, format!("{} {problem}", self.path).trim_start());
        }
        None
    }

    pub(super) fn require(&self, holds: bool, problem: impl Display) {
        if !holds {
            self.wrong::<()>(problem);
        }
    }
}

impl<'a> Value<'a> {
    pub(super) fn expected<T>(&self, what: impl Display) -> Option<T> {
        let given = match self.raw {
            DeValue::String(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(list) => format!("a list of {}", list.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.spot.wrong(format_args!("must be {what}, not {given:.60}"))
    }

    pub(super) fn as_integer(&self) -> Option<i64> {
        self.raw.as_integer().and_then(|number| i64::from_str_radix(number.as_str(), number.radix()).ok())
    }

    pub(super) fn as_number(&self) -> Option<f64> {
        let fraction =
            || self.raw.as_float()?.as_str().parse().ok().filter(|number: &f64| number.is_finite());
        self.as_integer().map(|number| number as f64).or_else(fraction)
    }

    pub(super) fn whole<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        let number = self.as_number().filter(|number| number.fract() == 0.0);
        let number =
            number.and_then(|number| T::try_from(number as i64).ok()).filter(|it| range.contains(it));
        number.or_else(|| {
            self.expected(format_args!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// A number of `unit`, times `scale` and rounded.
    pub(super) fn measure(&self, range: RangeInclusive<f64>, unit: &str, scale: f64) -> Option<i32> {
        let number = self.as_number().filter(|number| range.contains(number));
        let scaled = number.map(|number| (number * scale).round() as i32);
        scaled.or_else(|| self.expected(format_args!("from {} to {} {unit}", range.start(), range.end())))
    }

    /// A number, in the manifest's units.
    pub(super) fn within<T: TryFrom<u32>>(&self, bound: Bound) -> Option<T> {
        let number = self.as_number();
        match number.and_then(|number| bound.to_manifest(number)) {
            Some(0) if number != Some(0.0) => {
                self.expected(format_args!("0 or at least {}", bound.to_file(1)))
            }
            held => held.and_then(|held| T::try_from(held).ok()).or_else(|| self.expected(bound)),
        }
    }

    pub(super) fn flag(&self) -> Option<bool> {
        self.raw.as_bool().or_else(|| self.expected("true or false"))
    }

    pub(super) fn text(&self) -> Option<String> {
        self.line(64)
    }

    pub(super) fn line(&self, max_chars: usize) -> Option<String> {
        self.borrowed_line(max_chars).map(String::from)
    }

    /// The name of a file, or of a part of one.
    pub(super) fn file_name(&self) -> Option<&'a str> {
        self.borrowed_line(96)
    }

    fn borrowed_line(&self, max_chars: usize) -> Option<&'a str> {
        let is_fit =
            |text: &&str| (1..=max_chars).contains(&text.chars().count()) && !text.contains(char::is_control);
        let text = self.raw.as_str().filter(is_fit);
        text.or_else(|| self.expected(format_args!("one line of 1 to {max_chars} characters, in quotes")))
    }

    pub(super) fn colour(&self) -> Option<String> {
        let digits = self.raw.as_str().and_then(|text| text.strip_prefix('#'));
        let digits = digits.filter(|it| it.len() == 6 && it.bytes().all(|digit| digit.is_ascii_hexdigit()));
        digits
            .map(|it| format!("#{}", it.to_lowercase()))
            .or_else(|| self.expected("a colour such as \"#b5653a\""))
    }

    /// One of the `known` things of a sort, by name.
    pub(super) fn choice<T: Copy>(&self, sort: &str, known: &[(&str, T)]) -> Option<T> {
        let name = self.text()?;
        known.iter().find(|it| it.0 == name).map(|it| it.1).or_else(|| {
            let remedy = suggestion(&name, known.iter().map(|it| it.0));
            self.spot.wrong(format_args!("names no {sort}: {name:?}; {remedy}"))
        })
    }

    pub(super) fn list(&self) -> Vec<Self> {
        let Some(list) = self.raw.as_array() else {
            let header = format!("a list: begin each entry with [[{}]]", self.spot.path);
            return self
                .expected(if self.raw.is_table() { header.as_str() } else { "a list in [brackets]" })
                .unwrap_or_default();
        };
        self.spot.require(list.len() <= MAX_ENTRIES, format_args!("may have {MAX_ENTRIES} entries"));
        let spot = |offset| Spot { offset, ..self.spot.clone() };
        list.iter()
            .take(MAX_ENTRIES)
            .map(|it| Self { spot: spot(it.span().start), raw: it.get_ref() })
            .collect()
    }

    /// A list of exactly `N`, whose `form` is as `[x, y, z]`.
    pub(super) fn tuple<T, const N: usize>(
        &self,
        form: &str,
        read: impl Fn(&Self) -> Option<T>,
    ) -> Option<[T; N]> {
        if self.raw.as_array().is_none_or(|list| list.len() != N) {
            return self.expected(form);
        }
        Vec::from_iter(self.list().iter().filter_map(read)).try_into().ok()
    }

    /// `[x, z]` or `[x, y, z]`, as the column and the height.
    pub(super) fn point(&self) -> Option<([i32; 2], Option<u8>)> {
        let coordinate = |value: &Self| value.whole(-BlockPos::LIMIT..=BlockPos::LIMIT);
        let numbers = if self.raw.is_array() { self.list() } else { Vec::new() };
        match &numbers[..] {
            [x, z] => Some(([coordinate(x)?, coordinate(z)?], None)),
            [x, y, z] => Some(([coordinate(x)?, coordinate(z)?], Some(y.whole(1..=255)?))),
            _ => self.expected("[x, z] for a place on the ground, or [x, y, z]"),
        }
    }

    /// A table whose keys are the writer's own, in the order written.
    pub(super) fn entries(&self) -> Vec<(&'a str, Self)> {
        let Some(table) = self.raw.as_table() else {
            return self
                .expected(format_args!("a table, begun with [{}]", self.spot.path))
                .unwrap_or_default();
        };
        self.spot.require(table.len() <= MAX_ENTRIES, format_args!("may have {MAX_ENTRIES} entries"));
        let mut entries = Vec::from_iter(table.iter().take(MAX_ENTRIES).map(|(key, value)| {
            let name: &str = key.get_ref();
            let path =
                format!("{}{}{name:.64}", self.spot.path, if self.spot.path.is_empty() { "" } else { "." });
            let spot = Spot { document: self.spot.document, path, offset: key.span().start };
            (name, Self { spot, raw: value.get_ref() })
        }));
        entries.sort_by_key(|(_, value)| value.spot.offset);
        entries
    }

    /// A table with fixed keys: any that `read` does not ask for is a mistake.
    pub(super) fn table<T>(&self, read: impl FnOnce(&Table<'a>) -> T) -> Option<T> {
        let table = Table { spot: self.spot.clone(), entries: self.entries(), asked: RefCell::default() };
        let found = self.raw.is_table().then(|| read(&table));
        let asked = table.asked.into_inner();
        for (key, value) in table.entries.iter().filter(|(key, _)| !asked.contains(key)) {
            let remedy = suggestion(key, asked.iter().copied());
            value.spot.wrong::<()>(format_args!("is not a setting; {remedy}"));
        }
        found
    }
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &'static str) -> Option<&Value<'a>> {
        let mut asked = self.asked.borrow_mut();
        if !asked.contains(&key) {
            asked.push(key);
        }
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub(super) fn need(&self, key: &'static str, example: impl Display) -> Option<&Value<'a>> {
        let value = self.get(key);
        // A misspelling is reported as that.
        let is_meant =
            |(name, _): &(&str, Value)| nearest(name, [key]).is_some() && !self.asked.borrow().contains(name);
        let is_there = value.is_some() || self.entries.iter().any(is_meant);
        self.spot.require(is_there, format_args!("needs a line such as {key} = {example}"));
        value
    }

    /// Sets `field` if the key is there and sound.
    pub(super) fn fill<T>(
        &self,
        key: &'static str,
        field: &mut T,
        read: impl FnOnce(&Value<'a>) -> Option<T>,
    ) {
        if let Some(value) = self.get(key).and_then(read) {
            *field = value;
        }
    }

    pub(super) fn number<T: TryFrom<u32>>(&self, key: &'static str, bound: Bound) -> Option<T> {
        self.get(key)?.within(bound)
    }

    /// A flag that is false by default.
    pub(super) fn is_on(&self, key: &'static str) -> bool {
        self.get(key).and_then(Value::flag).unwrap_or(false)
    }

    /// Each of the keys that is there is a mistake.
    pub(super) fn forbid(&self, keys: &[&'static str], problem: &str) {
        for value in keys.iter().filter_map(|key| self.get(key)) {
            value.spot.wrong::<()>(problem);
        }
    }

    pub(super) fn list(&self, key: &'static str) -> Vec<Value<'a>> {
        self.get(key).map(Value::list).unwrap_or_default()
    }

    pub(super) fn entries(&self, key: &'static str) -> Vec<(&'a str, Value<'a>)> {
        self.get(key).map(Value::entries).unwrap_or_default()
    }

    /// Notes each at its key, from the top table. One in a table that has a mistake already is passed over, as it may
    /// come of a value that read as absent.
    pub(super) fn report(&self, mut settings: Vec<BadSetting>) {
        settings.retain(|setting| {
            let (path, mistakes) = (setting.table.join("."), self.spot.document.mistakes.borrow());
            let mut rests = mistakes.iter().filter_map(|it| it.message.strip_prefix(&path));
            !rests.any(|rest| rest.starts_with(['.', ' ']))
        });
        for BadSetting { table, key, problem } in settings {
            let (mut spot, mut entries) = (self.spot.clone(), self.entries.clone());
            for name in table.iter().chain([&key]) {
                let found = entries.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone());
                let Some(value) = found else {
                    spot.path = format!("{}.{name}", spot.path);
                    continue;
                };
                entries = if value.raw.is_table() { value.entries() } else { Vec::new() };
                spot = value.spot;
            }
            spot.wrong::<()>(problem);
        }
    }

    /// Where each key is.
    pub(super) fn spots(&self) -> Vec<(&'a str, Spot<'a>)> {
        self.entries.iter().map(|(key, value)| (*key, value.spot.clone())).collect()
    }
}
