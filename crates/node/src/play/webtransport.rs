//! The node's QUIC endpoint, which takes WebTransport sessions to admission.
//!
//! Its certificate is its own work. Clients trust it by its hash, which they fetch over the node's HTTP port, so it is
//! as safe as that port is and needs no set-up.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use hexshard_protocol::wire::{DATAGRAM_BYTES, WebTransportOffer};
use parking_lot::RwLock;
use tokio::time::{Instant, timeout_at};
use wtransport::config::{QuicTransportConfig, ServerConfigBuilder, states::WantsIdentity};
use wtransport::endpoint::{IncomingSession, endpoint_side::Server};
use wtransport::quinn::congestion::BbrConfig;
use wtransport::tls::Sha256DigestFmt;
use wtransport::{Endpoint, Identity, ServerConfig};

use super::admission::Admission;
use crate::socket::{ClientSocket, Session, WebTransport};

const DAY: Duration = Duration::from_secs(86_400);
/// Browsers take a certificate by its hash only if it is valid for two weeks at most.
const VALID_DAYS: u32 = 13;
/// With a start two days back, this leaves room on both sides for a client's wrong clock.
const RENEW_AFTER: Duration = Duration::from_secs(7 * 86_400);
/// With more handshakes under way, a client must first show that its address is its own.
const TRUSTED_HANDSHAKES: usize = 128;
/// All clients share the one socket. The kernel may lower this.
const SOCKET_BUFFER_BYTES: usize = 8 << 20;

/// A bound UDP port, for WebTransport.
#[derive(Debug)]
pub struct UdpPort {
    pub socket: UdpSocket,
    /// Where clients reach it, as `HOST:PORT`.
    pub advertise: String,
}

pub(crate) struct Quic {
    endpoint: Endpoint<Server>,
    address: SocketAddr,
    offer: RwLock<WebTransportOffer>,
}

impl Quic {
    pub(crate) fn open(UdpPort { socket, advertise }: UdpPort) -> io::Result<Self> {
        let options = socket2::SockRef::from(&socket);
        // Some systems refuse a size that others would lower.
        let _ = options
            .set_recv_buffer_size(SOCKET_BUFFER_BYTES)
            .and(options.set_send_buffer_size(SOCKET_BUFFER_BYTES));
        let address = socket.local_addr()?;
        let (config, hash) = configure(ServerConfig::builder().with_bind_socket(socket))?;
        let offer =
            WebTransportOffer { url: format!("https://{advertise}/play"), certificate_hashes: vec![hash] };
        Ok(Self { endpoint: Endpoint::server(config)?, address, offer: RwLock::new(offer) })
    }

    pub(super) fn offer(&self) -> WebTransportOffer {
        self.offer.read().clone()
    }

    /// Never ends.
    pub(crate) async fn serve(self: Arc<Self>, admission: Arc<Admission>) {
        tokio::join!(self.accept_all(admission), self.keep_renewing());
    }

    async fn accept_all(&self, admission: Arc<Admission>) {
        let sessions = Arc::new(());
        loop {
            let incoming = self.endpoint.accept().await;
            // The library gives no way to close a connection that has not asked for a session, so those are capped.
            let strangers = self.endpoint.open_connections().saturating_sub(Arc::strong_count(&sessions));
            if strangers >= admission.settings.max_handshakes {
                incoming.refuse();
            } else if strangers >= TRUSTED_HANDSHAKES && !incoming.remote_address_validated() {
                incoming.retry();
            } else {
                tokio::spawn(admit(admission.clone(), incoming, Arc::downgrade(&sessions)));
            }
        }
    }

    /// It goes by the calendar, as a sleep does not count the time that a machine is suspended.
    async fn keep_renewing(&self) {
        let mut made = SystemTime::now();
        loop {
            tokio::time::sleep(Duration::from_secs(60)).await;
            if made.elapsed().is_ok_and(|age| age < RENEW_AFTER) {
                continue;
            }
            match self.renew() {
                Ok(()) => made = SystemTime::now(),
                Err(error) => tracing::warn!(%error, "cannot renew the certificate for WebTransport"),
            }
        }
    }

    fn renew(&self) -> io::Result<()> {
        let (config, hash) = configure(ServerConfig::builder().with_bind_address(self.address))?;
        self.endpoint.reload_config(config, false)?;
        self.offer.write().certificate_hashes = vec![hash];
        Ok(())
    }
}

/// With a new certificate, whose hash it also gives.
fn configure(builder: ServerConfigBuilder<WantsIdentity>) -> io::Result<(ServerConfig, String)> {
    let identity = Identity::self_signed_builder()
        .subject_alt_names(["hexshard"])
        .not_before((SystemTime::now() - 2 * DAY).into())
        .validity_days(VALID_DAYS)
        .build()
        .map_err(io::Error::other)?;
    let hash = identity.certificate_chain().as_slice()[0].hash().fmt(Sha256DigestFmt::DottedHex);
    let mut transport = QuicTransportConfig::default();
    transport
        // The session's own stream and the game's, and HTTP/3's three.
        .max_concurrent_bidi_streams(2u8.into())
        .max_concurrent_uni_streams(8u8.into())
        .receive_window((128u32 << 10).into())
        .send_window(256 << 10)
        .datagram_receive_buffer_size(Some(16 * DATAGRAM_BYTES))
        // When it is full the oldest goes, which a newer one has superseded.
        .datagram_send_buffer_size(16 * DATAGRAM_BYTES)
        // The default halves its pace at every loss, and updates would then queue on any poor link.
        .congestion_controller_factory(Arc::new(BbrConfig::default()))
        .initial_rtt(Duration::from_millis(100))
        // A standby connection carries nothing.
        .keep_alive_interval(Some(Duration::from_secs(10)));
    Ok((builder.with_custom_transport(identity, transport).build(), hash))
}

async fn admit(admission: Arc<Admission>, incoming: IncomingSession, sessions: Weak<()>) {
    let opened = Instant::now();
    let opening = async {
        let connection = incoming.await.ok()?.accept().await.ok()?;
        let session = Session { connection, _token: sessions.upgrade()? };
        session.connection.accept_bi().await.ok().map(|stream| (session, stream))
    };
    let Ok(Some((session, stream))) = timeout_at(opened + admission.settings.hello_timeout, opening).await
    else {
        return;
    };
    let mut socket = WebTransport::new(session, stream, &admission.settings);
    let checked = admission.check(socket.first_frame(), opened, None).await;
    admission.admit(ClientSocket::WebTransport(socket), checked);
}
