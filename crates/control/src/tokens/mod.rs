//! Login tokens and visit tokens. They differ in key and in algorithm, so neither can pass for the other.

mod login;
mod visit;

pub(crate) use login::LoginTokens;
pub(crate) use visit::{Jwks, VisitTokens, ticket};
