//! Blocks that take time or a tool to dig. The request waits here, by the server's clock.

use std::time::Duration;

use hexshard_protocol::api::{Digging, Manifest};
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, ItemId, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos};

use super::RequestHandler;
use crate::io::border::RequestId;
use crate::outbox::Reach;
use crate::world::Player;

/// A request can overtake the input that takes up the tool, so it is refused only after this.
const TOOL_WAIT: Duration = Duration::from_millis(300);

pub(super) struct Dig {
    id: RequestId,
    cell: BlockPos,
    /// The block, whichever variant it is. So swinging a door does not restart the digging.
    item: ItemId,
    began_at: Duration,
    /// With the tool that was last held. Never, if that cannot dig it.
    done_at: Duration,
}

/// Whether the game has a block that not everyone digs at once.
pub(super) fn has_hard_blocks(manifest: &Manifest) -> bool {
    manifest.blocks.iter().any(|block| block.digging.time_ms > 0 || block.digging.needs_tool)
}

fn time_to_dig(manifest: &Manifest, player: &Player, block: Block) -> Result<Duration, Refusal> {
    let Some(known) = manifest.block(block) else { return Ok(Duration::ZERO) };
    let Digging { time_ms, tool: sort, needs_tool, .. } = &known.digging;
    let held = player.posture().held.and_then(|held| manifest.item(held.item)?.tool.as_ref());
    let time = Duration::from_millis((*time_ms).into());
    match (held.filter(|tool| Some(&tool.sort) == sort.as_ref()), sort) {
        (Some(tool), _) => Ok(time * 100 / tool.speed_percent.max(1)),
        (None, Some(sort)) if *needs_tool => {
            Err(Refusal::new(Code::NeedsTool, format!("{} is dug only with a {sort} in hand", known.name)))
        }
        (None, _) => Ok(time),
    }
}

impl RequestHandler<'_> {
    /// Says whether the player has dug at the block for long enough. The first call begins the digging.
    pub(super) fn dig(&mut self, id: RequestId, cell: BlockPos, block: Block) -> Result<bool, Refusal> {
        let (cx, requests) = (&mut *self.cx, self.requests.of(id.hold()));
        let Some(player) = cx.world.entities().held(id.hold()) else { return Ok(false) };
        let time = time_to_dig(cx.world.manifest(), player, block);
        if time == Ok(Duration::ZERO) {
            return Ok(true);
        }
        let item = cx.world.manifest().item_of(block);
        let earlier = requests.dig.take().filter(|dig| (dig.id, dig.item) == (id, item));
        let began_at = earlier.as_ref().map_or(cx.now, |dig| dig.began_at);
        let done_at = match time {
            Ok(time) => began_at + time,
            Err(_) if cx.now < began_at + TOOL_WAIT => Duration::MAX,
            Err(refusal) => return Err(refusal),
        };
        requests.dig = Some(Dig { id, cell, item, began_at, done_at });
        if done_at <= cx.now {
            return Ok(true);
        }
        // One who only taps the block is still told what it needs.
        if done_at == Duration::MAX {
            return Ok(false);
        }
        if requests.given_up.is_some_and(|last| last.session == id.session && id.number <= last.number) {
            return Err(Refusal::new(Code::Cancelled, "you have stopped digging"));
        }
        if earlier.is_none_or(|dig| dig.done_at != done_at) {
            let left_ms = (done_at - cx.now).as_millis().max(1) as u32;
            let digging = ServerMessage::Digging { entity: player.id(), cell, left_ms };
            cx.outbox.broadcast(Reach::Near(cell.centre()), &digging);
        }
        Ok(false)
    }

    /// Gives up each removal that the player has asked for and that is not yet dug.
    pub(crate) fn stop_digging(&mut self, player_id: PlayerId) {
        let Some(hold) = self.cx.world.entities().player(player_id).map(Player::hold) else { return };
        let (session, requests) = (self.sessions.progress(player_id).session, self.requests.of(hold));
        let latest = requests.pending.keys().rfind(|id| Some(id.session) == session).copied();
        requests.given_up = latest.or(requests.given_up);
    }

    /// For a request that has been answered.
    pub(super) fn end_dig(&mut self, id: RequestId, was_refused: bool) {
        if let Some(Dig { cell, .. }) = self.requests.of(id.hold()).dig.take_if(|dig| dig.id == id)
            && was_refused
        {
            let given_up = ServerMessage::Digging { entity: id.player_id.into(), cell, left_ms: 0 };
            self.cx.outbox.broadcast(Reach::Near(cell.centre()), &given_up);
        }
    }
}
