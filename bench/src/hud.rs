//! What a HUD value that changes every second adds to the crowd's CPU.

use std::time::Duration;

use anyhow::ensure;
use hexshard_testbed::Setup;
use serde_json::json;

use crate::crowd::measure;
use crate::figures::median;
use crate::output::{print, rounded};

/// `SHOW` stands for what is done each second.
const SCRIPT: &str = r#"local hexshard = require("@hexshard")
local hex, waited, seconds = hexshard.hex, 0, 0
function hexshard.on.tick(elapsed)
	waited += elapsed
	if waited >= 1 then
		waited, seconds = waited - 1, seconds + 1
		SHOW
	end
end
"#;
const CASES: [&str; 3] = [
    "",
    r#"for _, player in hex.players() do
        player:show("score", { type = "text", text = `Score {seconds + player.id}` })
    end"#,
    r#"hex.show("score", { type = "text", text = `Score {seconds}` })"#,
];

/// Frontier's folder, with each script in turn.
pub(crate) async fn run(
    setup: impl Fn() -> Setup,
    players: u32,
    window: Duration,
    runs: u8,
) -> anyhow::Result<()> {
    let mut cpu = CASES.map(|_| Vec::new());
    for _ in 0..runs {
        for (show, cpu) in CASES.iter().zip(&mut cpu) {
            let setup = setup().with_frontier_copy();
            std::fs::write(setup.path("game/scripts/main.luau"), SCRIPT.replace("SHOW", show))?;
            let watched = measure(setup, players, window, "websocket").await?;
            let shows_per_s = watched.bots.show_hz;
            ensure!(show.is_empty() || shows_per_s > 0.9, "each bot was shown {shows_per_s} values a second");
            cpu.push(watched.cpu_ms_per_player_s);
        }
    }
    let [without, each_player, whole_zone] = cpu.map(median);
    print(
        "hud",
        &json!({
            "without": rounded(without),
            "each_player": rounded(each_player),
            "whole_zone": rounded(whole_zone),
            "each_player_ratio": rounded(each_player / without),
            "whole_zone_ratio": rounded(whole_zone / without),
        }),
    )
}
