//! Bringing dead players back after the game's delay, unless its rules do that.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::Hold;

use crate::context::Context;

/// When each dead player is due.
#[derive(Default)]
pub(super) struct Respawns(BTreeMap<Hold, Duration>);

impl Respawns {
    pub(super) fn tend(&mut self, cx: &mut Context) {
        let (combat, entities) = (cx.world.manifest().combat, cx.world.entities());
        self.0.retain(|&hold, _| entities.held(hold).is_some_and(|player| player.health() == 0));
        if combat.manual_respawn {
            return;
        }
        let delay = Duration::from_millis(combat.respawn_ms.into());
        for hold in entities.players_where(|it| it.health() == 0 && it.is_staying() && !it.is_offline()) {
            let is_due = *self.0.entry(hold).or_insert(cx.now + delay) <= cx.now;
            if is_due && cx.world.entities().held(hold).is_some_and(|player| !player.local().is_dying()) {
                self.0.remove(&hold);
                cx.world.warp_to_spawn(hold.player_id);
                cx.world.revive(hold.player_id, true);
            }
        }
    }
}
