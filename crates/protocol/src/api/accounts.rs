//! Logging in: `/api/auth/*` and `/api/me`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{PlayerId, ZoneId};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct GuestRequest {
    /// Made up if absent.
    #[serde(default)]
    pub name: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Credentials {
    pub name: String,
    pub password: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct PasswordLogin {
    pub name: String,
    pub password: String,
    /// From an earlier login. With it, other people's wrong passwords do not hold this login back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device_token: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct OidcLogin {
    /// A JWT from the configured issuer.
    pub token: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct RefreshRequest {
    pub refresh_token: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Login {
    pub player_id: PlayerId,
    /// Sent as `Authorization: Bearer`. After a 401, get another from `/api/auth/refresh`.
    pub token: String,
    pub refresh_token: String,
    /// Given for a password. Keep it past a logout, for the next `/api/auth/login`. It opens nothing by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device_token: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Me {
    pub player_id: PlayerId,
    pub name: String,
    /// Whether the account has neither a password nor an issuer to vouch for it.
    pub guest: bool,
    pub credits: u64,
    /// Where they are or left. Null until their first visit, and after a reset of their world.
    #[serde(default)]
    #[schema(required)]
    pub zone_id: Option<ZoneId>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upgrade {
    /// By default the guest keeps their name.
    pub name: Option<String>,
    pub password: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    pub current_password: String,
    pub new_password: String,
}
