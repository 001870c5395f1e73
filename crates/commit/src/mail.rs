//! Mailboxes: the letters that a commit posts, takes and sets aside.

use std::fmt;
use std::str::FromStr;

use hexshard_protocol::api::{Letter, Mail, Recipient, Ruling};
use hexshard_protocol::{BadId, Code, MailId, PlayerId, Refusal, ZoneId};

use crate::checks::json_bytes;
use crate::refusals::{Checked, refuse, require};
use crate::staged::Staged;

pub const MAILBOX_LETTERS: u64 = 1000;
/// Rulings go into a mailbox that is too full for other mail, until it holds this many.
pub(crate) const MAILBOX_RULINGS: u64 = 10_000;
/// Above the limits for shipments and rulings, so that a mailbox which is full of those still lets vehicles in.
const MAILBOX_LETTERS_FOR_THINGS: u64 = 20_000;
/// Every sync carries all the mail that waits.
const MAILBOX_BYTES: u64 = 1 << 20;
const REASON_BYTES: usize = 1024;

/// Whom a piece of mail or an action's key belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Party {
    Player(PlayerId),
    Zone(ZoneId),
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(player) => player.fmt(f),
            Self::Zone(zone) => zone.fmt(f),
        }
    }
}

impl FromStr for Party {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Player).or_else(|_| text.parse().map(Self::Zone))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct MailRow {
    pub id: MailId,
    pub to: Party,
    pub mail: Mail,
}

impl From<MailRow> for Letter {
    fn from(MailRow { id, to, mail }: MailRow) -> Self {
        let to = match to {
            Party::Player(player) => Recipient::Player(player),
            Party::Zone(zone) => Recipient::Zone(zone),
        };
        Self { id, to, mail }
    }
}

/// A letter that the committing zone's rules could not take.
#[derive(Debug, Clone)]
pub struct SetAside {
    pub id: MailId,
    pub mail: Mail,
    pub reason: String,
    pub until_next_load: bool,
}

#[derive(Default)]
pub struct MailChanges {
    /// In order of id.
    pub posted: Vec<MailRow>,
    /// Those that are set aside too.
    pub taken: Vec<MailId>,
    pub set_aside: Vec<SetAside>,
}

impl MailChanges {
    /// The ruling in one of the letters posted, for the store to complete.
    pub fn ruling(&mut self, id: MailId) -> Option<&mut Ruling> {
        let place = self.posted.binary_search_by_key(&id, |letter| letter.id).ok()?;
        if let Mail::Ruling(ruling) = &mut self.posted[place].mail { Some(ruling) } else { None }
    }
}

/// Mail that carries nothing but what its sender chose to say.
pub(crate) fn is_message(mail: &Mail) -> bool {
    matches!(mail, Mail::Game(_) | Mail::Whisper { .. } | Mail::Notice { .. })
}

pub(crate) struct Mailboxes {
    /// Nothing once taken.
    letters: Staged<MailId, Option<MailRow>>,
    set_aside: Staged<MailId, SetAside>,
    counts: Staged<Party, u64>,
    bytes: Staged<Party, u64>,
}

impl Mailboxes {
    pub(crate) fn new(letters: Vec<MailRow>, counts: Vec<(Party, u64)>, bytes: Vec<(Party, u64)>) -> Self {
        Self {
            letters: letters.into_iter().map(|row| (row.id, Some(row))).collect(),
            set_aside: Staged::default(),
            counts: counts.into_iter().collect(),
            bytes: bytes.into_iter().collect(),
        }
    }

    pub(crate) fn waiting_for(&self, to: Party) -> u64 {
        self.counts.get(&to).copied().unwrap_or(0)
    }

    pub(crate) fn check_room(&self, to: Party, most: u64) -> Checked {
        if self.waiting_for(to) >= most {
            return refuse(Code::TooManyPending, format!("{to} has {most} pieces of mail waiting"));
        }
        Ok(())
    }

    pub(crate) fn post(&mut self, letter: MailRow) -> Checked {
        let to = letter.to;
        match letter.mail {
            // It takes the place of its question.
            Mail::DepartureAnswer { .. } | Mail::PortalPass(_) => {}
            Mail::Ruling(_) => self.check_room(to, MAILBOX_RULINGS)?,
            Mail::Thing(_) => self.check_room(to, MAILBOX_LETTERS_FOR_THINGS)?,
            _ => self.check_room(to, MAILBOX_LETTERS)?,
        }
        if is_message(&letter.mail) {
            let waiting = self.bytes.get(&to).copied().unwrap_or(0);
            if waiting >= MAILBOX_BYTES {
                return refuse(
                    Code::TooManyPending,
                    format!("{to} has {MAILBOX_BYTES} bytes of mail waiting"),
                );
            }
            self.bytes.set(to, waiting + json_bytes(&letter.mail) as u64);
        }
        self.counts.set(to, self.waiting_for(to) + 1);
        self.letters.set(letter.id, Some(letter));
        Ok(())
    }

    /// For the rest of a letter that has been taken in part. It goes in however full the mailbox is.
    pub(crate) fn put_back(&mut self, rest: MailRow) {
        self.letters.set(rest.id, Some(rest));
    }

    /// The caller checks whom it is for.
    pub(crate) fn take(&mut self, id: MailId) -> Checked<MailRow> {
        let letter = self.letters.get(&id).cloned().flatten();
        let letter =
            letter.ok_or_else(|| Refusal::new(Code::MailTaken, format!("mail {id} has been taken")))?;
        self.letters.set(id, None);
        Ok(letter)
    }

    pub(crate) fn set_aside(
        &mut self,
        zone: ZoneId,
        id: MailId,
        reason: String,
        until_next_load: bool,
    ) -> Checked {
        let MailRow { to, mail, .. } = self.take(id)?;
        if to != Party::Zone(zone) {
            return refuse(Code::Forbidden, format!("mail {id} is not for this zone"));
        }
        require(!matches!(mail, Mail::Thing(_)), "a thing cannot be set aside")?;
        require(reason.len() <= REASON_BYTES, format_args!("a reason has at most {REASON_BYTES} bytes"))?;
        self.set_aside.set(id, SetAside { id, mail, reason, until_next_load });
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.letters.settle(keep);
        self.set_aside.settle(keep);
        self.counts.settle(keep);
        self.bytes.settle(keep);
    }

    pub(crate) fn finish(self) -> MailChanges {
        let set_aside = self.set_aside.into_changed().map(|(_, letter)| letter).collect();
        let mut changes = MailChanges { set_aside, ..MailChanges::default() };
        for (id, letter) in self.letters.into_changed() {
            match letter {
                Some(letter) => changes.posted.push(letter),
                None => changes.taken.push(id),
            }
        }
        changes
    }
}
