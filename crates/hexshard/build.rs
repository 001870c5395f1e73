//! Builds the game and the console with npm and embeds them, in release builds only. Other builds serve
//! `web/dist` from disk, so that editing a page rebuilds no Rust.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OLDEST_NODE: (u32, u32) = (20, 19);
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const SOURCES: &[&str] = &[
    "package.json",
    "package-lock.json",
    "tsconfig.base.json",
    "docs/openapi.json",
    "sdks/typescript",
    "web",
];
const NOT_SOURCES: &[&str] = &["dist", "node_modules", "test", "test-results", "tests"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(error) = write_source() {
        println!("cargo::error=the pages could not be built: {error}");
        std::process::exit(1);
    }
}

/// Writes an expression of the type `pages::Source`.
fn write_source() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package.ancestors().nth(2).ok_or("the package is not in its workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let dist = root.join("web").join("dist");
    let source = if env::var("PROFILE")? != "release" {
        format!("Source {{ folder: Some({dist:?}), gzipped: &[] }}")
    } else if has_node() {
        build_pages(root)?;
        format!("Source {{ folder: None, gzipped: &[{}] }}", embed(&dist, &out)?)
    } else {
        let (major, minor) = OLDEST_NODE;
        println!("cargo::warning=no game or console: install Node.js {major}.{minor} or later with npm");
        watch_for_node();
        "Source { folder: None, gzipped: &[] }".into()
    };
    Ok(fs::write(out.join("pages.rs"), source)?)
}

fn has_node() -> bool {
    let version = |program| {
        let output = Command::new(program).arg("--version").output().ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        let mut numbers = text.trim_start_matches('v').split('.').map(|number| number.parse::<u32>().ok());
        Some((numbers.next()??, numbers.next()??))
    };
    version("node") >= Some(OLDEST_NODE) && version(NPM).is_some()
}

/// Installing Node changes either the search path or a folder on it.
fn watch_for_node() {
    println!("cargo::rerun-if-env-changed=PATH");
    for folder in ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].map(Path::new) {
        if folder.is_dir() {
            watch(folder);
        }
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn build_pages(root: &Path) -> Result<()> {
    let started = SystemTime::now();
    if !is_installed(root) {
        npm(root, &["ci", "--include=dev"])?;
    }
    npm(root, &["run", "build"])?;
    SOURCES.iter().try_for_each(|source| watch_sources(&root.join(source), started))
}

/// Leaves out the files that npm has just generated, which would make every build stale.
fn watch_sources(path: &Path, started: SystemTime) -> Result<()> {
    if path.is_file() && path.metadata()?.modified()? < started {
        watch(path);
    } else if path.is_dir() && !NOT_SOURCES.iter().any(|name| path.ends_with(name)) {
        for entry in fs::read_dir(path)? {
            watch_sources(&entry?.path(), started)?;
        }
    }
    Ok(())
}

/// Whether `node_modules` holds the versions that the lock file names.
fn is_installed(root: &Path) -> bool {
    let packages = |file| {
        let mut lock: Value = serde_json::from_slice(&fs::read(root.join(file)).ok()?).ok()?;
        Some(lock.get_mut("packages")?.take())
    };
    let (Some(Value::Object(wanted)), Some(installed)) =
        (packages("package-lock.json"), packages("node_modules/.package-lock.json"))
    else {
        return false;
    };
    wanted.iter().filter(|(path, _)| path.contains("node_modules")).all(|(path, package)| {
        match installed.get(path) {
            Some(found) => found["version"] == package["version"],
            None => package["optional"] == true,
        }
    })
}

fn npm(root: &Path, arguments: &[&str]) -> Result<()> {
    // Cargo reads standard output as instructions, and shows standard error if the build fails.
    let status = Command::new(NPM).args(arguments).current_dir(root).stdout(std::io::stderr()).status()?;
    if !status.success() {
        return Err(format!("`npm {}` failed in {}", arguments.join(" "), root.display()).into());
    }
    Ok(())
}

/// Compresses every file under `dist` into `out`, and returns the rows of a table of them.
fn embed(dist: &Path, out: &Path) -> Result<String> {
    if !dist.join("index.html").is_file() {
        return Err(format!("npm left no index.html in {}", dist.display()).into());
    }
    let mut rows = Vec::new();
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(dist.join(&folder))? {
            let entry = entry?;
            let name = format!("{folder}{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                folders.push(name + "/");
                continue;
            }
            let packed = out.join(format!("{}.gz", name.replace('/', "_")));
            let mut encoder = GzEncoder::new(fs::File::create(&packed)?, Compression::best());
            encoder.write_all(&fs::read(entry.path())?)?;
            encoder.finish()?;
            rows.push(format!("({name:?}, include_bytes!({packed:?})),\n"));
        }
    }
    rows.sort();
    Ok(rows.concat())
}
