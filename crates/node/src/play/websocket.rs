//! Takes a WebSocket from its handshake to admission.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Query, Request};
use axum::response::Response;
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio::time::Instant;
use tokio_util::either::Either;

use super::admission::Admission;
use crate::http::{Stream, upgrade};
use crate::socket::{Cipher, ClientSocket, Framing, Hangup, WebSocket};

#[derive(Deserialize)]
struct TokenInUrl {
    #[serde(rename = "VisitToken")]
    token: String,
}

pub(super) fn accept(admission: Arc<Admission>, request: Request) -> Response {
    let url_token = Query::<TokenInUrl>::try_from_uri(request.uri()).ok().map(|query| query.0.token);
    upgrade(request, async move |stream, already_read| {
        admit(&admission, stream, already_read, url_token).await
    })
}

async fn admit(admission: &Admission, stream: Stream, already_read: Bytes, url_token: Option<String>) {
    let (stream, mut cipher) = match stream {
        Either::Left(plain) => (plain, Cipher::default()),
        Either::Right(secure) => {
            let (stream, session) = secure.into_inner();
            (stream, session.into())
        }
    };
    let mut framing = Framing::new(&already_read, admission.settings.message_bytes);
    let checked =
        admission.check(first_frame(&stream, &mut cipher, &mut framing), Instant::now(), url_token).await;
    if let Ok(socket) = WebSocket::new(stream, cipher, framing, admission.settings.unsent_bytes) {
        admission.admit(ClientSocket::WebSocket(socket), checked);
    }
}

async fn first_frame(
    stream: &TcpStream,
    cipher: &mut Cipher,
    framing: &mut Framing,
) -> Result<Vec<u8>, Hangup> {
    loop {
        let mut first = None;
        framing.read(cipher.over(Ready(stream)), |frame| {
            first = Some(frame.to_vec());
            ControlFlow::Break(())
        })?;
        if let Some(frame) = first {
            return Ok(frame);
        }
        // A stream of pings must not keep the timeout or other tasks from running.
        tokio::task::coop::consume_budget().await;
        stream.readable().await.map_err(|_| Hangup::Lost)?;
    }
}

struct Ready<'a>(&'a TcpStream);

impl Read for Ready<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.try_read(buffer)
    }
}
