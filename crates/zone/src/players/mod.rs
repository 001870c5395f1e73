//! Which players this server holds, and the mail that waits for them.

mod mailboxes;
mod roster;

pub(crate) use mailboxes::Mailboxes;
pub(crate) use roster::{Roster, may_leave, release, run_leave_hook};
