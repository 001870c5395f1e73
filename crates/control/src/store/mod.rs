//! The three stores. Services see only their interfaces, so a back end holds no rule of the game.

pub(crate) mod assets;
pub(crate) mod durable;
pub(crate) mod live;

use hexshard_protocol::{Code, Refusal};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("{0}")]
    Backend(Box<dyn std::error::Error + Send + Sync>),
    #[error("another write got in the way: try again")]
    Conflict,
    #[error("stored data is damaged: {0}")]
    Damaged(String),
    #[error("its layout is version {found}, and this Hexshard reads version {known}")]
    Layout { found: i64, known: i64 },
}

pub(crate) type Stored<T> = Result<T, StoreError>;

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// The cause goes to the log, and the caller learns only whether to try again.
impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        if matches!(error, StoreError::Conflict) {
            return Self::new(Code::Conflict, error.to_string());
        }
        tracing::error!(%error, "a store failed");
        match error {
            StoreError::Backend(_) => Self::new(Code::Unavailable, "the store is not answering: try again"),
            _ => {
                Self::new(Code::Internal, "stored data is damaged: the operator should run `hexshard audit`")
            }
        }
    }
}
