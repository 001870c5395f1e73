//! The HTTP listener, and taking a WebSocket's stream back from it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use hexshard_protocol::{Code, Refusal};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tungstenite::handshake::server::create_response_with_body;

use crate::settings::HttpSettings;
use crate::tls::Identity;

pub(crate) type Stream = Either<TcpStream, Box<TlsStream<TcpStream>>>;

/// A crowd reconnects all at once when a node dies. The kernel may lower this.
const BACKLOG: u32 = 8192;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Windows the option would let two processes share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// A bound port, which speaks TLS alone if it has an identity.
pub struct Listener {
    pub tcp: TcpListener,
    pub identity: Option<Identity>,
}

impl From<TcpListener> for Listener {
    fn from(tcp: TcpListener) -> Self {
        Self { tcp, identity: None }
    }
}

/// Accepts connections until it is dropped. Every request carries a `ConnectInfo<SocketAddr>`.
///
/// A node's routes work only under this function, since they take their sockets away from it.
pub async fn serve(listener: impl Into<Listener>, router: Router, settings: HttpSettings) {
    let Listener { tcp, identity } = listener.into();
    let Some(identity) = identity.map(Arc::new) else { return accept_all(tcp, None, router, settings).await };
    tokio::select! {
        () = accept_all(tcp, Some(identity.clone().acceptor()), router, settings) => {}
        never = identity.follow_files() => match never {},
    }
}

async fn accept_all(listener: TcpListener, tls: Option<TlsAcceptor>, router: Router, settings: HttpSettings) {
    let service = TowerToHyperService::new(router.with_state(()));
    let places = Arc::new(Semaphore::new(settings.max_connections));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(settings.header_timeout);
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, peer) = accept(&listener).await;
        let (service, http, tls) = (service.clone(), http.clone(), tls.clone());
        let service = service_fn(move |mut request: Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            service.call(request)
        });
        let connection = async move {
            let stream = match tls {
                Some(tls) => timeout(settings.tls_timeout, shake_hands(tls, stream)).await??,
                None => Either::Left(stream),
            };
            let served = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
            served.map_err(io::Error::other)
        };
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::trace!(%peer, %error, "a connection ended");
            }
            drop(place);
        });
    }
}

/// One who speaks plain HTTP is told what is wrong, in plain HTTP.
async fn shake_hands(tls: TlsAcceptor, mut stream: TcpStream) -> io::Result<Stream> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    if !first[0].is_ascii_uppercase() {
        return Ok(Either::Right(Box::new(tls.accept(stream).await?)));
    }
    let body = serde_json::to_string(&Refusal::new(Code::BadRequest, "this port speaks TLS: use https://"))?;
    let head = "HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-type: application/json";
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and lose the reply.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Err(io::Error::other("plain HTTP came to a TLS port"))
}

async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) if tune(&stream).is_ok() => return (stream, peer),
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                // Most likely out of file handles, which trying again at once would not mend.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
    }
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    // Or a reply that is never read would keep its connection, and whatever it holds, for ever.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
    stream.set_nodelay(true)
}

/// Answers a WebSocket handshake, then gives `take` the stream and any bytes already read from it.
pub(crate) fn upgrade<F>(
    mut request: Request,
    take: impl FnOnce(Stream, Bytes) -> F + Send + 'static,
) -> Response
where
    F: Future<Output = ()> + Send,
{
    let response = match create_response_with_body(&request, Body::empty) {
        Ok(response) => response,
        Err(error) => return refuse(Code::BadRequest, format!("this route takes a WebSocket: {error}")),
    };
    let upgrading = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        let Ok(upgraded) = upgrading.await else { return };
        match upgraded.downcast::<TokioIo<Stream>>() {
            Ok(parts) => take(parts.io.into_inner(), parts.read_buf).await,
            Err(_) => tracing::error!("a node's routes must be served by hexshard_node::serve"),
        }
    });
    response
}

pub(crate) fn refuse(code: Code, message: impl Into<String>) -> Response {
    let status = StatusCode::from_u16(code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, Json(Refusal::new(code, message))).into_response()
}
