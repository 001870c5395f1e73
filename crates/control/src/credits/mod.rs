//! Credits as players and operators handle them.

pub(crate) mod operator;
pub(crate) mod wallet;
