//! Rays, projectiles and players' movement as hooks see them.

use hexshard_protocol::api::{Mail, ProjectileType, Weapon};
use hexshard_protocol::wire::Held;
use hexshard_protocol::{Code, EntityId, Refusal};
use hexshard_world::{MovementOverrides, Position};

use super::{HookScene, check_position};
use crate::attack::{Attacker, ItemUse, Projectile};
use crate::rules::{Fighting, HookError, HookResult, RayHit, RayOptions};
use crate::world::{BodyChange, Effect, item_name, too_many_projectiles};

/// In millimetres a step, as the movement step allows.
const MAX_SPEED: u16 = 900;

impl HookScene<'_, '_> {
    /// For the hook of an item's use, which then sees the player as they were at that input. It may have waited while
    /// the item was given away. Gives what is in their hand.
    pub(crate) fn begin_use(&mut self, item_use: ItemUse) -> HookResult<Held> {
        if let Some(held) = self.tx.in_hand(item_use.player_id, item_use.held) {
            self.item_use = Some(ItemUse { held, ..item_use });
            return Ok(held);
        }
        let message =
            format!("you no longer have that {}", item_name(self.tx.manifest(), item_use.held.item));
        Err(HookError::Refused(Refusal::new(Code::NotEnoughItems, message)))
    }

    pub(super) fn attacker(&self, id: Option<EntityId>) -> Option<Attacker> {
        Some(Attacker::new(id?, self.tx.view(id?)?))
    }

    fn check_in_sight(&self, what: &str, from: Position) -> HookResult {
        check_position(from)?;
        let sight_m = self.tx.area().sight_m();
        if self.tx.area().outside_mm(from) > i64::from(sight_m) * 1000 {
            return Err(HookError::fail(format!("{what} starts in this zone, or within {sight_m} m of it")));
        }
        Ok(())
    }
}

impl Fighting for HookScene<'_, '_> {
    fn raycast(
        &mut self,
        from: Position,
        direction: [f64; 3],
        distance_mm: i64,
        options: RayOptions<'_>,
    ) -> HookResult<Option<RayHit>> {
        self.check_in_sight("a ray", from)?;
        if !(0..=Weapon::MAX_RANGE_MM.into()).contains(&distance_mm) {
            let (most, metres) = (Weapon::MAX_RANGE_MM / 1000, distance_mm as f64 / 1000.0);
            return Err(HookError::fail(format!("a ray is from 0 to {most} m long, not {metres}")));
        }
        let length = direction[0].hypot(direction[1]).hypot(direction[2]);
        if !length.is_normal() {
            return Err(HookError::fail("a ray's direction needs a length that is finite and above 0"));
        }
        if options.seen_by.is_some_and(|viewer| viewer.player().is_none()) {
            return Err(HookError::fail("`seen_by` is a player, and this is a thing"));
        }
        Ok(self.tx.cast(from, from.along(direction.map(|part| part / length), distance_mm as f64), options))
    }

    fn launch(
        &mut self,
        kind: u16,
        from: Position,
        velocity_mm_s: [i32; 3],
        by: Option<EntityId>,
    ) -> HookResult {
        self.check_in_sight("a projectile", from)?;
        if self.tx.manifest().projectile(kind).is_none() {
            return Err(HookError::fail(format!("the game has no projectile {kind}")));
        }
        let speed_mm_s = Position::from(velocity_mm_s.map(i64::from)).distance_mm(Position::default());
        if speed_mm_s > ProjectileType::MAX_SPEED_MM_S.into() {
            let most = ProjectileType::MAX_SPEED_MM_S / 1000;
            return Err(HookError::fail(format!(
                "a projectile flies at {most} m/s at most, not {}",
                speed_mm_s / 1000
            )));
        }
        if !self.tx.reserve_projectile() {
            return Err(HookError::fail(too_many_projectiles().message));
        }
        let attacker = self.attacker(by);
        let projectile = Projectile { id: 0, kind, position: from, velocity_mm_s, age_ticks: 0, attacker };
        self.cause(Effect::Launch(Box::new(projectile)))
    }

    fn set_movement(&mut self, player: EntityId, overrides: MovementOverrides) -> HookResult {
        self.player(player)?;
        let MovementOverrides { walk_speed, run_speed, jump_speed, gravity } = overrides;
        if [walk_speed, run_speed, jump_speed, gravity].into_iter().flatten().any(|it| it > MAX_SPEED) {
            return Err(HookError::fail(format!("a setting of movement is at most {MAX_SPEED} mm a step")));
        }
        if self.record(player)?.character.movement == overrides {
            return self.no_change();
        }
        self.record_mut(player).map(|record| record.character.movement = overrides)
    }

    fn respawn(&mut self, id: EntityId, at: Option<Position>) -> HookResult {
        let player_id = self.player(id)?.player_id;
        if !self.tx.is_dead(id) {
            return Err(HookError::refuse("only the dead can respawn"));
        }
        let by_letter = |zone_id, position| Mail::Teleport { zone_id, position };
        let wished = at.map(|at| self.send_player(id, at, by_letter)).transpose()?.flatten();
        // Whoever is bound for another hex waits at the spawn point, and not where they fell.
        let position = wished.unwrap_or_else(|| self.tx.destination(player_id, self.tx.area().spawn_point()));
        self.change_body(id, BodyChange::Teleport(position))?;
        self.change_body(id, BodyChange::Revive { asks_where: at.is_none() })
    }
}
