//! Carries out a session's actions with tokio, and feeds it the results.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use hexshard_protocol::api::{Join, ServedChunk};
use tokio::time::{Instant, Sleep};

use super::arrival::Arrival;
use super::socket::Socket;
use crate::config::{Config, Transport};
use crate::http::Account;
use crate::io::{Action, CallId, Failure, SocketId};
use crate::session::Session;

enum HttpReply {
    Join(CallId, Result<Join, Failure>),
    Chunks(CallId, Result<Vec<ServedChunk>, Failure>),
}

pub(super) struct Host {
    account: Account,
    transport: Transport,
    /// The session's time 0.
    pub(super) origin: Instant,
    /// Oldest first, so that a server's last words are read before its successor's first.
    sockets: Vec<(SocketId, Socket)>,
    calls: FuturesUnordered<BoxFuture<'static, HttpReply>>,
    timer: Pin<Box<Sleep>>,
}

impl Host {
    pub(super) fn start(account: &Account, config: Config) -> (Self, Session) {
        let seed = getrandom::u32().expect("the system has a source of randomness");
        let origin = Instant::now();
        let host = Self {
            account: account.clone(),
            transport: config.transport,
            origin,
            sockets: Vec::new(),
            calls: FuturesUnordered::new(),
            timer: Box::pin(tokio::time::sleep_until(origin)),
        };
        (host, Session::new(Duration::ZERO, config, seed))
    }

    /// Ready when the session has been given one thing, or is closed.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>, session: &mut Session) -> Poll<()> {
        while let Some(action) = session.poll_action() {
            self.perform(action);
        }
        let Some(deadline) = session.poll_deadline() else { return Poll::Ready(()) };
        // Frames go first: after a pause of this process, they show that the server was not silent.
        for index in 0..self.sockets.len() {
            let (id, socket) = &mut self.sockets[index];
            match socket.poll_arrival(cx) {
                Poll::Ready(Ok(Arrival::Frame(frame))) => {
                    session.handle_frame(self.origin.elapsed(), *id, &frame)
                }
                Poll::Ready(Ok(Arrival::Datagram(datagram))) => {
                    session.handle_datagram(self.origin.elapsed(), *id, &datagram)
                }
                Poll::Ready(Err(reason)) => {
                    session.handle_closed(self.origin.elapsed(), self.sockets.remove(index).0, &reason);
                }
                Poll::Pending => continue,
            }
            return Poll::Ready(());
        }
        if let Poll::Ready(Some(answer)) = self.calls.poll_next_unpin(cx) {
            match answer {
                HttpReply::Join(call, answer) => session.handle_join(self.origin.elapsed(), call, answer),
                HttpReply::Chunks(call, answer) => session.handle_chunks(self.origin.elapsed(), call, answer),
            }
            return Poll::Ready(());
        }
        if self.timer.deadline() != self.origin + deadline {
            self.timer.as_mut().reset(self.origin + deadline);
        }
        self.timer.poll_unpin(cx).map(|()| session.handle_time(self.origin.elapsed()))
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Join { call, destination } => {
                let account = self.account.clone();
                self.calls
                    .push(async move { HttpReply::Join(call, account.join(destination).await) }.boxed());
            }
            Action::FetchChunks { call, zone, chunks } => {
                let account = self.account.clone();
                self.calls.push(
                    async move { HttpReply::Chunks(call, account.chunks(zone, &chunks).await) }.boxed(),
                );
            }
            Action::Open { socket, url, hello } => {
                self.sockets.push((socket, Socket::open(url, hello, self.transport)))
            }
            Action::Send { socket, frame } => {
                if let Some((_, socket)) = self.sockets.iter_mut().find(|(id, _)| *id == socket) {
                    socket.send(frame);
                }
            }
            Action::SendDatagram { socket, datagram } => {
                if let Some((_, socket)) = self.sockets.iter().find(|(id, _)| *id == socket) {
                    socket.send_datagram(&datagram);
                }
            }
            Action::Close { socket } => self.sockets.retain(|(id, _)| *id != socket),
        }
    }
}
