//! Things that another instance of an owned zone is moving. They are shown here by dead reckoning.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_world::{Body, Position};

use crate::context::Context;

/// A little longer than the time between two saves of a moving thing.
const MAX_RECKONING: Duration = Duration::from_millis(400);
/// After so long with no news, the other instance is taken to have ended.
const TAKE_OVER_AFTER: Duration = Duration::from_secs(2);

/// When each was last heard of.
#[derive(Default)]
pub(super) struct RemoteThings(BTreeMap<EntityId, Duration>);

impl RemoteThings {
    pub(super) fn update(&mut self, now: Duration, id: EntityId, is_remote: bool, has_news: bool) {
        if !is_remote {
            self.0.remove(&id);
        } else if has_news || !self.0.contains_key(&id) {
            self.0.insert(id, now);
        }
    }

    pub(super) fn step(&self, cx: &mut Context) {
        for (&id, &heard_at) in &self.0 {
            let Some(thing) = cx.world.entities().thing(id) else { continue };
            // One that stands beside another instance's player is silent, and only that instance can see its leader.
            let leader = thing.walk().and_then(|walk| walk.after?.player());
            let can_move = leader.is_none_or(|leader| cx.world.entities().player(leader).is_some());
            let body = thing.local().body();
            if !cx.world.has_other_instances() || can_move && cx.now - heard_at > TAKE_OVER_AFTER {
                cx.world.take_over(id);
            } else if cx.now - heard_at < MAX_RECKONING {
                let (Position { x, y, z }, [dx, dy, dz]) = (body.position, body.velocity.map(i64::from));
                cx.world.estimate_body(id, Body { position: Position::new(x + dx, y + dy, z + dz), ..body });
            }
        }
    }
}
