//! What the default game's scripts add to the crowd's CPU.

use std::time::Duration;

use hexshard_testbed::Setup;
use serde_json::json;

use crate::crowd::measure;
use crate::figures::median;
use crate::output::{print, rounded};

const RUNS: usize = 3;

/// Frontier, and the same folder with an empty script, take turns. So both crowds are on the same terrain.
pub(crate) async fn run(setup: impl Fn() -> Setup, players: u32, window: Duration) -> anyhow::Result<()> {
    let (mut with_rules, mut without) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        with_rules.push(
            measure(setup().with_frontier_copy(), players, window, "websocket").await?.cpu_ms_per_player_s,
        );
        let bare = setup().with_frontier_copy();
        std::fs::write(bare.path("game/scripts/main.luau"), "")?;
        without.push(measure(bare, players, window, "websocket").await?.cpu_ms_per_player_s);
    }
    let [with_rules, without] = [with_rules, without].map(|runs| rounded(median(runs)));
    print(
        "game",
        &json!({ "with_rules": with_rules, "without": without, "ratio": rounded(with_rules / without) }),
    )
}
