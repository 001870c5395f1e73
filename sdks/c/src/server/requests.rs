//! What a server commits or sends for its players. Each call that gives `HS_RESULT_OK` is answered by one
//! `ACCEPTED` or `REFUSED`, and `request` may be null.

use std::mem::MaybeUninit;

use hexshard_protocol::api::{Operation, Reach};
use hexshard_protocol::{PlayerId, Refusal};
use hexshard_world::Block;

use super::host::{Ask, Run};
use super::{HsServer, with};
use crate::boundary::{FfiResult, HsResult, bad, number};
use crate::space::HsCell;
use crate::text::HsText;

/// The zone, with all its instances.
pub const HS_TO_ZONE: u32 = 0;
/// The hex and the six around it.
pub const HS_TO_NEIGHBOURS: u32 = 1;
pub const HS_TO_WORLD: u32 = 2;
const MAX_KEY_BYTES: usize = 128;

/// `read` checks the arguments, and `begin` makes the checks whose refusals are events.
fn ask<A>(
    server: Option<&mut HsServer>,
    out: Option<&mut MaybeUninit<u64>>,
    read: impl FnOnce() -> FfiResult<A>,
    begin: impl FnOnce(&mut Run, u64, A) -> Result<(), Refusal>,
) -> HsResult {
    with(server, |state| {
        let arguments = read()?;
        number(out, state.host.running()?.ask(|run, request| begin(run, request, arguments))?);
        Ok(())
    })
}

fn read_key(key: HsText) -> FfiResult<Option<String>> {
    match key.optional("key")? {
        Some(key) if key.len() > MAX_KEY_BYTES => {
            Err(bad("key", format_args!("it has at most {MAX_KEY_BYTES} bytes")))
        }
        key => Ok(key.map(Into::into)),
    }
}

fn read_audience(audience: u32) -> FfiResult<Reach> {
    match audience {
        HS_TO_ZONE => Ok(Reach::Zone),
        HS_TO_NEIGHBOURS => Ok(Reach::Neighbours),
        HS_TO_WORLD => Ok(Reach::World),
        _ => Err(bad("audience", "it is none of HS_TO_ZONE, HS_TO_NEIGHBOURS and HS_TO_WORLD")),
    }
}

/// Moves a block from the bag into a cell, after the checks of Hexshard's own zones. `key` may be null. Of a
/// player's requests with one key, on any servers within a day, one applies and all are accepted.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_place(
    server: Option<&mut HsServer>,
    player: u64,
    cell: HsCell,
    block: u16,
    key: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(
        server,
        request,
        || Ok((cell.to_cell()?, read_key(key)?)),
        |run, request, (cell, key)| {
            run.build(Ask { request, key }, PlayerId(player), cell, Some(Block(block)))
        },
    )
}

/// Moves a cell's block into the bag. As `hs_server_place`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_remove(
    server: Option<&mut HsServer>,
    player: u64,
    cell: HsCell,
    key: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(
        server,
        request,
        || Ok((cell.to_cell()?, read_key(key)?)),
        |run, request, (cell, key)| run.build(Ask { request, key }, PlayerId(player), cell, None),
    )
}

/// Commits a JSON array of the server API's operations as one action, all or nothing, with the body and state of
/// `player`, who asked for it. 0 is nobody. An operation's `player` is a number as in `who`, or left out for
/// this one.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_commit(
    server: Option<&mut HsServer>,
    player: u64,
    operations: HsText,
    key: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    with(server, |state| {
        let (mut operations, key): (Vec<serde_json::Map<_, _>>, _) =
            (operations.json("operations")?, read_key(key)?);
        let run = state.host.running()?;
        let actor = (player != 0).then_some(PlayerId(player));
        for operation in &mut operations {
            let named = operation.get("player").and_then(serde_json::Value::as_u64).map(PlayerId).or(actor);
            if let Some(player) = named {
                operation.insert("player".into(), serde_json::json!(run.players.playing(player)?.hold));
            }
        }
        let operations: Vec<Operation> = serde_json::from_value(serde_json::json!(operations))
            .map_err(|error| bad("operations", error))?;
        if operations.iter().any(is_the_sdks_own) {
            return Err(bad("operations", "the SDK itself saves, releases and hands off players"));
        }
        number(request, run.ask(|run, request| run.commit(Ask { request, key }, actor, operations))?);
        Ok(())
    })
}

fn is_the_sdks_own(operation: &Operation) -> bool {
    use Operation::{HandOff, ReleasePlayer, SaveAvatar, SavePlayer};
    matches!(operation, SavePlayer { .. } | SaveAvatar { .. } | ReleasePlayer { .. } | HandOff { .. })
}

/// `CHAT` follows on every server of the audience, this one too. `audience` is an `HS_TO_` value.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_say(
    server: Option<&mut HsServer>,
    player: u64,
    audience: u32,
    text: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(
        server,
        request,
        || Ok((read_audience(audience)?, text.required("text")?)),
        |run, request, (to, text)| run.say(request, PlayerId(player), to, text),
    )
}

/// `to` is the name of a player on any server.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_whisper(
    server: Option<&mut HsServer>,
    player: u64,
    to: HsText,
    text: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(
        server,
        request,
        || Ok((to.required("to")?, text.required("text")?)),
        |run, request, (to, text)| run.whisper(request, PlayerId(player), to, text),
    )
}

/// Sends a game's own JSON. `GAME` follows on every server of the audience, this one too.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_emit(
    server: Option<&mut HsServer>,
    audience: u32,
    json: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    ask(
        server,
        request,
        || Ok((read_audience(audience)?, json.json("json")?)),
        |run, request, (to, event)| run.emit(request, to, event),
    )
}
