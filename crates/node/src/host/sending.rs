//! Writes a tick's frames. Most of a very full zone's tick is the kernel's work of sending, so other cores share that.

use std::collections::BTreeMap;
use std::thread;

use hexshard_zone::{ConnectionId, Frame};
use parking_lot::Mutex;

use crate::socket::Hangup;

/// Some 5 ms of sending, against which starting a thread is nothing.
const SOCKETS_PER_THREAD: usize = 600;
/// Few, so that a helper that gets no core holds up little.
const SOCKETS_PER_TURN: usize = 32;

#[derive(Default)]
pub(super) struct Sent {
    pub(super) bytes: usize,
    pub(super) hangups: Vec<(ConnectionId, Hangup)>,
}

/// Each socket gets its frames in their order, until one fails.
pub(super) fn send_all<Socket: Send>(
    sockets: &mut BTreeMap<ConnectionId, Socket>,
    frames: &mut [Frame<'_>],
    most_threads: usize,
    send: impl Fn(&mut Socket, Frame<'_>) -> Result<usize, Hangup> + Sync,
) -> Sent {
    frames.sort_by_key(|frame| frame.connection);
    let threads = (sockets.len() / SOCKETS_PER_THREAD).min(most_threads);
    let (waiting, sent) = (Mutex::new(sockets.iter_mut()), Mutex::new(Sent::default()));
    let work = || {
        let (mut turn, mut bytes) = (Vec::with_capacity(SOCKETS_PER_TURN), 0);
        loop {
            turn.extend(waiting.lock().by_ref().take(SOCKETS_PER_TURN));
            if turn.is_empty() {
                return sent.lock().bytes += bytes;
            }
            for (&connection, socket) in turn.drain(..) {
                let first = frames.partition_point(|frame| frame.connection < connection);
                let mut own = frames[first..].iter().take_while(|frame| frame.connection == connection);
                if let Err(hangup) =
                    own.try_for_each(|&frame| send(socket, frame).map(|count| bytes += count))
                {
                    sent.lock().hangups.push((connection, hangup));
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If it cannot start, the others do its share.
            let _ = thread::Builder::new().name("tick-helper".into()).spawn_scoped(scope, work);
        }
        work();
    });
    sent.into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_socket_gets_its_frames_in_order_however_many_threads_send() {
        for (count, threads) in [(5, 4), (3000, 1), (3000, 4)] {
            let mut sockets: BTreeMap<_, _> =
                (0..count).map(|id| (ConnectionId(id), Vec::<u8>::new())).collect();
            // The last connection has no socket any more.
            let round = |own| {
                let frame =
                    move |id| Frame { connection: ConnectionId(id), own, shared: &[], is_datagram: false };
                (0..=count).rev().map(frame)
            };
            let mut frames: Vec<_> = [b"a", b"b", b"c"].into_iter().flat_map(|own| round(own)).collect();
            let sent = send_all(&mut sockets, &mut frames, threads, |socket, frame| {
                if frame.connection.0 == 3 && frame.own == b"b" {
                    return Err(Hangup::Lost);
                }
                socket.extend(frame.own);
                Ok(1)
            });
            assert!(matches!(sent.hangups[..], [(ConnectionId(3), Hangup::Lost)]));
            assert_eq!(sent.bytes as u64, count * 3 - 2);
            assert_eq!(sockets.remove(&ConnectionId(3)).unwrap(), b"a");
            assert!(sockets.values().all(|socket| socket == b"abc"));
        }
    }
}
