//! What an action's actor pays as part of it: a charge to the platform, or a price to another player.

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{Account, ChatLine, Credits, Hold, TransactionKind};
use hexshard_protocol::checks::check_line;

use crate::ledger::{LedgerBatch, Payment, PaymentPurpose};
use crate::mail::{Mailboxes, Party};
use crate::refusals::{Checked, require};
use crate::roster::Roster;

const SUBJECT_BYTES: usize = 128;
/// A sale's notice goes into no fuller mailbox, so that a busy stall cannot crowd out mail that matters.
const MAILBOX_NOTICES: u64 = 128;

pub(crate) struct Payer<'a> {
    pub(crate) actor: Option<Hold>,
    pub(crate) roster: &'a Roster,
    pub(crate) ledger: &'a mut LedgerBatch,
}

impl Payer<'_> {
    pub(crate) fn charge(self, amount: Credits, subject: Option<String>) -> Checked {
        self.pay(TransactionKind::Charge, Account::Platform, amount, subject)
    }

    pub(crate) fn pay_seller(self, seller: PlayerId, amount: Credits, subject: Option<String>) -> Checked {
        self.roster.player(seller)?;
        require(self.actor.is_none_or(|it| it.player_id != seller), "a player cannot buy from themselves")?;
        self.pay(TransactionKind::Sale, Account::Player(seller), amount, subject)
    }

    fn pay(self, kind: TransactionKind, to: Account, amount: Credits, subject: Option<String>) -> Checked {
        let payer = Account::Player(self.roster.payer(self.actor)?);
        let fits =
            subject.as_ref().is_none_or(|it| it.len() <= SUBJECT_BYTES && !it.contains(char::is_control));
        require(fits, format_args!("a subject has at most {SUBJECT_BYTES} bytes and no control characters"))?;
        self.ledger.post(Payment::new(PaymentPurpose { subject, ..kind.into() }, payer, to, amount))
    }
}

/// Whether the seller is to be told: they are online, and their mailbox has room.
pub(crate) fn takes_notice(
    roster: &Roster,
    mailboxes: &Mailboxes,
    seller: PlayerId,
    text: &str,
) -> Checked<bool> {
    check_line(text, false, ChatLine::MAX_CHARS)?;
    Ok(roster.player(seller)?.holder.is_some()
        && mailboxes.waiting_for(Party::Player(seller)) < MAILBOX_NOTICES)
}
