//! The ways in which control has an outside server started. Each is given the zone's id and limit, and nothing
//! that a player wrote.

mod agones;
mod command;
mod webhook;

use std::sync::Arc;

use agones::Agones;
pub(crate) use command::Launch;
pub use command::{kill_server, server_command};
use futures_util::{Stream, stream};
use hexshard_protocol::ZoneId;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use webhook::Webhook;

use crate::outbound::http;
use crate::settings::StartSettings;

/// Starts that one process watches at a time.
const MAX_STARTS: usize = 1024;

/// A claim that has been won.
pub(crate) struct Start {
    pub(crate) zone_id: ZoneId,
    pub(crate) claim_id: String,
    pub(crate) max_players: u32,
    /// Otherwise the caller of `claim` starts the server, and control only watches the time.
    pub(crate) by_control: bool,
}

enum StartMethod {
    Command(String),
    Webhook(Webhook),
    Agones(Agones),
}

type Begun = (Start, OwnedSemaphorePermit);

pub(crate) struct Starter {
    way: Option<StartMethod>,
    control_url: String,
    permits: Arc<Semaphore>,
    sender: mpsc::UnboundedSender<Begun>,
    receiver: Mutex<mpsc::UnboundedReceiver<Begun>>,
}

/// Room for one more start.
pub(crate) struct StartPermit<'a>(&'a Starter, OwnedSemaphorePermit);

impl StartPermit<'_> {
    pub(crate) fn begin(self, start: Start) {
        // The starter holds the receiver too.
        self.0.sender.send((start, self.1)).ok();
    }
}

impl Starter {
    /// The error names the setting that is wrong.
    pub(crate) fn new(settings: &StartSettings) -> Result<Self, String> {
        let way = match (&settings.command, &settings.webhook, &settings.agones) {
            (None, None, None) => None,
            (Some(command), None, None) => Some(StartMethod::Command(command.clone())),
            (None, Some(url), None) => Some(StartMethod::Webhook(Webhook::new(url, settings)?)),
            (None, None, Some(url)) => Some(StartMethod::Agones(Agones::new(url, settings)?)),
            _ => return Err("set only one of start_command, start_webhook and start_agones".into()),
        };
        let control_url = settings.control_url.clone().unwrap_or_default();
        if way.is_some() {
            http::parse("start_control_url", &control_url)?;
        }
        let (sender, receiver) = mpsc::unbounded_channel();
        let (permits, control_url) =
            (Arc::new(Semaphore::new(MAX_STARTS)), control_url.trim_end_matches('/').into());
        Ok(Self { way, control_url, permits, sender, receiver: receiver.into() })
    }

    pub(crate) fn can_launch(&self) -> bool {
        self.way.is_some()
    }

    pub(crate) fn under_way(&self) -> usize {
        MAX_STARTS - self.permits.available_permits()
    }

    pub(crate) fn permit(&self) -> Option<StartPermit<'_>> {
        Some(StartPermit(self, self.permits.clone().try_acquire_owned().ok()?))
    }

    /// Each start that has begun. It is under way for as long as its permit is kept.
    pub(crate) fn starts(&self) -> impl Stream<Item = Begun> {
        stream::poll_fn(|context| self.receiver.lock().poll_recv(context))
    }

    /// Returns once the start has failed, with the reason, or is out of control's hands.
    pub(crate) async fn launch(
        &self,
        start: &Start,
        server_key: &str,
        launch: &mut Launch,
    ) -> Result<(), String> {
        match &self.way {
            Some(StartMethod::Command(line)) => launch.run(line, start, &self.control_url, server_key).await,
            Some(StartMethod::Webhook(webhook)) => webhook.call(start, &self.control_url).await,
            Some(StartMethod::Agones(agones)) => agones.allocate(start, &self.control_url).await,
            None => Err("no way to start a server is set".into()),
        }
    }
}
