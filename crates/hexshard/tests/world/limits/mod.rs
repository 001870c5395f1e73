//! Each limit at its default, met, passed and passed tenfold, and what strangers can do. All run under a memory cap,
//! beside a player who plays on.

mod logins;
mod requests;
mod sieges;
mod sockets;

use hexshard_protocol::{Code, Refusal, WorldId};
use hexshard_testbed::{Cluster, Player, Setup};
use hexshard_world::Block;

use crate::scene::*;

/// Less than the largest inputs here, so a server that held one whole would die.
const MEMORY_CAP_MIB: u32 = 400;

struct Capped {
    ann: Player,
    world: WorldId,
    cluster: Cluster,
}

impl Capped {
    async fn start(setup: Setup) -> Self {
        // Threads' stacks count against the cap, so their number must not follow the machine's.
        let setup = setup.with("tick_threads", 2).with_variable("TOKIO_WORKER_THREADS", 2);
        let cap = vec!["prlimit".into(), format!("--data={}", MEMORY_CAP_MIB << 20)];
        let (cluster, world) = one_process(setup.through(cap)).await;
        Self { ann: cluster.player("Ann", world).await, world, cluster }
    }

    async fn ann_has_played_on(&self) {
        self.ann.is_playing().await;
        accepted(self.ann.place(self.ann.cell(2, 0, 0), Block::GOLD)).await;
        accepted(self.ann.remove(self.ann.cell(2, 0, 0))).await;
        assert_eq!(self.ann.reconnections(), 0);
    }
}

#[track_caller]
fn names<T>(answer: Result<T, Refusal>, code: Code, limit: usize) {
    let Err(refusal) = answer else { panic!("the limit of {limit} was not kept") };
    assert!(refusal.code == code && refusal.message.contains(&limit.to_string()), "{limit}: {refusal}");
}

/// `attempt` takes a size.
async fn holds<T>(limit: usize, code: Code, mut attempt: impl AsyncFnMut(usize) -> Result<T, Refusal>) {
    if let Err(refusal) = attempt(limit).await {
        panic!("{limit} was refused: {refusal}");
    }
    names(attempt(limit + 1).await, code, limit);
    names(attempt(limit * 10).await, code, limit);
}
