//! What a request brings besides its body: a page, an idempotency key, a rate limit, an operator to log.

pub(crate) mod operator;
pub(crate) mod paging;
pub(crate) mod rates;
pub(crate) mod retry;
