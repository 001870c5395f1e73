//! Secrets from the operating system's generator.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

pub(crate) fn bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// In hexadecimal for keys, which must never look like a command-line flag.
pub(crate) fn key() -> String {
    hex(&bytes())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes())
}
