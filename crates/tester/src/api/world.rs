//! The shape of the world, and what is stored of it and of its zones.

use hexshard_protocol::api::Mark;
use hexshard_world::Position;
use serde_json::{Value, json};

use super::call::{Call, Function, hex, plain, point};
use crate::failure::Done;

pub(super) const FUNCTIONS: &[Function] = &[
    ("now", |call| plain(call.stage.cluster().wall_clock().as_millis() as f64 / 1000.0)),
    ("centre", |call| {
        let zone = call.hex().and_then(|hex| call.stage.zone(Some(hex)))?;
        let centre = call.stage.store().world.grid().centre(zone.part());
        on_the_ground(call, centre)
    }),
    ("hex_at", |call| {
        let position = call.position()?;
        hex(Some(call.stage.store().world.grid().hex_at(position)).filter(|_| !call.stage.is_owned_zone()))
    }),
    ("ground", |call| {
        let (x, z) = (call.next("a number")?, call.next("a number")?);
        on_the_ground(call, Position::from_metres(x, 0.0, z).map_err(|error| error.to_string())?)
    }),
    ("block", |call| {
        let cell = call.position()?.block();
        plain(call.names().block_name(call.stage.store().blocks.get(cell)))
    }),
    ("things", |call| {
        let (name, zone) = (call.optional(Call::text)?, call.optional(Call::zone)?);
        let kind = name.map(|name| call.names().kind(&name)).transpose()?;
        let things = call.stage.things().into_iter().filter(|thing| {
            kind.is_none_or(|kind| kind == thing.kind)
                && zone
                    .is_none_or(|zone| call.stage.store().zone_at(thing.body.position.block()) == Some(zone))
        });
        plain(Vec::from_iter(things.map(|thing| thing.id)))
    }),
    ("total", |call| {
        let item = call.item()?;
        plain(
            call.stage
                .store()
                .holdings()
                .filter_map(|(items, _)| items.get(&item).copied())
                .map(u64::from)
                .sum::<u64>(),
        )
    }),
    ("value", |call| {
        let (name, zone) = (call.text()?, call.zone()?);
        plain(call.stage.store().records.values(&name).find(|it| it.0 == zone).map(|(_, saved)| &saved.data))
    }),
    ("timer", |call| {
        let (name, zone) = (call.text()?, call.zone()?);
        let now_ms = call.stage.cluster().wall_clock().as_millis() as u64;
        let timer = call.stage.store().records.timers(&name).find(|it| it.0 == zone);
        plain(timer.map(|(_, timer)| timer.due_ms.saturating_sub(now_ms) as f64 / 1000.0))
    }),
    ("world_value", |call| {
        let name = call.text()?;
        plain(call.stage.store().records.world_value(&name).map(|saved| &saved.data))
    }),
    ("mark", |call| {
        let zone = call.zone()?;
        let name_of = |faction: Option<_>| call.names().faction_name(faction?);
        plain(call.stage.store().records.mark(zone.part()).map(|Mark { owner, contester, progress, label }| {
            json!({ "owner": name_of(*owner), "contester": name_of(*contester), "progress": progress, "label": label })
        }))
    }),
];

fn on_the_ground(call: &Call<'_>, position: Position) -> Done<Value> {
    let cell = position.block();
    point(Position { y: i64::from(call.stage.ground(cell.x, cell.z).y) * 1000, ..position })
}
