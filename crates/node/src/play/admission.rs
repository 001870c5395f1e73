//! Letting a socket in, whatever carries it: its Hello, its token, and the way to its zone.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::{Code, Refusal, VisitClaims};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::hello::{self, Hello};
use super::tokens::Tokens;
use crate::directory::{Command, Directory, Inbox, Visitor};
use crate::settings::NodeSettings;
use crate::socket::{ClientSocket, Closer, Hangup};

const FAREWELL: Duration = Duration::from_secs(2);

pub(crate) struct Admission {
    pub(super) settings: NodeSettings,
    handshakes: Semaphore,
    tokens: Arc<Tokens>,
    directory: Arc<Directory>,
    /// Its own, so that strangers cannot take the places that players' last words need.
    closer: Closer,
}

pub(super) struct Pass {
    hello: Hello,
    claims: VisitClaims,
    inbox: Arc<Inbox>,
}

impl Admission {
    pub(crate) fn new(settings: NodeSettings, tokens: Arc<Tokens>, directory: Arc<Directory>) -> Self {
        Self {
            handshakes: Semaphore::new(settings.max_handshakes),
            settings,
            tokens,
            directory,
            closer: Closer::new(FAREWELL),
        }
    }

    pub(super) async fn check(
        &self,
        first_frame: impl Future<Output = Result<impl AsRef<[u8]>, Hangup>>,
        opened: Instant,
        url_token: Option<String>,
    ) -> Result<Pass, Hangup> {
        let _place = self.handshakes.try_acquire().map_err(|_| {
            Refusal::new(Code::RateLimited, "too many sockets are waiting to say Hello; try again shortly")
        })?;
        let patience = self.settings.hello_timeout;
        let late = |_| Refusal::new(Code::HelloTimeout, format!("no Hello came within {patience:?}"));
        let mut hello =
            hello::parse(timeout_at(opened + patience, first_frame).await.map_err(late)??.as_ref())?;
        if hello.token.is_empty() {
            hello.token = url_token.unwrap_or_default();
        }
        let claims = self.tokens.verify(&hello.token).await?;
        Ok(Pass { inbox: self.directory.find(&claims)?, hello, claims })
    }

    pub(super) fn admit(&self, socket: ClientSocket, checked: Result<Pass, Hangup>) {
        match checked {
            Ok(Pass { hello: Hello { session, token }, claims, inbox }) => {
                inbox.push(Command::Admit(claims.aud, Box::new(Visitor { socket, claims, token, session })));
            }
            Err(hangup) => {
                tracing::debug!(?hangup, "a socket was not let in");
                self.closer.hang_up(socket, hangup);
            }
        }
    }
}
