//! The limit on wrong admin keys and server keys, which control and each node keep in their own memory.
//!
//! A caller who is over the limit is refused with the right key too, or the limit would stop no guessing. A key that is
//! too long to guess needs no such care, so it always passes and nobody can lock its holders out.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Code, Refusal};

/// A shorter key is allowed only where the listener is on loopback.
pub const UNGUESSABLE_CHARS: usize = 16;
const WINDOW: Duration = Duration::from_secs(300);
const WRONG_PER_SOURCE: u32 = 10;
/// For all the sources together that have never shown a right key. It also bounds the number of counts.
const WRONG_FROM_STRANGERS: u32 = 100;
const MOST_KNOWN_SOURCES: usize = 4096;

/// What limits per address count by. One IPv6 subscriber has a whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    network: IpAddr,
    is_forwarded: bool,
}

impl Source {
    /// `is_forwarded` says that the request has an `X-Forwarded-For`. It keeps those who come through a proxy apart
    /// from the nodes and commands on the proxy's own machine.
    pub fn new(address: IpAddr, is_forwarded: bool) -> Self {
        Self { network: network(address), is_forwarded }
    }
}

#[derive(Default)]
pub struct KeyGuard(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    window_ends: Option<Instant>,
    wrong: HashMap<Source, u32>,
    wrong_from_strangers: u32,
    known: HashSet<Source>,
}

impl KeyGuard {
    /// Counts one try. `matched` is the key that it equals, if any.
    pub fn admit(&self, source: Source, matched: Option<&str>, now: Instant) -> Result<(), Refusal> {
        if matched.is_some_and(|key| key.len() >= UNGUESSABLE_CHARS) {
            return Ok(());
        }
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if counts.window_ends.is_none_or(|end| end <= now) {
            counts.window_ends = Some(now + WINDOW);
            counts.wrong.clear();
            counts.wrong_from_strangers = 0;
        }
        let is_stranger = !counts.known.contains(&source);
        if counts.wrong.get(&source).is_some_and(|&wrong| wrong >= WRONG_PER_SOURCE)
            || (is_stranger && counts.wrong_from_strangers >= WRONG_FROM_STRANGERS)
        {
            return Err(held_back());
        }
        if matched.is_none() {
            *counts.wrong.entry(source).or_default() += 1;
            counts.wrong_from_strangers += u32::from(is_stranger);
        } else if counts.known.len() < MOST_KNOWN_SOURCES {
            counts.known.insert(source);
        }
        Ok(())
    }
}

pub fn held_back() -> Refusal {
    let minutes = WINDOW.as_secs() / 60;
    let advice =
        format!("wait up to {minutes} minutes. A right key of {UNGUESSABLE_CHARS} characters never waits");
    Refusal::new(Code::RateLimited, format!("too many wrong keys have been tried: {advice}"))
}
