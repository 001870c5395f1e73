//! The flaws that the checks must catch.

use hexshard_commit::{Safeguard, Safeguards};
use hexshard_model::EarlyReply;
use hexshard_protocol::api::{Commit, Committed, LogPage, Outcome};
use hexshard_zone::Reply;

/// A safeguard taken out of control's commit rules, or out of the node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Flaw {
    /// Control takes commits from servers that have ended.
    NoEpochCheck,
    /// Nodes tell zones that players' requests have committed as soon as they are sent.
    ConfirmBeforeCommit,
    /// Control ignores the keys of actions.
    NoRetryKeys,
    /// Control applies actions that build on ones which it has refused.
    NoDependencies,
    /// Control applies actions that were made from records which another instance has since written.
    NoRevisionCheck,
    /// Control keeps no turn for an instance that has lost a race.
    NoWaitQueue,
}

impl Flaw {
    pub(crate) fn safeguards(self) -> Safeguards {
        Safeguards::without(match self {
            Self::NoEpochCheck => Safeguard::Epochs,
            Self::NoRetryKeys => Safeguard::RetryKeys,
            Self::NoDependencies => Safeguard::Dependencies,
            Self::NoRevisionCheck => Safeguard::Revisions,
            Self::NoWaitQueue => Safeguard::WaitQueue,
            Self::ConfirmBeforeCommit => return Safeguards::default(),
        })
    }

    pub(crate) fn early_reply(self) -> Option<EarlyReply> {
        (self == Self::ConfirmBeforeCommit).then_some(hasty_reply)
    }
}

/// What control will probably say to a commit that holds only players' requests.
fn hasty_reply(commit: &Commit) -> Option<Reply> {
    let outcomes = commit
        .actions
        .iter()
        .map(|it| it.key.as_ref().map(|_| Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() }));
    let outcomes = outcomes.collect::<Option<_>>()?;
    Some(Reply::Committed(Committed {
        outcomes,
        log: LogPage::default(),
        inventories: Vec::new(),
        records: None,
    }))
}
