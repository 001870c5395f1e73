//! Mail that a zone's rules could not take. It waits here with all that it carries, and wakes no hex.

use chrono::{DateTime, Utc};
use hexshard_protocol::api::{Mail, Pagination};
use hexshard_protocol::{Code, GameId, MailId, ZoneId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::Context;
use crate::mail;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{InventoryScope, Party, ReadTx, Span, Tx};
use crate::worlds::{self, catalogue};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub(crate) struct DeadLetter {
    pub(crate) id: MailId,
    /// The zone that it is for.
    pub(crate) zone_id: ZoneId,
    #[serde(default)]
    pub(crate) game_id: GameId,
    pub(crate) at: DateTime<Utc>,
    /// The hook's last fault or refusal.
    pub(crate) reason: String,
    /// Whether it goes back into the mail by itself when the zone next starts.
    pub(crate) until_next_load: bool,
    pub(crate) mail: Mail,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct DeadLetterList {
    /// In the order in which they were posted.
    letters: Vec<DeadLetter>,
    pagination: Pagination,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) enum Remedy {
    /// Back into its zone's mail.
    Retry,
    /// To the zone that sent it.
    Return,
}

pub(crate) async fn add(tx: &mut dyn Tx, letter: &DeadLetter) -> Stored<()> {
    let name = letter.id.to_string();
    if letter.until_next_load {
        tx.put_records(RecordTable::PutOff(letter.zone_id), &[RecordRow::new(&name, letter.id.0, &())?])
            .await?;
    }
    tx.put_records(RecordTable::DeadLetters, &[RecordRow::new(name, letter.id.0, letter)?]).await
}

pub(crate) async fn read(tx: &mut dyn ReadTx, span: Span) -> Stored<Vec<DeadLetter>> {
    tx.scan_records(RecordTable::DeadLetters, 0, span).await?.iter().map(RecordRow::read).collect()
}

pub(crate) async fn list(cx: &Context, page: Page) -> ServiceResult<DeadLetterList> {
    let mut tx = cx.durable.snapshot().await?;
    let pagination = page.of(tx.record_count(RecordTable::DeadLetters).await?);
    Ok(DeadLetterList { letters: read(&mut *tx, page.span()).await?, pagination })
}

async fn remove(tx: &mut dyn Tx, zone: ZoneId, names: &[String]) -> Stored<()> {
    tx.remove_records(RecordTable::PutOff(zone), names).await?;
    tx.remove_records(RecordTable::DeadLetters, names).await
}

pub(crate) async fn take_where(
    tx: &mut dyn Tx,
    is_wanted: impl Fn(&DeadLetter) -> bool,
) -> Stored<Vec<Mail>> {
    let mut taken = Vec::new();
    for letter in read(tx, Span::ALL).await? {
        if is_wanted(&letter) {
            remove(tx, letter.zone_id, &[letter.id.to_string()]).await?;
            taken.push(letter.mail);
        }
    }
    Ok(taken)
}

/// Under a new id, since the zone remembers the old one as taken.
async fn repost(tx: &mut dyn Tx, letter: &DeadLetter, to: ZoneId, mail: Mail) -> Stored<()> {
    remove(tx, letter.zone_id, &[letter.id.to_string()]).await?;
    let scope = match to.world() {
        Some(world) => tx.world(world).await?.as_ref().map(InventoryScope::from),
        None => None,
    };
    mail::post_all(tx, scope.unwrap_or(letter.game_id.into()), vec![(Party::Zone(to), mail)]).await
}

async fn retry_each(tx: &mut dyn Tx, mut letters: Vec<DeadLetter>) -> Stored<()> {
    letters.sort_by_key(|letter| letter.id);
    for letter in &letters {
        repost(tx, letter, letter.zone_id, letter.mail.clone()).await?;
    }
    Ok(())
}

/// When a zone starts, posts again the letters that its rules had refused without a fault.
pub(crate) async fn retry_put_off(tx: &mut dyn Tx, zone: ZoneId) -> Stored<()> {
    let names: Vec<_> = tx
        .scan_records(RecordTable::PutOff(zone), 0, Span::ALL)
        .await?
        .into_iter()
        .map(|row| row.name)
        .collect();
    let letters = tx
        .records(RecordTable::DeadLetters, &names)
        .await?
        .iter()
        .map(RecordRow::read)
        .collect::<Stored<_>>()?;
    retry_each(tx, letters).await
}

/// When a game is published, posts its letters again: it may take what its last revision could not.
pub(crate) async fn retry_all(tx: &mut dyn Tx, game: GameId) -> Stored<()> {
    let mut letters = read(tx, Span::ALL).await?;
    // A reset must find a letter where it is.
    let busy = Vec::from_iter(
        tx.worlds(Span::ALL).await?.0.into_iter().filter(|it| worlds::check_not_busy(it).is_err()),
    );
    letters.retain(|letter| {
        letter.game_id == game && !busy.iter().any(|it| letter.zone_id.world() == Some(it.id))
    });
    retry_each(tx, letters).await
}

pub(crate) async fn remedy(
    cx: &Context,
    mut operator: Operator,
    id: MailId,
    remedy: Remedy,
) -> ServiceResult<DeadLetter> {
    let mut tx = cx.durable.write().await?;
    if let Some(letter) = operator.retry.stored_reply(&mut *tx, &remedy).await? {
        return Ok(letter);
    }
    let row = tx.records(RecordTable::DeadLetters, &[id.to_string()]).await?.pop();
    let letter: DeadLetter = row.ok_or_else(|| not_found("dead letter", id))?.read()?;
    let (action, to, mail) = match (remedy, letter.mail.clone()) {
        (Remedy::Retry, mail) => ("retry_letter", letter.zone_id, mail),
        (Remedy::Return, Mail::Shipment { from, saved, items, returned, uniques }) => (
            "return_letter",
            from,
            Mail::Shipment { from: letter.zone_id, saved, items, returned: !returned, uniques },
        ),
        (Remedy::Return, _) => {
            return refuse(
                Code::BadRequest,
                format!("letter {id} is no shipment, so it has no sender: retry it"),
            );
        }
    };
    if mail::is_archived(&mut *tx, to).await? {
        return refuse(Code::Forbidden, format!("zone {to} is archived, and takes no mail"));
    }
    for world in [to, letter.zone_id].into_iter().filter_map(ZoneId::world) {
        worlds::check_not_busy(&catalogue::stored(&mut *tx, world).await?)?;
    }
    repost(&mut *tx, &letter, to, mail).await?;
    operator
        .finish(tx, AdminAction { action, target: id.to_string(), detail: format!("to {to}") }, &letter)
        .await?;
    cx.nudge_zone(to).await?;
    Ok(letter)
}
