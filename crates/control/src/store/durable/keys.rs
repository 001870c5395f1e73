//! Signing keys, issued server keys, and the accounts that an outside issuer vouches for.

use async_trait::async_trait;
use hexshard_protocol::api::KeyScope;
use hexshard_protocol::{KeyId, PlayerId};
use serde::Serialize;
use utoipa::ToSchema;

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct SigningKeyRow {
    pub(crate) id: KeyId,
    pub(crate) seed: Vec<u8>,
    pub(crate) signs_from: Time,
    /// Absent for the newest.
    pub(crate) expires_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ServerKeyRow {
    pub(crate) id: KeyId,
    pub(crate) name: String,
    pub(crate) scope: KeyScope,
    pub(crate) created_at: Time,
    pub(crate) revoked_at: Option<Time>,
}

/// An account at an OIDC issuer, or on a platform such as Roblox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) struct Identity {
    pub(crate) issuer: String,
    pub(crate) subject: String,
}

#[async_trait]
pub(crate) trait Keys: Send {
    /// Oldest first, expired ones too.
    async fn signing_keys(&mut self) -> Stored<Vec<SigningKeyRow>>;
    async fn server_key(&mut self, id: KeyId) -> Stored<Option<ServerKeyRow>>;
    async fn server_key_by_digest(&mut self, digest: &[u8]) -> Stored<Option<ServerKeyRow>>;
    /// Newest first, with the number of all.
    async fn server_keys(&mut self, span: Span) -> Stored<(Vec<ServerKeyRow>, u64)>;
    async fn identity_of(&mut self, player: PlayerId) -> Stored<Option<Identity>>;
    async fn player_known_as(&mut self, identity: &Identity) -> Stored<Option<PlayerId>>;
}

#[async_trait]
pub(crate) trait KeysMut: Send {
    async fn replace_signing_keys(&mut self, keys: &[SigningKeyRow]) -> Stored<()>;
    async fn add_server_key(&mut self, key: &ServerKeyRow, digest: &[u8]) -> Stored<()>;
    async fn revoke_server_key(&mut self, id: KeyId, at: Time) -> Stored<()>;
    /// Fails if the player or the identity is taken.
    async fn add_identity(&mut self, player: PlayerId, identity: &Identity) -> Stored<()>;
}
