//! The pool of tick threads, and the placing of zones on them.

mod hosted;
mod sending;
mod thread;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub(crate) use self::hosted::Surroundings;
use self::thread::{Grid, TickThread, ZONE_WEIGHT_US};
use crate::directory::{Command, Inbox};

pub(crate) struct Pool {
    threads: Vec<(Arc<Inbox>, Arc<AtomicU64>)>,
}

impl Pool {
    pub(crate) fn start(count: usize, tick: Duration, around: &Arc<Surroundings>) -> io::Result<Self> {
        let mut pool = Self { threads: Vec::new() };
        for index in 0..count {
            let (inbox, weight_us) = (Arc::<Inbox>::default(), Arc::<AtomicU64>::default());
            // Threads take turns, which leaves a core for control's answers and for the kernel.
            let grid = Grid { tick, phase: tick * index as u32 / count as u32 };
            let thread = TickThread::new(inbox.clone(), weight_us.clone(), grid, around.clone());
            std::thread::Builder::new().name(format!("tick-{index}")).spawn(|| thread.run())?;
            pool.threads.push((inbox, weight_us));
        }
        Ok(pool)
    }

    /// The thread for one more zone.
    pub(crate) fn least_busy(&self) -> Arc<Inbox> {
        let lightest = self.threads.iter().min_by_key(|(_, weight_us)| weight_us.load(Relaxed));
        let (inbox, weight_us) = lightest.expect("a pool has at least one thread");
        weight_us.fetch_add(ZONE_WEIGHT_US, Relaxed);
        inbox.clone()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for (inbox, _) in &self.threads {
            inbox.push(Command::Quit);
        }
    }
}
