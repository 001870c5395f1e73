//! Broadcasts, published events and leaderboards, as hooks see them.

use hexshard_protocol::api::{
    Channel, ChatLine, EVENT_BYTES, Leaderboard, Operation, Petition, ScoreMode, check_topic,
};
use hexshard_protocol::checks::check_unmuted;
use hexshard_protocol::{EntityId, FactionId, GameState, PlayerId};
use serde_json::Value;

use super::{HookScene, MAX_DATA_BYTES, as_mistake, check_name};
use crate::rules::{Announcing, HookError, HookResult, Land, Leaderboards, TopQuery};

/// Scripts and JavaScript count exactly below this.
const EXACT: u64 = 1 << 53;
const _: () = assert!(MAX_DATA_BYTES <= EVENT_BYTES, "the store must take any data that a hook may publish");

impl HookScene<'_, '_> {
    fn check_in_world(&self) -> HookResult {
        self.check_hex(self.zone_id().part())
    }
}

impl Announcing for HookScene<'_, '_> {
    fn broadcast(&mut self, text: &str, faction: Option<FactionId>, from: Option<EntityId>) -> HookResult {
        self.check_in_world()?;
        let from = from.map(|speaker| self.player(speaker)).transpose()?.map(|hold| hold.player_id);
        check_unmuted(from.is_some_and(|speaker| self.tx.is_muted(speaker))).map_err(HookError::Refused)?;
        // A player's own words may be in it, and their line break is no mistake of the script's.
        let text = text.replace(char::is_control, " ");
        if text.trim().is_empty() || text.chars().count() > ChatLine::MAX_CHARS {
            return Err(HookError::fail(format!("a broadcast has 1 to {} characters", ChatLine::MAX_CHARS)));
        }
        self.add_bytes(text.len())?;
        self.operate(Operation::Speak {
            channel: faction.map_or(Channel::World, Channel::Faction),
            from,
            text,
        })
    }

    fn publish(&mut self, topic: &str, data: Value) -> HookResult {
        check_topic(topic).map_err(as_mistake)?;
        self.count_bytes(data.to_string().len())?;
        self.operate(Operation::Publish { topic: topic.into(), data: GameState(data) })
    }
}

impl Leaderboards for HookScene<'_, '_> {
    fn score(
        &mut self,
        key: &str,
        board: &str,
        player_id: PlayerId,
        amount: i64,
        mode: ScoreMode,
        note: Value,
    ) -> HookResult {
        self.check_in_world()?;
        Leaderboard::check_name(board).map_err(as_mistake)?;
        if amount.unsigned_abs() >= EXACT {
            return Err(HookError::fail(format!(
                "a score lies between -2^53 and 2^53, and {amount} does not"
            )));
        }
        self.petition(key, Petition::Score { board: board.into(), player_id, amount, mode }, note)
    }

    fn top(&mut self, key: &str, query: TopQuery<'_>, note: Value) -> HookResult {
        let TopQuery { board, world, page, count, player } = query;
        Leaderboard::check_name(board).map_err(as_mistake)?;
        match world {
            Some(world) => check_name("a world's name", world)?,
            None if self.world().is_none() => {
                return Err(HookError::fail(
                    "an owned zone is in no world: name the `world` whose board to read",
                ));
            }
            None => {}
        }
        if !(1..=Leaderboard::MAX_COUNT).contains(&count) {
            return Err(HookError::fail(format!(
                "a page has 1 to {} rows, not {count}",
                Leaderboard::MAX_COUNT
            )));
        }
        if page == 0 {
            return Err(HookError::fail("pages count from 1"));
        }
        let (board, world) = (board.into(), world.map(Into::into));
        self.petition(key, Petition::Top { board, world, page, count, player_id: player }, note)
    }
}
