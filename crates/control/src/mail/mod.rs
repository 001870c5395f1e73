//! Letters from control itself. Those from servers are posted by their commits.

pub(crate) mod dead_letters;

use hexshard_protocol::MailId;
use hexshard_protocol::api::Mail;

use crate::store::Stored;
use crate::store::durable::{Counter, MailRow, Party, Tx};

/// It goes in however full the mailbox is.
pub(crate) async fn post(tx: &mut dyn Tx, to: Party, mail: Mail) -> Stored<()> {
    let id = MailId(tx.take_numbers(Counter::Epoch, 1).await?);
    tx.add_mail(&[MailRow { id, to, mail }]).await
}
