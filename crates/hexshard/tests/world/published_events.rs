//! A script's events, on their way to a webhook.

use hexshard_protocol::Code;
use hexshard_testbed::Cluster;
use serde_json::{Value, json};

use crate::games::*;
use crate::receiver::Receiver;
use crate::scene::*;

const HERALD: &str = r#"function commands.tell(player, text) hexshard.publish("news", { by = player:name(), text = text }) end
function commands.refuse(player, text) commands.tell(player, text) hexshard.refuse("no") end
function commands.throw(player, text) commands.tell(player, text) error("oops") end
function commands.overspend(player, text)
  commands.tell(player, text)
  local stall = hex.spawn("chest", player:position())
  stall:give("gem", 1)
  player:buy({ from = stall, seller = hex.owner(), item = "gem", price = 1000 })
end
function commands.forge() hexshard.publish("player.banned", {}) end
"#;

#[tokio::test]
async fn an_event_reaches_the_webhook_only_if_its_hook_has_committed() {
    let cluster = Cluster::serve(lab(HERALD)).await;
    let (_, zone) = owned_zone(&cluster, json!({})).await;
    let receiver = Receiver::subscribe(&cluster, &["news", "player.banned"]).await;
    let ann = cluster.player("Ann", zone).await;
    run(&ann, "tell", json!("first")).await;
    let failures = [
        ("refuse", Code::Refused),
        ("throw", Code::ScriptFailed),
        // The hook ends well, and the store turns it down.
        ("overspend", Code::InsufficientCredits),
        ("forge", Code::ScriptFailed),
    ];
    for (command, code) in failures {
        assert_eq!(answer(ann.send(command, &json!(command))).await, Err(code));
    }
    assert_eq!(fault(&cluster, "one of the platform's topics").await, ("scripts/main.luau".into(), 14));
    run(&ann, "tell", json!("last")).await;

    // Events come in order, so any other would be among these.
    let summary = |event: &Value| json!([event["type"], event["zone_id"], event["data"]]);
    let expected = ["first", "last"].map(|text| json!(["news", zone, { "by": "Ann", "text": text }]));
    assert_eq!(Vec::from_iter(receiver.first(2).await.iter().map(summary)), expected);
}
