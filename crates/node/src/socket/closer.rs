//! Ends sockets so that their last message arrives, which takes a wait for each client.

use std::sync::Arc;
use std::time::Duration;

use hexshard_protocol::Refusal;
use hexshard_protocol::wire::{Message, ServerMessage};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::{ClientSocket, Hangup};

const MOST_CLOSING: u32 = 8192;

#[derive(Clone)]
pub(crate) struct Closer {
    runtime: Handle,
    places: Arc<Semaphore>,
    patience: Duration,
}

impl Closer {
    pub(crate) fn new(patience: Duration) -> Self {
        Self { runtime: Handle::current(), places: Arc::new(Semaphore::new(MOST_CLOSING as usize)), patience }
    }

    pub(crate) fn hang_up(&self, socket: ClientSocket, hangup: Hangup) {
        match hangup {
            Hangup::Lost => {}
            Hangup::Closed => self.close(socket, &[]),
            Hangup::Refused(refusal) => self.refuse(socket, refusal),
        }
    }

    pub(crate) fn refuse(&self, socket: ClientSocket, refusal: Refusal) {
        self.close(socket, &ServerMessage::Close(refusal).to_frame());
    }

    /// Sends what waits, then `last_frame` unless it is empty.
    pub(crate) fn close(&self, socket: ClientSocket, last_frame: &[u8]) {
        let closing = socket.close(last_frame);
        let Ok(place) = self.places.clone().try_acquire_owned() else { return };
        let patience = self.patience;
        self.runtime.spawn(async move {
            let _ = tokio::time::timeout(patience, closing).await;
            drop(place);
        });
    }

    /// Waits until no socket is closing.
    pub(crate) async fn finished(&self) {
        while self.places.available_permits() < MOST_CLOSING as usize {
            // Queueing for all the permits would keep them from sockets that close meanwhile.
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
