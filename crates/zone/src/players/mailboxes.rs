//! The letters for players that have yet to be taken.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use hexshard_protocol::api::{Hold, Letter, Mail};
use hexshard_protocol::{ItemId, MailId};

#[derive(Default)]
pub(crate) struct Mailboxes {
    letters: BTreeMap<(Hold, MailId), Letter>,
    /// Those for whom a commit that takes a letter is under way.
    taking: BTreeSet<Hold>,
    /// Who has been told that part of a grant of which item waits.
    told_full: BTreeSet<(Hold, ItemId)>,
}

fn all_of(hold: Hold) -> RangeInclusive<(Hold, MailId)> {
    (hold, MailId(0))..=(hold, MailId(u64::MAX))
}

impl Mailboxes {
    pub(crate) fn add(&mut self, hold: Hold, letter: Letter) {
        self.letters.insert((hold, letter.id), letter);
    }

    /// These are for the game, in whichever zone the player is.
    pub(crate) fn take_rulings(&mut self, hold: Hold) -> Vec<Letter> {
        let rulings =
            self.letters.extract_if(all_of(hold), |_, letter| matches!(letter.mail, Mail::Ruling(_)));
        rulings.map(|(_, letter)| letter).collect()
    }

    /// Oldest first.
    pub(crate) fn letters(&self, hold: Hold) -> impl Iterator<Item = &Letter> {
        self.letters.range(all_of(hold)).map(|(_, letter)| letter)
    }

    /// Those who have mail and are not taking any.
    pub(crate) fn readers(&self) -> BTreeSet<Hold> {
        self.letters.keys().map(|&(hold, _)| hold).filter(|hold| !self.taking.contains(hold)).collect()
    }

    pub(crate) fn is_taking(&self, hold: Hold) -> bool {
        self.taking.contains(&hold)
    }

    pub(crate) fn begin_taking(&mut self, hold: Hold, id: MailId) {
        self.letters.remove(&(hold, id));
        self.taking.insert(hold);
    }

    /// A sync may have brought the letter again meanwhile.
    pub(crate) fn end_taking(&mut self, hold: Hold, id: MailId) {
        self.letters.remove(&(hold, id));
        self.taking.remove(&hold);
    }

    /// Whether a letter waits that the rules must weigh against the player's bag as it then is.
    pub(crate) fn is_about_to_travel(&self, hold: Hold) -> bool {
        self.letters(hold).any(|letter| {
            matches!(letter.mail, Mail::Travel { .. } | Mail::Departure { .. } | Mail::Portal(_))
        })
    }

    /// Notes whether part of a grant still waits. Says whether that is news, as each round fired lets in one more.
    pub(crate) fn note_rest(&mut self, hold: Hold, item: ItemId, has_rest: bool) -> bool {
        if has_rest { self.told_full.insert((hold, item)) } else { self.told_full.remove(&(hold, item)) }
    }

    pub(crate) fn forget(&mut self, hold: Hold) {
        self.told_full.retain(|&(reader, _)| reader != hold);
        self.letters.retain(|&(reader, _), _| reader != hold);
        self.taking.remove(&hold);
    }
}
