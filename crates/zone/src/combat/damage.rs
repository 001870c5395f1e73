//! What a hit does to a victim that this zone holds: the rules' say, the harm, the knockback and the death.

use std::time::Duration;

use hexshard_protocol::api::Outcome;
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, EntityId};

use super::CombatHandler;
use crate::attack::Hit;
use crate::events;
use crate::origin::{GameEvent, Origin};
use crate::outbox::Reach;
use crate::retry::is_aborted;
use crate::rules::{Blow, DamageCause};
use crate::scripts::{Cause, Payer, Task};
use crate::world::{Appearance, Damage, Effect};

const ATTACKER_IS_ABROAD: &str = "a blow did nothing, as the hook used the state or items of an attacker \
    across the border: test `by:is_here()` first";
/// The least share of a knockback that goes upwards, since the ground would stop the victim at once.
const LIFT: f64 = 0.45;

fn payer_of(hit: Hit) -> Payer {
    hit.attacker.map_or(Payer::Zone, Payer::from)
}

/// Away from where the hit came from.
fn knockback_mm_s(Hit { from, at, knockback_mm_s, .. }: Hit) -> [i32; 3] {
    let [x, y, z] = [at.x - from.x, at.y - from.y, at.z - from.z].map(|mm| mm as f64);
    let level = x.hypot(z);
    let up = if level == 0.0 { 1.0 } else { (y / level.hypot(y)).max(LIFT) };
    let along = (1.0 - up * up).max(0.0).sqrt() / level.max(1.0);
    [x * along, up, z * along].map(|share| (share * f64::from(knockback_mm_s)) as i32)
}

impl CombatHandler<'_> {
    /// Judges a hit now, or else in its attacker's turn.
    pub(super) fn land(&mut self, hit: Hit) {
        if self.cx.scripts.scheduler().may_run(payer_of(hit)) {
            self.judge_hit(hit);
        } else {
            self.cx.scripts.scheduler().defer(payer_of(hit), Task::Hit(hit));
        }
    }

    /// Deals the damage that the rules decide on: at once, unless it could still be undone.
    pub(crate) fn judge_hit(&mut self, hit: Hit) {
        let Hit { attacker, victim, cause, at: position, damage: amount, .. } = hit;
        let cx = &mut *self.cx;
        if cause != DamageCause::Swing && cx.world.entities().local(victim).is_none() {
            // They have crossed a border while it waited.
            let attacker = attacker.and_then(|id| cx.world.attacker(id));
            return self.deliver_hit(hit, attacker);
        }
        let is_alive = cx.world.entities().appearance(victim).is_some_and(Appearance::is_alive);
        let Some(health) = cx.world.forecast(victim).filter(|_| is_alive).map(|forecast| forecast.health)
        else {
            return self.knock_back(hit);
        };
        if health == 0 {
            // A blow that is on its way to the store has killed them.
            if let (DamageCause::Swing, Some(attacker)) = (cause, attacker) {
                self.show_swing(attacker, hit.from, None, 0);
            }
            return;
        }
        let (blow, can_commit) = (Blow { victim, by: attacker, amount, cause, position }, cx.can_commit());
        let mut tx = cx.world.begin();
        let judged = cx
            .scripts
            .run(&mut tx, Cause::new("damage", payer_of(hit)), |rules, scene| rules.blow(scene, blow));
        // One that the rules have taken all the damage out of throws nobody.
        let as_judged = |judged: Option<u16>| match judged {
            Some(damage) if damage > 0 || amount == 0 => Hit { damage, ..hit },
            _ => Hit { damage: 0, knockback_mm_s: 0, ..hit },
        };
        let judged = match judged {
            Ok(damage) if tx.is_final() && !tx.is_shared(victim) => {
                tx.commit_if_needed(Origin::Unawaited);
                as_judged(Some(damage))
            }
            Ok(damage) if can_commit => {
                tx.harm(victim, damage.into(), attacker, false);
                tx.cause(Effect::Landed(Box::new(as_judged(Some(damage.min(health))))));
                return tx.commit(Origin::Hit(hit));
            }
            judged => {
                let is_abroad = attacker.is_some_and(|id| tx.record(id).is_none());
                if is_abroad && judged.is_err_and(|refusal| refusal.code == Code::NotHeld) {
                    cx.scripts.report(cx.now, "damage", ATTACKER_IS_ABROAD.into());
                }
                drop(tx);
                as_judged(None)
            }
        };
        let damage = self.hurt(victim, judged.damage.into(), attacker).health_lost;
        self.landed(Hit { damage, ..judged });
    }

    pub(crate) fn hit_committed(&mut self, hit: Hit, outcome: &Outcome) {
        if matches!(outcome, Outcome::Refused(refusal) if is_aborted(refusal)) {
            self.cx.scripts.scheduler().defer(payer_of(hit), Task::Hit(hit));
        }
    }

    /// Shows a hit whose damage has been dealt, and throws its victim.
    pub(crate) fn landed(&mut self, hit: Hit) {
        match (hit.cause, hit.attacker) {
            (DamageCause::Swing, Some(attacker)) => {
                self.show_swing(attacker, hit.from, Some(hit.victim), hit.damage)
            }
            _ => self.show_hurt(hit.victim, hit.attacker, hit.damage),
        }
        self.knock_back(hit);
    }

    fn knock_back(&mut self, hit: Hit) {
        if hit.knockback_mm_s > 0 {
            self.cx.world.cause(Effect::Push(hit.victim, knockback_mm_s(hit)));
        }
    }

    pub(crate) fn show_hurt(&mut self, victim: EntityId, by: Option<EntityId>, damage: u16) {
        if let Some(at) =
            self.cx.world.entities().get(victim).and_then(|it| it.position()).filter(|_| damage > 0)
        {
            self.cx.outbox.broadcast(Reach::InSightOf(at), &ServerMessage::Hurt { victim, by, damage });
        }
    }

    /// Keeps a player's body here for a while. Blows to a body that has been left do not prolong its stay.
    pub(super) fn enter_combat(&mut self, id: EntityId) {
        if let Some(player_id) = id.player().filter(|&player_id| self.sessions.is_connected(player_id)) {
            let linger = Duration::from_millis(self.cx.world.manifest().combat.linger_ms.into());
            self.cx.world.keep_in_combat(player_id, linger);
        }
    }

    /// With a negative amount, heals.
    pub(crate) fn hurt(&mut self, victim: EntityId, amount: i32, by: Option<EntityId>) -> Damage {
        let damage = self.cx.world.change_health(victim, amount).unwrap_or_default();
        // Hunger or a fall is no fight.
        if let Some(attacker) = by.filter(|&attacker| attacker != victim && damage.health_lost > 0) {
            self.enter_combat(victim);
            self.enter_combat(attacker);
        }
        if damage.is_fatal {
            events::raise(self.cx, GameEvent::Death { victim, by });
        }
        damage
    }
}
