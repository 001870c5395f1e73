//! The files of a game's `tests` folder, compiled.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use hexshard_rules::testing::suggest;
use mlua::chunk::Compiler;

use crate::failure::Failure;

const FOLDER: &str = "tests";
const MAX_ENTRIES: usize = 4000;
const MAX_DEPTH: usize = 8;
const MAX_FILE_BYTES: u64 = 2 << 20;

/// Bytecode by paths such as `tests/shop.luau`.
#[derive(Default)]
pub(crate) struct TestFiles(BTreeMap<String, Vec<u8>>);

pub(crate) fn compile(file: &str, source: &str) -> Result<Vec<u8>, Failure> {
    Compiler::new().compile(source.trim_start_matches('\u{feff}')).map_err(|error| {
        let text =
            if let mlua::Error::SyntaxError { message, .. } = error { message } else { error.to_string() };
        match text.split_once(": ").and_then(|(line, message)| Some((line.parse().ok()?, message))) {
            Some((line, message)) => Failure::at(file, line, message),
            None => Failure::at(file, 0, text),
        }
    })
}

impl TestFiles {
    /// Passes over names that begin with a dot, and files that are not Luau.
    pub(crate) fn read(game: &Path) -> Result<Self, Vec<Failure>> {
        let (mut files, mut mistakes, mut entries) = (Self::default(), Vec::new(), 0);
        let mut unseen = Vec::from_iter(game.join(FOLDER).is_dir().then(|| FOLDER.to_owned()));
        while let Some(path) = unseen.pop() {
            entries += 1;
            if entries > MAX_ENTRIES {
                return Err(vec![Failure::at(FOLDER, 0, format!("may have {MAX_ENTRIES} files"))]);
            }
            let unreadable = |error| Failure::at(&path, 0, format!("cannot be read: {error}"));
            if game.join(&path).is_dir() {
                match list(game, &path) {
                    Ok(inner) => unseen.extend(inner),
                    Err(error) => mistakes.push(unreadable(error)),
                }
            } else if path.ends_with(".luau") {
                match read_source(&game.join(&path)).map_err(unreadable).and_then(|it| compile(&path, &it)) {
                    Ok(bytecode) => files.0.extend([(path, bytecode)]),
                    Err(mistake) => mistakes.push(mistake),
                }
            } else if path.to_lowercase().trim_end_matches('u').ends_with(".lua") {
                mistakes.push(Failure::at(&path, 0, "would never run: a test's name ends in .luau"));
            }
        }
        mistakes.sort_by_key(ToString::to_string);
        if mistakes.is_empty() { Ok(files) } else { Err(mistakes) }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn bytecode(&self, path: &str) -> Option<&[u8]> {
        self.0.get(path).map(Vec::as_slice)
    }

    /// The file that `require(path)` names from inside the file `from`.
    pub(crate) fn resolve(&self, from: &str, path: &str) -> Result<String, String> {
        if !path.starts_with("./") && !path.starts_with("../") {
            return Err(format!(
                "a test's `require` takes \"@hexshard-test\" or another file of tests/, as in \"./helpers\", not \"{path:.64}\""
            ));
        }
        let mut parts = Vec::from_iter(from.split('/'));
        parts.pop();
        for part in path.trim_end_matches(".luau").split('/').filter(|part| *part != ".") {
            if part != ".." || parts.pop().is_none() {
                parts.push(part);
            }
        }
        let wanted = format!("{}.luau", parts.join("/"));
        match wanted {
            _ if self.0.contains_key(&wanted) => Ok(wanted),
            _ if wanted.starts_with("scripts/") => {
                Err("a test cannot require the game's scripts: they run in its zones".into())
            }
            _ => Err(format!("there is no {wanted:.200}: {}", suggest(&wanted, self.paths()))),
        }
    }
}

fn list(game: &Path, folder: &str) -> io::Result<Vec<String>> {
    if folder.split('/').count() > MAX_DEPTH {
        return Err(io::Error::other(format!("folders may be {MAX_DEPTH} deep")));
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(game.join(folder))?.take(MAX_ENTRIES + 1) {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            paths.push(format!("{folder}/{}", name.display()));
        }
    }
    Ok(paths)
}

fn read_source(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("a test file may have {} MiB", MAX_FILE_BYTES >> 20)));
    }
    fs::read_to_string(path)
}
