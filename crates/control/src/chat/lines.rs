//! The lines of chat channels, from their commit to the syncs that carry them.
//!
//! A server follows them by number, so none may appear after one with a higher number. Commits that took numbers in
//! turn would all conflict with each other. So a commit stores its lines without, and [`keep_numbering`] numbers all
//! that have come since it last looked, and then tells each server once.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use hexshard_commit::{ChatNeeds, StoredChat};
use hexshard_protocol::api::{Channel, ChatLine, ChatPage, ControlEvent};
use hexshard_protocol::{PlayerId, ZoneId};
use tokio::time::{sleep, timeout};

use crate::context::Context;
use crate::store::Stored;
use crate::store::durable::chat::LineRow;
use crate::store::durable::{Counter, ReadTx, Tx};
use crate::system::clock::Time;

/// However busy the channels are, a process numbers lines no more often than this.
const ROUND: Duration = Duration::from_millis(100);
/// For lines whose process died before it had numbered them.
const LOOK_EVERY: Duration = Duration::from_secs(10);
const LINES_PER_ROUND: u64 = 2000;
const LINES_PER_PAGE: u64 = 500;

/// `players` are those whom the commit names.
pub(crate) async fn load(tx: &mut dyn ReadTx, needs: ChatNeeds, players: &[PlayerId]) -> Stored<StoredChat> {
    let mut stored = StoredChat::default();
    for row in tx.group_members(&Vec::from_iter(needs.groups)).await? {
        if row.invited_by.is_none() {
            stored.members.entry(row.group).or_default().push(row.person.player_id);
        }
    }
    stored.blocks.extend(tx.blocks_among(players, &Vec::from_iter(needs.whisperers)).await?);
    Ok(stored)
}

pub(crate) async fn save(tx: &mut dyn Tx, zone: ZoneId, lines: Vec<ChatLine>, now: Time) -> Stored<()> {
    if lines.is_empty() {
        return Ok(());
    }
    // Ids only keep them in order until they are numbered. This counter alone is taken without making commits conflict.
    let first = tx.take_numbers(Counter::Epoch, lines.len() as u64).await?;
    let row = |(line, id): (ChatLine, u64)| {
        let world = zone.world().filter(|_| !matches!(line.channel, Channel::Group(_)));
        LineRow { id, world, line }
    };
    tx.add_lines(&Vec::from_iter(lines.into_iter().zip(first..).map(row)), now).await
}

pub(crate) async fn head(tx: &mut dyn ReadTx) -> Stored<u64> {
    tx.counter(Counter::ChatLine).await
}

/// For a server of `zone` that holds the players in `held`. `tx` must be a snapshot.
pub(crate) async fn page(
    tx: &mut dyn ReadTx,
    zone: ZoneId,
    held: &[PlayerId],
    after: u64,
) -> Stored<ChatPage> {
    let head = head(tx).await?;
    if after >= head {
        return Ok(ChatPage { lines: Vec::new(), through: head, head });
    }
    let mut lines = tx.lines_after(zone.world(), after, LINES_PER_PAGE).await?;
    let through = lines.get(LINES_PER_PAGE as usize - 1).map_or(head, |last| last.number);
    let held = HashSet::<_>::from_iter(held);
    lines.retain_mut(|line| {
        line.members.retain(|member| held.contains(member));
        !(matches!(line.channel, Channel::Group(_)) && line.members.is_empty())
    });
    Ok(ChatPage { lines, through, head })
}

pub(crate) async fn keep_numbering(cx: &Context) {
    loop {
        let may_have_more = number(cx).await.unwrap_or_else(|error| {
            tracing::debug!(%error, "chat lines could not be numbered");
            false
        });
        sleep(ROUND).await;
        if !may_have_more {
            timeout(LOOK_EVERY, cx.chat_lines_added.notified()).await.ok();
        }
    }
}

async fn number(cx: &Context) -> Stored<bool> {
    if cx.durable.peek().await?.unnumbered_lines(1).await?.is_empty() {
        return Ok(false);
    }
    let mut tx = cx.durable.write_apart().await?;
    // Taking none locks the counter, so processes take turns, and each sees what the one before has numbered.
    let first = tx.take_numbers(Counter::ChatLine, 0).await?;
    let rows = tx.unnumbered_lines(LINES_PER_ROUND).await?;
    tx.number_lines(&Vec::from_iter(rows.iter().map(|row| row.id).zip(first..))).await?;
    tx.take_numbers(Counter::ChatLine, rows.len() as u64).await?;
    tx.commit().await?;
    tell_servers(cx, &rows).await?;
    Ok(rows.len() as u64 == LINES_PER_ROUND)
}

/// Only those that hold someone who may hear a line. One that misses this gets the lines with its next sync.
async fn tell_servers(cx: &Context, rows: &[LineRow]) -> Stored<()> {
    let worlds = BTreeSet::from_iter(rows.iter().filter_map(|row| row.world));
    let members = BTreeSet::from_iter(rows.iter().flat_map(|row| &row.line.members).copied());
    let mut tx = cx.durable.peek().await?;
    let members = tx.players(&Vec::from_iter(members)).await?;
    let holders = BTreeSet::from_iter(members.iter().filter_map(|member| member.holder));
    let servers = tx.servers().await?;
    drop(tx);
    for server in &servers {
        let is_in_world = server.zone.world().is_some_and(|world| worlds.contains(&world));
        if holders.contains(&server.id) || (is_in_world && server.held > 0) {
            cx.tell(server, ControlEvent::Chat { server_id: server.id }).await?;
        }
    }
    Ok(())
}
