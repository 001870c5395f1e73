//! Bare-handed swings.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::checks::melee_reach;
use hexshard_protocol::wire::{ServerMessage, Tick};
use hexshard_world::Position;

use super::CombatHandler;
use super::targets::is_spared;
use crate::attack::Hit;
use crate::context::Context;
use crate::grid::GridCell;
use crate::io::border::{BorderMessage, Strike};
use crate::outbox::Reach;
use crate::rules::DamageCause;
use crate::sessions::Swing;
use crate::world::{Appearance, EntityTable};

/// The furthest that lag compensation looks back for a swing.
const MAX_REWIND: Duration = Duration::from_millis(200);
/// Twice that, in ticks, for a strike from across a border.
const STRIKE_TICKS: usize = 8;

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

fn reach_mm(manifest: &Manifest, target: &Appearance) -> i64 {
    i64::from(manifest.combat.reach_mm) + target.girth_mm(manifest)
}

fn eye_height_mm(entities: &EntityTable, attacker: EntityId) -> i64 {
    entities.appearance(attacker).map(Appearance::stance).unwrap_or_default().eye_height_mm()
}

fn may_hit(manifest: &Manifest, attacker: EntityId, target: &Appearance, entities: &EntityTable) -> bool {
    let faction = entities.appearance(attacker).and_then(Appearance::faction);
    target.description().entity != attacker && target.is_alive() && !is_spared(manifest, faction, target)
}

fn targets_in(cx: &Context, cell: GridCell) -> Vec<Target> {
    let shown = cx.world.entities().in_cell(cell).filter_map(|(id, entity)| Some((id, entity.appearance()?)));
    let target = |(id, shown): (_, &Appearance)| {
        let at = shown.pose().position();
        let strayed =
            shown.trail().take(STRIKE_TICKS + 1).map(|was| level_gap_mm(at, was)).max().unwrap_or(0);
        Target { id, at, within_mm: reach_mm(cx.world.manifest(), shown) + strayed }
    };
    shown.filter(|(_, shown)| shown.is_alive()).map(target).collect()
}

impl CombatHandler<'_> {
    /// Each swing hits the nearest target as its attacker saw things.
    pub(crate) fn resolve_swings(&mut self, tick: Tick, period: Duration) {
        let (mut cells, manifest) = (BTreeMap::new(), self.cx.world.manifest().clone());
        let max_rewind = MAX_REWIND.div_duration_f32(period).round() as usize;
        for Swing { attacker, from, yaw, seen_tick } in self.sessions.take_swings() {
            let rewind = usize::from((tick.number as u8).wrapping_sub(seen_tick)).min(max_rewind);
            let (mut nearest, allows_pvp) = (None, self.cx.world.area().allows_pvp());
            for cell in GridCell::at(from).around().filter(|_| allows_pvp) {
                let targets = cells.entry(cell).or_insert_with(|| targets_in(self.cx, cell));
                let (entities, solids) = self.cx.world.entities_and_solids();
                for &Target { id, .. } in
                    targets.iter().filter(|it| level_gap_mm(from, it.at) <= it.within_mm)
                {
                    if let Some(target) =
                        entities.appearance(id).filter(|it| may_hit(&manifest, attacker, it, entities))
                        && let Some(seen_at) = target.trail().take(rewind + 1).last()
                        && let Some(distance) = melee_reach(
                            from,
                            eye_height_mm(entities, attacker),
                            yaw,
                            seen_at,
                            reach_mm(&manifest, target),
                            solids,
                        )
                        && nearest.is_none_or(|best| (distance, id) < best)
                    {
                        nearest = Some((distance, id));
                    }
                }
            }
            let target = nearest.map(|(_, id)| id);
            if let Some(target) = target
                && let Some(edge) =
                    self.cx.world.entities().get(target).and_then(|entity| entity.owner_edge())
            {
                self.enter_combat(attacker);
                let strike = Strike { attacker, from, yaw, target };
                self.links.tell(&mut self.cx.outbox, edge, BorderMessage::Strike(strike));
            } else {
                self.land_swing(attacker, from, target);
            }
        }
    }

    /// Checks a neighbour's swing against where its target has really been.
    pub(crate) fn struck(&mut self, Strike { attacker, from, yaw, target }: Strike) {
        let manifest = self.cx.world.manifest().clone();
        let (entities, solids) = self.cx.world.entities_and_solids();
        let shown = entities.local(target).and(entities.appearance(target));
        let is_hit =
            shown.filter(|shown| may_hit(&manifest, attacker, shown, entities)).is_some_and(|shown| {
                let mut trail = shown.trail().take(STRIKE_TICKS + 1);
                trail.any(|position| {
                    melee_reach(
                        from,
                        eye_height_mm(entities, attacker),
                        yaw,
                        position,
                        reach_mm(&manifest, shown),
                        solids,
                    )
                    .is_some()
                })
            });
        self.land_swing(attacker, from, is_hit.then_some(target));
    }

    fn land_swing(&mut self, attacker: EntityId, from: Position, target: Option<EntityId>) {
        let Some((victim, at)) =
            target.and_then(|id| Some((id, self.cx.world.entities().get(id)?.position()?)))
        else {
            return self.show_swing(attacker, from, None, 0);
        };
        let (attacker, damage) = (Some(attacker), self.cx.world.manifest().combat.damage);
        self.land(Hit { attacker, victim, cause: DamageCause::Swing, from, at, damage, knockback_mm_s: 0 });
    }

    pub(super) fn show_swing(
        &mut self,
        attacker: EntityId,
        from: Position,
        target: Option<EntityId>,
        damage: u16,
    ) {
        self.cx.outbox.broadcast(Reach::Near(from), &ServerMessage::Swing { attacker, target, damage });
    }
}
