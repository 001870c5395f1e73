//! What polling a handle gives. One flat struct serves every kind, which keeps bindings to other languages plain.

use std::borrow::Cow;

use hexshard_protocol::Refusal;
use hexshard_protocol::api::Join;

use crate::space::{HsCell, HsVec3};
use crate::text::{HsText, Texts};

/// Each kind lists the fields that it fills. Skip the kinds that you do not know.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HsEventKind {
    /// An account has logged in, a client is in the world, or a server is taking players.
    Ready,
    /// The last event: `code`, `text`. Destroy the handle.
    Closed,
    /// `request` is done, and durable if it changed anything stored.
    Accepted,
    /// `request`, `code`, `text`.
    Refused,
    /// An account has a seat: `request`, `seat`.
    Seat,
    /// `who` said `text` under `name`. On a client, `code` is its channel, or empty for a line said aloud.
    Chat,
    /// `who` whispered `text` under `name`. On a server it is for `target`.
    Whisper,
    /// `text` should be shown to the player, who on a server is `who`.
    Notice,
    /// A game's own event: `text`, which is JSON.
    Game,
    /// `who` swung and hit `target`, or 0 for nobody. `number` is the damage.
    Swing,
    /// The edge `direction` has changed for the player, who on a server is `who`. `code` is empty if it is
    /// open. Else it is a wall, `text` says why, and `number` is the place in the queue or 0.
    Border,
    /// The player has crossed the edge `direction`. On a server `who` is gone: send their client to `seat`.
    Crossed,
    /// The player, who on a server is `who`, has been teleported or has respawned.
    Warped,
    /// The player's items or rights have changed. On a server that is `who`.
    PlayerChanged,
    /// A client now sees the entity `who`.
    Appeared,
    Disappeared,
    /// The chunk `cell` has loaded, or its blocks have changed.
    ChunkChanged,
    ChunkUnloaded,
    /// A client is finding its way back, and `text` says why. Its requests wait.
    Reconnecting,
    Reconnected,
    /// A client has been moved to another world or owned zone, whose id is `text`.
    Relocated,
    /// A server's `request` to admit a player is done: `who`, `name`.
    Admitted,
    /// A server no longer holds `who`: close their connection. `code`, `text`.
    Departed,
    /// A server's `cell` now holds the block `number`, durably. `who` changed it, or 0.
    Edited,
    /// A game's own mail, for `who` or, if that is 0, for the zone: `text`, which is JSON. It comes once.
    Mail,
    /// A server is saving and will close.
    Draining,
    /// A property or the parent of the entity `who` has changed. It may be the client's own.
    Described,
    /// A client's player has taken the seat `number` in the vehicle `who`, or if that is 0 has got out.
    Ride,
    /// Another revision of the game is in force: fetch `GET /api/game` again.
    GameChanged,
    /// A client's player no longer approaches the edge `direction`: take down what `BORDER` put up.
    BorderFar,
    /// The weapon `item` in a client's hand now has `number` rounds. `hs_client_hands` tells of its reload.
    Magazine,
    /// `who` has used their held `item`. `points` has where each ray of a hitscan shot ended.
    Used,
    /// `target` has taken `number` damage from `who`, or from nobody if that is 0. Bare hands give `SWING`.
    Hurt,
    /// The projectile `who`, of the kind `number`, has ended at `points[0]`.
    Impact,
    /// `who` will have dug `cell` in `number` milliseconds. At 0 they have given up.
    Digging,
    /// The block in `cell` has `number` percent of its health left. It mends after 30 s with no more damage.
    Cracked,
    /// It follows `PLAYER_CHANGED` while a client's bag has items with data of their own.
    UniqueItems,
    /// The widget `text`, which is JSON, is shown under the id `name`. `number` is 1 if all in the zone share it.
    Shown,
    /// What had the id `name` and that `number` is gone.
    Hidden,
    /// `hs_client_contents` has news of the thing `who`.
    Contents,
    /// The sound with the key `name`, from `points[0]` if there is one.
    Sound,
    /// The particles with the key `name`, at `points[0]`.
    Particles,
    /// `who` plays the clip `name` once.
    Animate,
}

/// A place on a server, and the token that takes it once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HsSeat {
    pub zone_id: HsText,
    pub host: HsText,
    pub port: u16,
    pub visit_token: HsText,
    /// `host:port?VisitToken=token`, as Unreal's `ClientTravel` takes it.
    pub travel_url: HsText,
}

/// Unused fields are 0 or empty. The strings and points last until the handle is next polled.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HsEvent {
    pub kind: HsEventKind,
    pub request: u64,
    /// A player on a server, and an entity on a client.
    pub who: u64,
    pub target: u64,
    pub code: HsText,
    pub text: HsText,
    pub name: HsText,
    pub cell: HsCell,
    pub number: u32,
    /// From 0 to 5.
    pub direction: u8,
    pub seat: HsSeat,
    pub points: *const HsVec3,
    pub point_count: u32,
    pub item: u16,
    /// Room for later versions.
    pub reserved: [u64; 2],
}

/// An [`HsEvent`] that owns its strings.
pub(crate) struct Event {
    pub(crate) kind: HsEventKind,
    pub(crate) request: u64,
    pub(crate) who: u64,
    pub(crate) target: u64,
    pub(crate) code: Cow<'static, str>,
    pub(crate) text: String,
    pub(crate) name: String,
    pub(crate) cell: HsCell,
    pub(crate) number: u32,
    pub(crate) direction: u8,
    pub(crate) seat: Option<Box<Join>>,
    pub(crate) points: Vec<HsVec3>,
    pub(crate) item: u16,
}

impl Event {
    pub(crate) fn of(kind: HsEventKind) -> Self {
        Self::about(kind, 0)
    }

    pub(crate) fn about(kind: HsEventKind, who: u64) -> Self {
        let (request, target, code, text, name, cell, number, direction, seat, points, item) =
            Default::default();
        Self { kind, request, who, target, code, text, name, cell, number, direction, seat, points, item }
    }

    pub(crate) fn at(kind: HsEventKind, cell: impl Into<HsCell>) -> Self {
        Self { cell: cell.into(), ..Self::of(kind) }
    }

    pub(crate) fn answer(request: u64, outcome: Result<(), Refusal>) -> Self {
        match outcome {
            Ok(()) => Self { request, ..Self::of(HsEventKind::Accepted) },
            Err(refusal) => Self { request, ..Self::of(HsEventKind::Refused) }.because(refusal),
        }
    }

    pub(crate) fn because(self, Refusal { code, message }: Refusal) -> Self {
        Self { code: code.as_str().into(), text: message, ..self }
    }

    pub(crate) fn export(self, texts: &mut Texts) -> HsEvent {
        let Self { kind, request, who, target, cell, number, direction, item, .. } = self;
        let texts = texts.renew();
        let (code, text, name) = (texts.keep(&self.code), texts.keep(&self.text), texts.keep(&self.name));
        let none = HsText::EMPTY;
        let no_seat = HsSeat { zone_id: none, host: none, port: 0, visit_token: none, travel_url: none };
        let seat = self.seat.map_or(no_seat, |join| export_seat(&join, texts));
        HsEvent {
            kind,
            request,
            who,
            target,
            code,
            text,
            name,
            cell,
            number,
            direction,
            seat,
            point_count: self.points.len() as u32,
            points: texts.keep_points(self.points),
            item,
            reserved: [0; 2],
        }
    }
}

fn export_seat(join: &Join, texts: &mut Texts) -> HsSeat {
    let (host, port, token) =
        (join.server_host.trim_matches(['[', ']']), join.server_port, &join.visit_token);
    let address = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    HsSeat {
        zone_id: texts.keep(&join.zone_id.to_string()),
        host: texts.keep(host),
        port,
        visit_token: texts.keep(token),
        travel_url: texts.keep(&format!("{address}?VisitToken={token}")),
    }
}
