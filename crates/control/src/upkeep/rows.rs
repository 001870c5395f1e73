//! Whether a stored row can still be read. A database checks its own structure, and not what its values hold.

use futures_util::TryStreamExt;
use hexshard_world::Chunk;
use serde::de::IgnoredAny;

use crate::store::Stored;
use crate::store::durable::{Cell, Durable, Table};

/// The columns that hold JSON of any length.
const JSON: &[(&str, &str)] = &[
    ("archives", "archive"),
    ("chat_lines", "line"),
    ("game_records", "record"),
    ("inventories", "inventory"),
    ("inventories", "parked_state"),
    ("notices", "notice"),
    ("outbox", "mail"),
    ("owned_zones", "settings"),
    ("owned_zones", "textures"),
    ("player_states", "state"),
    ("request_keys", "reply"),
    ("things", "thing"),
    ("webhook_deliveries", "body"),
    ("webhooks", "topics"),
    ("worlds", "world"),
    ("zone_log", "entries"),
    ("zone_placers", "players"),
    ("zone_rollbacks", "cells"),
];
const CHUNKS: &[(&str, &str)] = &[
    ("archive_blocks", "blocks"),
    ("lease_fixtures", "blocks"),
    ("zone_blocks", "edits"),
    ("zone_placers", "cells"),
];

/// A line about the row, if it is damaged. `cells` has one for each of `columns`.
pub(super) fn damage(table: Table, columns: &[&str], cells: &[Cell]) -> Option<String> {
    let named = || columns.iter().copied().zip(cells);
    let checksum = named().find(|&(column, _)| column == "checksum").map(|(_, cell)| cell);
    let cause = named().find_map(|(column, cell)| match cell {
        Cell::Text(text) if JSON.contains(&(table.name, column)) => {
            serde_json::from_str::<IgnoredAny>(text).is_err().then(|| format!("its {column} is not JSON"))
        }
        Cell::Bytes { base64: bytes } if CHUNKS.contains(&(table.name, column)) => match checksum {
            Some(checksum) => (*checksum != Cell::Number(crc32fast::hash(bytes).into()))
                .then(|| "it does not match its checksum".to_owned()),
            None => Chunk::decode(bytes).err().map(|error| error.to_string()),
        },
        _ => None,
    })?;
    let key = named().enumerate().filter_map(|(place, (column, cell))| match cell {
        _ if place > 0 && !["x", "y", "z"].contains(&column) => None,
        Cell::Number(number) => Some(format!("{column} {number}")),
        Cell::Text(text) => Some(format!("{column} {text:?}")),
        _ => None,
    });
    Some(format!("a row of {} ({}): {cause}", table.name, key.collect::<Vec<_>>().join(", ")))
}

/// Reads the whole table.
pub(super) async fn check(
    durable: &dyn Durable,
    table: Table,
    breach: &mut (dyn FnMut(String) + Send),
) -> Stored<()> {
    let mut tx = durable.snapshot().await?;
    let mut rows = tx.export(table);
    while let Some(cells) = rows.try_next().await? {
        if let Some(line) = damage(table, table.columns, &cells) {
            breach(line);
        }
    }
    Ok(())
}
