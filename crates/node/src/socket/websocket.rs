//! A client's WebSocket, driven by whoever holds it and never by a wake-up of its own.
//!
//! tungstenite parses what comes in. What goes out is written here, straight from the zone's buffers.

use std::io::{self, IoSlice, Read, Write};
use std::net::TcpStream;

use axum::body::Bytes;
use hexshard_protocol::{Code, Refusal};
use tokio::io::AsyncWriteExt;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::frame::{CloseFrame, Frame, FrameHeader};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Error, Message};

use super::backlog::Backlog;
use super::cipher::Cipher;
use super::hangup::Hangup;
use crate::settings::NodeSettings;

/// tungstenite zeroes its buffer before every read, and a tick's input is about 20 bytes.
const READ_BUFFER_BYTES: usize = 512;
/// Room for a client that catches up after a stall. More waits for the next tick.
const MESSAGES_PER_TURN: usize = 256;

/// The WebSocket's state, apart from the stream that it runs over.
pub(crate) struct Framing {
    context: WebSocketContext,
    backlog: Backlog,
    message_bytes: usize,
    unsent_bytes: usize,
}

/// One turn at reading, which ends when the stream is empty or the client has had its share.
pub(crate) struct Turn<R> {
    stream: R,
    bytes_left: usize,
    messages_left: usize,
    received: usize,
}

impl<R> Turn<R> {
    /// Whether messages may be left over that no new bytes will announce.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.messages_left == 0
    }
}

impl Framing {
    pub(crate) fn new(already_read: Bytes, settings: &NodeSettings) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_frame_size(Some(settings.message_bytes))
            .max_message_size(Some(settings.message_bytes));
        Self {
            context: WebSocketContext::from_partially_read(already_read.to_vec(), Role::Server, Some(config)),
            backlog: Backlog::default(),
            message_bytes: settings.message_bytes,
            unsent_bytes: settings.unsent_bytes,
        }
    }

    pub(crate) fn turn<R: Read>(&self, stream: R) -> Turn<R> {
        Turn { stream, bytes_left: 2 * self.message_bytes, messages_left: MESSAGES_PER_TURN, received: 0 }
    }

    /// The client's next frame, if this turn has one.
    pub(crate) fn next_frame(&mut self, turn: &mut Turn<impl Read>) -> Result<Option<Bytes>, Hangup> {
        let refused = |code, message: String| Err(Hangup::Refused(Refusal::new(code, message)));
        while turn.messages_left > 0 {
            turn.messages_left -= 1;
            return match self.context.read(&mut Duplex { turn, replies: &mut self.backlog }) {
                Ok(Message::Binary(frame)) => Ok(Some(frame)),
                Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => {
                    self.check_unsent()?;
                    continue;
                }
                Ok(Message::Close(_)) => Err(Hangup::Closed),
                Ok(Message::Text(_)) | Err(Error::Utf8(_)) => {
                    refused(Code::BadMessage, "the wire takes binary WebSocket messages, not text".into())
                }
                Err(Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
                Err(Error::Capacity(_)) => Err(Hangup::too_large(self.message_bytes)),
                Err(Error::Protocol(tungstenite::error::ProtocolError::ResetWithoutClosingHandshake)) => {
                    Err(Hangup::Lost)
                }
                Err(Error::Protocol(error)) => {
                    refused(Code::BadMessage, format!("that is not a WebSocket frame: {error}"))
                }
                Err(_) => Err(Hangup::Lost),
            };
        }
        Ok(None)
    }

    fn check_unsent(&mut self) -> Result<(), Hangup> {
        if self.backlog.bytes() <= self.unsent_bytes {
            return Ok(());
        }
        self.backlog.drop_unstarted();
        Err(Hangup::too_slow(self.unsent_bytes))
    }
}

/// The stream as tungstenite sees it. Its own replies queue behind whatever is half sent.
struct Duplex<'a, R> {
    turn: &'a mut Turn<R>,
    replies: &'a mut Backlog,
}

impl<R: Read> Read for Duplex<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let turn = &mut *self.turn;
        if turn.bytes_left == 0 {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let count = turn.stream.read(buffer)?;
        turn.received += count;
        // After a short read the kernel has no more, and asking again would double the system calls.
        turn.bytes_left = if count < buffer.len() { 0 } else { turn.bytes_left.saturating_sub(count) };
        Ok(count)
    }
}

impl<R> Write for Duplex<'_, R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.replies.push(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A socket that has left tokio for a tick thread.
pub(crate) struct WebSocket {
    stream: TcpStream,
    cipher: Cipher,
    framing: Framing,
}

impl WebSocket {
    pub(crate) fn new(stream: tokio::net::TcpStream, cipher: Cipher, framing: Framing) -> io::Result<Self> {
        Ok(Self { stream: stream.into_std()?, cipher, framing })
    }

    /// Hands over the frames that have come, and returns how many bytes were read.
    pub(super) fn receive(&mut self, mut take: impl FnMut(&[u8])) -> Result<usize, Hangup> {
        let mut turn = self.framing.turn(self.cipher.over(&self.stream));
        while let Some(frame) = self.framing.next_frame(&mut turn)? {
            take(&frame);
        }
        // A standby connection is sent no frames, which would otherwise carry its pongs out.
        self.framing
            .backlog
            .flush(&mut turn.stream)
            .and_then(|()| turn.stream.flush())
            .map_err(|_| Hangup::Lost)?;
        Ok(turn.received)
    }

    /// Sends two parts as one message, copying them only if the kernel will not take them.
    pub(super) fn send(&mut self, own: &[u8], shared: &[u8]) -> Result<usize, Hangup> {
        let mut header = [0; 10];
        let header = binary_header(own.len() + shared.len(), &mut header);
        let parts = [header, own, shared];
        let stream = self.cipher.over(&self.stream);
        self.framing.backlog.send(stream, parts.map(IoSlice::new)).map_err(|_| Hangup::Lost)?;
        self.framing.check_unsent()?;
        Ok(header.len() + own.len() + shared.len())
    }

    /// Sends what waits, then `last_frame` unless it is empty, then the WebSocket's own close. One write is made at
    /// once, and the future does the rest.
    ///
    /// Closing a socket with unread input resets it, and the reset can overtake what was written last. So the
    /// future also reads until the client hangs up.
    pub(super) fn close(self, last_frame: &[u8]) -> impl Future<Output = io::Result<()>> + use<> {
        let Self { mut stream, cipher, framing } = self;
        let mut rest = framing.backlog.into_bytes();
        if !last_frame.is_empty() {
            rest.extend_from_slice(binary_header(last_frame.len(), &mut [0; 10]));
            rest.extend_from_slice(last_frame);
        }
        let close = Frame::close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }));
        close.format(&mut rest).expect("a Vec always has room");
        let rest = cipher.finish(rest).map(|mut rest| rest.split_off(stream.write(&rest).unwrap_or(0)));
        async move {
            let (rest, mut stream) = (rest?, tokio::net::TcpStream::from_std(stream)?);
            let (mut reader, mut writer) = stream.split();
            let write = async {
                writer.write_all(&rest).await?;
                writer.shutdown().await
            };
            let mut sink = tokio::io::sink();
            tokio::try_join!(write, tokio::io::copy(&mut reader, &mut sink)).map(drop)
        }
    }
}

fn binary_header(length: usize, space: &mut [u8; 10]) -> &[u8] {
    let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
    header.format(length as u64, &mut &mut space[..]).expect("an unmasked header fits in ten bytes");
    &space[..header.len(length as u64)]
}
