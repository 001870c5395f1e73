//! Checks on what shots have done, against the ammunition that the store has taken for them.

use std::collections::BTreeMap;

use hexshard_protocol::EntityId;
use hexshard_protocol::api::Operation;

use super::breach::{Breach, require};
use crate::coverage::{Coverage, Probe};
use crate::skirmish::{Feat, Gun, Mark};

#[derive(Default)]
pub(super) struct Shots {
    fired: BTreeMap<(EntityId, Gun), u64>,
    feats: BTreeMap<(EntityId, Feat), u64>,
}

impl Shots {
    pub(super) fn note(&mut self, operations: &[Operation], coverage: &mut Coverage) -> Result<(), Breach> {
        for operation in operations {
            match operation {
                &Operation::ChangeItems { player, item, change: change @ ..0 } => {
                    if let Some(gun) = Gun::ALL.into_iter().find(|gun| gun.ammo() == item) {
                        *self.fired.entry((player.player_id.into(), gun)).or_default() +=
                            change.unsigned_abs();
                        coverage.add(Probe::Shot);
                    }
                }
                Operation::PutValue { name, saved: Some(saved) } => {
                    if let Some(mark) = Mark::stored_as(name, &saved.data.0) {
                        self.note_mark(&mark, coverage)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A shot has one hit or one impact, and its blast strikes each victim once, all after its round is spent.
    fn note_mark(&mut self, mark: &Mark, coverage: &mut Coverage) -> Result<(), Breach> {
        let Mark { by, feat, is_across_border } = *mark;
        let (gun, probe, across_border) = match feat {
            Feat::RifleHit => (Gun::Rifle, Probe::RifleHit, Probe::RifleHitAcrossBorder),
            Feat::Impact => (Gun::Mortar, Probe::Impact, Probe::ImpactAcrossBorder),
            Feat::ShellHit { .. } => (Gun::Mortar, Probe::ShellHit, Probe::ShellHitAcrossBorder),
        };
        let (fired, count) =
            (self.fired.get(&(by, gun)).copied().unwrap_or(0), self.feats.entry((by, feat)).or_default());
        *count += 1;
        require!(HitsCountOnce, *count <= fired, "{by:?} has {count} of {feat:?} from {fired} shots");
        coverage.add(probe);
        if is_across_border {
            coverage.add(across_border);
        }
        Ok(())
    }

    /// Only a fault can lose one.
    pub(super) fn check_shells_landed(&self) -> Result<(), Breach> {
        for (&(by, _), &fired) in self.fired.iter().filter(|((_, gun), _)| *gun == Gun::Mortar) {
            let landed = self.feats.get(&(by, Feat::Impact)).copied().unwrap_or(0);
            require!(HitsCountOnce, landed == fired, "{landed} of the {fired} shells of {by:?} have landed");
        }
        Ok(())
    }
}
