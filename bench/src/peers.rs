//! The baselines that Hexshard is measured against.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::output::print;

/// The script that runs them.
pub(crate) struct Peers(pub(crate) PathBuf);

impl Peers {
    /// Gives the JSON lines that the baseline printed.
    pub(crate) fn run(&self, arguments: &[&str]) -> anyhow::Result<Vec<Value>> {
        let run = Command::new(&self.0).args(arguments).stderr(Stdio::inherit()).output();
        let run = run.with_context(|| format!("cannot run {}", self.0.display()))?;
        ensure!(run.status.success(), "the {} baseline failed", arguments[0]);
        let output = String::from_utf8(run.stdout)?;
        let lines: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        lines.iter().try_for_each(|line| print(arguments[0], line))?;
        Ok(lines)
    }
}

pub(crate) fn figure(line: &Value, name: &str) -> anyhow::Result<f64> {
    line[name].as_f64().with_context(|| format!("the figure {name} is missing from {line}"))
}
