//! A WebTransport session: frames on one stream, each after its length, and datagrams beside it.

use std::collections::{BTreeMap, VecDeque};
use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use futures_util::stream::{BoxStream, unfold};
use hexshard_protocol::wire::{Transports, WebTransportOffer};
use parking_lot::Mutex;
use reqwest::Url;
use tokio::io::{AsyncReadExt, AsyncWrite};
use tokio::time::timeout;
use wtransport::config::QuicTransportConfig;
use wtransport::tls::{Sha256Digest, Sha256DigestFmt};
use wtransport::{ClientConfig, Connection, Endpoint, RecvStream, SendStream};

use super::arrival::{Arrival, MAX_FRAME_BYTES};
use crate::http::http_client;

/// For the offer, and again for the handshake.
const PATIENCE: Duration = Duration::from_millis(1500);
/// For both, where there is nothing to fall back on. A session waits longer for its Welcome.
const LONG_PATIENCE: Duration = Duration::from_secs(8);
const RETRY_AFTER: Duration = Duration::from_secs(300);

/// The offers that could not be taken up, and when. A server that has started again makes a new one.
static FAILED: Mutex<BTreeMap<Vec<String>, Instant>> = Mutex::new(BTreeMap::new());

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

struct Opened {
    at: Instant,
    /// Received by then.
    packets: u64,
    offer: Vec<String>,
}

pub(super) struct WebTransport {
    opened: Opened,
    connection: Connection,
    writer: SendStream,
    /// The rest of a frame that is half written.
    writing: Bytes,
    frames: BoxStream<'static, Outcome<Bytes>>,
    datagrams: BoxStream<'static, Bytes>,
}

impl WebTransport {
    /// `url` is that of the server's WebSocket.
    pub(super) async fn open(url: &str) -> Result<Self, String> {
        let opening = async { Self::connect(&fetch_offer(url).await?).await };
        let opened =
            timeout(LONG_PATIENCE, opening).await.unwrap_or(Err("UDP does not reach the server".into()));
        opened.map_err(|error| format!("no WebTransport: {error}"))
    }

    /// Nothing if WebSocket should be used. Where UDP is shut, only the first connection to a server waits.
    pub(super) async fn try_briefly(url: &str) -> Option<Self> {
        let offer = timeout(PATIENCE, fetch_offer(url)).await.ok()?.ok()?;
        if FAILED.lock().get(&offer.certificate_hashes).is_some_and(|at| at.elapsed() < RETRY_AFTER) {
            return None;
        }
        let session = timeout(PATIENCE, Self::connect(&offer)).await.ok().and_then(Result::ok);
        if session.is_none() {
            remember_failure(offer.certificate_hashes);
        }
        session
    }

    async fn connect(offer: &WebTransportOffer) -> Outcome<Self> {
        let url = Url::parse(&offer.url)?;
        let host = (url.host_str().unwrap_or_default().trim_matches(['[', ']']), url.port().unwrap_or(443));
        let server = tokio::net::lookup_host(host).await?.min_by_key(SocketAddr::is_ipv6);
        let server = server.ok_or("its host has no address")?;
        let own: IpAddr = match server.ip() {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let hashes = offer
            .certificate_hashes
            .iter()
            .map(|it| Sha256Digest::from_str_fmt(it, Sha256DigestFmt::DottedHex));
        let mut config = ClientConfig::builder()
            .with_bind_address((own, 0).into())
            .with_server_certificate_hashes(hashes.collect::<Result<Vec<_>, _>>()?)
            .build();
        let mut transport = QuicTransportConfig::default();
        // With the default, one lost packet of the handshake would cost a second.
        transport.initial_rtt(Duration::from_millis(100));
        config.quic_config_mut().transport_config(Arc::new(transport));

        let connection = Endpoint::client(config)?.connect(format!("https://{server}{}", url.path())).await?;
        let (writer, reader) = connection.open_bi().await?.await?;
        let frames = unfold(reader, |mut reader| async { Some((read_frame(&mut reader).await, reader)) });
        let datagrams = unfold(connection.clone(), |connection| async {
            Some((connection.receive_datagram().await.ok()?.payload(), connection))
        });
        let packets = connection.quic_connection().stats().udp_rx.datagrams;
        Ok(Self {
            opened: Opened { at: Instant::now(), packets, offer: offer.certificate_hashes.clone() },
            connection,
            writer,
            writing: Bytes::new(),
            frames: frames.boxed(),
            datagrams: datagrams.fuse().boxed(),
        })
    }

    pub(super) fn send_datagram(&self, datagram: &[u8]) {
        // One that cannot go is as good as lost on the way.
        let _ = self.connection.send_datagram(datagram);
    }

    /// `None` if the stream takes no more.
    pub(super) fn poll_write(
        &mut self,
        cx: &mut Context<'_>,
        unsent: &mut VecDeque<Vec<u8>>,
    ) -> Poll<Option<()>> {
        loop {
            if self.writing.is_empty() {
                let Some(frame) = unsent.pop_front() else { return Poll::Ready(Some(())) };
                self.writing = [&(frame.len() as u32).to_be_bytes()[..], &frame].concat().into();
            }
            match ready!(Pin::new(&mut self.writer).poll_write(cx, &self.writing)) {
                Ok(written) => self.writing.advance(written),
                Err(_) => return Poll::Ready(None),
            }
        }
    }

    /// Frames go first, as datagrams build on them.
    pub(super) fn poll_arrival(&mut self, cx: &mut Context<'_>) -> Poll<Result<Arrival, String>> {
        if let Poll::Ready(Some(frame)) = self.frames.poll_next_unpin(cx) {
            return Poll::Ready(
                frame.map(Arrival::Frame).map_err(|error| format!("the server hung up: {error}")),
            );
        }
        match self.datagrams.poll_next_unpin(cx) {
            Poll::Ready(Some(datagram)) => Poll::Ready(Ok(Arrival::Datagram(datagram))),
            _ => Poll::Pending,
        }
    }
}

impl Drop for WebTransport {
    /// Some firewalls let a handshake through and nothing after it, not even the receipt for a Hello.
    fn drop(&mut self) {
        let Opened { at, packets, offer } = &mut self.opened;
        if at.elapsed() > PATIENCE && self.connection.quic_connection().stats().udp_rx.datagrams == *packets {
            remember_failure(std::mem::take(offer));
        }
    }
}

fn remember_failure(offer: Vec<String>) {
    let mut failed = FAILED.lock();
    failed.retain(|_, at| at.elapsed() < RETRY_AFTER);
    failed.insert(offer, Instant::now());
}

async fn read_frame(reader: &mut RecvStream) -> Outcome<Bytes> {
    let length = reader.read_u32().await? as usize;
    if length > MAX_FRAME_BYTES {
        return Err("a frame is too long".into());
    }
    let mut frame = vec![0; length];
    reader.read_exact(&mut frame).await?;
    Ok(frame.into())
}

async fn fetch_offer(websocket_url: &str) -> Outcome<WebTransportOffer> {
    let url = Url::parse(&Transports::url(websocket_url).ok_or("that is no WebSocket URL")?)?;
    let transports: Transports = http_client(&url)?.get(url).send().await?.error_for_status()?.json().await?;
    Ok(transports.webtransport.ok_or("the server does not offer it")?)
}
