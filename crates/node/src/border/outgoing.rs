//! Opens a link to each node that this one has something to say to. What a link cannot carry is lost.

use std::collections::HashMap;
use std::time::Duration;

use axum::http::HeaderValue;
use axum::http::header::AUTHORIZATION;
use futures_util::{SinkExt, StreamExt};
use hexshard_protocol::Refusal;
use hexshard_zone::Envelope;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};
use tungstenite::client::IntoClientRequest;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message};

use super::batch::append;
use super::{UNUSED, VERSION, VERSION_HEADER};
use crate::tls;

const QUEUE: usize = 1024;
/// A batch is sent once it has grown to this.
const BATCH_BYTES: usize = 256 << 10;
/// How long connecting or one write may take.
const PATIENCE: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(250);

type Link = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(crate) struct Links {
    runtime: Handle,
    authorization: HeaderValue,
    queues: Mutex<HashMap<String, mpsc::Sender<Envelope>>>,
}

impl Links {
    /// Returns `None` if the key cannot stand in a header.
    pub(crate) fn new(server_key: &str) -> Option<Self> {
        let mut authorization = HeaderValue::try_from(format!("Bearer {server_key}")).ok()?;
        authorization.set_sensitive(true);
        Some(Self { runtime: Handle::current(), authorization, queues: Mutex::default() })
    }

    pub(crate) fn send(&self, link_url: String, envelope: Envelope) {
        let mut queues = self.queues.lock();
        if queues.get(&link_url).is_none_or(mpsc::Sender::is_closed) {
            queues.retain(|_, queue| !queue.is_closed());
            let (queue, waiting) = mpsc::channel(QUEUE);
            self.runtime.spawn(keep(link_url.clone(), self.authorization.clone(), waiting));
            queues.insert(link_url.clone(), queue);
        }
        // Zones notice a gap and start afresh.
        let _ = queues[&link_url].try_send(envelope);
    }
}

/// Keeps a link open for as long as it is used.
async fn keep(url: String, authorization: HeaderValue, mut waiting: mpsc::Receiver<Envelope>) {
    let mut is_reported = false;
    while let Ok(Some(first)) = timeout(UNUSED, waiting.recv()).await {
        match patiently(connect(&url, &authorization)).await {
            Ok(link) => {
                is_reported = false;
                let Err(error) = carry(link, first, &mut waiting).await else { return };
                // As when the other node has been drained. It matters only if the link is needed again.
                tracing::debug!(url, %error, "a border link ended");
            }
            Err(error) if !std::mem::replace(&mut is_reported, true) => {
                tracing::warn!(url, %error, reason = reason(&error), "cannot open a border link");
            }
            Err(_) => {}
        }
        sleep(RETRY).await;
        while waiting.try_recv().is_ok() {}
    }
}

/// What the other node said in refusing, such as the version that it speaks.
fn reason(error: &Error) -> Option<String> {
    let Error::Http(response) = error else { return None };
    Some(serde_json::from_slice::<Refusal>(response.body().as_deref()?).ok()?.message)
}

async fn connect(url: &str, authorization: &HeaderValue) -> Result<Link, Error> {
    let mut request = url.into_client_request()?;
    request.headers_mut().insert(AUTHORIZATION, authorization.clone());
    request.headers_mut().insert(VERSION_HEADER, HeaderValue::from_static(VERSION));
    let config = WebSocketConfig::default().read_buffer_size(512);
    let tls = url.starts_with("wss:").then(|| Connector::Rustls(tls::CALLING.clone()));
    Ok(connect_async_tls_with_config(request, Some(config), true, tls).await?.0)
}

/// Returns `Ok` once the link is no longer needed.
async fn carry(
    mut link: Link,
    mut first: Envelope,
    waiting: &mut mpsc::Receiver<Envelope>,
) -> Result<(), Error> {
    loop {
        patiently(link.send(batch(first, waiting))).await?;
        first = tokio::select! {
            next = timeout(UNUSED, waiting.recv()) => match next {
                Ok(Some(envelope)) => envelope,
                _ => return patiently(link.close(None)).await,
            },
            // The other node never writes, so anything from it means that the link has ended.
            _ = link.next() => return Err(Error::ConnectionClosed),
        };
    }
}

fn batch(first: Envelope, waiting: &mut mpsc::Receiver<Envelope>) -> Message {
    let mut bytes = Vec::new();
    for envelope in std::iter::once(first).chain(std::iter::from_fn(|| waiting.try_recv().ok())) {
        bytes = append(&envelope, bytes);
        if bytes.len() >= BATCH_BYTES {
            break;
        }
    }
    Message::binary(bytes)
}

async fn patiently<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    timeout(PATIENCE, work).await.map_err(std::io::Error::from)?
}
