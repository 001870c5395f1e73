//! What a HUD value that changes every second adds to the crowd's CPU.
//!
//! Two runs of one crowd differ by more than that. So the cases take turns in one run, a second of the clock each.

use std::time::{Duration, SystemTime};

use anyhow::ensure;
use hexshard_testbed::{Cluster, Setup};
use tokio::time::sleep;

use crate::cpu::live_threads_cpu_ms;
use crate::crowd::measure_beside;
use crate::figures::{Figures, median};

/// As each second begins it shows nothing, a value to each player, or one to the whole zone, by [`case_of`].
const SCRIPT: &str = r#"local hexshard = require("@hexshard")
local hex, last = hexshard.hex, 0
function hexshard.on.tick()
	local second = hexshard.now() // 1
	local case = if second == last then 0 else (second + second // 3) % 3
	last = second
	if case == 1 then
		for _, player in hex.players() do
			player:show("own", { type = "text", text = `Score {second % 1000 + player.id}` })
		end
	elseif case == 2 then
		hex.show("shared", { type = "text", text = `Score {second % 1000}` })
	end
end
"#;

/// The order shifts in each round, so that none of the server's periodic work always falls to one case.
fn case_of(second: u64) -> usize {
    ((second + second / 3) % 3) as usize
}

/// Frontier's folder, with the script above.
pub(crate) async fn measure(setup: Setup, players: u32, window: Duration) -> anyhow::Result<Figures> {
    let setup = setup.with_frontier_copy();
    std::fs::write(setup.path("game/scripts/main.luau"), SCRIPT)?;
    let cluster = Cluster::serve(setup).await;
    // The first round begins up to four seconds late.
    let (playing, sampling) = (window + Duration::from_secs(4), sample_rounds(&cluster, window));
    let (watched, rounds) = measure_beside(&cluster, players, playing, "websocket", sampling).await?;
    let shows_per_s = watched.bots.show_hz;
    ensure!(shows_per_s > 0.6, "each bot was shown {shows_per_s} values a second, not two in three");
    let ratio = |case: usize| median(rounds.iter().map(|round| round[case] / round[0]).collect());
    Ok(Figures::from([
        ("without", median(rounds.iter().map(|round| round[0] / f64::from(players)).collect())),
        ("each_player_ratio", ratio(1)),
        ("whole_zone_ratio", ratio(2)),
    ]))
}

/// The CPU-ms of each case, in each round of three seconds. A case's sample has the start of its second in the middle.
async fn sample_rounds(cluster: &Cluster, window: Duration) -> anyhow::Result<Vec<[f64; 3]>> {
    let clock = || SystemTime::UNIX_EPOCH.elapsed();
    let cpu_ms_after = async |second: u64| {
        sleep(Duration::from_millis(second * 1000 + 500).saturating_sub(clock()?)).await;
        live_threads_cpu_ms(&cluster.control)
    };
    let first = (clock()?.as_secs() + 2).next_multiple_of(3);
    let mut rounds = vec![[0.0; 3]; window.as_secs() as usize / 3];
    let mut before = cpu_ms_after(first - 1).await?;
    for passed in 0..rounds.len() * 3 {
        let second = first + passed as u64;
        let after = cpu_ms_after(second).await?;
        rounds[passed / 3][case_of(second)] = after - before;
        before = after;
    }
    Ok(rounds)
}
