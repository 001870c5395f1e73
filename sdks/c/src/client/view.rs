//! What a game reads from a client to draw a frame.

use std::mem::MaybeUninit;

use hexshard_client::Status;
use hexshard_protocol::wire::{Property, Value};
use hexshard_protocol::{EntityId, ItemId};
use hexshard_world::{Body, HexGrid, Position};

pub use super::state::HsEntity;
use super::state::{HsClient, with};
use crate::boundary::{Fault, HsResult, give, given};
use crate::space::{
    HsBody, HsCell, HsChunk, HsRights, HsVec3, degrees, pitch_degrees, stance_number, write_chunk,
};
use crate::text::HsText;

/// The player's own state.
#[repr(C)]
pub struct HsView {
    pub entity: u64,
    /// It lasts until the view is next read.
    pub zone_id: HsText,
    /// The centre of the hex, to subtract for a renderer with 32-bit floats. 0 in an owned zone.
    pub origin: HsVec3,
    /// Predicted and smoothed, in world metres.
    pub body: HsBody,
    pub health: u16,
    pub rights: HsRights,
    /// The entity that the player rides, or 0. From `seat` 0 the controls drive it.
    pub vehicle: u64,
    pub seat: u8,
    /// False while it reconnects, and once it has closed.
    pub is_connected: bool,
    /// How many chunks around the player are missing or out of date.
    pub chunks_outstanding: u32,
    pub round_trip_ms: u32,
    /// In metres above the feet. It is lower while the player crouches.
    pub eye_height: f64,
    /// How often the server's word has moved the predicted body, or what it drives. Warps are not counted.
    pub corrections: u32,
    pub largest_correction_mm: u32,
    /// An `HS_STANCE_` value.
    pub stance: u8,
    /// Room for later versions.
    pub reserved: [u64; 1],
}

/// The vehicle or mount that the player's controls steer.
#[repr(C)]
pub struct HsDriven {
    pub entity: u64,
    pub kind: u16,
    /// After the latest input. `hs_client_entities` has it smoothed, for drawing.
    pub body: HsBody,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

/// A unit quaternion. Unrotated, a body has its length along +x.
#[repr(C)]
pub struct HsRotation {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// A property has a number or a text. A flag is 0 or 1, and items are the JSON `[[item, count], ...]`.
#[repr(C)]
pub struct HsProperty {
    pub number: i64,
    /// It lasts until a property is next read.
    pub text: HsText,
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_view(
    client: Option<&mut HsClient>,
    view: Option<&mut MaybeUninit<HsView>>,
) -> HsResult {
    with(client, |state| {
        give(view, || {
            let view = state.joined()?.view(|session, now| {
                let welcome = session.welcome()?;
                let origin = welcome.place.map(|place| HexGrid::new(place.radius_m).centre(place.hex));
                let body = Body { position: session.shown_position(now), ..session.body() };
                Some(HsView {
                    entity: welcome.entity.0,
                    zone_id: state.lent.view.renew().keep(&welcome.zone_id.to_string()),
                    origin: HsVec3::of(origin.unwrap_or_default()),
                    body: HsBody::relative(body, Position::default()),
                    health: session.confirmed()?.health,
                    rights: welcome.rights.into(),
                    vehicle: session.ride().map_or(0, |ride| ride.vehicle.0),
                    seat: session.ride().map_or(0, |ride| ride.seat),
                    is_connected: session.status() == Status::Playing,
                    chunks_outstanding: session.chunks_outstanding() as u32,
                    round_trip_ms: session.stats().round_trip.unwrap_or_default().as_millis() as u32,
                    eye_height: session.stance().eye_height_mm() as f64 / 1000.0,
                    corrections: session.stats().corrections.try_into().unwrap_or(u32::MAX),
                    largest_correction_mm: session
                        .stats()
                        .largest_correction_mm
                        .try_into()
                        .unwrap_or(u32::MAX),
                    stance: stance_number(session.stance()),
                    reserved: [0],
                })
            });
            view.ok_or(Fault::Nothing)
        })
    })
}

/// Everyone and everything else in sight, in order of id. The array lasts until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_entities(
    client: Option<&mut HsClient>,
    entities: Option<&mut MaybeUninit<*const HsEntity>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> HsResult {
    with(client, |state| {
        let (entities, count, client) =
            (given(entities, "entities")?, given(count, "count")?, state.joined()?);
        let names = state.lent.names.renew();
        state.lent.entities = client.view(|session, now| {
            let exported = session.entities(now).map(|entity| HsEntity {
                id: entity.id.0,
                kind: entity.kind(),
                parent: entity.parent().map_or(0, |parent| parent.0),
                position: HsVec3::of(entity.position),
                yaw: degrees(entity.yaw),
                name: names.keep(entity.name().unwrap_or_default()),
                health: entity.health().unwrap_or(0),
                faction: entity.faction().map_or(0, |faction| faction.0),
                pitch: pitch_degrees(entity.pitch),
                held: entity.held.map_or(0, |item| item.0),
                stance: stance_number(entity.stance),
                tumbles: entity.rotation.is_some(),
                reserved: [0; 2],
            });
            exported.collect()
        });
        entities.write(state.lent.entities.as_ptr());
        count.write(state.lent.entities.len());
        Ok(())
    })
}

/// About the middle of the entity's box, as it should be drawn now. `HS_RESULT_NONE` unless it is in sight and tumbles.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_rotation(
    client: Option<&mut HsClient>,
    entity: u64,
    rotation: Option<&mut MaybeUninit<HsRotation>>,
) -> HsResult {
    with(client, |state| {
        give(rotation, || {
            let found = state.joined()?.view(|session, now| session.entity(now, EntityId(entity))?.rotation);
            let [x, y, z, w] = found.ok_or(Fault::Nothing)?.quaternion().map(f64::from);
            Ok(HsRotation { x, y, z, w })
        })
    })
}

/// `HS_RESULT_NONE` unless the player is driving.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_driven(
    client: Option<&mut HsClient>,
    driven: Option<&mut MaybeUninit<HsDriven>>,
) -> HsResult {
    with(client, |state| {
        give(driven, || {
            let driven = state.joined()?.view(|session, _| session.driven()).ok_or(Fault::Nothing)?;
            let body = HsBody::relative(driven.body, Position::default());
            Ok(HsDriven { entity: driven.entity.0, kind: driven.kind, body, reserved: [0; 4] })
        })
    })
}

/// Of any entity in sight, the player's own too. `HS_RESULT_NONE` if the player may not see it.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_property(
    client: Option<&mut HsClient>,
    entity: u64,
    property: u16,
    value: Option<&mut MaybeUninit<HsProperty>>,
) -> HsResult {
    with(client, |state| {
        give(value, || {
            let found = state.joined()?.view(|session, _| {
                let properties = &session.description(EntityId(entity))?.properties;
                properties.iter().find(|(key, _)| *key == Property(property)).map(|(_, value)| value.clone())
            });
            Ok(match found.ok_or(Fault::Nothing)? {
                Value::Number(number) => HsProperty { number, text: HsText::EMPTY },
                Value::Flag(flag) => HsProperty { number: flag.into(), text: HsText::EMPTY },
                Value::Items(items) => {
                    let json = serde_json::json!(items).to_string();
                    HsProperty { number: 0, text: state.lent.property.renew().keep(&json) }
                }
                Value::Text(text) => HsProperty { number: 0, text: state.lent.property.renew().keep(&text) },
                _ => return Err(Fault::Nothing),
            })
        })
    })
}

/// With the player's unanswered edits. `HS_RESULT_NONE` unless the cell's chunk is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_block(
    client: Option<&mut HsClient>,
    cell: HsCell,
    block: Option<&mut MaybeUninit<u16>>,
) -> HsResult {
    with(client, |state| {
        give(block, || {
            let cell = cell.to_cell()?;
            Ok(state.joined()?.view(|session, _| session.block(cell)).ok_or(Fault::Nothing)?.0)
        })
    })
}

/// As `hs_client_block`, for a whole chunk.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_chunk(
    client: Option<&mut HsClient>,
    at: HsCell,
    chunk: Option<&mut MaybeUninit<HsChunk>>,
) -> HsResult {
    with(client, |state| {
        let (out, at) = (given(chunk, "chunk")?, at.to_chunk()?);
        state.joined()?.view(|session, _| {
            let out = write_chunk(out, session.chunk(at).ok_or(Fault::Nothing)?);
            for (cell, block) in session.predicted_edits().filter(|(cell, _)| cell.chunk() == at) {
                out.blocks[usize::from(cell.index())] = block.0;
            }
            Ok(())
        })
    })
}

/// How many of an item the player's bag durably holds. A block's item has the block's number.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_items(
    client: Option<&mut HsClient>,
    item: u16,
    count: Option<&mut MaybeUninit<u32>>,
) -> HsResult {
    with(client, |state| {
        give(count, || {
            Ok(state
                .joined()?
                .view(|session, _| session.inventory().get(&ItemId(item)).copied().unwrap_or(0)))
        })
    })
}
