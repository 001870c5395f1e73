//! Whether a commit runs at all: fencing by epoch, and catching a repeat by its sequence number.

use hexshard_protocol::api::{Commit, Outcome};
use hexshard_protocol::{Code, Epoch, PlayerId};
use serde::{Deserialize, Serialize};

use crate::refusals::{Checked, refuse, require, server_gone};
use crate::safeguards::{Safeguard, Safeguards};

const PLAIN: Outcome = Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };

/// `live` is the epoch of the committing server, unless it has ended.
pub fn check_epoch(commit: &Commit, live: Option<Epoch>, safeguards: Safeguards) -> Checked {
    require(commit.sequence < 1 << 53, "sequence must be below 2^53")?;
    if live != Some(commit.epoch) && safeguards.has(Safeguard::Epochs) {
        return Err(server_gone(commit.server_id));
    }
    Ok(())
}

pub enum Sequence<R> {
    New,
    /// The server's latest commit again, with that one's receipt.
    Repeated(R),
}

/// `latest` is the number and the receipt of the server's latest commit.
pub fn check_sequence<R>(commit: &Commit, latest: Option<(u64, R)>) -> Checked<Sequence<R>> {
    match latest {
        Some((latest, receipt)) if commit.sequence == latest => Ok(Sequence::Repeated(receipt)),
        Some((latest, _)) if commit.sequence < latest => {
            refuse(Code::StaleCommit, format!("commit {} comes after commit {latest}", commit.sequence))
        }
        _ => Ok(Sequence::New),
    }
}

/// Enough of a reply to give it again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    actions: usize,
    /// By position, the outcomes that say more than "applied".
    exceptions: Vec<(usize, Outcome)>,
    bags: Vec<PlayerId>,
}

impl Receipt {
    pub(crate) fn new(outcomes: &[Outcome], bags: Vec<PlayerId>) -> Self {
        let exceptions = outcomes.iter().cloned().enumerate().filter(|(_, outcome)| *outcome != PLAIN);
        Self { actions: outcomes.len(), exceptions: exceptions.collect(), bags }
    }

    pub fn outcomes_of(&self, repeat: &Commit) -> Checked<Vec<Outcome>> {
        if repeat.actions.len() != self.actions {
            return refuse(
                Code::StaleCommit,
                "that sequence number was used for a commit with other actions",
            );
        }
        let mut outcomes = vec![PLAIN; self.actions];
        for (place, exception) in &self.exceptions {
            if let Some(outcome) = outcomes.get_mut(*place) {
                outcome.clone_from(exception);
            }
        }
        Ok(outcomes)
    }

    /// The players whose inventories the reply lists.
    pub fn bags(&self) -> &[PlayerId] {
        &self.bags
    }
}
