//! Changing an account's credentials, and removing it.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use crate::store::Stored;

#[async_trait]
pub(crate) trait Accounts: Send {
    /// The number that the player's login tokens must carry.
    async fn session(&mut self, player: PlayerId) -> Stored<Option<u64>>;
    /// Raises that number, and removes the player's refresh tokens.
    async fn end_sessions(&mut self, player: PlayerId) -> Stored<()>;
    /// Absent for a guest.
    async fn password_hash(&mut self, player: PlayerId) -> Stored<Option<String>>;
    async fn set_password_hash(&mut self, player: PlayerId, hash: &str) -> Stored<()>;
    /// Fails if another player has the key.
    async fn rename_player(&mut self, player: PlayerId, name: &str, name_key: &str) -> Stored<()>;
    /// The zones that record something about the player.
    async fn tied_zones(&mut self, player: PlayerId, limit: u64) -> Stored<Vec<OwnedZoneId>>;
    /// Removes the account with its state, bag, tokens, keys, mail, notices and archives, and blanks what the
    /// admin log says of it. The ledger and old leases keep the bare id.
    async fn remove_player(&mut self, player: PlayerId) -> Stored<()>;
}
