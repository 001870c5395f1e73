//! Accepts other nodes' links and delivers what they carry.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, Request};
use axum::http::header::AUTHORIZATION;
use axum::response::Response;
use axum::routing::get;
use futures_util::StreamExt;
use hexshard_protocol::Code;
use hexshard_protocol::key_guard::{KeyGuard, Source};
use hexshard_zone::Event;
use subtle::ConstantTimeEq;
use tokio_tungstenite::WebSocketStream;
use tungstenite::Message;
use tungstenite::protocol::{Role, WebSocketConfig};

use super::batch::split_first;
use super::{ROUTE, UNUSED, VERSION, VERSION_HEADER};
use crate::directory::Directory;
use crate::http::{Stream, refuse, upgrade};

pub(crate) fn route(server_key: &str, directory: Arc<Directory>) -> Router {
    let (server_key, guard) = (server_key.to_owned(), Arc::new(KeyGuard::default()));
    let handler =
        async move |ConnectInfo(peer), request| accept(request, peer, &server_key, &guard, directory);
    Router::new().route(ROUTE, get(handler))
}

fn accept(
    request: Request,
    peer: SocketAddr,
    server_key: &str,
    guard: &KeyGuard,
    directory: Arc<Directory>,
) -> Response {
    let header = |name| request.headers().get(name).map_or(&[][..], |value| value.as_bytes());
    let shown = header(AUTHORIZATION.as_str()).strip_prefix(b"Bearer ").unwrap_or_default();
    let is_right = bool::from(shown.ct_eq(server_key.as_bytes()));
    let source = Source::new(peer.ip(), request.headers().contains_key("x-forwarded-for"));
    if let Err(refusal) = guard.admit(source, is_right.then_some(server_key), Instant::now()) {
        return refuse(refusal.code, refusal.message);
    }
    if !is_right {
        return refuse(Code::Unauthorized, "a border link needs the server key");
    }
    if header(VERSION_HEADER) != VERSION.as_bytes() {
        let message = format!("this node speaks version {VERSION} of the link: run one release on all nodes");
        return refuse(Code::UnsupportedVersion, message);
    }
    upgrade(request, move |stream, already_read| receive(stream, already_read, directory))
}

async fn receive(stream: Stream, already_read: Bytes, directory: Arc<Directory>) {
    let config = Some(WebSocketConfig::default().read_buffer_size(16 << 10));
    let mut link =
        WebSocketStream::from_partially_read(stream, already_read.into(), Role::Server, config).await;
    let mut has_skipped = false;
    while let Ok(Some(Ok(message))) = tokio::time::timeout(2 * UNUSED, link.next()).await {
        let Message::Binary(batch) = message else { continue };
        let mut unread = &batch[..];
        while !unread.is_empty() {
            let Some((envelope, rest)) = split_first(unread) else {
                tracing::warn!("closing a border link that sent part of an envelope");
                return;
            };
            unread = rest;
            // Zones notice a gap and start afresh.
            match envelope {
                Ok(envelope) => directory.tell(envelope.to, Event::Border(envelope)),
                Err(error) if !std::mem::replace(&mut has_skipped, true) => {
                    tracing::warn!(%error, "skipping envelopes that this release cannot read");
                }
                Err(_) => {}
            }
        }
    }
}
