//! The claims of a visit token: a JWT, signed with EdDSA, that lets one player onto one server once.

use serde::{Deserialize, Serialize};

use crate::ids::{Epoch, PlayerId, ServerId, ZoneId};
use crate::player::Rights;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VisitClaims {
    pub sub: PlayerId,
    pub zone_id: ZoneId,
    pub aud: ServerId,
    /// The server's.
    pub epoch: Epoch,
    #[serde(flatten)]
    pub rights: Rights,
    pub jti: String,
    pub iat: u64,
    pub exp: u64,
    /// Set on the tokens of seats reserved across a border. Such a token opens a standby connection and
    /// cannot be redeemed: the handoff's commit moves the player.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub crossing: bool,
}
