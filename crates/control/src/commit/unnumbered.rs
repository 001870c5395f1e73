//! An action that control commits in a server's name, as part of a transaction of its own.

use hexshard_protocol::api::{Action, Operation, Outcome};

use super::actions;
use super::draft::Draft;
use super::notices::Notices;
use crate::auth::trust::Trust;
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
    let actions = vec![Action { operations, ..Action::default() }];
    let mut draft = Draft::load(cx, tx, server, &actions).await?;
    let head_before = draft.editor.zone().log_head;
    let (outcomes, _) = actions::run(&mut draft, &actions, Trust::Cluster);
    if let [Outcome::Refused(refusal)] = &outcomes[..] {
        return Err(refusal.clone());
    }
    let notices = Notices::of(&draft, head_before);
    draft.save(cx, tx).await?;
    Ok(Applied { outcomes, notices })
}

impl Applied {
    /// Follows the commit.
    pub(crate) async fn announce(self, cx: &Context) -> ServiceResult<()> {
        self.outcomes.iter().for_each(|outcome| cx.metrics.committed(outcome));
        self.notices.send(cx).await
    }
}
