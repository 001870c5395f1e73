//! The result of a service, and the refusals that many of them share.

use std::fmt::Display;

use hexshard_protocol::{Code, Refusal, ServerId};

pub(crate) type ServiceResult<T> = Result<T, Refusal>;

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> ServiceResult<T> {
    Err(Refusal::new(code, message))
}

pub(crate) fn require(holds: bool, otherwise: impl Display) -> ServiceResult<()> {
    if holds { Ok(()) } else { refuse(Code::BadRequest, otherwise.to_string()) }
}

pub(crate) fn not_found(noun: &str, id: impl Display) -> Refusal {
    Refusal::new(Code::NotFound, format!("there is no {noun} {id}"))
}

pub(crate) fn server_gone(server: ServerId) -> Refusal {
    Refusal::new(Code::ServerGone, format!("server {server} is offline or replaced, and must stop"))
}

pub(crate) fn banned(name: &str) -> Refusal {
    Refusal::new(Code::Banned, format!("{name} is banned"))
}

/// For a fault of control's own. The cause goes to the log only.
pub(crate) fn internal(cause: impl Display) -> Refusal {
    tracing::error!(%cause, "a request failed");
    Refusal::new(Code::Internal, "control failed to answer: its log has the cause")
}
