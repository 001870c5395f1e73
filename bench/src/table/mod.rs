//! Writes measured figures into the performance page, beside their targets, and draws its chart.

mod chart;
mod targets;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::Context;

use self::targets::{Bound, TARGETS, Target};
use crate::figures::Figures;

const HEAD: &str = "| Benchmark | Figure | Measured | Target | |\n|---|---|---|---|---|\n";

/// By the name of each benchmark.
pub(crate) type Results = BTreeMap<&'static str, Figures>;

/// Three figures that count, and commas between thousands.
fn shown(figure: f64) -> String {
    if figure.abs() >= 1000.0 {
        let whole = figure.round() as i64;
        return format!("{},{:03}", whole / 1000, whole % 1000);
    }
    let decimals = if figure == 0.0 { 0.0 } else { (2.0 - figure.abs().log10().floor()).clamp(0.0, 4.0) };
    let text = format!("{figure:.*}", decimals as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

impl Target {
    fn row(&self, results: &Results) -> Option<String> {
        let (benchmark, name) = self.figure;
        let figures = results.get(benchmark)?;
        let figure = figures.get(name)?;
        let sides = self.sides.and_then(|[ours, theirs]| figures.get(ours).zip(figures.get(theirs)));
        let sides = sides
            .map(|(ours, theirs)| format!(" ({} to {})", shown(ours), shown(theirs)))
            .unwrap_or_default();
        let (target, is_met) = match self.bound {
            Bound::AtMost(most) => (format!("at most {}", shown(most)), figure <= most),
            Bound::AtLeast(least) => (format!("at least {}", shown(least)), figure >= least),
            Bound::Shown => (String::new(), true),
        };
        let verdict = if is_met { "" } else { "**missed** " };
        Some(format!("| `{benchmark}` | {} | {}{sides} | {target} | {verdict}|", self.label, shown(figure)))
    }
}

/// Replaces the page's table and its chart.
pub(crate) fn write(results: &Results, docs: &Path) -> anyhow::Result<()> {
    let mut table = HEAD.to_owned();
    for target in TARGETS {
        writeln!(
            table,
            "{}",
            target.row(results).with_context(|| format!("{:?} was not measured", target.figure))?
        )?;
    }
    let path = docs.join("performance.md");
    let page = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let (before, after) = page.split_once(HEAD).context("the page has no table to replace")?;
    let after = after.split_once("\n\n").map_or("", |(_, rest)| rest);
    std::fs::write(&path, format!("{before}{table}\n{after}"))?;
    std::fs::write(docs.join("performance.svg"), chart::draw(results)?)?;
    eprint!("{table}");
    Ok(())
}
