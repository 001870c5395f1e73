//! The model refuses with a code alone, as that is all that its callers go by.

use hexshard_protocol::{Code, Refusal};

pub(super) fn refuse<T>(code: Code) -> Result<T, Refusal> {
    Err(Refusal::new(code, code.as_str().replace('_', " ")))
}
