//! Writes everything that a commit's actions changed, in a few statements.

use std::time::Duration;

use hexshard_commit::{Changes, Departure, MailChanges, Player, SetAside};
use hexshard_protocol::api::LogEntry;
use hexshard_protocol::{PlayerId, ZoneId};

use super::load::Originals;
use super::notices::{Duties, Moved, Notices};
use super::{orders, petition_keys, records, teleports};
use crate::blocks::editor;
use crate::chat::lines;
use crate::context::Context;
use crate::game::changes;
use crate::leaderboards::scoring;
use crate::ledger;
use crate::mail::dead_letters::{self, DeadLetter};
use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::{Counter, InventoryScope, Tx};
use crate::system::clock::Time;
use crate::webhooks::{self, Event};

/// Gives the entries that it added to the zone's log, and what to send once the transaction has committed.
pub(super) async fn save(
    cx: &Context,
    tx: &mut dyn Tx,
    originals: Originals,
    mut changes: Changes,
) -> ServiceResult<(Vec<LogEntry>, Notices)> {
    let (zone, epoch, now) = (originals.server.zone, originals.server.epoch, Time::now());
    let (server, scope) = (originals.server.id, originals.scope);
    if originals.has_outside_items && tx.counter(Counter::OutsideItems).await? == 0 {
        tx.raise_counter(Counter::OutsideItems, 1).await?;
    }
    let moved = save_players(cx, tx, originals, changes.roster.players, &changes.roster.departures).await?;
    tx.put_states(&changes.roster.states).await?;
    tx.put_inventories(scope, &changes.bags).await?;
    ledger::save(tx, changes.ledger, now).await?;
    scoring::save(cx, tx, zone, changes.scores, &mut changes.mail).await?;
    save_mail(tx, zone, scope, changes.mail, now).await?;
    let lasting_keys = changes.lasting_keys.iter().map(|key| petition_keys::as_stored(scope.game, key));
    tx.add_keys(&Vec::from_iter(lasting_keys), now + Duration::MAX).await?;
    tx.add_keys(&changes.retry_keys, now + cx.timings().retry_keys).await?;
    tx.issue_items(scope.game, &changes.issued).await?;
    records::save(tx, zone, changes.records).await?;
    if let Some(update) = changes.change_table {
        changes::save(tx, zone, update).await?;
    }
    let entries = editor::save_changes(tx, changes.blocks, Some(epoch), cx.limits()).await?;
    if orders::carry_out(cx, tx, zone, scope, changes.orders).await? {
        changes.notices.servers.insert(server);
    }
    let events = Vec::from_iter(changes.events.into_iter().map(|event| Event::of_game(zone, event)));
    let duties =
        Duties { has_lines: !changes.chat.is_empty(), has_events: webhooks::publish(tx, &events).await? };
    lines::save(tx, zone, changes.chat, now).await?;
    Ok((entries, Notices::new(moved, changes.notices, duties)))
}

async fn save_players(
    cx: &Context,
    tx: &mut dyn Tx,
    mut originals: Originals,
    players: Vec<(PlayerId, Player)>,
    departures: &[Departure],
) -> ServiceResult<Moved> {
    let mut moved = Moved::new(originals.server);
    for departure in departures {
        moved.add(*departure, departure.to.and_then(|(target, _)| originals.other_servers.get(&target)));
        originals.players.entry(departure.player_id).and_modify(|row| row.resume_until = Time::default());
    }
    for server in moved.changed_servers() {
        tx.put_server(server).await?;
    }
    let mut rows = Vec::new();
    for (id, Player { muted, holder, epoch, zone, .. }) in players {
        let Some(mut row) = originals.players.remove(&id) else { continue };
        let is_released = row.holder.is_some() && holder.is_none();
        (row.muted, row.holder, row.epoch, row.zone) = (muted, holder, epoch, zone);
        if is_released && zone != Some(moved.zone()) {
            teleports::note(cx, tx, &row, moved.zone()).await?;
        }
        rows.push(row);
    }
    tx.update_players(&rows).await?;
    Ok(moved)
}

async fn save_mail(
    tx: &mut dyn Tx,
    zone_id: ZoneId,
    scope: InventoryScope,
    mail: MailChanges,
    now: Time,
) -> Stored<()> {
    tx.add_mail(scope, &mail.posted).await?;
    tx.remove_mail(&mail.taken).await?;
    for SetAside { id, mail, reason, until_next_load } in mail.set_aside {
        dead_letters::add(
            tx,
            &DeadLetter { id, zone_id, game_id: scope.game, at: now.into(), reason, until_next_load, mail },
        )
        .await?;
    }
    Ok(())
}
