//! Mail that waits to be taken.

use async_trait::async_trait;
use hexshard_protocol::MailId;
use hexshard_protocol::api::Mail;

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{InventoryScope, MailRow, Outbox, OutboxMut, Party};

macro_rules! select_mail {
    ($rest:literal) => {
        concat!("SELECT id, recipient, mail FROM outbox ", $rest)
    };
}

fn letter(row: Columns) -> Stored<MailRow> {
    Ok(MailRow { id: MailId(row.get(0)?), to: row.parse(1)?, mail: row.json(2)? })
}

fn belongs_to_a_game(mail: &Mail) -> bool {
    mail.contents().is_some()
        || matches!(mail, Mail::Game(_) | Mail::Ruling(_) | Mail::Travel { .. } | Mail::Portal(_))
}

fn numbers(ids: &[MailId]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

fn names(parties: &[Party]) -> Vec<String> {
    parties.iter().map(Party::to_string).collect()
}

#[async_trait]
impl Outbox for SqlTx {
    async fn mail(&mut self, scope: InventoryScope, ids: &[MailId]) -> Stored<Vec<MailRow>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = query(select_mail!("WHERE id IN each(?, INTEGER) AND scope IN ('', ?)"));
        self.all(select.bind(set(numbers(ids))?).bind(scope.to_string()), letter).await
    }

    async fn mail_in(&mut self, scope: InventoryScope, parties: &[Party]) -> Stored<Vec<MailRow>> {
        if parties.is_empty() {
            return Ok(Vec::new());
        }
        let select = query(select_mail!("WHERE recipient IN each(?, TEXT) AND scope IN ('', ?) ORDER BY id"));
        self.all(select.bind(set(names(parties))?).bind(scope.to_string()), letter).await
    }

    async fn mail_for(&mut self, parties: &[Party]) -> Stored<Vec<MailRow>> {
        let sql = select_mail!("WHERE recipient IN each(?, TEXT) ORDER BY id");
        self.all_of(sql, names(parties), letter).await
    }

    async fn mail_after(
        &mut self,
        after: MailId,
        limit: u64,
    ) -> Stored<Vec<(MailRow, Option<InventoryScope>)>> {
        let page = query("SELECT id, recipient, mail, scope FROM outbox WHERE id > ? ORDER BY id LIMIT ?");
        self.all(page.bind(int(after.0)).bind(int(limit)), |row| {
            let scope = (!row.get::<&str>(3)?.is_empty()).then(|| row.parse(3)).transpose()?;
            Ok((letter(row)?, scope))
        })
        .await
    }

    async fn mail_scopes(&mut self, party: Party) -> Stored<Vec<InventoryScope>> {
        let select = query("SELECT DISTINCT scope FROM outbox WHERE recipient = ? AND scope <> ''");
        self.all(select.bind(party.to_string()), |row| row.parse(0)).await
    }

    async fn mail_counts(&mut self, parties: &[Party]) -> Stored<Vec<(Party, u64)>> {
        let sql = "SELECT recipient, count(*) FROM outbox
            WHERE recipient IN each(?, TEXT) GROUP BY recipient";
        self.all_of(sql, names(parties), |row| Ok((row.parse(0)?, row.get(1)?))).await
    }

    async fn mail_bytes(&mut self, parties: &[Party]) -> Stored<Vec<(Party, u64)>> {
        let sql = "SELECT recipient, sum(octet_length(mail)) FROM outbox
            WHERE recipient IN each(?, TEXT) GROUP BY recipient";
        self.all_of(sql, names(parties), |row| Ok((row.parse(0)?, row.get(1)?))).await
    }
}

#[async_trait]
impl OutboxMut for SqlTx {
    async fn add_mail(&mut self, scope: InventoryScope, mail: &[MailRow]) -> Stored<()> {
        let rows = mail.iter().map(|row| {
            let scope = if belongs_to_a_game(&row.mail) { scope.to_string() } else { String::new() };
            Ok((row.id.0, row.to.to_string(), serde_json::to_string(&row.mail)?, scope))
        });
        let sql = "INSERT INTO outbox SELECT * FROM each(?, INTEGER, TEXT, TEXT, TEXT) AS given";
        self.run_each(sql, rows.collect::<Stored<_>>()?).await
    }

    async fn remove_mail(&mut self, ids: &[MailId]) -> Stored<()> {
        self.run_each("DELETE FROM outbox WHERE id IN each(?, INTEGER)", numbers(ids)).await
    }
}
