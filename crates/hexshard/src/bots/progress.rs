//! Live progress on standard error: one line redrawn on a terminal, or else a line now and then.

use std::time::Duration;

use indicatif::ProgressBar;
use tokio::time::Instant;

use super::tally::Tally;

const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    spinner: ProgressBar,
    printed_at: Instant,
}

impl Progress {
    pub(super) fn new() -> Self {
        Self { spinner: ProgressBar::new_spinner(), printed_at: Instant::now() }
    }

    /// A line that stays.
    pub(super) fn announce(&self, line: &str) {
        self.spinner.suspend(|| eprintln!("{line}"));
    }

    pub(super) fn show(&mut self, activity: &str, tally: &Tally) {
        let Tally { playing, refused, disconnects, handoffs, edits_acked, .. } = tally;
        let line = format!(
            "{activity}: {playing} playing, {refused} refused, {disconnects} disconnects, {handoffs} handoffs, \
             {edits_acked} edits"
        );
        if !self.spinner.is_hidden() {
            self.spinner.set_message(line);
            self.spinner.tick();
        } else if self.printed_at.elapsed() >= LINE_INTERVAL {
            self.printed_at = Instant::now();
            eprintln!("{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}
