//! A bare WebSocket to a node, for what no real client would send.

use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::{SinkExt, StreamExt};
use hexshard_protocol::api::Join;
use hexshard_protocol::wire::{ClientMessage, Message, Request, ServerMessage, VERSION, Welcome, read_frame};
use hexshard_protocol::{Code, Refusal};
use tokio::net::{TcpSocket, TcpStream};
use tokio_tungstenite::{WebSocketStream, client_async, tungstenite};

use crate::wait::in_time;

static SESSIONS: AtomicU32 = AtomicU32::new(1);

pub struct Wire {
    socket: WebSocketStream<TcpStream>,
    session: u32,
    last_request: u32,
}

impl Wire {
    pub async fn open(url: &str) -> Self {
        Self::open_on(TcpSocket::new_v4().unwrap(), url).await
    }

    /// With so little room in the kernel that a reader who stops is soon felt at the other end.
    pub async fn open_narrow(url: &str) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(4096).unwrap();
        // The sender sizes its own buffer by the segments, which on loopback are huge.
        socket2::SockRef::from(&socket).set_tcp_mss(536).unwrap();
        Self::open_on(socket, url).await
    }

    async fn open_on(socket: TcpSocket, url: &str) -> Self {
        let address = url.split('/').nth(2).unwrap().parse().unwrap();
        let stream = socket.connect(address).await.unwrap();
        let (socket, _) = in_time("a WebSocket handshake", client_async(url, stream)).await.unwrap();
        Self { socket, session: SESSIONS.fetch_add(1, Ordering::Relaxed), last_request: 0 }
    }

    /// A player who has been welcomed.
    pub async fn enter(join: &Join) -> Self {
        let mut wire = Self::open(&join.url).await;
        wire.hello(&join.visit_token).await.unwrap();
        wire
    }

    pub async fn hello(&mut self, token: &str) -> Result<Welcome, Code> {
        self.send(&ClientMessage::Hello { version: VERSION, session: self.session, token: token.into() })
            .await;
        let welcome = |message: ServerMessage| match message {
            ServerMessage::Welcome(welcome) => Some(*welcome),
            _ => None,
        };
        self.find(welcome).await.map_err(|refusal| refusal.code)
    }

    pub async fn send(&mut self, message: &ClientMessage) {
        self.send_raw(message.to_frame()).await;
    }

    /// Bytes go as a binary message and a string as text.
    pub async fn send_raw(&mut self, message: impl Into<tungstenite::Message>) {
        // The server may hang up halfway through. Reading tells why.
        let _ = self.socket.send(message.into()).await;
    }

    pub async fn request(&mut self, request: Request) -> Result<(), Code> {
        self.last_request += 1;
        let asked = self.last_request;
        self.send(&ClientMessage::Request { id: asked, again: false, request }).await;
        let answer = |message: ServerMessage| match message {
            ServerMessage::Accepted { id } if id == asked => Some(Ok(())),
            ServerMessage::Refused { id, refusal } if id == asked => Some(Err(refusal.code)),
            _ => None,
        };
        self.find(answer).await.unwrap()
    }

    /// Reads until `pick` takes a message or the server closes. The rest of that frame is dropped.
    pub async fn find<T>(&mut self, mut pick: impl FnMut(ServerMessage) -> Option<T>) -> Result<T, Refusal> {
        let found = async {
            loop {
                let frame = self.socket.next().await.expect("the socket ended with no reason given").unwrap();
                for message in read_frame(&frame.into_data()) {
                    match message.unwrap() {
                        ServerMessage::Close(refusal) => return Err(refusal),
                        message => {
                            if let Some(picked) = pick(message) {
                                return Ok(picked);
                            }
                        }
                    }
                }
            }
        };
        in_time("a message from the server", found).await
    }

    /// Reads to the end, and returns the reason that the server gave.
    pub async fn closed(&mut self) -> Code {
        self.find(|_| None::<()>).await.unwrap_err().code
    }
}
