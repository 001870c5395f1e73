//! The time that `hexshard test` takes over a game hour of Frontier, with 10 players in 3 hexes.

use std::fs;
use std::time::Instant;

use anyhow::{Context, ensure};
use hexshard_testbed::Setup;

use crate::figures::Figures;
use crate::output::print;

const TEST: &str = include_str!("game_hour.luau");
const LEAST_REQUESTS: f64 = 5000.0;
const LEAST_CROSSINGS: f64 = 500.0;

pub(crate) async fn run(setup: impl Fn() -> Setup, runs: usize) -> anyhow::Result<()> {
    let medians = Figures::median_of("game_hour", runs, async || measure(setup()).await).await?;
    print("game_hour_median", &medians)
}

/// From the start of the process to its end.
async fn measure(setup: Setup) -> anyhow::Result<Figures> {
    let setup = setup.with_frontier_copy();
    fs::create_dir_all(setup.path("game/tests"))?;
    fs::write(setup.path("game/tests/game_hour.luau"), TEST)?;
    let mut command = tokio::process::Command::new(setup.binary());
    command.args(["test", "--verbose"]).arg(setup.path("game")).arg("game_hour");
    let started = Instant::now();
    let output = command.output().await?;
    let wall_s = started.elapsed().as_secs_f64();

    let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
    let ending = Vec::from_iter(printed.lines().rev().take(10));
    ensure!(output.status.success(), "the test has failed: {ending:#?}");
    let figures = ending
        .iter()
        .find_map(|line| line.split_once("prints: figures "))
        .context("the test gave no figures")?;
    let figures: Vec<f64> = figures.1.split(' ').map(str::parse).collect::<Result<_, _>>()?;
    let [game_s, requests, crossings] = figures.try_into().ok().context("the test gave other figures")?;
    ensure!(
        requests >= LEAST_REQUESTS && crossings >= LEAST_CROSSINGS,
        "the players did too little: {requests} requests and {crossings} crossings"
    );
    Ok([("wall_s", wall_s), ("game_s", game_s), ("requests", requests), ("crossings", crossings)].into())
}
