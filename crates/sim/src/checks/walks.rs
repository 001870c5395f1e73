//! Checks on the dogs' walks.

use std::collections::BTreeSet;

use hexshard_model::Store;
use hexshard_protocol::api::{Mail, Operation, Thing};

use super::breach::{Breach, require};
use crate::coverage::{Coverage, Probe};
use crate::kennel::{DOG, WALK};

#[derive(Default)]
pub(super) struct Walks {
    ended: BTreeSet<String>,
}

fn is_bound_for_a_place(thing: &Thing) -> bool {
    thing.walk.is_some_and(|walk| walk.after.is_none())
}

/// A walk is stored with the hook that gave it, and its end with the hook that heard of that.
fn check_dog(dog: &Thing) -> Result<(), Breach> {
    let (id, walk, number) = (dog.id, dog.walk, &dog.game.0[WALK]);
    require!(
        WalksEndOnce,
        is_bound_for_a_place(dog) == number.is_u64(),
        "{id:?} has {walk:?} as walk {number}"
    );
    Ok(())
}

impl Walks {
    pub(super) fn note(&mut self, operations: &[Operation], coverage: &mut Coverage) -> Result<(), Breach> {
        for operation in operations {
            match operation {
                Operation::PutThing { thing } if thing.kind == DOG => check_dog(thing)?,
                Operation::Post { mail: Mail::Thing(thing), .. } if thing.kind == DOG => {
                    check_dog(thing)?;
                    coverage.add(Probe::WalkerCrossing);
                }
                Operation::PutValue { name, .. } if name.starts_with(WALK) => {
                    require!(WalksEndOnce, self.ended.insert(name.clone()), "{name} has ended twice");
                    coverage.add(Probe::WalkEnded);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A walk waits while its zone is idle.
pub(super) fn check_walks_are_over(store: &Store) -> Result<(), Breach> {
    for (zone, thing) in store.records.things().filter(|(_, thing)| is_bound_for_a_place(thing)) {
        let (id, at, walk) = (thing.id, thing.body.position, thing.walk);
        require!(Converges, store.server_of(*zone).is_none(), "{id:?} is still at {at:?} on {walk:?}");
    }
    Ok(())
}
