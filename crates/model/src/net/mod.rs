//! Time and the network: one queue of everything that is yet to happen.

mod clock;
mod packet;
mod story;

use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) use clock::Clock;
use fastrand::Rng;
use hexshard_client::SocketId;
use hexshard_protocol::wire::DATAGRAM_BYTES;
pub(crate) use packet::Body;
pub use packet::{Host, Packet};
use story::Trace;

use crate::api::Request;

/// A border link that stalls for longer is given up, with all that it held.
const LINK_PATIENCE: Duration = Duration::from_secs(3);
/// Longer than a zone waits before it makes a call again.
const MAX_STRAGGLE_MS: u64 = 8000;
/// Longer than three keys take.
const MAX_HOLD_BACK_MS: u64 = 700;

/// What becomes of a packet that a rule picks out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// What follows it on the same socket or link waits too.
    Delayed(Duration),
    /// What follows it goes ahead. Not for a client's socket.
    Overtaken(Duration),
    /// Not for a client's socket.
    Lost,
}

#[derive(Debug, Clone, Copy)]
pub struct NetSetup {
    /// For latencies, clocks and whatever a flaky host does.
    pub seed: u64,
    /// One way, between a client and anything else.
    pub latency: Duration,
    /// The wall clocks' reading at the start, since 1970. It must leave room to set them back.
    pub wall_start: Duration,
    /// How many ticks in a million a steady clock may gain or lose.
    pub drift_ppm: u64,
    /// The percentage of sockets that have datagrams.
    pub datagram_sockets: u8,
    /// The percentage of datagrams that are dropped. As many are repeated, and as many held back.
    pub datagram_faults: u8,
    pub is_traced: bool,
}

/// How many datagrams each has happened to.
#[derive(Debug, Clone, Copy, Default)]
pub struct DatagramFaults {
    pub dropped: u64,
    pub repeated: u64,
    pub held_back: u64,
}

pub(crate) type Rule = Box<dyn FnMut(&Packet) -> Option<Fate>>;

/// A stream that keeps its order: a client's socket, or else a border link or control's events.
type Stream = (Host, Host, Option<SocketId>);

pub(crate) struct Net {
    pub(crate) now: Duration,
    pub(crate) rules: Vec<Rule>,
    pub(crate) trace: Option<Trace>,
    /// Each with the time at which it ends.
    pub(crate) pauses: BTreeMap<Host, Duration>,
    pub(crate) flaky: BTreeMap<Host, Duration>,
    pub(crate) datagram_faults: DatagramFaults,
    setup: NetSetup,
    partitions: BTreeMap<(Host, Host), Duration>,
    rng: Rng,
    /// By time of arrival, then by order of sending.
    queue: BTreeMap<(Duration, u64), Packet>,
    last_arrivals: BTreeMap<Stream, Duration>,
    numbers: u64,
}

impl Net {
    pub(crate) fn new(setup: NetSetup) -> Self {
        let (now, rules, pauses, flaky, partitions, queue, last_arrivals, numbers, datagram_faults) =
            Default::default();
        let (rng, trace) = (Rng::with_seed(setup.seed), setup.is_traced.then(Trace::default));
        Self {
            now,
            rules,
            trace,
            pauses,
            flaky,
            datagram_faults,
            setup,
            partitions,
            rng,
            queue,
            last_arrivals,
            numbers,
        }
    }

    pub(crate) fn new_clock(&mut self) -> Clock {
        let NetSetup { wall_start, drift_ppm, .. } = self.setup;
        let uptime = Duration::from_millis(self.rng.u64(..100_000));
        let rate = self.rng.u64(1_000_000 - drift_ppm..=1_000_000 + drift_ppm);
        Clock { uptime, rate, wall_start, skew_s: 0 }
    }

    pub(crate) fn open(&mut self, from: Host, to: Host, socket: SocketId, hello: Vec<u8>) {
        let has_datagrams =
            self.setup.datagram_sockets > 0 && self.rng.u8(..100) < self.setup.datagram_sockets;
        self.send(from, to, Body::Open(socket, hello, has_datagrams));
    }

    pub(crate) fn new_number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    pub(crate) fn note(&mut self, line: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.note(self.now, &line());
        }
    }

    pub(crate) fn partition(&mut self, a: Host, b: Host, span: Duration) {
        let until = self.partitions.entry((a.min(b), a.max(b))).or_default();
        *until = (self.now + span).max(*until);
    }

    /// Returns the timer's number.
    pub(crate) fn set_timer(&mut self, host: Host, at: Duration) -> u64 {
        let number = self.new_number();
        self.queue
            .insert((at.max(self.now), number), Packet { from: host, to: host, body: Body::Timer(number) });
        number
    }

    /// Returns the number that the response will have.
    pub(crate) fn call(&mut self, from: Host, request: Request) -> u64 {
        let number = self.new_number();
        self.send(from, Host::Control, Body::Request(number, Box::new(request)));
        number
    }

    pub(crate) fn send(&mut self, from: Host, to: Host, body: Body) {
        if let Body::Datagram(socket, bytes) = body {
            return self.send_datagram(from, to, socket, &bytes);
        }
        let packet = Packet { from, to, body };
        let stream = match packet.body {
            Body::Open(socket, ..) | Body::Frame(socket, _) | Body::Closed(socket) => {
                Some((from, to, Some(socket)))
            }
            Body::Border(..) | Body::Event(..) => Some((from, to, None)),
            Body::Request(..) | Body::Response(..) | Body::Timer(_) | Body::Datagram(..) => None,
        };
        let ruling = self.rules.iter_mut().find_map(|rule| rule(&packet));
        let fate = ruling.or_else(|| self.random_fate(from, to, stream));
        let mut at = self.now + self.transit(from, to);
        if let Some(Fate::Delayed(delay) | Fate::Overtaken(delay)) = fate {
            at += delay;
        }
        match (fate, stream) {
            (Some(Fate::Lost), _) => {
                if let Some(story) = self.trace.as_ref().and_then(|_| packet.story()) {
                    self.note(|| format!("LOST {story}"));
                }
                return;
            }
            (Some(Fate::Overtaken(_)), _) | (_, None) => {}
            (_, Some(stream)) => {
                let last = self.last_arrivals.entry(stream).or_default();
                at = at.max(*last);
                *last = at;
            }
        }
        if matches!(packet.body, Body::Closed(_)) {
            // Each crossing leaves a socket behind, and a stream with nothing under way needs no record.
            self.last_arrivals.retain(|_, last| *last >= self.now);
        }
        let number = self.new_number();
        self.queue.insert((at, number), packet);
    }

    /// Each may be dropped, repeated, or held back so that later ones overtake it.
    fn send_datagram(&mut self, from: Host, to: Host, socket: SocketId, bytes: &[u8]) {
        assert!(bytes.len() <= DATAGRAM_BYTES, "{from} has sent a datagram of {} bytes", bytes.len());
        let is_cut_off =
            self.partitions.get(&(from.min(to), from.max(to))).is_some_and(|&until| until > self.now);
        let is_flaky =
            [from, to].iter().any(|host| self.flaky.get(host).is_some_and(|&until| until > self.now));
        let percent = if is_flaky { 25 } else { self.setup.datagram_faults };
        let mut befalls = |count: &mut u64| {
            let happens = self.rng.u8(..100) < percent;
            *count += u64::from(happens);
            happens
        };
        if is_cut_off || befalls(&mut self.datagram_faults.dropped) {
            return;
        }
        let (is_repeated, is_held_back) =
            (befalls(&mut self.datagram_faults.repeated), befalls(&mut self.datagram_faults.held_back));
        for is_late in [Some(is_held_back), is_repeated.then_some(true)].into_iter().flatten() {
            let delay = Duration::from_millis(if is_late { self.rng.u64(..MAX_HOLD_BACK_MS) } else { 0 });
            let arrival = (self.now + self.transit(from, to) + delay, self.new_number());
            self.queue.insert(arrival, Packet { from, to, body: Body::Datagram(socket, bytes.into()) });
        }
    }

    fn transit(&mut self, from: Host, to: Host) -> Duration {
        match (from, to) {
            _ if from == to => Duration::ZERO,
            (Host::Client(_), _) | (_, Host::Client(_)) => self.setup.latency * self.rng.u32(100..125) / 100,
            // With the time that a transaction takes.
            (Host::Control, _) | (_, Host::Control) => Duration::from_micros(self.rng.u64(500..6000)),
            _ => Duration::from_micros(self.rng.u64(200..1500)),
        }
    }

    fn random_fate(&mut self, from: Host, to: Host, stream: Option<Stream>) -> Option<Fate> {
        let is_socket = matches!(stream, Some((_, _, Some(_))));
        let left = |until: Option<&Duration>| until?.checked_sub(self.now).filter(|_| from != to);
        if let Some(left) = left(self.partitions.get(&(from.min(to), from.max(to)))) {
            let survives = is_socket || if stream.is_some() { left < LINK_PATIENCE } else { self.rng.bool() };
            return Some(if survives { Fate::Delayed(left) } else { Fate::Lost });
        }
        left(self.flaky.get(&from).max(self.flaky.get(&to)))?;
        let straggle = Duration::from_millis(self.rng.u64(..MAX_STRAGGLE_MS));
        match (stream, self.rng.u8(..100)) {
            (None, ..25) => Some(Fate::Lost),
            (None, 25..45) => Some(Fate::Overtaken(straggle)),
            (None, 45..70) => Some(Fate::Delayed(straggle / 16)),
            (Some(_), ..2) => Some(Fate::Delayed(straggle / 4)),
            (Some(_), 2..15) if !is_socket => Some(Fate::Lost),
            (Some(_), 15..20) if !is_socket => Some(Fate::Overtaken(straggle / 2)),
            _ => None,
        }
    }

    /// The packet that arrives next, unless that is after `limit`. A paused host's packets wait in order.
    pub(crate) fn peek(&mut self, limit: Duration) -> Option<&Packet> {
        loop {
            let next = self.queue.first_entry().filter(|next| next.key().0 <= limit)?;
            let (at, number) = *next.key();
            match self.pauses.get(&next.get().to).filter(|&&until| until > at) {
                Some(&until) => {
                    let packet = next.remove();
                    self.queue.insert((until, number), packet);
                }
                None => return self.queue.values().next(),
            }
        }
    }

    /// Moves time on to the next arrival, or else to `limit`.
    pub(crate) fn pop(&mut self, limit: Duration) -> Option<Packet> {
        if self.peek(limit).is_none() {
            self.now = self.now.max(limit);
            return None;
        }
        let ((at, _), packet) = self.queue.pop_first()?;
        self.now = at;
        if let Some(trace) = &mut self.trace {
            trace.record(at, &packet);
        }
        Some(packet)
    }
}
