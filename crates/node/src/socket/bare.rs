//! A TCP socket through the cheapest system calls. The standard library's take detours through libc's cancellation
//! points and the kernel's file layer, which come to a tenth of what a player costs.

use std::cell::RefCell;
use std::io::{self, IoSlice, Read, Write};
use std::net::TcpStream;

use rustix::net::{RecvFlags, SendFlags, recv, send};

/// Up to here, joining the parts of a write costs less than having the kernel gather them.
const JOINED_BYTES: usize = 16 << 10;

thread_local! {
    static JOINED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Bare<'a>(pub(super) &'a TcpStream);

impl Read for Bare<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(recv(self.0, buffer, RecvFlags::empty())?.0)
    }
}

impl Write for Bare<'_> {
    /// Rust programs ignore SIGPIPE, so no flag is needed against it.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(send(self.0, bytes, SendFlags::empty())?)
    }

    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        if parts.iter().map(|part| part.len()).sum::<usize>() > JOINED_BYTES {
            return self.0.write_vectored(parts);
        }
        JOINED.with_borrow_mut(|joined| {
            joined.clear();
            parts.iter().for_each(|part| joined.extend_from_slice(part));
            self.write(joined)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
