//! One JSON line for each result.

use std::io::Write;

use serde::Serialize;

#[derive(Serialize)]
struct Line<'a, T> {
    benchmark: &'a str,
    #[serde(flatten)]
    figures: &'a T,
}

pub(crate) fn print(benchmark: &str, figures: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&Line { benchmark, figures })?)?)
}

pub(crate) fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}
