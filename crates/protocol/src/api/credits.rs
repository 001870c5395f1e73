//! Credits, and the ledger that they move through.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Pagination;
use crate::{Code, PlayerId, Refusal, TransactionId};

/// A whole number of credits.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub struct Credits(pub u64);

impl Credits {
    /// The most that a player holds or a payment moves. JavaScript counts exactly up to here.
    pub const MAX: Self = Self((1 << 53) - 1);
}

impl fmt::Display for Credits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Credits in a request: a whole number from 1 to 2^53 - 1. Anything else is refused with `bad_amount`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(value_type = u64)]
pub struct Amount(serde_json::Number);

impl Amount {
    pub fn checked(&self) -> Result<Credits, Refusal> {
        let credits = self.0.as_u64().map(Credits).filter(|it| (Credits(1)..=Credits::MAX).contains(it));
        credits.ok_or_else(|| {
            let rule = format!("an amount is a whole number from 1 to {}, not {}", Credits::MAX, self.0);
            Refusal::new(Code::BadAmount, rule)
        })
    }
}

impl From<u64> for Amount {
    fn from(credits: u64) -> Self {
        Self(credits.into())
    }
}

/// Written as a player's id, or as `mint`, `shop`, `platform` or `game`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Account {
    /// Grants and starting credits come from here, so it stands below zero.
    Mint,
    /// Top-ups come from here, and refunds go back.
    Shop,
    /// Takes purchases, its share of rent, and what a deleted account leaves.
    Platform,
    /// Takes what a game's rules charge and makes their payments. A setting says how far below zero it may go.
    Game,
    #[serde(untagged)]
    Player(PlayerId),
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mint => f.write_str("mint"),
            Self::Shop => f.write_str("shop"),
            Self::Platform => f.write_str("platform"),
            Self::Game => f.write_str("game"),
            Self::Player(player) => player.fmt(f),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransactionKind {
    StartingCredits,
    Grant,
    TopUp,
    Refund,
    Transfer,
    /// Of a zone.
    Purchase,
    Rent,
    /// A server's charge for something in its game.
    Charge,
    /// From a player to the game's account, by petition.
    GameCharge,
    /// From the game's account to a player, by petition.
    GamePayment,
    /// What a deleted account still held.
    Forfeit,
    /// From a buyer to a seller, for something in a game.
    Sale,
    /// From a later version. It is never sent.
    #[serde(other, skip_serializing)]
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CreditTransfer {
    pub to: PlayerId,
    pub amount: Amount,
}

/// A transaction as one player sees it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StatementLine {
    pub id: TransactionId,
    pub at: DateTime<Utc>,
    pub kind: TransactionKind,
    /// Below zero for what the player paid.
    pub amount: i64,
    /// The player's, afterwards.
    pub balance: Credits,
    /// Who paid or was paid: a player's id, `mint`, `shop`, `platform` or `game`.
    #[schema(value_type = String)]
    pub counterparty: Account,
    /// The id of the zone or sub-zone that was paid for, or a game's own word.
    pub subject: Option<String>,
    /// The shop's, for a top-up or a refund.
    pub reference: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Statement {
    pub credits: Credits,
    /// Newest first.
    pub lines: Vec<StatementLine>,
    pub pagination: Pagination,
}
