//! Mail and timers whose hooks never go through.

use std::time::Duration;

use hexshard_protocol::{WorldId, ZoneId};
use hexshard_testbed::{Cluster, Player, eventually, until};
use hexshard_world::Hex;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

/// Out of sight of the spawn, so that only its mail starts it.
const FAR: Hex = Hex::new(-2, 0);

const POST: &str = r#"local far = { q = -2, r = 0 }
function commands.ship(player, data) player:give("gem", 3); hex.send(far, data, player, { gem = 3 }) end
function commands.flood() for _ = 1, 1000 do hex.send({ q = 1, r = 0 }, "flood") end end
function commands.roll(player) hex.spawn("chest", player:position()):move_to(hex.ground(70, 0), 20) end
function commands.chests() return #hex.entities("chest") end
function on.shipment(shipment)
  if shipment.returned then return hex.unload(hex.players()[1]) end
  if shipment.data == "throw" then error("the depot has burnt down") end
  if shipment.data == "flood" or #hex.players() == 0 and shipment.data == "wait" then hexshard.refuse("nobody is in") end
  hex.unload(hex.players()[1] or hex.spawn("chest", hex.spawn_point()))
  if shipment.data == "bomb" then hex.after(0, "bomb") end
end
function on.timer() error("a dud") end
"#;

async fn post_office() -> (Cluster, WorldId, Player) {
    let setup = lab(POST).with_time("idle_after", Duration::from_secs(1));
    let cluster = Cluster::serve(setup.with_time("script_time", Duration::from_secs(5))).await;
    let world = walkers_world(&cluster).await;
    let ann = cluster.player("Ann", world).await;
    (cluster, world, ann)
}

async fn dead_letter(cluster: &Cluster) -> Value {
    eventually("a dead letter", async || {
        cluster.admin.get::<Value>("/api/admin/game/dead-letters").await["letters"].get(0).cloned()
    })
    .await
}

/// Control looks for hexes to wake twice a second, which is ten of a player's ticks.
async fn goes_idle_for_good(cluster: &Cluster, zone: ZoneId, clock: &Player) {
    until("the hex to go idle", async || cluster.admin.server_of(zone).await.is_none()).await;
    for _ in 0..30 {
        clock.is_playing().await;
        assert!(cluster.admin.server_of(zone).await.is_none(), "{zone} has been started again");
    }
}

#[tokio::test]
async fn a_shipment_whose_hook_fails_is_set_aside_with_its_items_and_can_be_retried_and_returned() {
    let (cluster, world, ann) = post_office().await;
    run(&ann, "ship", "throw".into()).await;
    fault(&cluster, "burnt down").await;
    goes_idle_for_good(&cluster, ZoneId::Hex(world, FAR), &ann).await;
    let letter = dead_letter(&cluster).await;
    assert!(letter["reason"].as_str().unwrap().contains("burnt down"), "{letter}");
    assert_eq!(letter["mail"]["shipment"]["items"], json!({ "100": 3 }));
    items_balance(&cluster).await;

    let remedy = async |letter: &Value, remedy: &str| {
        let id = letter["id"].as_str().unwrap();
        cluster.admin.post::<Value>(&format!("/api/admin/game/dead-letters/{id}/{remedy}"), json!({})).await
    };
    remedy(&letter, "retry").await;
    let again = dead_letter(&cluster).await;
    assert_ne!(again["id"], letter["id"]);
    remedy(&again, "return").await;
    until("the gems to come back", async || stored(&cluster, &ann, GEM).await == 3).await;
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_mended_game_gets_what_was_set_aside() {
    let (cluster, _, ann) = post_office().await;
    run(&ann, "ship", "throw".into()).await;
    dead_letter(&cluster).await;
    let mended = POST.replace(r#"error("the depot has burnt down")"#, r#"hex.mark({ label = "Delivered" })"#);
    save_script(&cluster.setup, &mended);
    let world = ann.welcome().zone_id.world().unwrap();
    until("the delivery", async || cluster.api.marks(world).await.unwrap().len() == 1).await;
    assert_eq!(cluster.admin.get::<Value>("/api/admin/game/dead-letters").await["letters"], json!([]));
    items_balance(&cluster).await;
}

#[tokio::test]
async fn a_shipment_that_is_refused_waits_for_its_hexs_next_start() {
    let (cluster, world, ann) = post_office().await;
    run(&ann, "ship", "wait".into()).await;
    assert_eq!(dead_letter(&cluster).await["reason"], "nobody is in");
    goes_idle_for_good(&cluster, ZoneId::Hex(world, FAR), &ann).await;

    cluster.admin.order(ann.id(), "teleport", json!({ "world_id": world, "x": -220, "z": 0 })).await;
    until("the gems", async || stored(&cluster, &ann, GEM).await == 3).await;
}

#[tokio::test]
async fn a_timer_whose_hook_fails_lets_its_hex_sleep() {
    let (cluster, world, ann) = post_office().await;
    run(&ann, "ship", "bomb".into()).await;
    fault(&cluster, "a dud").await;
    goes_idle_for_good(&cluster, ZoneId::Hex(world, FAR), &ann).await;
}

#[tokio::test]
async fn a_mailbox_that_is_full_of_shipments_still_lets_things_cross() {
    let setup = lab(POST).with_time("script_time", Duration::from_secs(5));
    let (cluster, world) = one_process(setup).await;
    let ann = cluster.player("Ann", world).await;
    let bob = cluster.player("Bob", ZoneId::Hex(world, NEXT_DOOR)).await;
    run(&ann, "flood", Value::Null).await;
    run(&ann, "roll", Value::Null).await;
    until("the chest to arrive", async || run(&bob, "chests", Value::Null).await == 1).await;
}
