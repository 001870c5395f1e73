//! Games: publishing one, and what its rules keep, send and ask for.

mod bags;
pub(crate) mod files;
mod lost_maps;
mod petitions;
mod publishing;
mod records;
mod shapes;
mod sharing;
mod things;
mod waking;

use hexshard_protocol::api::*;
use hexshard_protocol::{Code, GameState, ItemId, MailId, ZoneId};
use hexshard_world::Block;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

pub(crate) const ORE: Block = Block(100);
pub(crate) const SUPPLIES: ItemId = ItemId(200);

/// A game with one of everything.
pub(crate) fn bundle() -> GameBundle {
    let mut bundle = json!(GameBundle::default());
    let manifest = &mut bundle["manifest"];
    let ore = json!({"id": ORE, "name": "ore", "colour": "#b5653a", "solid": true});
    manifest["blocks"].as_array_mut().unwrap().push(ore);
    manifest["items"] = json!([{"id": SUPPLIES, "name": "supplies", "colour": "#d8c15a"}]);
    manifest["factions"] = json!([{"id": 1, "name": "red", "label": "Red", "colour": "#d9483b"}]);
    manifest["properties"] = json!([{"id": 16, "name": "score", "audience": "everyone"}]);
    manifest["kinds"] = json!([{
        "id": 1, "name": "truck", "label": "Truck", "size_mm": [4000, 2000, 2000], "model": "truck",
        "colour": "#808080", "health": 0, "cargo": 50, "mass_kg": 0, "seats_mm": [], "speed_mm_s": 0,
    }]);
    bundle["models"] = json!({"truck": {"size": [2, 1, 1], "voxels": [[1, 0, 0, 255]]}});
    bundle["scripts"] = json!({"scripts/main.luau": "-- the secret rules"});
    serde_json::from_value(bundle).unwrap()
}

pub(crate) async fn publish(cluster: &Cluster, bundle: &GameBundle) -> ApiResult<Published> {
    answer(cluster.admin.request(Method::PUT, "/api/admin/game").json(bundle)).await
}

fn saved(data: Value) -> Saved {
    Saved { version: 1, data: GameState(data) }
}

/// An action that no player asked for.
pub(crate) fn action_of<const N: usize>(operations: [Operation; N]) -> Action {
    Action { operations: operations.into(), ..Action::default() }
}

pub(crate) fn put_value(name: &str, data: Value) -> Operation {
    Operation::PutValue { name: name.into(), saved: Some(saved(data)) }
}

pub(crate) fn post(to: ZoneId, mail: Mail) -> Operation {
    Operation::Post { to: Recipient::Zone(to), mail }
}

pub(crate) fn shipment(from: ZoneId, supplies: u32) -> Mail {
    Mail::Shipment {
        from,
        saved: saved(json!("for the front")),
        items: [(SUPPLIES, supplies)].into(),
        returned: false,
        uniques: Default::default(),
    }
}

/// Has the server post itself a shipment and set it aside.
pub(crate) async fn dead_letter(server: &mut Server, zone: ZoneId) -> MailId {
    server.act(action_of([issue(3), post(zone, shipment(zone, 3))])).await.unwrap();
    let mail_id = server.sync(&[], 0).await.mail.pop().unwrap().id;
    let set_aside = Operation::SetAside { mail_id, reason: "no depot".into(), until_next_load: false };
    server.act(action_of([set_aside])).await.unwrap();
    mail_id
}

pub(crate) fn issue(change: i64) -> Operation {
    Operation::Issue { item: SUPPLIES, change }
}

/// Nothing for each action that applied.
async fn refusals(server: &mut Server, actions: &[Action]) -> Vec<Option<Code>> {
    let code = |outcome| if let Outcome::Refused(refusal) = outcome { Some(refusal.code) } else { None };
    server.commit(actions).await.unwrap().outcomes.into_iter().map(code).collect()
}

/// The status and the ETag.
async fn revalidate(api: &Api, path: &str, etag: &str) -> (u16, String) {
    let response = api.request(Method::GET, path).header("If-None-Match", etag).send().await.unwrap();
    (response.status().as_u16(), response.headers()["etag"].to_str().unwrap().into())
}
