//! Other libraries' errors, in words for an operator.

use std::error::Error;

/// The innermost error's message. The outer ones say less, and may repeat a URL.
pub(crate) fn root_cause(error: &dyn Error) -> String {
    match error.source() {
        Some(source) => root_cause(source),
        None => error.to_string(),
    }
}
