//! Bringing an injury to the hex that holds its victim, who may be crossing a border meanwhile.

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Weapon;
use hexshard_world::is_clear_line;

use super::CombatHandler;
use super::targets::is_spared;
use crate::attack::{Attacker, Hit, Injury, Relayed, RoutedInjury};
use crate::rules::DamageCause;

/// Each takes a tick or more, so a handoff has three seconds.
const TRIES: u8 = 60;
const MAX_WAITING: usize = 16_384;

fn victim_of(injury: Injury) -> EntityId {
    let (Injury::Hit(Hit { victim, .. }) | Injury::Hurt { victim, .. }) = injury;
    victim
}

impl CombatHandler<'_> {
    pub(super) fn deliver_hit(&mut self, hit: Hit, attacker: Option<Attacker>) {
        self.deliver(Injury::Hit(hit), attacker);
    }

    pub(crate) fn deliver(&mut self, injury: Injury, attacker: Option<Attacker>) {
        let is_attack = !matches!(injury, Injury::Hurt { amount: ..=0, .. });
        let is_abroad = self.cx.world.entities().local(victim_of(injury)).is_none();
        if let Some(attacker) = attacker.as_ref().filter(|_| is_attack && is_abroad) {
            self.enter_combat(attacker.id);
        }
        self.route(RoutedInjury { injury, attacker, tries_left: TRIES });
    }

    /// The attacker's hex has judged the whole ray, but may have had old news of the blocks on this side.
    pub(super) fn receive_injury(&mut self, routed: RoutedInjury) {
        if let Injury::Hit(Hit { from, at, cause, .. }) = routed.injury {
            let is_ray = matches!(cause, DamageCause::Weapon(_));
            let is_sound = from.is_in_range() && at.is_in_range();
            if !is_sound
                || is_ray && from.distance_mm(at) > 2 * i64::from(Weapon::MAX_RANGE_MM)
                || is_ray && !is_clear_line(from, at, &mut self.cx.world.solids().distant())
            {
                return;
            }
        }
        self.route(routed);
    }

    pub(super) fn retry_injuries(&mut self) {
        for routed in std::mem::take(&mut self.combat.waiting_injuries) {
            self.route(routed);
        }
    }

    fn route(&mut self, mut routed: RoutedInjury) {
        let entity = self.cx.world.entities().get(victim_of(routed.injury));
        // One who is crossing cannot die here, so it waits and follows them.
        let is_here = entity
            .and_then(|entity| entity.local())
            .is_some_and(|local| local.crossing_edge().is_none() || routed.tries_left == 0);
        if is_here {
            return self.injure(routed);
        }
        let Some(tries_left) = routed.tries_left.checked_sub(1) else { return };
        routed.tries_left = tries_left;
        match entity.and_then(|entity| entity.owner_edge()) {
            Some(edge) => self.relay.send(self.cx.now, edge, Relayed::Injury(routed)),
            None if self.combat.waiting_injuries.len() < MAX_WAITING => {
                self.combat.waiting_injuries.push(routed)
            }
            None => {}
        }
    }

    fn injure(&mut self, RoutedInjury { injury, attacker, .. }: RoutedInjury) {
        let (world, by) = (&mut self.cx.world, attacker.as_ref().map(|attacker| attacker.id));
        if let Some(attacker) = &attacker {
            world.remember_attacker(attacker);
        }
        match injury {
            Injury::Hit(hit) => {
                // Nobody is spared their own blast.
                let faction = attacker.filter(|it| it.id != hit.victim).and_then(|it| it.faction);
                let victim = world.entities().appearance(hit.victim);
                if victim.is_some_and(|victim| !is_spared(world.manifest(), faction, victim)) {
                    self.land(hit);
                }
            }
            Injury::Hurt { victim, amount } => {
                let damage = self.hurt(victim, amount, by).health_lost;
                self.show_hurt(victim, by, damage);
            }
        }
    }
}
