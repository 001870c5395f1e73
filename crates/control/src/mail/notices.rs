//! Lines for players to see in the game: at once, or else when they next play.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::Mail;
use hexshard_protocol::{PlayerId, ServerId};

use crate::context::Context;
use crate::requests::rates::{self, Meter};
use crate::store::Stored;
use crate::store::durable::{Party, Tx};

/// A notice is left out of a mailbox that holds this much, so that notices never crowd out mail that matters.
const MOST_WAITING: u64 = 16;

/// Gives the servers to [`nudge`] once the transaction has committed.
pub(crate) async fn post(tx: &mut dyn Tx, notices: Vec<(PlayerId, String)>) -> Stored<BTreeSet<ServerId>> {
    if notices.is_empty() {
        return Ok(BTreeSet::new());
    }
    let readers = Vec::from_iter(BTreeSet::from_iter(notices.iter().map(|&(player, _)| player)));
    let players = tx.players(&readers).await?;
    let mailboxes = Vec::from_iter(players.iter().map(|player| Party::Player(player.id)));
    let mut waiting = BTreeMap::from_iter(mailboxes.iter().map(|&mailbox| (mailbox, 0)));
    waiting.extend(tx.mail_counts(&mailboxes).await?);
    let mut letters = Vec::new();
    for (player, text) in notices {
        if let Some(count) = waiting.get_mut(&Party::Player(player)).filter(|count| **count < MOST_WAITING) {
            *count += 1;
            letters.push((Party::Player(player), Mail::Notice { text }));
        }
    }
    super::post_all(tx, letters).await?;
    Ok(players.iter().filter_map(|player| player.holder).collect())
}

/// For what another player can do and undo over and over: one `cause` may tell one reader once in a while. Ask before the
/// transaction begins, which must not wait for the live store.
pub(crate) async fn is_due(cx: &Context, cause: String, reader: PlayerId) -> bool {
    rates::is_within(cx, Meter::Notices, format!("{cause}.{reader}")).await
}

/// A server that misses this finds the mail with its next sync.
pub(crate) async fn nudge(cx: &Context, holders: BTreeSet<ServerId>) {
    for server in holders {
        cx.nudge(server).await.ok();
    }
}
