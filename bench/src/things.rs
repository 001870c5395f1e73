//! What things at rest cost a zone: in each tick, and in each call of `hex.near`.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hexshard_client::Event;
use hexshard_testbed::{Cluster, Player, Setup, until};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::cpu::cpu_ms;
use crate::figures::Figures;
use crate::output::print;

const FEW: u32 = 80;
const MANY: u32 = 8000;
const TICK: Duration = Duration::from_millis(50);
/// Longer than a checkpoint, so that every crate's resting place has been saved.
const SETTLE: Duration = Duration::from_secs(8);

const GAME: &str = "name = \"Yard\"\nversion = 1\n[kinds.crate]\nid = 1\nsize = [1, 1, 1]\nmass = 40\n";
/// The crates stand 3 m apart all around the player, and none within 18 m.
const SCRIPT: &str = r#"local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on
local places, calls_each_time, calls = {}, 0, 0
for x = -45, 45 do for z = -45, 45 do
  if math.max(math.abs(x), math.abs(z)) > 5 then table.insert(places, { x = x * 3, y = 32, z = z * 3 }) end
end end
function on.spawn_point() return { x = 0.5, y = 32, z = 0.5 } end
function on.message(player, name, count)
  local crates = #hex.entities("crate")
  if name == "add" then for n = crates + 1, crates + count do hex.spawn("crate", places[n]) end end
  if name == "search" then calls_each_time = count end
  if name == "report" then player:emit({ crates = crates, calls = calls }) end
end
function on.tick()
  for _ = 1, calls_each_time do assert(#hex.near({ x = 0, y = 32, z = 0 }, 8) == 1) end
  calls += calls_each_time
end
"#;

struct Yard {
    cluster: Cluster,
    player: Player,
    crates: u32,
    window: Duration,
}

impl Yard {
    async fn open(setup: Setup, window: Duration) -> anyhow::Result<Self> {
        fs::create_dir_all(setup.path("game/scripts"))?;
        fs::write(setup.path("game/game.toml"), GAME)?;
        fs::write(setup.path("game/scripts/main.luau"), SCRIPT)?;
        let cluster = Cluster::serve(setup.with("game", "game")).await;
        let world = json!({ "name": "Yard", "rings": 0, "terrain": { "generator": "flat", "height": 32 } });
        let player = cluster.player("Watcher", cluster.admin.world(world).await).await;
        Ok(Self { cluster, player, crates: 0, window })
    }

    async fn fill_to(&mut self, crates: u32) -> anyhow::Result<()> {
        while self.crates < crates {
            self.player.send("add", &FEW.into()).await?;
            self.crates += FEW;
        }
        sleep(SETTLE).await;
        Ok(())
    }

    /// How often the script has called `hex.near`.
    async fn calls(&self) -> anyhow::Result<f64> {
        let before = self.player.events().len();
        self.player.send("report", &Value::Null).await?;
        let report = || {
            self.player.events().into_iter().skip(before).find_map(|event| match event {
                Event::Game { json } => serde_json::from_str::<Value>(&json).ok(),
                _ => None,
            })
        };
        until("the script's report", async || report().is_some()).await;
        let report = report().unwrap_or_default();
        ensure!(report["crates"] == self.crates, "the yard should have {} crates: {report}", self.crates);
        report["calls"].as_f64().context("the report has no count")
    }

    /// The whole process's CPU for each tick, and the calls of `hex.near` in each.
    async fn measure(&self, calls_each_time: u32) -> anyhow::Result<(f64, f64)> {
        self.player.send("search", &calls_each_time.into()).await?;
        let (calls, cpu, began) = (self.calls().await?, cpu_ms(&self.cluster.control)?, Instant::now());
        sleep(self.window).await;
        let (cpu, ticks) = (cpu_ms(&self.cluster.control)? - cpu, began.elapsed().div_duration_f64(TICK));
        let calls = self.calls().await? - calls;
        ensure!(calls_each_time == 0 || calls > 0.0, "the hook that searches has failed or overrun");
        self.player.send("search", &0.into()).await?;
        Ok((cpu / ticks, calls / ticks))
    }

    /// The milliseconds of a tick, and the microseconds of a call of `hex.near`.
    async fn costs(&self, calls_each_time: u32) -> anyhow::Result<(f64, f64)> {
        let ((resting_ms, _), (searching_ms, calls)) =
            (self.measure(0).await?, self.measure(calls_each_time).await?);
        Ok((resting_ms, (searching_ms - resting_ms) * 1000.0 / calls))
    }
}

pub(crate) async fn run(setup: Setup, calls_each_time: u32, window: Duration) -> anyhow::Result<()> {
    let mut yard = Yard::open(setup, window).await?;
    yard.fill_to(FEW).await?;
    let (few_tick_ms, few_near_us) = yard.costs(calls_each_time).await?;
    yard.fill_to(MANY).await?;
    let (many_tick_ms, many_near_us) = yard.costs(calls_each_time).await?;
    let figures = Figures::from([
        ("few_tick_ms", few_tick_ms),
        ("many_tick_ms", many_tick_ms),
        ("extra_tick_ms", many_tick_ms - few_tick_ms),
        ("few_near_us", few_near_us),
        ("many_near_us", many_near_us),
        ("near_ratio", many_near_us / few_near_us),
    ]);
    print("things", &figures)
}
