//! Melee, health, death and respawn. The owner of the target decides every hit.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::ScriptFault;
use hexshard_protocol::checks::melee_reach;
use hexshard_protocol::wire::{Property, ServerMessage};
use hexshard_protocol::{Code, EntityId};
use hexshard_world::{Position, Yaw};

use crate::entities::{Entity, Owner};
use crate::game::Cause;
use crate::io::border::{BorderMessage, Strike};
use crate::replication::Cell;
use crate::state::body_changes::BodyChange;
use crate::state::changes::{Changes, Effect};
use crate::state::tasks::GameEvent;
use crate::zone::Zone;

const MAX_REWIND: Duration = Duration::from_millis(200);
const ATTACKER_IS_ABROAD: &str = "a blow did nothing, as the hook used the state or items of an attacker \
    across the border: test `by:is_here()` first";

pub(crate) struct Swing {
    pub(crate) attacker: EntityId,
    pub(crate) from: Position,
    pub(crate) yaw: Yaw,
    /// The low byte of the tick that the attacker was looking at.
    pub(crate) seen_tick: u8,
}

/// Enough of an entity to rule it out without looking it up.
struct Target {
    id: EntityId,
    at: Position,
    /// From further off it cannot be hit, however far back the attacker looks.
    within_mm: i64,
}

fn level_gap_mm(a: Position, b: Position) -> i64 {
    (a.x - b.x).abs().max((a.z - b.z).abs())
}

impl Zone {
    /// How much nearer than its middle a thing can be touched.
    pub(crate) fn girth_mm(&self, entity: &Entity) -> i64 {
        let kind = self.play.manifest.kind(entity.description().kind);
        kind.map_or(0, |kind| i64::from(kind.size_mm[0].max(kind.size_mm[2]) / 2))
    }

    /// How near the attacker must be to hit the target, if they may hit it at all.
    fn reach_between(&self, attacker: EntityId, target: &Entity) -> Option<i64> {
        let (combat, id) = (self.play.manifest.combat, target.description().entity);
        let is_spared = self.entities.get(&attacker).is_some_and(|attacker| {
            let is_friend = attacker.faction().is_some() && attacker.faction() == target.faction();
            is_friend && !combat.friendly_fire
        });
        (id != attacker && target.is_alive() && !is_spared)
            .then(|| i64::from(combat.reach_mm) + self.girth_mm(target))
    }

    pub(crate) fn resolve_swings(&mut self, swings: Vec<Swing>) {
        let mut cells = BTreeMap::<Cell, Vec<Target>>::new();
        for (&id, entity) in self.entities.iter().take_while(|_| !swings.is_empty()) {
            let at = entity.pose.position();
            let strayed = entity.trail().map(|was| level_gap_mm(at, was)).max().unwrap_or(0);
            let within_mm = i64::from(self.play.manifest.combat.reach_mm) + self.girth_mm(entity) + strayed;
            cells.entry(Cell::at(at)).or_default().push(Target { id, at, within_mm });
        }
        for swing in swings {
            let (from, around) =
                (swing.from, Cell::at(swing.from).around().filter_map(|cell| cells.get(&cell)));
            let near = around.flatten().filter(|target| level_gap_mm(from, target.at) <= target.within_mm);
            self.swing(swing, near.map(|target| target.id));
        }
    }

    /// Hits the nearest target as the attacker saw things.
    fn swing(
        &mut self,
        Swing { attacker, from, yaw, seen_tick }: Swing,
        targets: impl Iterator<Item = EntityId>,
    ) {
        if !self.place.allows_pvp() {
            return self.land(attacker, from, None);
        }
        let max_rewind = MAX_REWIND.div_duration_f32(self.pace.period()).round() as usize;
        let rewind = usize::from((self.pace.tick().number as u8).wrapping_sub(seen_tick)).min(max_rewind);
        let mut nearest = None;
        for id in targets {
            let Some(entity) = self.entities.get(&id) else { continue };
            let seen_at = entity.trail().take(rewind + 1).last();
            let Some((seen_at, reach_mm)) = seen_at.zip(self.reach_between(attacker, entity)) else {
                continue;
            };
            if let Some(distance) = melee_reach(from, yaw, seen_at, reach_mm, &mut self.blocks)
                && nearest.is_none_or(|(best, first, _)| (distance, id) < (best, first))
            {
                nearest = Some((distance, id, entity.owner));
            }
        }
        match nearest {
            Some((_, target, Owner::Neighbour { edge, .. })) => {
                self.enter_combat(attacker);
                self.tell(edge, BorderMessage::Strike(Strike { attacker, from, yaw, target }));
            }
            nearest => self.land(attacker, from, nearest.map(|(_, target, _)| target)),
        }
    }

    /// Checks a neighbour's swing against where its target has really been.
    pub(crate) fn struck(&mut self, Strike { attacker, from, yaw, target }: Strike) {
        let entity = self.entities.get(&target).filter(|entity| entity.owner == Owner::Here);
        let is_hit = entity.and_then(|it| Some((it, self.reach_between(attacker, it)?))).is_some_and(
            |(entity, reach_mm)| {
                entity
                    .trail()
                    .any(|position| melee_reach(from, yaw, position, reach_mm, &mut self.blocks).is_some())
            },
        );
        self.land(attacker, from, is_hit.then_some(target));
    }

    fn land(&mut self, attacker: EntityId, from: Position, target: Option<EntityId>) {
        match target {
            Some(victim) => self.raise(GameEvent::Hit { attacker, from, victim }),
            None => self.show_nearby(from, &ServerMessage::Swing { attacker, target, damage: 0 }),
        }
    }

    /// Deals the damage that the rules decide on: at once, unless their hook could still be undone. Gives the
    /// hook's changes.
    pub(crate) fn judge_hit(
        &mut self,
        cause: Cause,
        attacker: EntityId,
        from: Position,
        victim: EntityId,
    ) -> Changes {
        let Some(target) = self.entities.get(&victim).filter(|it| it.owner == Owner::Here && it.is_alive())
        else {
            return Changes::default();
        };
        let (manifest, health) = (&self.play.manifest, target.number::<u16>(Property::HEALTH).unwrap_or(0));
        let max_health =
            manifest.kind(target.description().kind).map_or(manifest.combat.max_health, |it| it.health);
        let usual = manifest.combat.damage;
        let health = self.body_changes_of(victim).map_or(health, |it| it.health_after(health, 0));
        if health == 0 {
            // A blow that is on its way to the store has killed them.
            self.show_nearby(from, &ServerMessage::Swing { attacker, target: None, damage: 0 });
            return Changes::default();
        }
        let (amount, changes) = match self
            .transact(cause, |rules, scene| rules.damage(scene, victim, attacker, usual))
        {
            Ok((amount, changes)) if changes.is_final() => (amount, changes),
            Ok((amount, mut changes)) if self.can_commit() => {
                let change = BodyChange::Harm { amount: amount.into(), max_health };
                self.add_effect(&mut changes, Effect::Body { entity: victim, change, by: Some(attacker) });
                changes.effects.push(Effect::Swing { attacker, from, victim, damage: amount.min(health) });
                return changes;
            }
            Ok((_, changes)) => {
                self.undo(changes);
                Default::default()
            }
            Err(refusal) => {
                let is_ghost = self.entities.get(&attacker).is_some_and(|it| it.owner != Owner::Here);
                if is_ghost && refusal.code == Code::NotHeld {
                    let (hook, message) = ("damage".into(), ATTACKER_IS_ABROAD.into());
                    self.report(ScriptFault { hook, file: String::new(), line: 0, message });
                }
                Default::default()
            }
        };
        let damage = self.change_health(victim, amount.into(), Some(attacker));
        self.show_nearby(from, &ServerMessage::Swing { attacker, target: Some(victim), damage });
        changes
    }

    /// Keeps a player's body here for a while. Blows to a body that has been left do not prolong its stay.
    fn enter_combat(&mut self, id: EntityId) {
        let until = self.now + Duration::from_millis(self.play.manifest.combat.linger_ms.into());
        let player = id.player().and_then(|player_id| self.players.get_mut(&player_id));
        if let Some(player) = player.filter(|player| player.is_connected()) {
            player.in_combat_until = until;
        }
    }

    /// Hurts, or with a negative amount heals. Gives the health that was lost.
    pub(crate) fn change_health(&mut self, victim: EntityId, amount: i32, by: Option<EntityId>) -> u16 {
        let manifest = &self.play.manifest;
        let found = match victim.player() {
            Some(player_id) => self
                .players
                .get_mut(&player_id)
                .filter(|it| it.state.health > 0)
                .map(|player| (player.is_held(), manifest.combat.max_health, &mut player.state.health)),
            None => self.play.things.get_mut(&victim).map(|kept| {
                self.play.unsaved.insert(victim);
                let most = manifest.kind(kept.thing.kind).map_or(0, |kind| kind.health);
                (kept.leaving_by().is_none(), most, &mut kept.thing.health)
            }),
        };
        let Some((is_staying, most, health)) = found else { return 0 };
        // A death's hook needs a victim that it can change, so one who is just leaving keeps a last point.
        let (before, least) = (*health, u16::from(!is_staying).min(*health));
        let after = i32::from(before).saturating_sub(amount).min(most.into()).max(least.into()) as u16;
        *health = after;
        self.show_entity(victim);
        // Hunger or a fall is no fight.
        if let Some(attacker) = by.filter(|&attacker| attacker != victim && after < before) {
            self.enter_combat(victim);
            self.enter_combat(attacker);
        }
        if after == 0 && before > 0 {
            if let Some(player_id) = victim.player() {
                self.dismount(player_id);
            }
            self.play.dying.insert(victim);
            self.raise(GameEvent::Death { victim, by });
        }
        before.saturating_sub(after)
    }

    pub(crate) fn respawn_the_dead(&mut self) {
        let (now, combat) = (self.now, self.play.manifest.combat);
        for hold in self.players_where(|player| player.state.health == 0 && player.is_held()) {
            let is_dying = self.play.dying.contains(&hold.player_id.into());
            let Some(player) = self.holder_of(hold).filter(|player| !player.is_passing_through) else {
                continue;
            };
            let respawn_at =
                *player.respawn_at.get_or_insert(now + Duration::from_millis(combat.respawn_ms.into()));
            if respawn_at <= now && !is_dying {
                (player.respawn_at, player.state.health) = (None, combat.max_health);
                player.in_combat_until = now;
                self.warp_to_spawn(hold);
                self.raise(GameEvent::Spawn(hold));
            }
        }
    }
}
