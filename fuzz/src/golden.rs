//! The repository's golden files, as seeds.

use std::path::{Path, PathBuf};

use serde_json::Value;

pub(crate) fn path(from_root: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(from_root)
}

/// One hexadecimal field of each item of the list at a JSON pointer.
pub(crate) fn bytes(fixture: &str, list: &str, field: &str) -> Vec<Vec<u8>> {
    let file = std::fs::read(path("fixtures").join(fixture)).unwrap();
    let fixture: Value = serde_json::from_slice(&file).unwrap();
    let decode = |hex: &str| {
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
    };
    let items = fixture.pointer(list).and_then(Value::as_array).unwrap();
    items.iter().map(|item| decode(item[field].as_str().unwrap())).collect()
}
