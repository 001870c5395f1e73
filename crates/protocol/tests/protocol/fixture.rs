//! Holds the files in `fixtures/` to what the code writes.

use serde_json::Value;

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Each section is written with an item to a line, so that a change shows as a small diff.
pub(crate) fn check(name: &str, sections: &[(&str, Vec<Value>)]) {
    let section = |(key, items): &(&str, Vec<Value>)| {
        let lines: Vec<_> = items.iter().map(|item| format!("    {item}")).collect();
        format!("  \"{key}\": [\n{}\n  ]", lines.join(",\n"))
    };
    let text = format!("{{\n{}\n}}\n", sections.iter().map(section).collect::<Vec<_>>().join(",\n"));
    let path = format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap();
    let changed = stored.lines().zip(text.lines()).find(|(stored, now)| stored != now);
    assert_eq!(changed, None, "{name} no longer matches the code");
    assert_eq!(stored.lines().count(), text.lines().count(), "{name} no longer matches the code");
}
