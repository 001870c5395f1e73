//! Lines for players to see in the game: at once, or else when they next play.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::Mail;
use hexshard_protocol::{PlayerId, ServerId};

use crate::context::Context;
use crate::requests::rates::{self, Meter};
use crate::store::Stored;
use crate::store::durable::{InventoryScope, Party, Tx};

/// What a notice is about. That decides how full a mailbox it still goes into, so that notices never crowd out mail that
/// matters, and strangers cannot crowd out news of rent.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// Something that another player has done.
    Social,
    Rent,
}

impl Subject {
    fn most_waiting(self) -> u64 {
        match self {
            Self::Social => 16,
            Self::Rent => 256,
        }
    }
}

/// Gives the servers to [`nudge`] once the transaction has committed.
pub(crate) async fn post(
    tx: &mut dyn Tx,
    subject: Subject,
    notices: Vec<(PlayerId, String)>,
) -> Stored<BTreeSet<ServerId>> {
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
        if let Some(count) =
            waiting.get_mut(&Party::Player(player)).filter(|count| **count < subject.most_waiting())
        {
            *count += 1;
            letters.push((Party::Player(player), Mail::Notice { text }));
        }
    }
    super::post_all(tx, InventoryScope::default(), letters).await?;
    Ok(players.iter().filter_map(|player| player.holder).collect())
}

/// For what another player can do and undo over and over: one `cause` may tell one reader once in a while. Ask before the
/// transaction begins, which must not wait for the live store.
pub(crate) async fn is_due(cx: &Context, cause: String, reader: PlayerId) -> bool {
    rates::is_within(cx, Meter::Notices, format!("{cause}.{reader}")).await
}

/// For a notice with words that a player chose, such as a zone's name. With no `author` it is an operator's doing.
pub(crate) async fn is_welcome(tx: &mut dyn Tx, author: Option<PlayerId>, reader: PlayerId) -> Stored<bool> {
    let Some(author) = author else { return Ok(true) };
    let is_muted = tx.player(author).await?.is_some_and(|it| it.muted);
    Ok(!is_muted && tx.blocks_among(&[reader], &[author]).await?.is_empty())
}

/// A server that misses this finds the mail with its next sync.
pub(crate) async fn nudge(cx: &Context, holders: BTreeSet<ServerId>) {
    for server in holders {
        cx.nudge(server).await.ok();
    }
}
