//! The benchmarks of the table, with their sizes.

use std::time::Duration;

use clap::Parser;
use hexshard_testbed::Setup;

use crate::figures::Figures;
use crate::peers::Peers;
use crate::{battle, crowd, edits, idle, link, output, requests, world};

#[derive(Parser)]
pub(crate) enum Row {
    /// CPU, bytes and memory for a crowd in one hex, against Colyseus and the kernel's floor
    Crowd {
        #[arg(long, default_value_t = 500)]
        count: u32,
        #[arg(long, default_value_t = 10)]
        seconds: u64,
    },
    /// Ticks and bytes for a battle in one hex
    Battle {
        #[arg(long, default_value_t = 2000)]
        count: u32,
        #[arg(long, default_value_t = 15)]
        seconds: u64,
    },
    /// Ticks, handoffs and CPU for players who roam 37 hexes, and for a tenth as many
    World {
        #[arg(long, default_value_t = 3000)]
        count: u32,
        #[arg(long, default_value_t = 10)]
        seconds: u64,
    },
    /// CPU for a join and for a chunk, against workerd and Node
    Requests {
        #[arg(long, default_value_t = 4)]
        seconds: u64,
    },
    /// Durable edits a second from 200 builders, and the wait for each
    Edits {
        /// Edits a second that each builder tries to make
        #[arg(long, default_value_t = 53)]
        rate: u32,
        #[arg(long, default_value_t = 10)]
        seconds: u64,
    },
    /// What 100,000 idle hexes cost, and the time to wake one
    Idle,
    /// The age of a neighbour's position on each transport, with a round trip of 100 ms and 5% loss
    Link {
        #[arg(long, default_value_t = 50)]
        count: u32,
        #[arg(long, default_value_t = 15)]
        seconds: u64,
    },
}

impl Row {
    pub(crate) const NAMES: [&str; 7] = ["crowd", "battle", "world", "requests", "edits", "idle", "link"];

    pub(crate) async fn run(
        self,
        setup: impl Fn() -> Setup,
        peers: Option<&Peers>,
        runs: usize,
    ) -> anyhow::Result<Figures> {
        let (time, setup) = (Duration::from_secs, &setup);
        let figures = match self {
            Self::Crowd { count, seconds } => {
                Figures::median_of("crowd", runs, async || {
                    crowd::compare(setup(), count, time(seconds), peers).await
                })
                .await?
            }
            Self::Battle { count, seconds } => {
                Figures::median_of("battle", runs, async || {
                    battle::measure(setup(), count, time(seconds)).await
                })
                .await?
            }
            Self::World { count, seconds } => {
                Figures::median_of("world", runs, async || world::measure(setup, count, time(seconds)).await)
                    .await?
            }
            Self::Requests { seconds } => {
                let ours = Figures::median_of("requests", runs, async || {
                    requests::measure(setup, time(seconds)).await
                })
                .await?;
                match peers {
                    Some(peers) => requests::compare(ours, peers, time(seconds))?,
                    None => ours,
                }
            }
            Self::Edits { rate, seconds } => {
                Figures::median_of("edits", runs, async || edits::measure(setup(), rate, time(seconds)).await)
                    .await?
            }
            Self::Idle => Figures::median_of("idle", runs, async || idle::measure(setup()).await).await?,
            Self::Link { count, seconds } => {
                Figures::median_of("link", runs, async || link::measure(setup, count, time(seconds)).await)
                    .await?
            }
        };
        output::print("median", &figures).map(|()| figures)
    }
}
