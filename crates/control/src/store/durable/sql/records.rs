//! Counters, secrets, retry keys, the admin log, and whole tables for backups.

use async_trait::async_trait;
use futures_util::stream::BoxStream;

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{AdminRow, Cell, Counter, Party, Records, RecordsMut, RequestRow, Span, Table};
use crate::system::clock::Time;

/// Notices stay for 90 days, rollbacks for 30, and ended nodes for one. Chat lines stay for five minutes.
const PRUNINGS: [&str; 7] = [
    "DELETE FROM chat_lines WHERE id IN (SELECT id FROM chat_lines WHERE at <= ? - 300000 LIMIT ?)",
    "DELETE FROM zone_rollbacks WHERE (zone_id, id) IN
        (SELECT zone_id, id FROM zone_rollbacks WHERE at <= ? - 2592000000 LIMIT ?)",
    "DELETE FROM notices WHERE id IN (SELECT id FROM notices WHERE at <= ? - 7776000000 LIMIT ?)",
    "DELETE FROM action_keys WHERE (scope, key) IN
        (SELECT scope, key FROM action_keys WHERE expires_at <= ? LIMIT ?)",
    "DELETE FROM request_keys WHERE (scope, key) IN
        (SELECT scope, key FROM request_keys WHERE expires_at <= ? LIMIT ?)",
    "DELETE FROM refresh_tokens WHERE digest IN
        (SELECT digest FROM refresh_tokens WHERE expires_at <= ? LIMIT ?)",
    "DELETE FROM nodes WHERE id IN (SELECT id FROM nodes WHERE ended_at <= ? - 86400000 LIMIT ?)",
];

fn counter_name(counter: Counter) -> &'static str {
    match counter {
        Counter::Epoch => "epoch",
        Counter::Player => "player",
        Counter::World => "world",
        Counter::OwnedZone => "owned_zone",
        Counter::Role => "role",
        Counter::Transaction => "transaction",
        Counter::SubZone => "sub_zone",
        Counter::Lease => "lease",
        Counter::Thing => "thing",
        Counter::ChatLine => "chat_line",
        Counter::ChatGroup => "chat_group",
        Counter::Webhook => "webhook",
        Counter::OutsideItems => "outside_items",
    }
}

fn scoped(keys: &[(Party, String)]) -> Vec<(String, &str)> {
    keys.iter().map(|(scope, key)| (scope.to_string(), key.as_str())).collect()
}

fn admin_entry(row: Columns) -> Stored<(u64, AdminRow)> {
    let (action, target, detail, address) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
    Ok((row.get(0)?, AdminRow { at: Time(row.get(1)?), action, target, detail, address }))
}

#[async_trait]
impl Records for SqlTx {
    async fn counter(&mut self, counter: Counter) -> Stored<u64> {
        self.number(query("SELECT value FROM counters WHERE name = ?").bind(counter_name(counter))).await
    }

    async fn find_secret(&mut self, name: &str) -> Stored<Option<Vec<u8>>> {
        self.first(query("SELECT value FROM secrets WHERE name = ?").bind(name), |row| row.get(0)).await
    }

    async fn used_keys(&mut self, keys: &[(Party, String)]) -> Stored<Vec<(Party, String)>> {
        let sql = "SELECT scope, key FROM each(?, TEXT, TEXT) AS wanted CROSS JOIN action_keys
            WHERE (scope, key) = (c0, c1)";
        self.all_of(sql, scoped(keys), |row| Ok((row.parse(0)?, row.get(1)?))).await
    }

    async fn request(&mut self, scope: &str, key: &str, now: Time) -> Stored<Option<RequestRow>> {
        let sql = "SELECT fingerprint, reply, expires_at FROM request_keys
            WHERE scope = ? AND key = ? AND expires_at > ?";
        self.first(query(sql).bind(scope).bind(key).bind(int(now.0)), |row| {
            Ok(RequestRow { fingerprint: row.get(0)?, reply: row.get(1)?, expires_at: Time(row.get(2)?) })
        })
        .await
    }

    async fn admin_log(&mut self, span: Span) -> Stored<(Vec<(u64, AdminRow)>, u64)> {
        let page = query(
            "SELECT id, at, action, target, detail, address FROM admin_log ORDER BY id DESC LIMIT ? OFFSET ?",
        );
        let entries = self.all(page.bind(int(span.limit)).bind(int(span.offset)), admin_entry).await?;
        Ok((entries, self.number(query("SELECT count(*) FROM admin_log")).await?))
    }

    fn export(&mut self, table: Table) -> BoxStream<'_, Stored<Vec<Cell>>> {
        self.0.stream(query(format!("SELECT {} FROM {}", table.columns.join(", "), table.name)))
    }
}

#[async_trait]
impl RecordsMut for SqlTx {
    async fn take_numbers(&mut self, counter: Counter, count: u64) -> Stored<u64> {
        let sql = "INSERT INTO counters VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value RETURNING value";
        let take = query(sql).bind(counter_name(counter)).bind(int(count));
        // Every handoff takes an epoch, and gaps are harmless. So epochs are taken outside the transaction.
        let mut rows = match counter {
            Counter::Epoch => self.0.rows_aside(take).await?,
            _ => self.0.rows(take).await?,
        };
        Ok(Columns(rows.pop().unwrap_or_default()).get::<u64>(0)? + 1 - count)
    }

    async fn raise_counter(&mut self, counter: Counter, floor: u64) -> Stored<()> {
        let sql = "INSERT INTO counters VALUES (?1, ?2)
            ON CONFLICT (name) DO UPDATE SET value = ?2 WHERE counters.value < ?2";
        self.run(query(sql).bind(counter_name(counter)).bind(int(floor))).await.map(drop)
    }

    async fn secret(&mut self, name: &str, fresh: &[u8]) -> Stored<Vec<u8>> {
        let sql = "INSERT INTO secrets VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET value = secrets.value RETURNING value";
        Ok(self.all(query(sql).bind(name).bind(fresh), |row| row.get(0)).await?.pop().unwrap_or_default())
    }

    async fn put_secret(&mut self, name: &str, value: &[u8]) -> Stored<()> {
        let sql = "INSERT INTO secrets VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2";
        self.run(query(sql).bind(name).bind(value)).await.map(drop)
    }

    async fn add_keys(&mut self, keys: &[(Party, String)], expires_at: Time) -> Stored<()> {
        if !keys.is_empty() {
            let sql = "INSERT INTO action_keys SELECT c0, c1, ? FROM each(?, TEXT, TEXT) AS given";
            self.run(query(sql).bind(int(expires_at.0)).bind(set(scoped(keys))?)).await?;
        }
        Ok(())
    }

    async fn put_request(&mut self, scope: &str, key: &str, request: &RequestRow) -> Stored<()> {
        let sql = "INSERT INTO request_keys VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (scope, key) DO UPDATE SET fingerprint = ?3, reply = ?4, expires_at = ?5";
        let put = query(sql).bind(scope).bind(key);
        let put = put.bind(&request.fingerprint).bind(&request.reply).bind(int(request.expires_at.0));
        self.run(put).await.map(drop)
    }

    async fn log_admin(&mut self, entry: &AdminRow) -> Stored<()> {
        let sql = "INSERT INTO admin_log SELECT coalesce(max(id), 0) + 1, ?, ?, ?, ?, ? FROM admin_log";
        let add = query(sql).bind(int(entry.at.0));
        let add = add.bind(&entry.action).bind(&entry.target).bind(&entry.detail).bind(&entry.address);
        self.run(add).await.map(drop)
    }

    async fn prune(&mut self, now: Time, limit: u64) -> Stored<u64> {
        let mut removed = 0;
        for sql in PRUNINGS {
            removed += self.run(query(sql).bind(int(now.0)).bind(int(limit))).await?;
        }
        Ok(removed)
    }

    async fn import(&mut self, table: Table, columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Stored<()> {
        if rows.is_empty() {
            return Ok(());
        }
        // A null is written out, as a parameter would need the column's type.
        let place = |cell: &Cell| if *cell == Cell::Null { "NULL" } else { "?" };
        let places = |row: &Vec<Cell>| row.iter().map(place).collect::<Vec<_>>().join(", ");
        let places = rows.iter().map(places).collect::<Vec<_>>().join("), (");
        let insert = format!("INSERT INTO {} ({}) VALUES ({places})", table.name, columns.join(", "));
        let insert = rows.into_iter().flatten().fold(query(insert), |insert, cell| match cell {
            Cell::Null => insert,
            Cell::Number(number) => insert.bind(number),
            Cell::Text(text) => insert.bind(text),
            Cell::Bytes { base64 } => insert.bind(base64),
        });
        self.run(insert).await.map(drop)
    }
}
