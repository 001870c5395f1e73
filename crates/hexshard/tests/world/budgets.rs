//! One script or player cannot take another's time.

use std::time::Duration;

use futures_util::future::join_all;
use hexshard_protocol::Code;
use hexshard_testbed::{Cluster, until};
use serde_json::Value;

use crate::games::*;
use crate::scene::*;

#[tokio::test]
async fn a_player_whose_command_overruns_holds_back_nobody_else() {
    let script = "function commands.spin() while true do end end\nfunction commands.wave() return true end";
    let cluster = Cluster::serve(lab(script)).await;
    let world = island(&cluster).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    let spins = join_all((0..12).map(|_| answer(ann.send("spin", &Value::Null))));
    let waves = async {
        for _ in 0..15 {
            assert_eq!(run(&bob, "wave", Value::Null).await, true);
        }
    };
    assert_eq!(tokio::join!(spins, waves).0, [Err(Code::ScriptFailed); 12]);
}

const MILL: &str = r#"function commands.start() for i = 1, 70 do hex.after(0, `mill {i}`) end end
function on.timer()
  for _ = 1, 200000 do end
  local ticks, now = hex.get("ticks") or {}, tostring(hexshard.now())
  ticks[now] = (ticks[now] or 0) + 1
  hex.set("ticks", ticks)
end
function commands.tally()
  local all, most = 0, 0
  for _, fired in hex.get("ticks") or {} do all, most = all + fired, math.max(most, fired) end
  return { all = all, most = most }
end
"#;

#[tokio::test]
async fn slow_timers_that_fall_due_together_are_spread_over_ticks_and_all_fire() {
    let cluster = Cluster::serve(lab(MILL).with_time("script_time", Duration::from_secs(5))).await;
    let ann = cluster.player("Ann", island(&cluster).await).await;
    run(&ann, "start", Value::Null).await;
    until("every timer", async || run(&ann, "tally", Value::Null).await["all"] == 70).await;
    let most = run(&ann, "tally", Value::Null).await["most"].as_u64().unwrap();
    assert!(most < 35, "{most} timers fired in one tick");
}
