//! A run of `hexshard bots`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::process::Process;
use crate::setup::Setup;

pub struct Bots(Process);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BotReport {
    pub joined: u32,
    pub refused: u32,
    pub playing_at_end: u32,
    pub disconnects: u64,
    pub longest_gap_ms: u64,
    pub handoffs: u64,
    pub update_hz: f64,
    pub show_hz: f64,
    pub entities_in_view: f64,
    pub bytes_per_client_s: f64,
    pub edits_acked: u64,
    pub edits_missing: u64,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Bots {
    /// They run until they are stopped.
    pub fn spawn(setup: &Setup, url: &str, flags: &str) -> Self {
        let arguments =
            ["bots", "--json", "--seconds", "86400", "--url", url].into_iter().chain(flags.split(' '));
        Self(setup.spawn(&arguments.collect::<Vec<_>>()))
    }

    /// Waits until all have joined or been refused, from when their report counts.
    pub async fn gathered(&self) {
        self.0.logs("measuring for").await;
    }

    /// Ends the run as Ctrl-C does. It panics if they could not decode a frame or find an edit.
    pub async fn stop(mut self) -> BotReport {
        self.0.interrupt();
        self.0.succeeds().await;
        serde_json::from_str(&self.0.stdout()).unwrap()
    }
}
