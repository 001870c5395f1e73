//! What happened in a test, a line at a time, for whoever has to see why it failed.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::Duration;

const MAX_LINES: usize = 20_000;
const MAX_LINE_CHARS: usize = 1000;

/// It keeps the latest lines.
#[derive(Default)]
pub(crate) struct Log {
    lines: VecDeque<String>,
    /// The game's time since the test began.
    now: Duration,
}

impl Log {
    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn note(&mut self, line: impl Display) {
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        let line = line.to_string().replace(char::is_control, " ");
        self.lines.push_back(format!("{:8.2} s  {line:.MAX_LINE_CHARS$}", self.now.as_secs_f64()));
    }

    pub(crate) fn into_lines(self) -> Vec<String> {
        self.lines.into()
    }
}
