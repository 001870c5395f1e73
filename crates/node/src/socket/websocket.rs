//! A client's WebSocket, driven by whoever holds it and never by a wake-up of its own.

use std::io::{self, IoSlice, Write};
use std::net::TcpStream;
use std::ops::ControlFlow;

use tokio::io::AsyncWriteExt;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::frame::{CloseFrame, Frame, FrameHeader};

use super::bare::Bare;
use super::cipher::Cipher;
use super::framing::Framing;
use super::hangup::Hangup;

/// A socket that has left tokio for a tick thread.
pub(crate) struct WebSocket {
    stream: TcpStream,
    cipher: Cipher,
    framing: Framing,
    unsent_limit: usize,
}

impl WebSocket {
    pub(crate) fn new(
        stream: tokio::net::TcpStream,
        cipher: Cipher,
        framing: Framing,
        unsent_limit: usize,
    ) -> io::Result<Self> {
        Ok(Self { stream: stream.into_std()?, cipher, framing, unsent_limit })
    }

    pub(super) fn receive(&mut self, mut take: impl FnMut(&[u8])) -> Result<usize, Hangup> {
        let mut stream = self.cipher.over(Bare(&self.stream));
        let received = self.framing.read(&mut stream, |frame| {
            take(frame);
            ControlFlow::Continue(())
        })?;
        // A standby connection is sent no frames, which would otherwise carry its pongs out.
        self.framing.backlog.flush(&mut stream).and_then(|()| stream.flush()).map_err(|_| Hangup::Lost)?;
        Ok(received)
    }

    /// Sends two parts as one message, and keeps what the kernel will not take.
    pub(super) fn send(&mut self, own: &[u8], shared: &[u8]) -> Result<usize, Hangup> {
        let mut header = [0; 10];
        let header = binary_header(own.len() + shared.len(), &mut header);
        let (stream, backlog) = (self.cipher.over(Bare(&self.stream)), &mut self.framing.backlog);
        backlog.send(stream, [header, own, shared].map(IoSlice::new)).map_err(|_| Hangup::Lost)?;
        if backlog.bytes() > self.unsent_limit {
            backlog.drop_unstarted();
            return Err(Hangup::too_slow(self.unsent_limit));
        }
        Ok(header.len() + own.len() + shared.len())
    }

    /// Sends what waits, then `last_frame` unless it is empty, then the WebSocket's own close. One write is made at
    /// once, and the future does the rest.
    ///
    /// Closing a socket with unread input resets it, and the reset can overtake what was written last. So the
    /// future also reads until the client hangs up.
    pub(super) fn close(self, last_frame: &[u8]) -> impl Future<Output = io::Result<()>> + use<> {
        let Self { mut stream, cipher, framing, .. } = self;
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
