//! Starts nodes and clients, and waits for conditions.

mod control;
mod puppet;

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hexshard_protocol::api::Peer;
use hexshard_protocol::wire::{self, ClientMessage, Message as _, ServerMessage, read_frame};
use hexshard_protocol::{Epoch, Refusal, ServerId};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};
use tokio_util::sync::CancellationToken;
use tungstenite::Message;

pub(super) use self::control::{BUNDLE, Control, HEARTBEAT, JWKS, Token};
use self::puppet::{Notes, Puppet};
use crate::{
    BaseUrl, ControlUrls, Ending, HttpSettings, Identity, Listener, Node, NodeConfig, NodeError, NodeSettings,
};

pub(super) const SERVER_KEY: &str = "the server key";

pub(super) async fn soon<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), work).await.unwrap_or_else(|_| panic!("waited for: {what}"))
}

pub(super) async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let polling = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    soon(what, polling).await;
}

pub(super) fn listen() -> (TcpListener, BaseUrl) {
    let listener = crate::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = listener.local_addr().unwrap().try_into().unwrap();
    (listener, url)
}

/// A new identity for loopback, and what trusts it.
async fn certify() -> (Identity, Connector) {
    let (folder, made) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let file = folder.path().join("both.pem");
    std::fs::write(&file, made.cert.pem() + &made.signing_key.serialize_pem()).unwrap();
    let (identity, mut roots) =
        (Identity::load(file.clone(), file).await.unwrap(), rustls::RootCertStore::empty());
    roots.add(made.cert.der().clone()).unwrap();
    let trust = rustls::ClientConfig::builder_with_provider(crate::tls::provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    (identity, Connector::Rustls(Arc::new(trust)))
}

pub(super) struct Running {
    connector: Option<Connector>,
    pub(super) url: BaseUrl,
    pub(super) stop: CancellationToken,
    node: Arc<Node>,
    life: JoinHandle<Result<Ending, NodeError>>,
}

impl Running {
    pub(super) async fn start(control: &Control) -> Self {
        Self::with(control, |_| {}).await
    }

    pub(super) async fn with(control: &Control, adjust: impl FnOnce(&mut NodeSettings)) -> Self {
        let running = Self::launch(control, adjust);
        soon("the node settles", running.node.settled()).await;
        running
    }

    pub(super) async fn plain_and_secure() -> [Self; 2] {
        let secure = Self::launch_as(Control::start().url.into(), Some(certify().await), |_| {});
        soon("the node settles", secure.node.settled()).await;
        [Self::start(&Control::start()).await, secure]
    }

    pub(super) fn launch(control: &Control, adjust: impl FnOnce(&mut NodeSettings)) -> Self {
        Self::under(control.url.clone().into(), adjust)
    }

    pub(super) fn under(control: ControlUrls, adjust: impl FnOnce(&mut NodeSettings)) -> Self {
        Self::launch_as(control, None, adjust)
    }

    fn launch_as(
        control: ControlUrls,
        tls: Option<(Identity, Connector)>,
        adjust: impl FnOnce(&mut NodeSettings),
    ) -> Self {
        let ((tcp, mut url), (identity, connector)) = (listen(), tls.unzip());
        if identity.is_some() {
            url = url.to_string().replace("http", "https").parse().unwrap();
        }
        // One thread, so that every zone shares it with whichever misbehaves.
        let mut settings = NodeSettings { tick_threads: 1, ..NodeSettings::default() };
        adjust(&mut settings);
        let config = NodeConfig {
            udp: None,
            name: "alpha".into(),
            control,
            server_key: SERVER_KEY.into(),
            advertise: url.clone(),
            settings,
            zones: Default::default(),
        };
        let (node, stop) = (Arc::new(Node::new(config).unwrap()), CancellationToken::new());
        tokio::spawn(crate::serve(Listener { tcp, identity }, node.router(), HttpSettings::default()));
        let (living, stopped) = (node.clone(), stop.clone());
        Self { connector, url, stop, node, life: tokio::spawn(async move { living.run(&stopped).await }) }
    }

    pub(super) async fn ending(self) -> Result<Ending, NodeError> {
        soon("the node ends", self.life).await.unwrap()
    }

    /// A server of a hex of its own, whose id and epoch are `number`.
    pub(super) fn peer(&self, number: u64) -> Peer {
        let (zone_id, link_url) = (format!("w1_{number}_0").parse().unwrap(), self.url.websocket("/border"));
        Peer { server_id: ServerId(number), epoch: Epoch(number), zone_id, link_url }
    }

    pub(super) fn host(&self, number: u64) -> (Peer, Notes) {
        let (peer, notes, life) = (self.peer(number), Notes::default(), &self.node.life);
        let puppet = Box::new(Puppet::new(peer.clone(), notes.clone()));
        life.around.directory.begin(peer.clone()).open(puppet, life.starter.pool.least_busy());
        (peer, notes)
    }

    pub(super) async fn connect(&self, route: &str) -> Client {
        let connecting =
            connect_async_tls_with_config(self.url.websocket(route), None, false, self.connector.clone());
        Client(soon("a handshake", connecting).await.unwrap().0)
    }

    pub(super) async fn show(&self, token: &str) -> Client {
        let mut client = self.connect("/play").await;
        client.send(hello(token)).await;
        client
    }

    pub(super) async fn visit(&self, server: &Peer) -> Client {
        let mut client = self.show(&Token::to(server).sign()).await;
        client.is_echoed().await;
        client
    }
}

pub(super) fn hello(token: &str) -> Vec<u8> {
    ClientMessage::Hello { version: wire::VERSION, session: 7, token: token.into() }.to_frame()
}

pub(super) struct Client(pub(super) WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Client {
    pub(super) async fn send(&mut self, frame: impl Into<Vec<u8>>) {
        self.0.send(Message::binary(frame.into())).await.unwrap();
    }

    pub(super) async fn next(&mut self) -> Message {
        soon("a message", self.0.next()).await.expect("the socket is open").unwrap()
    }

    pub(super) async fn is_echoed(&mut self) {
        self.send("anyone there?").await;
        assert_eq!(self.next().await.into_data(), "anyone there?");
    }

    /// Reads to a clean end, and returns the refusal in the last frame.
    pub(super) async fn refusal(mut self) -> Refusal {
        let mut last = Default::default();
        while let Message::Binary(frame) = self.next().await {
            last = frame;
        }
        match read_frame(&last).last() {
            Some(Ok(ServerMessage::Close(refusal))) => refusal,
            other => panic!("the socket ended with {other:?}"),
        }
    }
}
