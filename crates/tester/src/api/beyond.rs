//! What reaches beyond one hex: chat groups, leaderboards, published events, portals and resets.

use hexshard_protocol::api::PortalTarget;
use hexshard_protocol::{Code, EntityId, Refusal};
use serde_json::{Value, json};

use super::call::{Call, Function, plain, point};
use crate::failure::Done;

pub(super) const FUNCTIONS: &[Function] = &[
    ("chat_group", |call| {
        call.arguments = call.next::<Vec<Value>>("a list of players")?.into();
        let members = (0..call.arguments.len()).map(|_| call.player()).collect::<Done<_>>()?;
        plain(call.stage.cluster_mut().control_mut().store.chat.add_group(members))
    }),
    ("scores", |call| {
        let board = call.text()?;
        let rows = call.stage.store().leaderboard(&board).into_iter();
        Ok(rows.map(|row| json!({ "rank": row.rank, "name": row.name, "score": row.score })).collect())
    }),
    ("published", |call| {
        let topic = call.text()?;
        let events = call.stage.store().outside.events.iter().filter(|event| event.topic == topic);
        // A list with a gap would hide an event that has no data.
        Ok(events
            .map(|event| if event.data.0.is_null() { json!({}) } else { event.data.0.clone() })
            .collect())
    }),
    ("portals", portals),
    ("fail_portals", |call| {
        let code: Option<Code> =
            call.optional(|call| call.next("a refusal's code, such as \"zone_full\""))?;
        if code == Some(Code::Unknown) {
            return Err("`fail_portals` needs one of Hexshard's own codes, such as \"zone_full\"".into());
        }
        let refusal = code.map(|code| Refusal::new(code, "the test has failed this portal"));
        call.stage.cluster_mut().control_mut().store.outside.portal_refusal = refusal;
        Ok(Value::Null)
    }),
    ("resets", |call| plain(&call.stage.store().outside.resets)),
];

fn portals(call: &mut Call<'_>) -> Done<Value> {
    let mut portals = Vec::new();
    for (player, portal) in &call.stage.store().outside.portals {
        let mut entry =
            json!({ "player": EntityId::from(*player), "at": portal.position.map(point).transpose()? });
        match &portal.to {
            PortalTarget::World(world) => entry["world"] = world.as_str().into(),
            PortalTarget::Zone(zone) => entry["zone"] = zone.to_string().into(),
        }
        portals.push(entry);
    }
    Ok(portals.into())
}
