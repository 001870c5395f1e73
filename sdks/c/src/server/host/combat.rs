//! Melee, death and respawn, by the game's figures.

use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_protocol::checks::melee_reach;
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::{BlockPos, Body};

use super::player::Player;
use super::run::Run;
use crate::event::{Event, HsEventKind};

const TICK: Duration = Duration::from_millis(50);

impl Run {
    pub(in crate::server) fn swing(&mut self, attacker: PlayerId) -> Result<(), Refusal> {
        self.check_open()?;
        let (now, combat) = (self.age(), self.game.combat);
        let player = self.players.playing(attacker)?;
        player.check_alive()?;
        if !player.stay.swings.take(now, 1, TICK * combat.cooldown_ticks.max(1).into(), 1) {
            return Err(Refusal::new(Code::RateLimited, "the last swing has not cooled down"));
        }
        let (from, spared) =
            (player.state.body, player.state.character.faction.filter(|_| !combat.friendly_fire));
        let targets = self.players.0.values_mut().filter(|other| {
            let is_ally = spared.is_some() && other.state.character.faction == spared;
            other.hold.player_id != attacker && other.is_settled() && other.state.health > 0 && !is_ally
        });
        let mut solids = |cell| self.blocks.get(cell).is_solid();
        let reached = targets.filter(|_| self.place.allows_pvp()).filter_map(|target| {
            Some((
                melee_reach(
                    from.position,
                    hexshard_world::Body::EYE_HEIGHT_MM,
                    from.yaw,
                    target.state.body.position,
                    combat.reach_mm.into(),
                    &mut solids,
                )?,
                target,
            ))
        });
        let mut event = Event::about(HsEventKind::Swing, attacker.0);
        if let Some((_, target)) = reached.min_by_key(|&(distance, _)| distance) {
            let damage = combat.damage.min(target.state.health);
            target.state.health -= damage;
            (event.target, event.number) = (target.hold.player_id.0, damage.into());
        }
        self.events.push_back(event);
        Ok(())
    }

    pub(super) fn respawn_the_dead(&mut self) {
        let is_concerned = |player: &Player| player.state.health == 0 || player.stay.respawn_at.is_some();
        for hold in self.players.holds_where(|player| player.is_settled() && is_concerned(player)) {
            let (combat, now) = (self.game.combat, self.now);
            let Some(player) = self.players.holder_of(hold) else { continue };
            if player.state.health > 0 {
                player.stay.respawn_at = None;
            } else if *player
                .stay
                .respawn_at
                .get_or_insert(now + Duration::from_millis(combat.respawn_ms.into()))
                <= now
            {
                player.state.health = combat.max_health;
                let body = self.spawn_body();
                self.warp(hold, body);
            }
        }
    }

    pub(super) fn warp(&mut self, hold: Hold, body: Body) {
        if let Some(player) = self.players.holder_of(hold) {
            player.state.body = body;
            self.tell(HsEventKind::Warped, hold.player_id);
        }
    }

    /// On top of whatever has been built on the spawn point.
    pub(super) fn spawn_body(&self) -> Body {
        let spawn = self.place.spawn();
        let is_free = |y| !self.blocks.get(BlockPos { y, ..spawn }).is_solid();
        let y = (spawn.y..BlockPos::LIMIT).find(|&y| is_free(y) && is_free(y + 1)).unwrap_or(spawn.y);
        Body::standing_in(BlockPos { y, ..spawn })
    }
}
