//! An action that control commits in a server's name, as part of a transaction of its own.

use hexshard_commit::Trust;
use hexshard_protocol::api::{Action, Operation, Outcome};

use super::load::load;
use super::notices::Notices;
use super::save::save;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::{ServerRow, Tx};

pub(crate) struct Applied {
    outcomes: Vec<Outcome>,
    notices: Notices,
}

/// Refused as the action would be in a commit.
pub(crate) async fn apply(
    cx: &Context,
    tx: &mut dyn Tx,
    server: ServerRow,
    operations: Vec<Operation>,
) -> ServiceResult<Applied> {
    let actions = [Action { operations, ..Action::default() }];
    let (input, originals) = load(cx, tx, server, &actions, Trust::Cluster, None).await?;
    let (reply, changes) = hexshard_commit::run(input, &actions);
    if let [Outcome::Refused(refusal)] = &reply.outcomes[..] {
        return Err(refusal.clone());
    }
    let (_, notices) = save(cx, tx, originals, changes).await?;
    Ok(Applied { outcomes: reply.outcomes, notices })
}

impl Applied {
    /// Follows the commit.
    pub(crate) async fn announce(self, cx: &Context) -> ServiceResult<()> {
        for outcome in &self.outcomes {
            cx.metrics.committed(outcome);
        }
        self.notices.send(cx).await
    }
}
