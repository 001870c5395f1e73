//! Changing an account's credentials, and removing it.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use crate::store::Stored;

/// Two names pass for each other if either of these is equal. They are UTS 39's skeletons, made blind to case.
pub(crate) struct Skeletons {
    /// For letters that look alike as they are written, such as I and l, or a Cyrillic and a Latin B.
    pub(crate) of_name: String,
    /// For letters that look alike once they are in lower case.
    pub(crate) of_key: String,
}

#[async_trait]
pub(crate) trait Accounts: Send {
    /// The number that the player's login tokens must carry.
    async fn session(&mut self, player: PlayerId) -> Stored<Option<u64>>;
    /// Absent for a guest.
    async fn password_hash(&mut self, player: PlayerId) -> Stored<Option<String>>;
    /// Digests of the networks that the password last came from.
    async fn known_networks(&mut self, player: PlayerId) -> Stored<Vec<String>>;
    /// The players whose name has this key, or either of these skeletons.
    async fn namesakes(&mut self, name_key: &str, skeletons: &Skeletons) -> Stored<Vec<PlayerId>>;
    async fn names_without_skeletons(&mut self, limit: u64) -> Stored<Vec<(PlayerId, String)>>;
    /// The zones that record something about the player.
    async fn related_zones(&mut self, player: PlayerId, limit: u64) -> Stored<Vec<OwnedZoneId>>;
}

#[async_trait]
pub(crate) trait AccountsMut: Send {
    /// Raises that number, and removes the player's refresh tokens.
    async fn end_sessions(&mut self, player: PlayerId) -> Stored<()>;
    async fn remove_refresh_token(&mut self, digest: &[u8]) -> Stored<()>;
    async fn set_password_hash(&mut self, player: PlayerId, hash: &str) -> Stored<()>;
    /// A digest holds no spaces.
    async fn set_known_networks(&mut self, player: PlayerId, digests: &[String]) -> Stored<()>;
    async fn set_skeletons(&mut self, skeletons: &[(PlayerId, Skeletons)]) -> Stored<()>;
    /// Fails if another player has the key.
    async fn rename_player(&mut self, player: PlayerId, name: &str, name_key: &str) -> Stored<()>;
    /// Removes the account with its state, bag, tokens, keys, mail, notices, archives, chat lines, block list and
    /// the webhook events that name it, and blanks what the admin log says of it.
    /// The ledger and old leases keep the bare id.
    async fn remove_player(&mut self, player: PlayerId) -> Stored<()>;
}
