//! The games that the program carries within it.

use hexshard_protocol::api::GameBundle;

use super::bundle::assemble;
use super::files::SETTINGS;
use crate::script::API_SOURCE;

const FRONTIER: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/frontier.rs"));
const STARTER: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/starter.rs"));

const CLIENT_TYPES: &str = include_str!("../../client/client.d.ts");

/// Tells editors what `require("@hexshard")` gives.
const LUAURC: &str = r#"{
  "languageMode": "strict",
  "aliases": { "hexshard": "./types/hexshard" }
}
"#;

/// The default game.
pub fn frontier() -> GameBundle {
    assemble(FRONTIER.iter().copied())
        .unwrap_or_else(|mistakes| panic!("games/frontier is broken:\n{mistakes}"))
}

/// The files of a new game, by their paths. Its name is cut to what `game.toml` allows.
pub fn starter_files(name: &str) -> Vec<(&'static str, Vec<u8>)> {
    let name = String::from_iter(name.chars().filter(|letter| !letter.is_control()).take(64));
    let named = |&(path, contents): &(&'static str, &[u8])| {
        if path != SETTINGS || name.is_empty() {
            return (path, contents.to_vec());
        }
        let line = format!("name = {}", toml::Value::from(name.as_str()));
        (path, String::from_utf8_lossy(contents).replacen("name = \"Starter\"", &line, 1).into_bytes())
    };
    let for_editors =
        [("types/hexshard.luau", API_SOURCE), ("types/client.d.ts", CLIENT_TYPES), (".luaurc", LUAURC)];
    STARTER
        .iter()
        .map(named)
        .chain(for_editors.map(|(path, text)| (path, text.as_bytes().to_vec())))
        .collect()
}
