//! Control's own calls to other services: their TLS, their errors, and how often they are repeated.

pub(crate) mod causes;
pub(crate) mod http;
pub(crate) mod refetch;
pub(crate) mod tls;
