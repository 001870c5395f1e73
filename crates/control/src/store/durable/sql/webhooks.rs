//! Webhooks, and the events on their way to each.

use async_trait::async_trait;
use hexshard_protocol::api::{DeliveryStatus, WebhookFormat};
use hexshard_protocol::{PlayerId, WebhookId};

use super::columns::Columns;
use super::statement::{Query, int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::webhooks::{DeliveryRow, Progress, WebhookRow, Webhooks, WebhooksMut};
use crate::system::clock::Time;

macro_rules! webhook_columns {
    () => {
        "id, url, secret, topics, format, created_at, dropped, last_success_at, last_error, next_attempt_at, sender,
            lease_until"
    };
}

macro_rules! select_deliveries {
    ($rest:literal) => {
        concat!(
            "SELECT number, topic, at, player_id, status, attempts, last_error, body
            FROM webhook_deliveries WHERE webhook_id = ?1 ",
            $rest
        )
    };
}

fn for_webhook(id: WebhookId, sql: &'static str) -> Query {
    query(sql).bind(int(id.0))
}

fn status_name(status: DeliveryStatus) -> &'static str {
    match status {
        DeliveryStatus::Pending => "pending",
        DeliveryStatus::Delivered => "delivered",
        DeliveryStatus::Dropped => "dropped",
    }
}

fn webhook(row: Columns) -> Stored<WebhookRow> {
    Ok(WebhookRow {
        id: WebhookId(row.get(0)?),
        url: row.get(1)?,
        secret: row.get(2)?,
        topics: row.json(3)?,
        format: row.word(4)?,
        created_at: Time(row.get(5)?),
        progress: Progress {
            dropped: row.get(6)?,
            last_success_at: row.get::<Option<u64>>(7)?.map(Time),
            last_error: row.get(8)?,
            next_attempt_at: Time(row.get(9)?),
            sender: row.get(10)?,
            lease_until: Time(row.get(11)?),
        },
    })
}

fn delivery(row: Columns) -> Stored<DeliveryRow> {
    Ok(DeliveryRow {
        number: row.get(0)?,
        topic: row.get(1)?,
        at: Time(row.get(2)?),
        player: row.get::<Option<u64>>(3)?.map(PlayerId),
        status: row.word(4)?,
        attempts: row.get(5)?,
        last_error: row.get(6)?,
        body: row.get(7)?,
    })
}

#[async_trait]
impl Webhooks for SqlTx {
    async fn webhooks(&mut self) -> Stored<Vec<WebhookRow>> {
        self.all(query(concat!("SELECT ", webhook_columns!(), " FROM webhooks ORDER BY id")), webhook).await
    }

    async fn webhook(&mut self, id: WebhookId) -> Stored<Option<WebhookRow>> {
        self.first(
            for_webhook(id, concat!("SELECT ", webhook_columns!(), " FROM webhooks WHERE id = ?")),
            webhook,
        )
        .await
    }

    async fn next_delivery(&mut self, id: WebhookId) -> Stored<Option<DeliveryRow>> {
        self.first(
            for_webhook(id, select_deliveries!("AND status = 'pending' ORDER BY number LIMIT 1")),
            delivery,
        )
        .await
    }

    async fn deliveries(&mut self, id: WebhookId, span: Span) -> Stored<(Vec<DeliveryRow>, u64)> {
        let page = for_webhook(id, select_deliveries!("ORDER BY number DESC LIMIT ?2 OFFSET ?3"));
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), delivery).await?;
        Ok((
            rows,
            self.number(for_webhook(id, "SELECT count(*) FROM webhook_deliveries WHERE webhook_id = ?"))
                .await?,
        ))
    }

    async fn pending_count(&mut self, id: WebhookId) -> Stored<u64> {
        self.number(for_webhook(
            id,
            "SELECT count(*) FROM webhook_deliveries WHERE webhook_id = ? AND status = 'pending'",
        ))
        .await
    }

    async fn oldest_deliveries(
        &mut self,
        id: WebhookId,
        status: DeliveryStatus,
        limit: u64,
    ) -> Stored<Vec<(u64, Time)>> {
        let sql = "SELECT number, at FROM webhook_deliveries WHERE webhook_id = ? AND status = ? ORDER BY number LIMIT ?";
        let oldest = for_webhook(id, sql).bind(status_name(status)).bind(int(limit));
        self.all(oldest, |row| Ok((row.get(0)?, Time(row.get(1)?)))).await
    }

    async fn delivery_beyond(
        &mut self,
        id: WebhookId,
        status: DeliveryStatus,
        kept: u64,
    ) -> Stored<Option<u64>> {
        let sql = "SELECT number FROM webhook_deliveries WHERE webhook_id = ? AND status = ?
            ORDER BY number DESC LIMIT 1 OFFSET ?";
        self.first(for_webhook(id, sql).bind(status_name(status)).bind(int(kept)), |row| row.get(0)).await
    }
}

#[async_trait]
impl WebhooksMut for SqlTx {
    async fn add_webhook(&mut self, webhook: &WebhookRow) -> Stored<()> {
        let format = match webhook.format {
            WebhookFormat::Json => "json",
            WebhookFormat::Discord => "discord",
        };
        let sql =
            "INSERT INTO webhooks (id, url, secret, topics, format, created_at) VALUES (?, ?, ?, ?, ?, ?)";
        let add = for_webhook(webhook.id, sql).bind(&webhook.url).bind(&webhook.secret);
        let add =
            add.bind(serde_json::to_string(&webhook.topics)?).bind(format).bind(int(webhook.created_at.0));
        self.run(add).await.map(drop)
    }

    async fn remove_webhook(&mut self, id: WebhookId) -> Stored<()> {
        for sql in
            ["DELETE FROM webhooks WHERE id = ?", "DELETE FROM webhook_deliveries WHERE webhook_id = ?"]
        {
            self.run(for_webhook(id, sql)).await?;
        }
        Ok(())
    }

    async fn lock_webhook(&mut self, id: WebhookId) -> Stored<Option<WebhookRow>> {
        let sql =
            concat!("UPDATE webhooks SET dropped = dropped WHERE id = ? RETURNING ", webhook_columns!());
        self.first(for_webhook(id, sql), webhook).await
    }

    async fn put_progress(&mut self, id: WebhookId, progress: &Progress) -> Stored<()> {
        let sql =
            "UPDATE webhooks SET dropped = ?2, last_success_at = ?3, last_error = ?4, next_attempt_at = ?5,
            sender = ?6, lease_until = ?7 WHERE id = ?1";
        let put = for_webhook(id, sql)
            .bind(int(progress.dropped))
            .bind(progress.last_success_at.map(|it| int(it.0)));
        let put = put.bind(&progress.last_error).bind(int(progress.next_attempt_at.0));
        self.run(put.bind(&progress.sender).bind(int(progress.lease_until.0))).await.map(drop)
    }

    async fn end_leases(&mut self, sender: &str) -> Stored<()> {
        self.run(query("UPDATE webhooks SET lease_until = 0 WHERE sender = ?").bind(sender)).await.map(drop)
    }

    async fn add_deliveries(&mut self, id: WebhookId, deliveries: &[DeliveryRow]) -> Stored<()> {
        let sql = "INSERT INTO webhook_deliveries (webhook_id, number, topic, at, player_id, body, status, attempts)
            SELECT *, 'pending', 0 FROM each(?, INTEGER, INTEGER, TEXT, INTEGER, INTEGER, TEXT) AS given";
        let rows = deliveries
            .iter()
            .map(|it| (id.0, it.number, &it.topic, it.at.0, it.player.map(|it| it.0), &it.body));
        self.run_each(sql, rows.collect()).await
    }

    async fn note_attempt(&mut self, id: WebhookId, number: u64, error: Option<&str>) -> Stored<()> {
        let status = if error.is_some() { DeliveryStatus::Pending } else { DeliveryStatus::Delivered };
        let sql = "UPDATE webhook_deliveries SET attempts = attempts + 1, status = ?3, last_error = ?4
            WHERE webhook_id = ?1 AND number = ?2 AND status = 'pending'";
        self.run(for_webhook(id, sql).bind(int(number)).bind(status_name(status)).bind(error)).await.map(drop)
    }

    async fn drop_deliveries(&mut self, id: WebhookId, numbers: &[u64]) -> Stored<u64> {
        let sql = "UPDATE webhook_deliveries SET status = 'dropped'
            WHERE webhook_id = ? AND number IN each(?, INTEGER) AND status = 'pending'";
        self.run(for_webhook(id, sql).bind(set(numbers)?)).await
    }

    async fn undo_drop(&mut self, id: WebhookId, number: u64) -> Stored<u64> {
        let sql =
            "UPDATE webhook_deliveries SET status = 'delivered', attempts = attempts + 1, last_error = NULL
            WHERE webhook_id = ? AND number = ? AND status = 'dropped'";
        self.run(for_webhook(id, sql).bind(int(number))).await
    }

    async fn remove_deliveries(&mut self, id: WebhookId, numbers: &[u64]) -> Stored<()> {
        let sql = "DELETE FROM webhook_deliveries WHERE webhook_id = ? AND number IN each(?, INTEGER)";
        self.run(for_webhook(id, sql).bind(set(numbers)?)).await.map(drop)
    }
}
