//! Runs many seeds, or replays one with its trace.

use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use clap::Parser;
use hexshard_sim::{Coverage, Flaw, run_seed};

/// Runs Hexshard's zones and clients under seeded faults. Exits with 1 if any seed fails.
#[derive(Parser)]
struct Options {
    /// How many seeds to run.
    #[arg(long, default_value_t = 1000)]
    seeds: u64,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many seeds to run at once.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// Print all that happens in each seed.
    #[arg(long)]
    trace: bool,
    /// Take a safeguard out, to see the checks catch it.
    #[arg(long)]
    flaw: Option<Flaw>,
}

fn main() -> ExitCode {
    let Options { seeds, from, threads, trace, flaw } = Options::parse();
    let (started, totals) = (Instant::now(), Mutex::new((Coverage::default(), 0_u64)));
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let totals = &totals;
            scope.spawn(move || {
                for seed in (from..from.saturating_add(seeds)).skip(thread.into()).step_by(threads.into()) {
                    let run = run_seed(seed, flaw, trace);
                    let (coverage, failures) = &mut *totals.lock().expect("no thread panics with the totals");
                    coverage.merge(&run.coverage);
                    print!("{}", run.trace);
                    if let Err(failure) = run.outcome {
                        *failures += 1;
                        println!("{failure}");
                    }
                }
            });
        }
    });
    let (coverage, failures) = totals.into_inner().expect("no thread panics with the totals");
    println!("{coverage}{failures} of {seeds} seeds failed, in {:.1?}", started.elapsed());
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
