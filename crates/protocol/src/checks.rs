//! The checks on players' edits, swings, chat lines and crossings that zones and the C SDK's servers
//! share, so that both refuse in the same order and with the same codes.

use hexshard_world::{Block, Body, Direction, Fence, Hex, HexGrid, Position, Solids, Yaw, is_clear_line};

pub use crate::allowance::Allowance;
use crate::api::Manifest;
use crate::{Code, ItemId, Items, Refusal};

/// From the eye, for building and for giving.
pub const REACH_MM: i64 = 20_000;
/// So far past the border that jitter cannot flap anyone to and fro.
pub const CROSS_AT_MM: i64 = 2000;
/// The chat lines that a player may say at once.
pub const BURST_LINES: u32 = 5;
pub const CHEST_HEIGHT_MM: i64 = 1200;
/// Longer than any name, and short enough to keep a commit small.
const MAX_RECIPIENT_BYTES: usize = 256;

fn refuse(code: Code, message: impl Into<String>) -> Result<(), Refusal> {
    Err(Refusal::new(code, message))
}

pub fn check_reach(eye: Position, target: Position) -> Result<(), Refusal> {
    check_within(eye, target, REACH_MM)
}

/// As [`check_reach`], for a reach that a game has set.
pub fn check_within(eye: Position, target: Position, reach_mm: i64) -> Result<(), Refusal> {
    let (distance_mm, metres) = (eye.distance_mm(target), |mm: i64| (mm / 100) as f64 / 10.0);
    if distance_mm < reach_mm {
        return Ok(());
    }
    let message =
        format!("that is {} m away, and your reach is under {} m", metres(distance_mm), metres(reach_mm));
    refuse(Code::TooFar, message)
}

/// `passed_rate` is the limit on edits a second, if the player is over it.
pub fn check_rate(passed_rate: Option<u32>) -> Result<(), Refusal> {
    passed_rate.map_or(Ok(()), |rate| refuse(Code::RateLimited, format!("at most {rate} edits a second")))
}

/// An edit as its cell's owner sees it, once the player's right and reach have been checked.
#[derive(Debug, Clone, Copy)]
pub struct Edit {
    /// `None` for a removal.
    pub placed: Option<Block>,
    /// Whether `placed`, if there is one, is a block that players may place.
    pub is_placeable: bool,
    /// The zone's block limit, if this edit would pass it.
    pub passed_limit: Option<u64>,
    /// As for [`check_rate`].
    pub passed_rate: Option<u32>,
    pub is_in_bounds: bool,
    pub is_cell_solid: bool,
}

impl Edit {
    pub fn check(self, is_stood_in: impl FnOnce() -> bool) -> Result<(), Refusal> {
        if let Some(limit) = self.passed_limit {
            return refuse(Code::BlockLimit, format!("this zone has reached its limit of {limit} edits"));
        }
        if !self.is_in_bounds {
            return refuse(Code::OutOfBounds, "that cell is outside the space that can be built in");
        }
        if let Some(block) = self.placed.filter(|_| !self.is_placeable) {
            return refuse(Code::UnknownBlock, format!("block {} is not one that can be placed", block.0));
        }
        check_rate(self.passed_rate)?;
        match self.placed {
            Some(_) if self.is_cell_solid => refuse(Code::CellOccupied, "there is a block there already"),
            Some(_) if is_stood_in() => refuse(Code::SomeoneInTheWay, "someone is standing there"),
            None if !self.is_cell_solid => refuse(Code::CellEmpty, "there is no block there"),
            _ => Ok(()),
        }
    }
}

/// What placing or digging a block in a hex does to items.
pub struct ItemExchange {
    pub in_bag: Vec<(ItemId, i64)>,
    /// The audit counts a block in the world as one item of its own id. The bag gains or loses something else if the
    /// block is a variant, a plain colour or has drops, and that difference is declared.
    pub issued: Vec<(ItemId, i64)>,
}

impl ItemExchange {
    pub fn of(manifest: &Manifest, block: Block, is_placed: bool) -> Self {
        let drops = match manifest.block(block) {
            Some(known) => known.digging.drops.clone(),
            // A plain colour is no material of the game's, and a town has thousands of them to fill a bag with.
            None => block.colour().map(|_| Items::new()),
        };
        let drops = drops.filter(|_| !is_placed);
        let (items, sign) =
            (drops.unwrap_or_else(|| [(manifest.item_of(block), 1)].into()), if is_placed { -1 } else { 1 });
        let in_bag = Vec::from_iter(items.into_iter().map(|(item, count)| (item, sign * i64::from(count))));
        let is_itself = in_bag == [(block.into(), sign)];
        let issued = in_bag.iter().copied().chain([(block.into(), -sign)]).filter(|_| !is_itself).collect();
        Self { in_bag, issued }
    }
}

/// The distance to a target that is within a swing's reach, within 60° of the facing and in plain sight.
pub fn melee_reach(
    from: Position,
    eye_height_mm: i64,
    yaw: Yaw,
    target: Position,
    reach_mm: i64,
    solids: &mut impl Solids,
) -> Option<i64> {
    let (dx, dz) = (target.x - from.x, target.z - from.z);
    if dx.abs() > reach_mm || dz.abs() > reach_mm {
        return None;
    }
    let (distance, level_distance) = (from.distance_mm(target), (dx * dx + dz * dz).isqrt());
    let is_faced = level_distance < Body::HALF_WIDTH_MM || yaw.project(dx, dz) * 2 >= level_distance;
    let (eye, chest) = (from.raised(eye_height_mm), target.raised(CHEST_HEIGHT_MM));
    (distance <= reach_mm && is_faced && is_clear_line(eye, chest, solids)).then_some(distance)
}

pub fn check_unmuted(is_muted: bool) -> Result<(), Refusal> {
    if is_muted { refuse(Code::Muted, "a moderator has muted you") } else { Ok(()) }
}

/// All that is checked of a chat line before the speaker's rate.
pub fn check_line(text: &str, is_muted: bool, max_chars: usize) -> Result<(), Refusal> {
    check_unmuted(is_muted)?;
    if text.chars().count() > max_chars {
        refuse(Code::TooLarge, format!("a chat line has at most {max_chars} characters"))
    } else if text.trim().is_empty() || text.contains(char::is_control) {
        refuse(Code::BadRequest, "a chat line needs some text, and no control characters")
    } else {
        Ok(())
    }
}

/// Turns away a whisper to what cannot be a name.
pub fn check_recipient(name: &str) -> Result<(), Refusal> {
    if name.len() > MAX_RECIPIENT_BYTES || name.contains(char::is_control) {
        return refuse(Code::NotFound, "no player has that name");
    }
    Ok(())
}

/// The edge of `hex`, whose fence this is, that a position is far enough through for a crossing.
pub fn exit_at(grid: HexGrid, hex: Hex, fence: &Fence, position: Position) -> Option<Direction> {
    hex.direction_to(grid.hex_at(position)).filter(|&edge| fence.depth_mm(edge, position) >= CROSS_AT_MM)
}
