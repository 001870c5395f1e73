//! One JSON line for each result.

use std::io::Write;
use std::time::Duration;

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
    (figure * 10_000.0).round() / 10_000.0
}

/// How long something took that was done many times.
#[derive(Serialize)]
pub(crate) struct Times {
    mean_ms: f64,
    p99_ms: f64,
    max_ms: f64,
}

impl Times {
    pub(crate) fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let ms = |time: Duration| rounded(time.as_secs_f64() * 1000.0);
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        Self {
            mean_ms: ms(mean),
            p99_ms: ms(times[times.len() * 99 / 100]),
            max_ms: ms(times[times.len() - 1]),
        }
    }
}
