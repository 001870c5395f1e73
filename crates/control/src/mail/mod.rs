//! Letters from control itself. Those from servers are posted by their commits.

pub(crate) mod dead_letters;

use hexshard_protocol::MailId;
use hexshard_protocol::api::Mail;

use crate::store::Stored;
use crate::store::durable::{Counter, MailRow, Party, Tx};

/// It goes in however full the mailbox is.
pub(crate) async fn post(tx: &mut dyn Tx, to: Party, mail: Mail) -> Stored<()> {
    post_all(tx, vec![(to, mail)]).await
}

/// As [`post`], in two statements however many there are.
pub(crate) async fn post_all(tx: &mut dyn Tx, letters: Vec<(Party, Mail)>) -> Stored<()> {
    if letters.is_empty() {
        return Ok(());
    }
    let first = tx.take_numbers(Counter::Epoch, letters.len() as u64).await?;
    let rows = letters.into_iter().zip(first..).map(|((to, mail), id)| MailRow { id: MailId(id), to, mail });
    tx.add_mail(&rows.collect::<Vec<_>>()).await
}
