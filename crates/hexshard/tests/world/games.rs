//! Game folders for stories, and the verbs of playing them.

use std::fs;

use hexshard_client::{Event, Session};
use hexshard_protocol::{EntityId, ItemId};
use hexshard_testbed::{Cluster, Player, Setup, eventually};
use serde_json::Value;

use crate::scene::*;

pub(crate) const GEM: ItemId = ItemId(100);
pub(crate) const CHEST: u16 = 1;
/// Frontier's.
pub(crate) const SUPPLIES: ItemId = ItemId(200);
pub(crate) const ORE: ItemId = ItemId(100);
pub(crate) const TRUCK: u16 = 2;

const LAB: &str = r#"
name = "Lab"
version = 1

[starting_items]
brick = 10

[items.gem]
id = 100

[kinds.chest]
id = 1
size = [1, 1, 1]
cargo = 100
"#;

/// Four lines, so a script's own first line is line 5.
pub(crate) const PREAMBLE: &str = r#"local hexshard = require("@hexshard")
local hex, world, on = hexshard.hex, hexshard.world, hexshard.on
local commands = {}
function on.message(player, name, data) player:emit({ [name] = { commands[name](player, data) } }) end
"#;

/// A game in which a message runs the function of that name in `commands`.
pub(crate) fn lab(script: &str) -> Setup {
    let setup = setup();
    fs::create_dir_all(setup.path("game/scripts")).unwrap();
    fs::write(setup.path("game/game.toml"), LAB).unwrap();
    save_script(&setup, script);
    setup.with("game", "game")
}

pub(crate) fn save_script(setup: &Setup, script: &str) {
    fs::write(setup.path("game/scripts/main.luau"), format!("{PREAMBLE}{script}")).unwrap();
}

pub(crate) fn edit(setup: &Setup, file: &str, from: &str, to: &str) {
    let text = fs::read_to_string(setup.path(file)).unwrap();
    assert!(text.contains(from), "{file} has no {from:?}");
    fs::write(setup.path(file), text.replace(from, to)).unwrap();
}

/// Runs a command of the lab, and gives the first thing that it returns.
pub(crate) async fn run(player: &Player, name: &str, data: Value) -> Value {
    let answers = || {
        let events = player.events().into_iter().filter_map(|event| match event {
            Event::Game { json } => serde_json::from_str::<Value>(&json).unwrap().get(name).cloned(),
            _ => None,
        });
        events.collect::<Vec<_>>()
    };
    let before = answers().len();
    accepted(player.send(name, &data)).await;
    eventually("a command's answer", async || answers().get(before).map(|answer| answer[0].clone())).await
}

/// Sends one of Frontier's commands.
pub(crate) async fn command(player: &Player, name: &str) {
    accepted(player.send(name, &Value::Null)).await;
}

pub(crate) async fn enlist(player: &Player, faction: &str) {
    accepted(player.send("enlist", &faction.into())).await;
}

pub(crate) async fn buy_supplies(cluster: &Cluster, player: &Player) {
    cluster.admin.grant_credits(player.id(), 5).await;
    command(player, "requisition").await;
    player.until("supplies", |session| session.inventory().contains_key(&SUPPLIES)).await;
}

/// What the store has in a player's bag.
pub(crate) async fn stored(cluster: &Cluster, player: &Player, item: ItemId) -> u32 {
    cluster.admin.player(player.id()).await.inventory.items.get(&item).copied().unwrap_or(0)
}

pub(crate) async fn is_told(player: &Player, words: &str) {
    let has_words = |event: &Event| matches!(event, Event::Notice { text } if text.contains(words));
    eventually(&format!("the notice {words:?}"), async || (player.count(has_words) > 0).then_some(())).await;
}

pub(crate) async fn finds(player: &Player, kind: u16) -> EntityId {
    let find = |session: &Session, now| session.entities(now).find(|it| it.kind() == kind).map(|it| it.id);
    eventually("a thing to be seen", async || player.view(find)).await
}

pub(crate) fn cargo(player: &Player, thing: EntityId) -> Option<Vec<(ItemId, u32)>> {
    player.view(|session, now| session.entity(now, thing).map(|thing| thing.cargo().to_vec()))
}

/// The file and line of the fault whose message has these words.
pub(crate) async fn fault(cluster: &Cluster, words: &str) -> (String, u64) {
    eventually(&format!("a fault that says {words:?}"), async || {
        let faults = cluster.admin.get::<Value>("/api/admin/game/faults?limit=50").await;
        let fault =
            faults["faults"].as_array()?.iter().find(|it| it["message"].as_str().unwrap().contains(words))?;
        Some((fault["file"].as_str()?.into(), fault["line"].as_u64()?))
    })
    .await
}

pub(crate) async fn items_balance(cluster: &Cluster) {
    let audit = cluster.setup.audit(cluster.data).await;
    assert_eq!(audit.breaches, [""; 0]);
    assert!(
        !audit.items.is_empty() && audit.items.values().all(|item| item.total == item.issued),
        "{audit:?}"
    );
}
