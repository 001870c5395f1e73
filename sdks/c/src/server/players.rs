//! The players that a server holds: letting them in, moving them and letting them go.

use std::mem::MaybeUninit;

use hexshard_protocol::{ItemId, PlayerId};

use super::{HsServer, with};
use crate::boundary::{HsResult, give, given, number};
use crate::space::{HsBody, HsRights};
use crate::text::HsText;

/// The strings last until a player is next read.
#[repr(C)]
pub struct HsPlayer {
    /// As the HTTP API names them.
    pub player_id: HsText,
    pub name: HsText,
    pub body: HsBody,
    pub health: u16,
    pub rights: HsRights,
    pub is_muted: bool,
    /// They had no saved place in this zone, and were put on Hexshard's spawn point.
    pub has_spawned: bool,
    /// The direction in which they crossed into this hex, from 0 to 5, or -1.
    pub direction: i8,
    /// The game's own JSON, as last set on any server. `null` at first.
    pub state: HsText,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

/// Redeems the token that a client has shown. `ADMITTED` or `REFUSED` follows. If the player is here
/// already, `DEPARTED` for their earlier connection comes first.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_admit(
    server: Option<&mut HsServer>,
    visit_token: HsText,
    request: Option<&mut MaybeUninit<u64>>,
) -> HsResult {
    with(server, |state| {
        let token = visit_token.required("visit_token")?;
        number(request, state.host.running()?.ask(|run, request| run.admit(request, token))?);
        Ok(())
    })
}

/// Saves a player who has disconnected, and lets them go. `DEPARTED` follows, unless they are admitted again first.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_release(server: Option<&mut HsServer>, player: u64) -> HsResult {
    with(server, |state| Ok(state.host.running()?.release(PlayerId(player))?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hs_server_player(
    server: Option<&mut HsServer>,
    player: u64,
    details: Option<&mut MaybeUninit<HsPlayer>>,
) -> HsResult {
    with(server, |state| {
        give(details, || {
            let (run, texts) = (state.host.running()?, state.player.renew());
            let origin = run.place.origin();
            let player = run.players.playing(PlayerId(player))?;
            Ok(HsPlayer {
                player_id: texts.keep(&player.hold.player_id.to_string()),
                name: texts.keep(&player.name),
                body: HsBody::relative(player.state.body, origin),
                health: player.state.health,
                rights: player.rights.into(),
                is_muted: player.is_muted(),
                has_spawned: player.has_spawned,
                direction: player.direction.map_or(-1, |direction| direction as i8),
                state: texts.keep(&player.state.game.0.to_string()),
                reserved: [0; 4],
            })
        })
    })
}

/// Tells where the engine has the player, on every frame. They are saved every 5 s, and handed to the
/// neighbour at 2 m past an edge. `body` is written back: where a border is a wall, it is moved inside.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_move(
    server: Option<&mut HsServer>,
    player: u64,
    body: Option<&mut HsBody>,
) -> HsResult {
    with(server, |state| {
        let (body, run) = (given(body, "body")?, state.host.running()?);
        let origin = run.place.origin();
        let wanted = body.to_body(origin)?;
        let allowed = run.move_player(PlayerId(player), wanted)?;
        if allowed.position != wanted.position {
            body.position = HsBody::relative(allowed, origin).position;
        }
        Ok(())
    })
}

/// Sets the game's own JSON, which is saved and handed on with the body. For the moment in which a crossing is
/// being committed it is refused with `server_busy`, as it could not go along.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_set_state(server: Option<&mut HsServer>, player: u64, json: HsText) -> HsResult {
    with(server, |state| {
        let game = json.json("json")?;
        state.host.running()?.players.settled(PlayerId(player))?.state.game = game;
        Ok(())
    })
}

/// At 0 the player is dead, and respawns after the game's delay. Refused as `hs_server_set_state` is.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_set_health(server: Option<&mut HsServer>, player: u64, health: u16) -> HsResult {
    with(server, |state| {
        state.host.running()?.players.settled(PlayerId(player))?.state.health = health;
        Ok(())
    })
}

/// Hits the nearest player within reach, in front and in plain sight. `SWING` follows. Refused with `dead`,
/// or with `rate_limited` until the last swing has cooled down.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_swing(server: Option<&mut HsServer>, player: u64) -> HsResult {
    with(server, |state| Ok(state.host.running()?.swing(PlayerId(player))?))
}

/// How many of an item the player's bag durably holds. A block's item has the block's number.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_items(
    server: Option<&mut HsServer>,
    player: u64,
    item: u16,
    count: Option<&mut MaybeUninit<u32>>,
) -> HsResult {
    with(server, |state| {
        give(count, || {
            let bag = &state.host.running()?.players.playing(PlayerId(player))?.inventory;
            Ok(bag.items.get(&ItemId(item)).copied().unwrap_or(0))
        })
    })
}

/// Whether the player has `speaker` on their block list, and so is not to be shown that one's `CHAT`.
#[unsafe(no_mangle)]
pub extern "C" fn hs_server_has_blocked(
    server: Option<&mut HsServer>,
    player: u64,
    speaker: u64,
    is_blocked: Option<&mut MaybeUninit<bool>>,
) -> HsResult {
    with(server, |state| {
        give(is_blocked, || {
            Ok(state.host.running()?.players.playing(PlayerId(player))?.blocked.contains(&PlayerId(speaker)))
        })
    })
}
