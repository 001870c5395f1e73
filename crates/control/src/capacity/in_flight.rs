//! The requests of each address that this process has yet to answer. Each may hold a body in memory.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;

use hexshard_protocol::Code;
use parking_lot::Mutex;

use crate::refusals::{ServiceResult, refuse};

#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<HashMap<IpAddr, u32>>>);

/// Counts against its address until it is dropped.
pub(crate) struct InFlightGuard {
    all: InFlight,
    address: IpAddr,
}

impl InFlight {
    pub(crate) fn begin(&self, address: IpAddr, most: u32) -> ServiceResult<InFlightGuard> {
        let mut counts = self.0.lock();
        let count = counts.entry(address).or_default();
        if *count >= most {
            let rule = format!("one address may have {most} requests under way: wait and try again");
            return refuse(Code::RateLimited, rule);
        }
        *count += 1;
        Ok(InFlightGuard { all: self.clone(), address })
    }
}

impl Drop for InFlightGuard {
    fn drop(&mut self) {
        match self.all.0.lock().entry(self.address) {
            Entry::Occupied(mut count) if *count.get() > 1 => *count.get_mut() -= 1,
            Entry::Occupied(last) => {
                last.remove();
            }
            Entry::Vacant(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_at_its_limit_waits_for_its_own_requests_alone() {
        let (all, [busy, other]) = (InFlight::default(), [1, 2].map(|it| IpAddr::from([127, 0, 0, it])));
        let (first, second) = (all.begin(busy, 2).unwrap(), all.begin(busy, 2).unwrap());
        assert!(all.begin(busy, 2).is_err() && all.begin(other, 2).is_ok());
        drop(first);
        assert!(all.begin(busy, 2).is_ok());
        drop(second);
        assert!(all.0.lock().is_empty());
    }
}
