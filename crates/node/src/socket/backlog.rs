//! Messages that the kernel had no room for. A client that keeps up never has any.

use std::collections::VecDeque;
use std::io::{self, IoSlice, Write};

/// How many waiting messages one system call is offered.
const BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Backlog {
    messages: VecDeque<Vec<u8>>,
    /// How much of the first message has gone.
    started: usize,
    bytes: usize,
}

impl Backlog {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn messages(&self) -> usize {
        self.messages.len()
    }

    pub(super) fn push(&mut self, message: Vec<u8>) {
        self.bytes += message.len();
        self.messages.push_back(message);
    }

    /// Writes one message if nothing waits before it, and keeps what is left of it.
    pub(super) fn send(&mut self, mut stream: impl Write, parts: [IoSlice<'_>; 3]) -> io::Result<()> {
        let written = if self.bytes == 0 { or_none(stream.write_vectored(&parts))? } else { 0 };
        if written < parts.iter().map(|part| part.len()).sum() {
            self.push(parts.each_ref().map(|part| &**part).concat());
            self.advance(written);
        }
        Ok(())
    }

    /// Writes as much as the stream takes without waiting.
    pub(super) fn flush(&mut self, mut stream: impl Write) -> io::Result<()> {
        while self.bytes > 0 {
            let mut parts: Vec<_> =
                self.messages.iter().take(BATCH).map(|bytes| IoSlice::new(bytes)).collect();
            parts[0].advance(self.started);
            match or_none(stream.write_vectored(&parts))? {
                0 => break,
                written => self.advance(written),
            }
        }
        Ok(())
    }

    /// Keeps only the rest of a half-sent message, so that a last word can follow it.
    pub(super) fn drop_unstarted(&mut self) {
        self.messages.truncate(usize::from(self.started > 0));
        self.bytes = self.messages.front().map_or(0, |first| first.len() - self.started);
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        self.messages.make_contiguous().concat().split_off(self.started)
    }

    fn advance(&mut self, written: usize) {
        self.bytes -= written;
        self.started += written;
        while let Some(sent) = self.messages.pop_front_if(|first| first.len() <= self.started) {
            self.started -= sent.len();
        }
    }
}

fn or_none(written: io::Result<usize>) -> io::Result<usize> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(0),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARTS: [&[u8]; 3] = [b"ab", b"cd", b"efg"];

    #[test]
    fn bytes_leave_in_order_however_little_each_write_takes() {
        for room in 1..20 {
            let (mut backlog, mut wire) = (Backlog::default(), Vec::new());
            for _ in 0..5 {
                let mut space = vec![0; room];
                let mut stream = io::Cursor::new(&mut space[..]);
                backlog.flush(&mut stream).unwrap();
                backlog.send(&mut stream, PARTS.map(IoSlice::new)).unwrap();
                wire.extend_from_slice(&stream.get_ref()[..stream.position() as usize]);
            }
            assert_eq!(wire.len() + backlog.bytes(), 35);
            wire.extend(backlog.into_bytes());
            assert_eq!(wire, b"abcdefg".repeat(5));
        }
    }

    #[test]
    fn giving_up_finishes_the_half_sent_message() {
        let mut backlog = Backlog::default();
        for _ in 0..3 {
            backlog.send(&mut [0; 3][..], PARTS.map(IoSlice::new)).unwrap();
        }
        backlog.drop_unstarted();
        assert_eq!(backlog.bytes(), 4);
        assert_eq!(backlog.into_bytes(), b"defg");
    }
}
