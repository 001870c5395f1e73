//! Checks on what the game has sent and made.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_commit::Party;
use hexshard_model::{Client, Store};
use hexshard_protocol::EntityId;
use hexshard_protocol::api::{Account, Mail, Operation, Thing};
use hexshard_protocol::wire::Pose;

use super::breach::{Breach, require};
use crate::coverage::{Coverage, Probe};
use crate::haulage::{ARRIVALS, Leg, RULINGS};
use crate::market::ALARM;

/// All that the applied actions have set going.
#[derive(Default)]
pub(super) struct Shipments {
    legs: BTreeMap<String, Leg>,
    made: BTreeSet<EntityId>,
    destroyed: BTreeSet<EntityId>,
}

fn leg_in(mail: &Mail) -> Option<Leg> {
    let Mail::Shipment { saved, .. } = mail else { return None };
    Some(serde_json::from_value(saved.data.0.clone()).expect("the game ships only legs"))
}

/// The sum of the zones' values of that name.
pub(crate) fn count_of(store: &Store, name: &str) -> u64 {
    store.records.values(name).filter_map(|(_, saved)| saved.data.0.as_u64()).sum()
}

/// In hexes and in the mail.
fn all_things(store: &Store) -> impl Iterator<Item = &Thing> {
    let posted = store.mail.values().filter_map(|letter| match &letter.mail {
        Mail::Thing(thing) => Some(&**thing),
        _ => None,
    });
    store.records.things().map(|(_, thing)| thing).chain(posted)
}

impl Shipments {
    pub(super) fn note(&mut self, operations: &[Operation], coverage: &mut Coverage) -> Result<(), Breach> {
        let has_riders = operations.iter().any(|operation| matches!(operation, Operation::HandOff { .. }));
        for operation in operations {
            match operation {
                Operation::PutThing { thing } => {
                    require!(OneThing, !self.destroyed.contains(&thing.id), "{:?} has come back", thing.id);
                    self.made.insert(thing.id);
                }
                Operation::RemoveThing { id } => {
                    self.destroyed.insert(*id);
                }
                Operation::Post { mail: Mail::Thing(thing), .. } => {
                    self.destroyed.remove(&thing.id);
                    coverage.add(if has_riders { Probe::RiddenCrossing } else { Probe::ThingCrossing });
                }
                Operation::Post { mail, .. } => {
                    let Some(leg) = leg_in(mail) else { continue };
                    let name = leg.name();
                    require!(
                        ShipmentsArriveOnce,
                        self.legs.insert(name.clone(), leg).is_none(),
                        "{name} left twice"
                    );
                    coverage.add(Probe::Shipment);
                }
                Operation::PutTimer { name, timer: None } if !name.starts_with(ALARM) => {
                    coverage.add(Probe::TimerFired)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// At every moment each thing is in one place, and each leg is in the mail or has arrived once.
    pub(super) fn check(&self, store: &Store) -> Result<(), Breach> {
        let mut stored: Vec<_> = all_things(store).map(|thing| thing.id).collect();
        stored.sort_unstable();
        let living: Vec<_> = self.made.difference(&self.destroyed).copied().collect();
        require!(OneThing, stored == living, "the store has {stored:?}, and should have {living:?}");
        let waiting: Vec<_> = store.mail.values().filter_map(|it| Some(leg_in(&it.mail)?.name())).collect();
        for name in self.legs.keys() {
            let copies = count_of(store, name) + waiting.iter().filter(|other| *other == name).count() as u64;
            require!(ShipmentsArriveOnce, copies == 1, "{name} has arrived or waits {copies} times");
        }
        Ok(())
    }

    /// Every consignment has gone all its way, and every petition has had its one ruling.
    pub(super) fn check_finished(&self, store: &Store) -> Result<(), Breach> {
        let legs = self.legs.len() as u64;
        let busy = store.zones_with_work(Duration::MAX);
        require!(Converges, busy.is_empty(), "{busy:?} have mail or timers left");
        for (_, next) in self.legs.values().filter_map(Leg::next) {
            require!(ShipmentsArriveOnce, self.legs.contains_key(&next.name()), "{} never left", next.name());
        }
        let arrivals = store.records.world_value(ARRIVALS).and_then(|saved| saved.data.0.as_u64());
        let counts = [arrivals.unwrap_or(0), count_of(store, RULINGS)];
        require!(
            LettersCountOnce,
            counts == [legs; 2],
            "{legs} arrivals were added and ruled on {counts:?} times"
        );
        for (&player, row) in &store.players {
            let heard = row.state.as_ref().and_then(|state| state.game.0[RULINGS].as_u64()).unwrap_or(0);
            let mail = store.mail_for(&[Party::Player(player)]).into_iter();
            let rulings = heard + mail.filter(|it| matches!(it.mail, Mail::Ruling(_))).count() as u64;
            let paid =
                store.balances.get(&Account::Player(player)).map_or(0, |balance| balance.unsigned_abs());
            require!(LettersCountOnce, rulings == paid, "{player} has {rulings} rulings on {paid} fares");
        }
        Ok(())
    }
}

/// The client sees the things that are near, and only those that exist, each where it is stored.
pub(super) fn check_things_seen(
    now: Duration,
    client: &Client,
    store: &Store,
    sight_mm: i64,
) -> Result<(), Breach> {
    let (viewer, at) = (client.player, client.session().body().position);
    let things: BTreeMap<_, _> = store.records.things().map(|(_, thing)| (thing.id, thing)).collect();
    let seen = client.entities(now).filter(|entity| entity.id.player().is_none());
    let seen: BTreeMap<_, _> = seen.map(|entity| (entity.id, entity.position)).collect();
    for (id, position) in &seen {
        let stored = things.get(id).map(|thing| Pose::new(thing.body.position, thing.body.yaw).position());
        require!(
            Converges,
            stored == Some(*position),
            "{viewer} sees {id:?} at {position:?}, not {stored:?}"
        );
    }
    for (id, thing) in &things {
        let is_near = thing.body.position.distance_mm(at) < sight_mm;
        require!(Converges, !is_near || seen.contains_key(id), "{viewer} does not see {id:?}");
    }
    Ok(())
}
