//! What the processes of one test share: a binary, settings and a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::Deserialize;
use tempfile::TempDir;

use crate::process::Process;
use crate::services::Stores;

pub const ADMIN_KEY: &str = "the-admin-key-of-a-throwaway-cluster";
pub const SERVER_KEY: &str = "the-server-key-of-a-throwaway-cluster";
const OPEN_STORES: [&str; 5] = ["serve", "api", "audit", "backup", "restore"];
const LOG_LINES_SHOWN: usize = 40;

pub struct Setup {
    binary: PathBuf,
    /// The words of a command that runs the binary, if any.
    launcher: Vec<String>,
    folder: TempDir,
    environment: BTreeMap<String, String>,
    started: AtomicU32,
    /// By the name of the data folder that they go with. Nothing if the stores are in those folders.
    shared: Option<Mutex<BTreeMap<String, Stores>>>,
}

/// What `audit --json` prints.
#[derive(Debug, Deserialize)]
pub struct Audit {
    pub breaches: Vec<String>,
    pub items: BTreeMap<String, ItemTotals>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct ItemTotals {
    pub total: i64,
    pub issued: i64,
}

fn variable(setting: &str) -> String {
    format!("HEXSHARD_{}", setting.to_uppercase())
}

impl Setup {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let setup = Self {
            binary: std::path::absolute(binary.into()).unwrap(),
            launcher: Vec::new(),
            folder: TempDir::with_prefix("hexshard-").unwrap(),
            environment: BTreeMap::new(),
            started: AtomicU32::new(0),
            shared: Stores::are_default().then(Mutex::default),
        };
        setup.with("admin_key", ADMIN_KEY).with("server_key", SERVER_KEY).with("rate_limits", "off")
    }

    /// Starts each process through a command that becomes it, such as `nsenter` or `prlimit`.
    pub fn through(mut self, launcher: Vec<String>) -> Self {
        self.launcher = launcher;
        self
    }

    pub fn binary(&self) -> &Path {
        &self.binary
    }

    /// For a story about SQLite, or one that names its own stores, whatever `TEST_STORES` says.
    pub fn embedded(mut self) -> Self {
        self.shared = None;
        self
    }

    /// Each data folder's name then stands for a database, a Redis and a prefix in a bucket.
    pub fn shared(mut self) -> Self {
        self.shared = Some(Mutex::default());
        self
    }

    /// Nothing if they are embedded, or a setting names the database.
    pub fn stores<T>(&self, data: &str, visit: impl FnOnce(&mut Stores) -> T) -> Option<T> {
        let shared =
            self.shared.as_ref().filter(|_| !self.environment.contains_key(&variable("database")))?;
        Some(visit(shared.lock().unwrap().entry(data.into()).or_insert_with(Stores::fresh)))
    }

    /// Gives every process a setting, by its name in `hexshard.toml`.
    pub fn with(mut self, setting: &str, value: impl ToString) -> Self {
        self.environment.insert(variable(setting), value.to_string());
        self
    }

    pub fn with_time(self, setting: &str, time: Duration) -> Self {
        self.with(setting, format!("{}ms", time.as_millis()))
    }

    /// How long a node may be silent before its hexes go to others.
    pub fn with_lease(self, lease: Duration) -> Self {
        self.with_time("node_offline", lease).with_time("node_heartbeat", lease / 8)
    }

    /// Plays a copy of the default game from the folder `game`, where it can be edited.
    pub fn with_frontier_copy(self) -> Self {
        let original = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../games/frontier");
        for folder in ["", "scripts", "models"] {
            let copy = self.path("game").join(folder);
            fs::create_dir_all(&copy).unwrap();
            for file in
                fs::read_dir(original.join(folder)).unwrap().flatten().filter(|it| it.path().is_file())
            {
                fs::copy(file.path(), copy.join(file.file_name())).unwrap();
            }
        }
        self.with("game", "game")
    }

    pub fn with_log_level(self, level: &str) -> Self {
        self.with_variable("RUST_LOG", level)
    }

    pub fn with_variable(mut self, name: &str, value: impl ToString) -> Self {
        self.environment.insert(name.into(), value.to_string());
        self
    }

    /// A path in the folder where all processes run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        let mut words = self.launcher.iter().map(Path::new).chain([self.binary()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(arguments).current_dir(&self.folder).env_clear();
        if OPEN_STORES.contains(&arguments[0]) {
            let data = arguments.iter().skip_while(|&&it| it != "--data").nth(1).unwrap_or(&"hexshard-data");
            let settings = self.stores(data, |stores| stores.settings()).unwrap_or_default();
            command.envs(settings.into_iter().map(|(setting, value)| (variable(setting), value)));
        }
        command.envs(&self.environment);
        let number = self.started.fetch_add(1, Ordering::Relaxed);
        Process::spawn(command, &self.path(&format!("{number:03}-{}", arguments[0])))
    }

    /// Audits a data folder, and checks that the exit code tells the same as the report.
    pub async fn audit(&self, data: &str) -> Audit {
        let mut process = self.spawn(&["audit", "--json", "--data", data]);
        let code = process.exit_code().await;
        let audit: Audit = serde_json::from_str(&process.stdout()).unwrap();
        assert_eq!(code, Some(i32::from(!audit.breaches.is_empty())), "{audit:?}");
        audit
    }

    /// Panics at any breach, and at any item that has been made or lost.
    pub async fn clean_audit(&self, data: &str) -> Audit {
        let audit = self.audit(data).await;
        assert_eq!(audit.breaches, [""; 0]);
        assert!(audit.items.values().all(|item| item.total == item.issued), "{audit:?}");
        audit
    }

    /// Everything that any process has printed, dead ones included, by file name.
    pub fn output(&self) -> BTreeMap<String, String> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|file| file.file_name());
        names
            .filter_map(|name| name.into_string().ok())
            .filter(|name| name.ends_with(".log") || name.ends_with(".out"))
            .filter_map(|name| fs::read_to_string(self.path(&name)).ok().map(|text| (name, text)))
            .collect()
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        let output = self.output();
        let crashed = output.iter().find(|(_, text)| text.contains("panicked"));
        if !std::thread::panicking() && crashed.is_none() {
            return;
        }
        for (name, text) in output.iter().filter(|(_, text)| !text.is_empty()) {
            let lines: Vec<_> = text.lines().collect();
            eprintln!("--- {name}\n{}", lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n"));
        }
        self.folder.disable_cleanup(true);
        eprintln!("--- the whole logs and the data are in {}", self.folder.path().display());
        if let (Some((name, _)), false) = (crashed, std::thread::panicking()) {
            panic!("{name} tells of a panic");
        }
    }
}
