//! Melee, damage, death and respawn. The owner of the target decides every hit.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::{Hold, Manifest, Outcome};
use hexshard_protocol::checks::melee_reach;
use hexshard_protocol::wire::ServerMessage;
use hexshard_protocol::{Code, EntityId};
use hexshard_world::Position;

use crate::borders::Links;
use crate::context::Context;
use crate::events;
use crate::grid::GridCell;
use crate::io::border::{BorderMessage, Strike};
use crate::origin::{GameEvent, Hit, Origin};
use crate::outbox::Reach;
use crate::pace::Pace;
use crate::retry::is_aborted;
use crate::scripts::{Cause, Task};
use crate::sessions::{Sessions, Swing};
use crate::world::{Appearance, BodyChange, Damage, Effect, EntityTable};

/// The furthest that lag compensation looks back.
const MAX_REWIND: Duration = Duration::from_millis(200);
const ATTACKER_IS_ABROAD: &str = "a blow did nothing, as the hook used the state or items of an attacker \
    across the border: test `by:is_here()` first";

/// Enough of an entity to rule it out without looking it up.
struct Target {
    id: EntityId,
    at: Position,
    /// From further off it cannot be hit, however far back the attacker looks.
    within_mm: i64,
}

#[derive(Default)]
pub(crate) struct Combat {
    respawn_at: BTreeMap<Hold, Duration>,
}

fn level_gap_mm(a: Position, b: Position) -> i64 {
    (a.x - b.x).abs().max((a.z - b.z).abs())
}

fn reach_mm(manifest: &Manifest, target: &Appearance) -> i64 {
    i64::from(manifest.combat.reach_mm) + target.girth_mm(manifest)
}

fn may_hit(manifest: &Manifest, attacker: EntityId, target: &Appearance, entities: &EntityTable) -> bool {
    let faction = entities.appearance(attacker).and_then(Appearance::faction);
    let is_spared = faction.is_some() && faction == target.faction() && !manifest.combat.friendly_fire;
    target.description().entity != attacker && target.is_alive() && !is_spared
}

fn targets_in(cx: &Context, cell: GridCell) -> Vec<Target> {
    let shown = cx.world.entities().in_cell(cell).filter_map(|(id, entity)| Some((id, entity.appearance()?)));
    let target = |(id, shown): (_, &Appearance)| {
        let at = shown.pose().position();
        let strayed = shown.trail().map(|was| level_gap_mm(at, was)).max().unwrap_or(0);
        Target { id, at, within_mm: reach_mm(cx.world.manifest(), shown) + strayed }
    };
    shown.filter(|(_, shown)| shown.is_alive()).map(target).collect()
}

/// Each swing hits the nearest target as its attacker saw things.
pub(crate) fn resolve_swings(
    cx: &mut Context,
    sessions: &Sessions,
    links: &mut Links,
    pace: &Pace,
    swings: Vec<Swing>,
) {
    let (mut cells, manifest) = (BTreeMap::new(), cx.world.manifest().clone());
    let max_rewind = MAX_REWIND.div_duration_f32(pace.period()).round() as usize;
    for Swing { attacker, from, yaw, seen_tick } in swings {
        let rewind = usize::from((pace.tick().number as u8).wrapping_sub(seen_tick)).min(max_rewind);
        let (mut nearest, allows_pvp) = (None, cx.world.area().allows_pvp());
        for cell in GridCell::at(from).around().filter(|_| allows_pvp) {
            let targets = cells.entry(cell).or_insert_with(|| targets_in(cx, cell));
            let (entities, solids) = cx.world.entities_and_solids();
            for &Target { id, .. } in targets.iter().filter(|it| level_gap_mm(from, it.at) <= it.within_mm) {
                if let Some(target) =
                    entities.appearance(id).filter(|it| may_hit(&manifest, attacker, it, entities))
                    && let Some(seen_at) = target.trail().take(rewind + 1).last()
                    && let Some(distance) =
                        melee_reach(from, yaw, seen_at, reach_mm(&manifest, target), solids)
                    && nearest.is_none_or(|best| (distance, id) < best)
                {
                    nearest = Some((distance, id));
                }
            }
        }
        let target = nearest.map(|(_, id)| id);
        if let Some(target) = target
            && let Some(edge) = cx.world.entities().get(target).and_then(|entity| entity.owner_edge())
        {
            enter_combat(cx, sessions, attacker);
            links.tell(&mut cx.outbox, edge, BorderMessage::Strike(Strike { attacker, from, yaw, target }));
        } else {
            land(cx, sessions, attacker, from, target);
        }
    }
}

/// Checks a neighbour's swing against where its target has really been.
pub(crate) fn struck(cx: &mut Context, sessions: &Sessions, Strike { attacker, from, yaw, target }: Strike) {
    let manifest = cx.world.manifest().clone();
    let (entities, solids) = cx.world.entities_and_solids();
    let shown = entities.local(target).and(entities.appearance(target));
    let is_hit = shown.filter(|shown| may_hit(&manifest, attacker, shown, entities)).is_some_and(|shown| {
        shown
            .trail()
            .any(|position| melee_reach(from, yaw, position, reach_mm(&manifest, shown), solids).is_some())
    });
    land(cx, sessions, attacker, from, is_hit.then_some(target));
}

fn land(cx: &mut Context, sessions: &Sessions, attacker: EntityId, from: Position, target: Option<EntityId>) {
    match target.map(|victim| Hit { attacker, from, victim }) {
        Some(hit) if cx.scripts.scheduler().may_run(attacker.into()) => judge_hit(cx, sessions, hit),
        Some(hit) => cx.scripts.scheduler().defer(attacker.into(), Task::Hit(hit)),
        None => show_miss(cx, attacker, from),
    }
}

fn show_miss(cx: &mut Context, attacker: EntityId, from: Position) {
    cx.outbox.broadcast(Reach::Near(from), &ServerMessage::Swing { attacker, target: None, damage: 0 });
}

pub(crate) fn show_hit(cx: &mut Context, Hit { attacker, from, victim }: Hit, damage: u16) {
    cx.outbox.broadcast(Reach::Near(from), &ServerMessage::Swing { attacker, target: Some(victim), damage });
}

/// Deals the damage that the rules decide on: at once, unless it could still be undone.
pub(crate) fn judge_hit(cx: &mut Context, sessions: &Sessions, hit: Hit) {
    let Hit { attacker, from, victim } = hit;
    let is_alive = cx.world.entities().appearance(victim).is_some_and(Appearance::is_alive);
    let Some(health) = cx.world.forecast(victim).filter(|_| is_alive).map(|forecast| forecast.health) else {
        return;
    };
    if health == 0 {
        // A blow that is on its way to the store has killed them.
        return show_miss(cx, attacker, from);
    }
    let (usual, can_commit) = (cx.world.manifest().combat.damage, cx.can_commit());
    let (mut tx, cause) = (cx.world.begin(), Cause::new("damage", attacker.into()));
    let amount =
        match cx.scripts.run(&mut tx, cause, |rules, scene| rules.damage(scene, victim, attacker, usual)) {
            Ok(amount) if tx.is_final() && !tx.is_shared(victim) => {
                tx.commit_if_needed(Origin::Unawaited);
                amount
            }
            Ok(amount) if can_commit => {
                tx.change_body(victim, BodyChange::Harm(amount.into()), Some(attacker));
                tx.cause(Effect::Swing { hit, damage: amount.min(health) });
                return tx.commit(Origin::Hit(hit));
            }
            judged => {
                if judged.is_err_and(|refusal| refusal.code == Code::NotHeld) && tx.ghost(attacker).is_some()
                {
                    cx.scripts.report(cx.now, "damage", ATTACKER_IS_ABROAD.into());
                }
                drop(tx);
                0
            }
        };
    let damage = hurt(cx, sessions, victim, amount.into(), Some(attacker)).health_lost;
    show_hit(cx, hit, damage);
}

pub(crate) fn hit_committed(cx: &mut Context, hit: Hit, outcome: &Outcome) {
    if matches!(outcome, Outcome::Refused(refusal) if is_aborted(refusal)) {
        cx.scripts.scheduler().defer(hit.attacker.into(), Task::Hit(hit));
    }
}

/// Keeps a player's body here for a while. Blows to a body that has been left do not prolong its stay.
fn enter_combat(cx: &mut Context, sessions: &Sessions, id: EntityId) {
    if let Some(player_id) = id.player().filter(|&player_id| sessions.is_connected(player_id)) {
        let linger = Duration::from_millis(cx.world.manifest().combat.linger_ms.into());
        cx.world.keep_in_combat(player_id, linger);
    }
}

/// With a negative amount, heals.
pub(crate) fn hurt(
    cx: &mut Context,
    sessions: &Sessions,
    victim: EntityId,
    amount: i32,
    by: Option<EntityId>,
) -> Damage {
    let damage = cx.world.change_health(victim, amount).unwrap_or_default();
    // Hunger or a fall is no fight.
    if let Some(attacker) = by.filter(|&attacker| attacker != victim && damage.health_lost > 0) {
        enter_combat(cx, sessions, victim);
        enter_combat(cx, sessions, attacker);
    }
    if damage.is_fatal {
        events::raise(cx, GameEvent::Death { victim, by });
    }
    damage
}

impl Combat {
    pub(crate) fn respawn_the_dead(&mut self, cx: &mut Context) {
        let delay = Duration::from_millis(cx.world.manifest().combat.respawn_ms.into());
        let dead =
            cx.world.entities().players_where(|it| it.health() == 0 && it.is_staying() && !it.is_offline());
        for hold in dead {
            let is_due = *self.respawn_at.entry(hold).or_insert(cx.now + delay) <= cx.now;
            if is_due && cx.world.entities().held(hold).is_some_and(|player| !player.local().is_dying()) {
                self.respawn_at.remove(&hold);
                cx.world.respawn(hold.player_id);
                events::raise(cx, GameEvent::Spawn(hold));
            }
        }
    }

    pub(crate) fn forget(&mut self, hold: Hold) {
        self.respawn_at.remove(&hold);
    }
}
