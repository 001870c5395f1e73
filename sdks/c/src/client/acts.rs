//! What a client's player does. A call with a `request`, which may be null, is answered by one `ACCEPTED` or
//! `REFUSED`.

use std::mem::MaybeUninit;

use hexshard_protocol::wire::Request;
use hexshard_protocol::{EntityId, ItemId, UniqueId};
use hexshard_world::{Block, Controls};

use super::state::{HsClient, State, with};
use crate::boundary::{FfiResult, HsResult, bad, given, number};
use crate::space::{HsCell, pitch, yaw};
use crate::text::HsText;

/// What the player holds down. Each axis runs from -1 to 1.
#[repr(C)]
pub struct HsControls {
    pub forward: f64,
    pub right: f64,
    /// Counts while `fly` is set, where flight is allowed.
    pub up: f64,
    /// Degrees from +x towards +z.
    pub yaw: f64,
    pub jump: bool,
    pub run: bool,
    pub fly: bool,
}

fn axis(value: f64, name: &str) -> FfiResult<i8> {
    if value.is_nan() {
        Err(bad(name, "it is not a number"))
    } else {
        Ok((value.clamp(-1.0, 1.0) * 127.0).round() as i8)
    }
}

fn change_controls(state: &State, change: impl FnOnce(Controls) -> Controls) -> FfiResult {
    let client = state.joined()?;
    client.set_controls(change(client.view(|session, _| session.controls())));
    Ok(())
}

/// They hold until they are set again. The pitch and crouching are left as they are.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_set_controls(
    client: Option<&mut HsClient>,
    controls: Option<&HsControls>,
) -> HsResult {
    with(client, |state| {
        let held = given(controls, "controls")?;
        let controls = Controls {
            forward: axis(held.forward, "forward")?,
            right: axis(held.right, "right")?,
            yaw: yaw(held.yaw)?,
            jump: held.jump,
            run: held.run,
            lift: held.fly.then_some(axis(held.up, "up")?),
            ..Controls::default()
        };
        change_controls(state, |Controls { pitch, crouch, .. }| Controls { pitch, crouch, ..controls })
    })
}

/// How far up the player aims, in degrees. Beyond 90 either way it counts as that.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_set_pitch(client: Option<&mut HsClient>, degrees: f64) -> HsResult {
    with(client, |state| {
        let pitch = pitch(degrees)?;
        change_controls(state, |controls| Controls { pitch, ..controls })
    })
}

/// Crouches where the game allows it, dives in a liquid, and goes down what is climbed.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_set_crouch(client: Option<&mut HsClient>, crouch: bool) -> HsResult {
    with(client, |state| change_controls(state, |controls| Controls { crouch, ..controls }))
}

/// Strikes at whoever is shown in front of the player.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_swing(client: Option<&mut HsClient>) -> HsResult {
    with(client, |state| state.joined().map(|client| client.swing()))
}

pub(super) fn ask(
    client: Option<&mut HsClient>,
    out: Option<&mut MaybeUninit<u64>>,
    request: impl FnOnce() -> FfiResult<Request>,
) -> HsResult {
    with(client, |state| state.request(request()?).map(|id| number(out, id)))
}

/// The block shows at once, and goes again if it is refused.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_place(
    client: Option<&mut HsClient>,
    cell: HsCell,
    block: u16,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Place { cell: cell.to_cell()?, block: Block(block) }))
}

/// A block that takes time to dig stays until the request is accepted, and later requests wait behind it.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_remove(
    client: Option<&mut HsClient>,
    cell: HsCell,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Remove { cell: cell.to_cell()? }))
}

/// Gives up each `hs_client_remove` that is waiting for its digging time. It is then refused with `cancelled`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_stop_digging(client: Option<&mut HsClient>) -> HsResult {
    with(client, |state| state.joined().map(|client| client.stop_digging()))
}

/// Opens or shuts a door within 6 m.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_open(
    client: Option<&mut HsClient>,
    cell: HsCell,
    open: bool,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Open { cell: cell.to_cell()?, open }))
}

/// Gives one of `hs_client_unique_items` to the entity `to`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_give_unique(
    client: Option<&mut HsClient>,
    to: u64,
    unique: u64,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::GiveUnique { to: EntityId(to), id: UniqueId(unique) }))
}

/// `to` is an entity.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_give(
    client: Option<&mut HsClient>,
    to: u64,
    item: u16,
    count: u32,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Give { to: EntityId(to), item: ItemId(item), count }))
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_say(
    client: Option<&mut HsClient>,
    text: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Say { text: text.required("text")?.into() }))
}

/// `to` is a player's name.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_whisper(
    client: Option<&mut HsClient>,
    to: HsText,
    text: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || {
        Ok(Request::Whisper { to: to.required("to")?.into(), text: text.required("text")?.into() })
    })
}

/// `channel` is "world", "faction" or a chat group's id.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_speak(
    client: Option<&mut HsClient>,
    channel: HsText,
    text: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || {
        let channel = channel.required("channel")?.into();
        Ok(Request::Speak { channel, text: text.required("text")?.into() })
    })
}

/// Players who choose the same number cross borders together. 0 leaves the group.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_group(
    client: Option<&mut HsClient>,
    group: u32,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Group { number: group }))
}

/// Uses an entity within 6 m, as the game sees fit: it may open a crate, or seat the player in a truck.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_interact(
    client: Option<&mut HsClient>,
    entity: u64,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Interact { entity: EntityId(entity) }))
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_client_dismount(
    client: Option<&mut HsClient>,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || Ok(Request::Dismount))
}

/// Sends a message to the game's rules, such as one of its commands. `json` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn hs_client_send(
    client: Option<&mut HsClient>,
    name: HsText,
    json: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(client, request, || {
        Ok(Request::Game {
            name: name.required("name")?.into(),
            json: json.optional("json")?.unwrap_or_default().into(),
        })
    })
}
