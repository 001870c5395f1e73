//! Letters from control itself. Those from servers are posted by their commits.

pub(crate) mod dead_letters;
pub(crate) mod notices;

use hexshard_protocol::api::{Mail, WorldStatus};
use hexshard_protocol::{MailId, ZoneId};

use crate::store::Stored;
use crate::store::durable::{Counter, InventoryScope, MailRow, Party, ReadTx, Tx};

/// No server of such a zone will ever take its mail.
pub(crate) async fn is_archived(tx: &mut dyn ReadTx, zone: ZoneId) -> Stored<bool> {
    Ok(match zone {
        ZoneId::Hex(world, _) => tx
            .world(world)
            .await?
            .is_some_and(|world| matches!(world.status, WorldStatus::Deleting | WorldStatus::Deleted)),
        ZoneId::Owned(id) => tx.owned_zone(id).await?.is_some_and(|zone| zone.archived_at.is_some()),
    })
}

/// For a letter that carries nothing of any game. It goes in however full the mailbox is.
pub(crate) async fn post(tx: &mut dyn Tx, to: Party, mail: Mail) -> Stored<()> {
    post_all(tx, InventoryScope::default(), vec![(to, mail)]).await
}

/// As [`post`], in two statements however many there are. Those that carry a game's items or data wait for `scope`.
pub(crate) async fn post_all(
    tx: &mut dyn Tx,
    scope: InventoryScope,
    letters: Vec<(Party, Mail)>,
) -> Stored<()> {
    if letters.is_empty() {
        return Ok(());
    }
    let first = tx.take_numbers(Counter::Epoch, letters.len() as u64).await?;
    let rows = letters.into_iter().zip(first..).map(|((to, mail), id)| MailRow { id: MailId(id), to, mail });
    tx.add_mail(scope, &rows.collect::<Vec<_>>()).await
}
