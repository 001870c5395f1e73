//! A client's WebTransport session: frames on one stream, each after its length, and datagrams beside it.
//!
//! QUIC runs on tokio, so a task carries the session's traffic to and from queues that a tick thread can use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use axum::body::Bytes;
use hexshard_protocol::wire::{ClientMessage, DATAGRAM_BYTES, read_frame};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedReceiver, UnboundedSender, error::TryRecvError};
use tokio::task::AbortHandle;
use wtransport::{Connection, RecvStream, SendStream};

use super::hangup::Hangup;
use crate::settings::NodeSettings;

/// What a client may send in one tick. Further frames wait, and further datagrams are dropped.
const QUEUED_MESSAGES: usize = 32;

type Incoming = Result<Bytes, Hangup>;

/// Closes its connection when it is dropped. Letting go would not do, as the library's own tasks hold on to it for as
/// long as the client likes.
pub(crate) struct Session {
    pub(crate) connection: Connection,
    /// Sessions are counted by the copies of this.
    pub(crate) _token: Arc<()>,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.connection.close(0u32.into(), b"");
    }
}

/// What is in the queue of frames to send.
#[derive(Default)]
struct Unsent {
    bytes: AtomicUsize,
    /// Only the last frame is still wanted.
    is_given_up: AtomicBool,
}

pub(crate) struct WebTransport {
    session: Session,
    incoming: Receiver<Incoming>,
    outgoing: UnboundedSender<Vec<u8>>,
    unsent: Arc<Unsent>,
    unsent_limit: usize,
    message_bytes: usize,
    carrier: Carrier,
}

/// Ends its task when it is dropped.
struct Carrier(AbortHandle);

impl Drop for Carrier {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl WebTransport {
    pub(crate) fn new(
        session: Session,
        (writer, reader): (SendStream, RecvStream),
        settings: &NodeSettings,
    ) -> Self {
        let ((arrivals, incoming), (outgoing, departures)) =
            (mpsc::channel(QUEUED_MESSAGES), mpsc::unbounded_channel());
        let unsent = Arc::<Unsent>::default();
        let frames_in = read_frames(reader, arrivals.clone(), settings.message_bytes);
        let datagrams_in = read_datagrams(session.connection.clone(), arrivals);
        let frames_out = write_frames(writer, departures, unsent.clone());
        let carrier =
            Carrier(tokio::spawn(async { tokio::join!(frames_in, datagrams_in, frames_out) }).abort_handle());
        let (unsent_limit, message_bytes) = (settings.unsent_bytes, settings.message_bytes);
        Self { session, incoming, outgoing, unsent, unsent_limit, message_bytes, carrier }
    }

    pub(super) fn has_datagrams(&self) -> bool {
        self.session.connection.max_datagram_size() >= Some(DATAGRAM_BYTES)
    }

    pub(crate) async fn first_frame(&mut self) -> Incoming {
        self.incoming.recv().await.unwrap_or(Err(Hangup::Lost))
    }

    pub(super) fn receive(&mut self, mut take: impl FnMut(&[u8])) -> Result<usize, Hangup> {
        let mut received = 0;
        for _ in 0..QUEUED_MESSAGES {
            let frame = match self.incoming.try_recv() {
                Ok(frame) => frame?,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err(Hangup::Lost),
            };
            received += frame.len();
            take(&frame);
            if received >= 2 * self.message_bytes {
                break;
            }
        }
        Ok(received)
    }

    pub(super) fn send(&mut self, own: &[u8], shared: &[u8]) -> Result<usize, Hangup> {
        if self.unsent.bytes.load(Relaxed) > self.unsent_limit {
            self.unsent.is_given_up.store(true, Relaxed);
            return Err(Hangup::too_slow(self.unsent_limit));
        }
        self.queue(own, shared)
    }

    fn queue(&self, own: &[u8], shared: &[u8]) -> Result<usize, Hangup> {
        let frame = [&((own.len() + shared.len()) as u32).to_be_bytes()[..], own, shared].concat();
        let length = frame.len();
        self.unsent.bytes.fetch_add(length, Relaxed);
        self.outgoing.send(frame).map(|()| length).map_err(|_| Hangup::Lost)
    }

    /// One that cannot go is as good as lost on the way.
    pub(super) fn send_datagram(&self, own: &[u8], shared: &[u8]) -> usize {
        self.session.connection.send_datagram([own, shared].concat()).map_or(0, |()| own.len() + shared.len())
    }

    /// Closing a QUIC connection may discard what the client has not read, so that is left to the client.
    pub(super) fn close(self, last_frame: &[u8]) -> impl Future<Output = ()> + use<> {
        if !last_frame.is_empty() {
            let _ = self.queue(last_frame, &[]);
        }
        let Self { session, carrier, .. } = self;
        async move {
            session.connection.closed().await;
            drop((session, carrier));
        }
    }
}

async fn read_frames(mut reader: RecvStream, arrivals: Sender<Incoming>, limit: usize) {
    let hangup = loop {
        let Ok(length) = reader.read_u32().await else { break Hangup::Lost };
        if length as usize > limit {
            break Hangup::too_large(limit);
        }
        let mut frame = vec![0; length as usize];
        if reader.read_exact(&mut frame).await.is_err() || arrivals.send(Ok(frame.into())).await.is_err() {
            break Hangup::Lost;
        }
    };
    let _ = arrivals.send(Err(hangup)).await;
    // Dropping the stream would fail the client's writes, perhaps before it has read why.
    let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
}

async fn read_datagrams(connection: Connection, arrivals: Sender<Incoming>) {
    while let Ok(datagram) = connection.receive_datagram().await {
        if read_frame(&datagram).all(|message| matches!(message, Ok(ClientMessage::Input(_)))) {
            let _ = arrivals.try_send(Ok(datagram.payload()));
        }
    }
}

async fn write_frames(
    mut writer: SendStream,
    mut departures: UnboundedReceiver<Vec<u8>>,
    unsent: Arc<Unsent>,
) {
    while let Some(frame) = departures.recv().await {
        let is_wanted = !unsent.is_given_up.load(Relaxed) || departures.is_empty();
        if is_wanted && writer.write_all(&frame).await.is_err() {
            return;
        }
        unsent.bytes.fetch_sub(frame.len(), Relaxed);
    }
    let _ = writer.finish().await;
}
