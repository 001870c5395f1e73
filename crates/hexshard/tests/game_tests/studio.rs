//! A folder with one game in it, and the command that tests it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub(crate) const PRELUDE: &str = "local test = require(\"@hexshard-test\")\n";

pub(crate) struct Studio(TempDir);

/// What a run has printed, to either stream.
pub(crate) struct Printed(pub(crate) String);

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

impl Studio {
    pub(crate) fn with_new_game() -> Self {
        let studio = Self(TempDir::new().unwrap());
        studio.exits(0, "new game");
        studio
    }

    /// `folder` is within the repository.
    pub(crate) fn with_copy_of(folder: &str) -> Self {
        let studio = Self(TempDir::new().unwrap());
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder), &studio.path(""));
        studio
    }

    /// A new game with this script, and with these lines, from the second, as its only test file.
    pub(crate) fn with(script: &str, tests: &str) -> Self {
        let studio = Self::with_new_game();
        studio.write("scripts/main.luau", format!("local hexshard = require(\"@hexshard\")\n{script}"));
        studio.write("tests/coin.luau", format!("{PRELUDE}{tests}"));
        studio
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("game").join(file)
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub(crate) fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    pub(crate) fn exits(&self, code: i32, line: &str) -> Printed {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hexshard"));
        let output = command.env_clear().current_dir(&self.0).args(line.split_whitespace()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "hexshard {line}:\n{printed}");
        Printed(printed)
    }
}

impl Printed {
    /// Expects each of them, in this order.
    #[track_caller]
    pub(crate) fn has(&self, parts: &[&str]) {
        let mut rest = self.0.as_str();
        for part in parts {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing from:\n{}", self.0)).1;
        }
    }

    /// Without the line that has the time that it took.
    pub(crate) fn timeless(&self) -> Vec<&str> {
        self.0.lines().filter(|line| !line.contains(" failed, in ")).collect()
    }
}
