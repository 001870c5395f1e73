//! Takes a client's messages out of a WebSocket's bytes.
//!
//! A tick's input is some 20 bytes. It is read into the stack and parsed there, so a socket that keeps up holds no buffer.

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;

use hexshard_protocol::{Code, Refusal};
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tungstenite::protocol::frame::{Frame, FrameHeader};

use super::backlog::Backlog;
use super::hangup::Hangup;

const READ_BYTES: usize = 1024;
const MAX_CONTROL_BYTES: u64 = 125;
/// A ping that finds this many messages waiting to be sent gets no answer.
const MAX_WAITING_PONGS: usize = 64;

pub(crate) struct Framing {
    /// The start of a frame that has not come whole, or frames that were not wanted yet.
    unread: Vec<u8>,
    /// The fragments so far of a message that has more.
    fragments: Option<Vec<u8>>,
    pub(super) backlog: Backlog,
    message_bytes: usize,
}

/// A header, its payload unmasked, and the length of both.
type WholeFrame<'a> = (FrameHeader, &'a [u8], usize);

fn malformed(problem: impl std::fmt::Display) -> Hangup {
    Refusal::new(Code::BadMessage, format!("that is not a WebSocket frame: {problem}")).into()
}

impl Framing {
    pub(crate) fn new(already_read: &[u8], message_bytes: usize) -> Self {
        Self { unread: already_read.into(), fragments: None, backlog: Backlog::default(), message_bytes }
    }

    /// Hands over messages until `take` breaks, the stream is empty or the client has had its share. Returns how many
    /// bytes were read.
    pub(crate) fn read(
        &mut self,
        mut stream: impl Read,
        mut take: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<usize, Hangup> {
        let (mut buffer, mut received) = ([0; READ_BYTES], 0);
        let mut flow =
            if self.unread.is_empty() { ControlFlow::Continue(()) } else { self.digest(&mut [], &mut take)? };
        while flow.is_continue() && received < 2 * self.message_bytes {
            let count = match stream.read(&mut buffer) {
                Ok(count @ 1..) => count,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                _ => return Err(Hangup::Lost),
            };
            received += count;
            flow = self.digest(&mut buffer[..count], &mut take)?;
            // After a short read the kernel has no more, and asking again would double the system calls.
            if count < READ_BYTES {
                break;
            }
        }
        Ok(received)
    }

    fn digest(
        &mut self,
        fresh: &mut [u8],
        take: &mut impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Hangup> {
        let mut held = std::mem::take(&mut self.unread);
        let bytes = if held.is_empty() {
            fresh
        } else {
            held.extend_from_slice(fresh);
            &mut held[..]
        };
        let (mut used, mut flow) = (0, ControlFlow::Continue(()));
        while flow.is_continue()
            && let Some((header, payload, length)) = self.next_frame(&mut bytes[used..])?
        {
            used += length;
            flow = self.follow(&header, payload, take)?;
        }
        self.unread = bytes[used..].into();
        Ok(flow)
    }

    /// The first frame, if it is whole.
    fn next_frame<'a>(&self, bytes: &'a mut [u8]) -> Result<Option<WholeFrame<'a>>, Hangup> {
        let mut cursor = Cursor::new(&*bytes);
        let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(malformed)? else {
            return Ok(None);
        };
        let start = cursor.position() as usize;
        let Some(mask) = header.mask.filter(|_| !(header.rsv1 || header.rsv2 || header.rsv3)) else {
            return Err(malformed("it has no mask, or a reserved bit"));
        };
        let room = self.message_bytes - self.fragments.as_ref().map_or(0, Vec::len);
        match header.opcode {
            OpCode::Control(_) if length > MAX_CONTROL_BYTES || !header.is_final => {
                return Err(malformed("a control frame is too long"));
            }
            OpCode::Data(_) if length > room as u64 => return Err(Hangup::too_large(self.message_bytes)),
            _ => {}
        }
        let end = start + length as usize;
        Ok(bytes.get_mut(start..end).map(|payload| {
            payload.iter_mut().enumerate().for_each(|(at, byte)| *byte ^= mask[at % 4]);
            (header, &*payload, end)
        }))
    }

    fn follow(
        &mut self,
        header: &FrameHeader,
        payload: &[u8],
        take: &mut impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Hangup> {
        match (header.opcode, &mut self.fragments) {
            (OpCode::Data(Data::Binary), None) if header.is_final => return Ok(take(payload)),
            (OpCode::Data(Data::Binary), None) => self.fragments = Some(payload.into()),
            (OpCode::Data(Data::Continue), Some(fragments)) => {
                fragments.extend_from_slice(payload);
                if let Some(message) = self.fragments.take_if(|_| header.is_final) {
                    return Ok(take(&message));
                }
            }
            (OpCode::Data(Data::Text), _) => {
                return Err(Refusal::new(
                    Code::BadMessage,
                    "the wire takes binary WebSocket messages, not text",
                )
                .into());
            }
            (OpCode::Control(Control::Ping), _) if self.backlog.messages() < MAX_WAITING_PONGS => {
                let mut pong = Vec::new();
                Frame::pong(payload.to_vec()).format(&mut pong).expect("a Vec always has room");
                self.backlog.push(pong);
            }
            (OpCode::Control(Control::Ping | Control::Pong), _) => {}
            (OpCode::Control(Control::Close), _) => return Err(Hangup::Closed),
            (opcode, _) => return Err(malformed(format_args!("{opcode} is out of place"))),
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(opcode: OpCode, is_final: bool, payload: &[u8]) -> Vec<u8> {
        let header = FrameHeader { opcode, is_final, mask: Some([1, 2, 3, 4]), ..FrameHeader::default() };
        let mut bytes = Vec::new();
        Frame::from_payload(header, payload.to_vec().into()).format(&mut bytes).unwrap();
        bytes
    }

    fn messages(pieces: impl Iterator<Item = impl AsRef<[u8]>>) -> Result<Vec<Vec<u8>>, Hangup> {
        let (mut framing, mut messages) = (Framing::new(&[], 4000), Vec::new());
        for piece in pieces {
            framing.read(piece.as_ref(), |message| {
                messages.push(message.to_vec());
                ControlFlow::Continue(())
            })?;
        }
        Ok(messages)
    }

    #[test]
    fn messages_come_out_whole_wherever_the_stream_is_cut() {
        let long = [7; 1500];
        let stream = [
            masked(OpCode::Data(Data::Binary), true, b"one"),
            masked(OpCode::Data(Data::Binary), false, b"tw"),
            masked(OpCode::Control(Control::Ping), true, b"between"),
            masked(OpCode::Data(Data::Continue), true, b"o"),
            masked(OpCode::Data(Data::Binary), true, &long),
        ];
        for size in (1..40).chain([1000, 2000]) {
            assert_eq!(messages(stream.concat().chunks(size)).unwrap(), [&b"one"[..], b"two", &long]);
        }
    }

    #[test]
    fn frames_that_break_the_protocol_are_refused() {
        let unmasked = vec![0x82, 1, 0];
        let stray = masked(OpCode::Data(Data::Continue), true, b"x");
        let twice_begun = masked(OpCode::Data(Data::Binary), false, b"x").repeat(2);
        let long_ping = masked(OpCode::Control(Control::Ping), true, &[0; 126]);
        for bytes in [unmasked, stray, twice_begun, long_ping] {
            let outcome = messages([bytes].iter());
            assert!(
                matches!(outcome, Err(Hangup::Refused(Refusal { code: Code::BadMessage, .. }))),
                "{outcome:?}"
            );
        }
    }

    #[test]
    fn a_flood_of_pings_holds_few_pongs() {
        let mut framing = Framing::new(&masked(OpCode::Control(Control::Ping), true, b"").repeat(5000), 4000);
        framing.read(&[0x82][..], |_| ControlFlow::Continue(())).unwrap();
        assert_eq!(framing.backlog.messages(), MAX_WAITING_PONGS);
    }
}
