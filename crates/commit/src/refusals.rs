//! The refusals that commits share with the rest of control.

use std::fmt::Display;

use hexshard_protocol::{Code, Refusal, ServerId};

pub(crate) type Checked<T = ()> = Result<T, Refusal>;

pub fn refuse<T>(code: Code, message: impl Into<String>) -> Checked<T> {
    Err(Refusal::new(code, message))
}

pub fn require(holds: bool, otherwise: impl Display) -> Checked {
    if holds { Ok(()) } else { refuse(Code::BadRequest, otherwise.to_string()) }
}

pub fn not_found(noun: &str, id: impl Display) -> Refusal {
    Refusal::new(Code::NotFound, format!("there is no {noun} {id}"))
}

pub fn server_gone(server: ServerId) -> Refusal {
    Refusal::new(Code::ServerGone, format!("server {server} is offline or replaced, and must stop"))
}

pub fn banned(name: &str) -> Refusal {
    Refusal::new(Code::Banned, format!("{name} is banned"))
}
