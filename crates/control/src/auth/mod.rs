//! Proof of who is calling: passwords, tokens, OpenID Connect and kinds of key.

pub(crate) mod oidc;
pub(crate) mod passwords;
pub(crate) mod tokens;
