//! The tables that a backup carries, as every back end must be able to give and take them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) columns: &'static [&'static str],
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Cell {
    Null,
    Number(i64),
    Text(String),
    Bytes {
        #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
        base64: Vec<u8>,
    },
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Nodes, servers and their receipts are left out: none of them outlives a restore.
pub(crate) const TABLES: &[Table] = &[
    Table { name: "counters", columns: &["name", "value"] },
    Table { name: "secrets", columns: &["name", "value"] },
    Table { name: "signing_keys", columns: &["id", "seed", "signs_from", "expires_at"] },
    Table { name: "server_keys", columns: &["id", "digest", "name", "scope", "created_at", "revoked_at"] },
    Table { name: "identities", columns: &["player_id", "issuer", "subject"] },
    Table { name: "worlds", columns: &["id", "world", "deleted"] },
    Table {
        name: "players",
        columns: &[
            "id",
            "name",
            "name_key",
            "password_hash",
            "created_at",
            "muted",
            "banned",
            "server_id",
            "epoch",
            "zone_id",
            "resume_until",
            "ticket",
            "attempt",
            "session",
            "skeleton",
            "key_skeleton",
            "known_networks",
            "playing_login",
            "scope",
        ],
    },
    Table { name: "player_states", columns: &["player_id", "state"] },
    Table {
        name: "inventories",
        columns: &["player_id", "inventory", "scope", "last_world", "parked_state"],
    },
    Table { name: "items_issued", columns: &["item", "count", "game_id"] },
    Table { name: "refresh_tokens", columns: &["digest", "player_id", "expires_at"] },
    Table { name: "zones", columns: &["id", "block_count", "log_head"] },
    Table { name: "zone_blocks", columns: &["zone_id", "x", "y", "z", "version", "checksum", "edits"] },
    Table { name: "zone_log", columns: &["zone_id", "last_number", "epoch", "at", "entries"] },
    Table {
        name: "owned_zones",
        columns: &[
            "id",
            "owner_id",
            "name",
            "description",
            "search_key",
            "tier",
            "size",
            "block_limit",
            "coord_x",
            "coord_y",
            "visibility",
            "everyone_builds",
            "max_players",
            "hosting",
            "settings",
            "textures",
            "created_at",
            "archived_at",
            "terms_version",
            "visits",
            "game_id",
        ],
    },
    Table { name: "zone_members", columns: &["zone_id", "player_id", "roles", "invited", "muted", "ban"] },
    Table { name: "zone_roles", columns: &["zone_id", "id", "name", "permissions"] },
    Table { name: "zone_placers", columns: &["zone_id", "x", "y", "z", "players", "cells"] },
    Table { name: "zone_rollbacks", columns: &["zone_id", "id", "at", "player_id", "changed", "cells"] },
    Table { name: "friend_requests", columns: &["from_id", "to_id"] },
    Table { name: "outbox", columns: &["id", "recipient", "mail", "scope"] },
    Table { name: "action_keys", columns: &["scope", "key", "expires_at"] },
    Table { name: "request_keys", columns: &["scope", "key", "fingerprint", "reply", "expires_at"] },
    Table { name: "credit_accounts", columns: &["id", "balance"] },
    Table {
        name: "credit_transactions",
        columns: &["id", "at", "kind", "subject", "reference", "top_up_id", "lease_id", "period"],
    },
    Table { name: "credit_entries", columns: &["transaction_id", "line", "account_id", "amount", "balance"] },
    Table { name: "sub_zones", columns: &["id", "zone_id", "name", "cells", "rent", "period"] },
    Table {
        name: "leases",
        columns: &[
            "id",
            "sub_zone_id",
            "zone_id",
            "tenant_id",
            "rent",
            "period",
            "signed_at",
            "tenant_renews",
            "owner_renews",
            "builders",
            "last_billed",
            "last_paid",
            "unpaid",
            "notice_at",
            "runs_since_notice",
            "last_run",
            "ended_at",
            "due_at",
            "ends_at",
        ],
    },
    Table { name: "rent_runs", columns: &["slot", "started_at", "finished_at", "tally"] },
    Table { name: "rent_failures", columns: &["slot", "lease_id", "cause", "attempts", "settled"] },
    Table { name: "notices", columns: &["id", "player_id", "lease_id", "kind", "at", "notice"] },
    Table { name: "lease_fixtures", columns: &["lease_id", "x", "y", "z", "blocks"] },
    Table { name: "lease_builders", columns: &["lease_id", "player_id"] },
    Table { name: "archives", columns: &["id", "player_id", "at", "archive"] },
    Table { name: "archive_blocks", columns: &["archive_id", "x", "y", "z", "blocks"] },
    Table { name: "zone_assets", columns: &["zone_id", "id", "name", "bytes", "image", "created_at"] },
    Table { name: "asset_claims", columns: &["asset_id", "token", "expires_at"] },
    Table { name: "game_records", columns: &["scope", "sort", "name", "number", "record"] },
    Table { name: "things", columns: &["id", "zone_id", "thing"] },
    Table { name: "chat_lines", columns: &["id", "number", "world_id", "speaker_id", "at", "line"] },
    Table { name: "chat_groups", columns: &["id", "name", "owner_id"] },
    Table { name: "chat_group_members", columns: &["group_id", "player_id", "invited_by", "seniority"] },
    Table { name: "player_blocks", columns: &["player_id", "blocked_id"] },
    Table { name: "scores", columns: &["player_id", "world_id", "board", "score", "sort_key"] },
    Table { name: "score_ranges", columns: &["world_id", "board", "score", "player_id", "players"] },
    Table {
        name: "webhooks",
        columns: &[
            "id",
            "url",
            "secret",
            "topics",
            "format",
            "created_at",
            "dropped",
            "last_success_at",
            "last_error",
            "next_attempt_at",
            "sender",
            "lease_until",
        ],
    },
    Table {
        name: "webhook_deliveries",
        columns: &[
            "webhook_id",
            "number",
            "topic",
            "at",
            "player_id",
            "status",
            "attempts",
            "last_error",
            "body",
        ],
    },
    Table { name: "admin_log", columns: &["id", "at", "action", "target", "detail", "address"] },
];
