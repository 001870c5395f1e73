//! `new` and `check`: making a game folder, and finding what is wrong with one.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use hexshard_protocol::api::GameBundle;

use crate::process::count;

/// Tells editors what `require("@hexshard-test")` gives.
const TESTS_LUAURC: &str = r#"{
  "aliases": { "hexshard-test": "../types/hexshard-test" }
}
"#;

pub(crate) fn new(folder: &Path) -> anyhow::Result<()> {
    let shown = folder.display().to_string();
    let cannot = || format!("cannot make a game in {shown}");
    fs::create_dir_all(folder).with_context(cannot)?;
    let is_empty = fs::read_dir(folder).with_context(cannot)?.next().is_none();
    ensure!(is_empty, "{shown} is not empty: name a new folder, or an empty one");
    let whole = folder.canonicalize().with_context(cannot)?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    write_starter(folder, &name).with_context(cannot)?;

    let (game, data) = (quoted(&shown), quoted(&format!("{name}-data")));
    Ok(writeln!(
        io::stdout(),
        "Made a game in {shown}: its settings are in game.toml and its rules in scripts/main.luau.\n\
         Play it, and see each change as you save it. Each game needs a --data folder of its own:\n  \
         hexshard serve --game {game} --data {data}\n\
         Look for mistakes, and run the tests in tests/, without a server:\n  hexshard check {game}\n  hexshard test {game}"
    )?)
}

/// As a shell needs it.
pub(super) fn quoted(path: &str) -> String {
    let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "-_./\\:".contains(letter));
    if is_plain { path.into() } else { format!("\"{path}\"") }
}

fn write_starter(folder: &Path, name: &str) -> io::Result<()> {
    let for_tests =
        [("types/hexshard-test.luau", hexshard_tester::API_SOURCE), ("tests/.luaurc", TESTS_LUAURC)];
    let for_tests = for_tests.map(|(path, text)| (path, text.into()));
    for (path, contents) in hexshard_rules::starter_files(name).into_iter().chain(for_tests) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, contents)?;
    }
    Ok(())
}

/// Prints any mistakes, one to a line.
pub(super) fn read(folder: &Path) -> anyhow::Result<GameBundle> {
    hexshard_rules::read_folder(folder).or_else(|mistakes| {
        writeln!(io::stderr(), "{mistakes}")?;
        bail!("the game in {} has {}", folder.display(), count(mistakes.iter().count() as u64, "mistake"))
    })
}

pub(crate) fn check(folder: &Path) -> anyhow::Result<()> {
    let game = read(folder)?;
    let art = &game.manifest.presentation.files;
    let gltf =
        game.manifest.presentation.models.keys().filter(|key| art.contains_key(&format!("models/{key}")));
    let parts = [
        (game.scripts.len(), "script"),
        (game.manifest.kinds.len(), "kind"),
        (game.models.len() + gltf.count(), "model"),
    ];
    let mut parts = parts.map(|(number, noun)| count(number as u64, noun)).join(", ");
    if !art.is_empty() {
        let bytes = indicatif::HumanBytes(art.values().map(|file| file.bytes).sum());
        parts += &format!(", {} of {bytes}", count(art.len() as u64, "art file"));
    }
    Ok(writeln!(io::stdout(), "{} has no mistakes: {parts}", game.manifest.name)?)
}
