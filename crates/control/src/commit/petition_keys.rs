//! The keys of a player's charges and payments are each game's own, so that two games can both pay a `welcome`.

use std::collections::BTreeSet;

use hexshard_protocol::GameId;

use crate::store::Stored;
use crate::store::durable::{Party, ReadTx};

type Key = (Party, String);

pub(super) fn as_stored(game: GameId, (party, key): &Key) -> Key {
    match party {
        Party::Player(_) if game != GameId::FIRST => (*party, format!("{game} {key}")),
        _ => (*party, key.clone()),
    }
}

/// Those of `keys` that the game has used up.
pub(super) async fn granted(tx: &mut dyn ReadTx, game: GameId, mut keys: Vec<Key>) -> Stored<Vec<Key>> {
    let used = tx.used_keys(&Vec::from_iter(keys.iter().map(|key| as_stored(game, key)))).await?;
    let used = BTreeSet::from_iter(used);
    keys.retain(|key| used.contains(&as_stored(game, key)));
    Ok(keys)
}
