//! Which of a player's logins is the one in the game.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::store::live::backing::Record;

const KEPT: Duration = Duration::from_secs(86_400);

/// The login that last asked to join. If it is lost, a player who changes their password has to join again.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LastLogin(Option<Joiner>);

#[derive(Serialize, Deserialize)]
struct Joiner {
    login: String,
    /// No other login has been given a ticket since this one.
    since_ticket: u64,
    until: Time,
}

impl Record for LastLogin {
    const NAME: &str = "login";

    fn expire(&mut self, now: Time) {
        self.0.take_if(|joiner| joiner.until <= now);
    }

    fn until(&self) -> Option<Time> {
        self.0.as_ref().map(|joiner| joiner.until)
    }
}

impl LastLogin {
    /// `ticket` is lower than the one that the join will get.
    pub(crate) fn join(&mut self, login: &str, ticket: u64, now: Time) {
        let earlier = self.0.take().filter(|joiner| joiner.login == login);
        let since_ticket = earlier.map_or(ticket, |joiner| joiner.since_ticket);
        self.0 = Some(Joiner { login: login.into(), since_ticket, until: now + KEPT });
    }

    pub(crate) fn was_given(&self, login: &str, ticket: u64) -> bool {
        self.0.as_ref().is_some_and(|joiner| joiner.login == login && joiner.since_ticket < ticket)
    }

    pub(crate) fn replace(&mut self, old: &str, new: &str) {
        if let Some(joiner) = self.0.as_mut().filter(|joiner| joiner.login == old) {
            joiner.login = new.into();
        }
    }
}
