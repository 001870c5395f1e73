//! The one list of reasons for which anything is refused, over HTTP and on the wire alike.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident $text:literal $status:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $name,)*
        }

        impl Code {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            pub fn http_status(self) -> u16 {
                match self {
                    $(Self::$name => $status,)*
                }
            }

            fn from_text(text: &str) -> Self {
                match text {
                    $($text => Self::$name,)*
                    _ => Self::Unknown,
                }
            }
        }
    };
}

codes! {
    /// A code from a later version.
    Unknown "unknown" 500,
    Internal "internal" 500,
    BadRequest "bad_request" 400,
    Unauthorized "unauthorized" 401,
    Forbidden "forbidden" 403,
    Banned "banned" 403,
    NotFound "not_found" 404,
    MethodNotAllowed "method_not_allowed" 405,
    NameTaken "name_taken" 409,
    /// An `Idempotency-Key` came again with another request.
    KeyReused "key_reused" 409,
    TooLarge "too_large" 413,
    RateLimited "rate_limited" 429,
    /// The store or control is away. Nothing was done.
    Unavailable "unavailable" 503,
    /// Another write got in the way. Nothing was done.
    Conflict "conflict" 503,

    // Joining and the registry.
    ZoneFull "zone_full" 409,
    ZoneStarting "zone_starting" 503,
    ZoneDraining "zone_draining" 503,
    ZoneHosted "zone_hosted" 409,
    /// The world is being reset or deleted.
    WorldBusy "world_busy" 409,
    NoServer "no_server" 503,
    ServerGone "server_gone" 410,
    ServerBusy "server_busy" 409,
    NodeGone "node_gone" 410,
    NodeReplaced "node_replaced" 409,

    /// Another zone has that coordinate.
    Occupied "occupied" 409,
    /// A zone has all the roles, or a player all the friends, that they may have.
    LimitReached "limit_reached" 409,

    // Visit tokens.
    TokenInvalid "token_invalid" 401,
    TokenAlgorithm "token_algorithm" 401,
    TokenExpired "token_expired" 401,
    TokenUsed "token_used" 401,
    /// A later token of the same player has been redeemed.
    TokenSuperseded "token_superseded" 401,
    TokenWrongServer "token_wrong_server" 401,
    TokenOldEpoch "token_old_epoch" 401,

    // Commits and players' requests.
    StaleCommit "stale_commit" 409,
    /// The server does not hold that player at that epoch.
    NotHeld "not_held" 409,
    MailTaken "mail_taken" 409,
    PlayerOffline "player_offline" 409,
    NoBuildRight "no_build_right" 403,
    TooFar "too_far" 403,
    BlockLimit "block_limit" 409,
    OutOfBounds "out_of_bounds" 400,
    UnknownBlock "unknown_block" 400,
    CellOccupied "cell_occupied" 409,
    CellEmpty "cell_empty" 409,
    SomeoneInTheWay "someone_in_the_way" 409,
    NotEnoughItems "not_enough_items" 409,
    BagFull "bag_full" 409,
    /// The target lies in a neighbouring hex that has no server now.
    NeighbourAsleep "neighbour_asleep" 503,
    TooManyPending "too_many_pending" 429,
    Dead "dead" 409,
    Muted "muted" 403,
    WorldRim "world_rim" 403,
    /// Blocks stand between the player and what they would use.
    OutOfSight "out_of_sight" 403,
    /// The player is in a vehicle's seat.
    Seated "seated" 409,
    /// The block is dug only with a tool that the player is not holding.
    NeedsTool "needs_tool" 409,
    /// The player stopped digging.
    Cancelled "cancelled" 409,

    // A game's rules.
    /// The game says no, in its own words.
    Refused "refused" 403,
    /// Nothing that the player is being shown offers that answer.
    NotOffered "not_offered" 409,
    /// A script threw or overran, and what it had done was undone.
    ScriptFailed "script_failed" 500,
    /// The action built on one that did not apply.
    Undone "undone" 409,
    /// A record, or a value of the world, is not at the revision that was expected.
    Changed "changed" 409,
    /// The game cannot replace the one that is running, or its folder has a mistake.
    BadGame "bad_game" 400,

    // Credits, accounts and land.
    InsufficientCredits "insufficient_credits" 402,
    /// Not a whole number from 1 to 2^53 - 1.
    BadAmount "bad_amount" 400,
    /// The payee's balance would pass 2^53 - 1.
    BalanceLimit "balance_limit" 409,
    /// A shop's reference came again with another player or amount.
    ReferenceReused "reference_reused" 409,
    RefundTooLarge "refund_too_large" 409,
    /// Only an account with a password may do this.
    GuestAccount "guest_account" 403,
    WrongPassword "wrong_password" 403,
    OwnsZones "owns_zones" 409,
    HoldsLeases "holds_leases" 409,
    InvertedBox "inverted_box" 400,
    Overlap "overlap" 409,
    TooManySubZones "too_many_sub_zones" 409,
    /// A lease is running there.
    Leased "leased" 409,
    /// The rent or the period is not what the tenant agreed to.
    OfferChanged "offer_changed" 409,

    // Assets and builds.
    /// The zone has no room for another asset, or for one of that size.
    QuotaExceeded "quota_exceeded" 409,
    /// The asset is a block's texture.
    AssetInUse "asset_in_use" 409,
    BadTexture "bad_texture" 400,
    RangeNotSatisfiable "range_not_satisfiable" 416,
    UnknownFormat "unknown_format" 400,
    FileEmpty "file_empty" 400,
    FileTruncated "file_truncated" 400,
    FileDamaged "file_damaged" 400,
    UnpacksTooLarge "unpacks_too_large" 413,
    NothingBuilt "nothing_built" 409,

    // Why a socket closes.
    UnsupportedVersion "unsupported_version" 400,
    BadMessage "bad_message" 400,
    HelloTimeout "hello_timeout" 408,
    /// Nothing has come from the client for too long.
    Silent "silent" 408,
    TooSlow "too_slow" 408,
    Replaced "replaced" 409,
    Kicked "kicked" 403,
    /// The player now belongs to a neighbour, whose standby connection takes over.
    Crossed "crossed" 410,
    /// The player or their hex has moved to another server: join again at once.
    Moved "moved" 410,
    Left "left" 410,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_text(&String::deserialize(deserializer)?))
    }
}

/// A named no: the body of every HTTP error, and of every refusal on the wire.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{message} ({code})")]
pub struct Refusal {
    /// Stable, for programs.
    #[serde(rename = "error")]
    #[schema(value_type = String, example = "zone_full")]
    pub code: Code,
    /// For people.
    pub message: String,
}

impl Refusal {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}
