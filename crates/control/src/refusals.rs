//! The result of a service, and the refusals that many of them share.

use std::fmt::Display;

pub(crate) use hexshard_commit::refusals::{banned, not_found, refuse, require, server_gone};
use hexshard_protocol::{Code, Refusal};

pub(crate) type ServiceResult<T> = Result<T, Refusal>;

/// For a fault of control's own. The cause goes to the log only.
pub(crate) fn internal(cause: impl Display) -> Refusal {
    tracing::error!(%cause, "a request failed");
    Refusal::new(Code::Internal, "control failed to answer: its log has the cause")
}
