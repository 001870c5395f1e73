//! What a HUD value that changes every second adds to the crowd's CPU.
//!
//! Two runs of one crowd differ by more than that. So the cases take turns in one run, a second of the clock each.

use std::time::{Duration, SystemTime};

use anyhow::ensure;
use hexshard_testbed::{Cluster, Setup};
use tokio::time::sleep;

use crate::cpu::cpu_ms;
use crate::crowd::{gather, watch_crowd};
use crate::figures::Figures;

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
    let (cluster, bots) = gather(setup, players, "websocket").await;
    let (watched, cpu_ms_per_s) = tokio::try_join!(
        watch_crowd(&cluster, bots, players, window + Duration::from_secs(1)),
        cpu_by_case(&cluster, window),
    )?;
    let shows_per_s = watched.bots.show_hz;
    ensure!(shows_per_s > 0.6, "each bot was shown {shows_per_s} values a second, not two in three");
    let [without, each_player, whole_zone] = cpu_ms_per_s.map(|cpu_ms| cpu_ms / f64::from(players));
    Ok(Figures::from([
        ("without", without),
        ("each_player", each_player),
        ("whole_zone", whole_zone),
        ("each_player_ratio", each_player / without),
        ("whole_zone_ratio", whole_zone / without),
    ]))
}

/// Each case's mean, in CPU-ms a second. A sample runs from the middle of one second to that of the next.
async fn cpu_by_case(cluster: &Cluster, window: Duration) -> anyhow::Result<[f64; 3]> {
    let clock = || SystemTime::UNIX_EPOCH.elapsed();
    let first = clock()?.as_secs_f64().round() as u64;
    let (mut sums, mut before) = ([(0.0, 0.0); 3], None);
    for second in first..=first + window.as_secs() {
        sleep(Duration::from_millis(second * 1000 + 500).saturating_sub(clock()?)).await;
        let (now, cpu) = (clock()?.as_secs_f64(), cpu_ms(&cluster.control)?);
        if let Some((then, cpu_before)) = before.replace((now, cpu)) {
            let (cpu_sum, seconds) = &mut sums[case_of(second)];
            *cpu_sum += cpu - cpu_before;
            *seconds += now - then;
        }
    }
    Ok(sums.map(|(cpu_sum, seconds)| cpu_sum / seconds))
}
