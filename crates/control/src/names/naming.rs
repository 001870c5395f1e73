//! Players' names, of which no new one may pass for another.

use hexshard_protocol::{Code, PlayerId};

use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::durable::{Durable, ReadTx, Tx};

/// For an account whose issuer or platform gives no name that can be shown.
pub(crate) const UNNAMED: &str = "Player";
const REVIEW_BATCH: u64 = 1000;

async fn is_free(tx: &mut dyn ReadTx, name: &str, player: PlayerId) -> Stored<bool> {
    // Routes that take an id or a name would find the other player.
    if name.parse().is_ok_and(|id: PlayerId| id != player) {
        return Ok(false);
    }
    let namesakes = tx.namesakes(&names::key(name), &names::skeletons(name)).await?;
    Ok(namesakes.iter().all(|&namesake| namesake == player))
}

pub(crate) async fn require_free(tx: &mut dyn ReadTx, name: &str, player: PlayerId) -> ServiceResult<()> {
    if is_free(tx, name, player).await? {
        return Ok(());
    }
    refuse(Code::NameTaken, format!("the name {name} is taken, or looks like one that is: choose another"))
}

/// A name that is in use gets a number after it, as does `otherwise` if no name is wanted.
pub(crate) async fn find_free(
    tx: &mut dyn ReadTx,
    player: PlayerId,
    wanted: Option<&str>,
    otherwise: &str,
    most_chars: usize,
) -> Stored<String> {
    let stem = wanted.unwrap_or(otherwise);
    let mut number = player.0 % 1_000_000;
    let mut name = wanted.map_or_else(|| numbered(stem, number, most_chars), String::from);
    while !is_free(tx, &name, player).await? {
        name = numbered(stem, number, most_chars);
        number += 1;
    }
    Ok(name)
}

fn numbered(stem: &str, number: u64, most_chars: usize) -> String {
    let suffix = format!("-{number}");
    stem.chars().take(most_chars.saturating_sub(suffix.len())).chain(suffix.chars()).collect()
}

pub(crate) async fn rename(tx: &mut dyn Tx, player: PlayerId, name: &str) -> Stored<()> {
    tx.rename_player(player, name, &names::key(name)).await?;
    tx.set_skeletons(&[(player, names::skeletons(name))]).await
}

/// Gives skeletons to the names that were stored without, by an earlier release or from its backup. Those names stay,
/// except an e-mail address or a phone number that came from an OIDC issuer: its owner never chose to show it.
pub(crate) async fn review_stored(durable: &dyn Durable, most_chars: usize) -> Stored<()> {
    loop {
        let mut tx = durable.write().await?;
        let stored = tx.names_without_skeletons(REVIEW_BATCH).await?;
        if stored.is_empty() {
            return tx.commit().await;
        }
        let skeletons: Vec<_> =
            stored.iter().map(|(player, name)| (*player, names::skeletons(name))).collect();
        tx.set_skeletons(&skeletons).await?;
        for (player, name) in stored {
            // An issuer is a URL, and a platform's name is not.
            if names::is_contact(&name)
                && tx.identity_of(player).await?.is_some_and(|identity| identity.issuer.contains("://"))
            {
                let name = find_free(&mut *tx, player, None, UNNAMED, most_chars).await?;
                rename(&mut *tx, player, &name).await?;
            }
        }
        tx.commit().await?;
    }
}
