//! A session that runs on its caller's task: no locks and no channels, for programs with many players.

use std::future::poll_fn;
use std::time::Duration;

use super::host::Host;
use crate::config::Config;
use crate::http::Account;
use crate::session::Session;

/// Nothing happens except within [`Self::advance`], so call that in a loop until the session is closed.
pub struct Driver {
    host: Host,
    session: Session,
}

impl Driver {
    pub fn new(account: &Account, config: impl Into<Config>) -> Self {
        let (host, session) = Host::start(account, config.into());
        Self { host, session }
    }

    /// Does the session's IO until it has handled one frame, answer or timer. Safe to cancel.
    pub async fn advance(&mut self) {
        poll_fn(|cx| self.host.poll(cx, &mut self.session)).await;
        tokio::task::coop::consume_budget().await;
    }

    /// The session's time.
    pub fn now(&self) -> Duration {
        self.host.origin.elapsed()
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}
