//! Login tokens and visit tokens. They differ in key and in algorithm, so neither can pass for the other.

mod login;
mod ring;
mod visit;

pub(crate) use login::{CallingLogin, Claims as LoginClaims, LoginId, LoginTokens};
pub(crate) use ring::{Header, KeyRing};
pub(crate) use visit::{Jwks, SignedVisit, VisitTokens, ticket};
