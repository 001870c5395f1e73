//! Reads `hexshard.toml`: a flat list of `key = value` lines.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow};
use toml::{Spanned, Value};

pub(super) struct Entry {
    /// The file and line.
    pub(super) place: String,
    pub(super) key: String,
    /// As a flag would give it. None for a table or a date.
    pub(super) text: Option<String>,
}

pub(super) fn read(path: &Path) -> anyhow::Result<Vec<Entry>> {
    let name = path.display();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.with_context(|| format!("{name} is not UTF-8 text; save it as UTF-8"))?;
    let line_at = |offset: usize| text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
    // The error's own display quotes the line, which may hold a key.
    let table: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(|error| {
        let line = line_at(error.span().map_or(0, |span| span.start));
        match hexshard_rules::pasted_into_toml(&text).get(&line) {
            Some(problem) => anyhow!("{name}:{line}: {problem}"),
            None => anyhow!(
                "{name}:{line}: {}; write each setting as key = \"value\"",
                error.message().trim().replace('\n', ", ")
            ),
        }
    })?;
    let entry = |(key, value): (Spanned<String>, Value)| Entry {
        place: format!("{name}:{}", line_at(key.span().start)),
        key: key.into_inner(),
        text: as_text(value),
    };
    Ok(table.into_iter().map(entry).collect())
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(switch) => Some(switch.to_string()),
        Value::Array(items) => Some(items.into_iter().map(as_text).collect::<Option<Vec<_>>>()?.join(",")),
        Value::Datetime(_) | Value::Table(_) => None,
    }
}
