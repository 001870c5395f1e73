//! What all of a game's named tables have: a name, an id, a colour and a label.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::document::{Spot, Table, Value};

const PLAIN_COLOUR: &str = "#b0b0b0";

/// The ids that are taken among things of one sort.
pub(super) struct Ids {
    range: RangeInclusive<u16>,
    owners: BTreeMap<u16, String>,
    /// Ids that no table may take, with the setting that has them.
    reserved: Option<(RangeInclusive<u16>, &'static str)>,
}

impl Ids {
    pub(super) fn new(range: RangeInclusive<u16>) -> Self {
        Self { range, owners: BTreeMap::new(), reserved: None }
    }

    pub(super) fn reserve(&mut self, ids: RangeInclusive<u16>, setting: &'static str) {
        self.reserved = Some((ids, setting));
    }

    /// 0 after a mistake. Ids are written out since saved worlds hold them.
    pub(super) fn take(&mut self, name: &str, table: &Table) -> u16 {
        self.take_run(name, table, 1)
    }

    /// Takes `count` ids in a row, and gives the first.
    pub(super) fn take_run(&mut self, name: &str, table: &Table, count: u16) -> u16 {
        let after = self.owners.last_key_value().map_or(*self.range.start(), |(id, _)| id.saturating_add(1));
        let Some(value) = table.need("id", after) else { return 0 };
        let Some(id) = value.whole(*self.range.start()..=self.range.end() - (count - 1)) else { return 0 };
        let last = id + (count - 1);
        if let Some((taken, owner)) = self.owners.range(id..=last).next() {
            value.spot.wrong::<()>(match count {
                1 => format!("is {id}, which {owner} has already: try {after}"),
                _ => format!("is {id}, so its variants run to {last}, and {owner} has {taken}: try {after}"),
            });
        }
        if let Some((ids, setting)) = &self.reserved {
            let (start, end) = (*ids.start(), *ids.end());
            let problem =
                format_args!("is {id}, and {setting} has the ids from {start} to {end}: choose another");
            value.spot.require(last < start || id > end, problem);
        }
        self.owners.insert(id, name.into());
        self.owners.extend((id..=last).skip(1).map(|variant| (variant, format!("a variant of {name}"))));
        id
    }
}

/// Reads each `[sort.name]`.
pub(super) fn each<'a, T>(
    game: &Table<'a>,
    sort: &'static str,
    mut read: impl FnMut(String, &Table<'a>) -> T,
) -> Vec<T> {
    let one = |(name, value): (&str, Value<'a>)| {
        require_plain_name(name, &value.spot);
        value.table(|table| read(name.into(), table))
    };
    game.entries(sort).into_iter().filter_map(one).collect()
}

pub(super) fn require_plain_name(name: &str, spot: &Spot) {
    let is_plain = name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    spot.require(
        is_plain && name.len() <= 32 && name.starts_with(char::is_alphabetic),
        "needs a name such as iron_ore: a small letter, then up to 31 small letters, digits and underscores",
    );
}

pub(super) fn colour(table: &Table) -> String {
    table.get("colour").and_then(Value::colour).unwrap_or_else(|| PLAIN_COLOUR.into())
}

/// By default `iron_ore` is "Iron ore".
pub(super) fn label(name: &str, table: &Table) -> String {
    table.get("label").and_then(Value::text).unwrap_or_else(|| {
        let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
        first.to_uppercase() + &rest.replace('_', " ")
    })
}
