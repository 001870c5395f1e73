//! The hooks of a player's coming and going.

use hexshard_protocol::api::{Hold, Mail, Operation, Recipient};
use hexshard_protocol::wire::Description;
use hexshard_protocol::{Refusal, ZoneId};
use hexshard_world::Direction;

use super::transaction::Cause;
use crate::rules::Exit;
use crate::state::body_changes::BodyChange;
use crate::state::changes::{Changes, Effect, Record};
use crate::zone::Zone;

impl Zone {
    /// Moves a player from the zone's spawn point to where the rules want them.
    pub(super) fn choose_spawn(&mut self, hold: Hold) -> Result<Changes, Refusal> {
        let id = hold.player_id.into();
        let (has_moved, mut changes) =
            self.transact(Cause::about("spawn_point", hold.player_id), |rules, scene| {
                rules
                    .spawn_point(scene, id)?
                    .map_or(Ok(false), |position| scene.teleport(id, position).map(|()| true))
            })?;
        if has_moved
            && changes.is_final()
            && let Some(Effect::Body { change: change @ BodyChange::Teleport(_), .. }) = changes.effects.pop()
        {
            // At once, so that nobody sees them at the usual point.
            self.change_body(id, change, None);
        }
        // The rules have chosen the place, so `travel` is not asked.
        if let Some(Operation::Post { mail, .. }) = changes.operations.last_mut().filter(|_| has_moved)
            && let Mail::Travel { zone_id, position } = *mail
        {
            *mail = Mail::Teleport { zone_id, position };
            // If that hex has no room they come back to where they were last saved, which must not be where they died.
            changes.written.insert(Record::Entity(id));
        }
        Ok(changes)
    }

    /// Gives the changes that must commit with the leaving. A hook that fails keeps nobody here.
    pub(crate) fn see_off(&mut self, hold: Hold, how: Exit) -> Changes {
        if self.holder_of(hold).is_some_and(|player| player.is_passing_through) {
            return Changes::default();
        }
        let cause = Cause::about("leave", hold.player_id);
        let left = self.transact(cause, |rules, scene| rules.leave(scene, hold.player_id.into(), how));
        let mut changes = left.map(|((), changes)| changes).unwrap_or_default();
        changes.kinds.push(Description::PLAYER);
        changes
    }

    /// Gives the changes that must commit with the journey, unless the rules refuse it or fail.
    pub(crate) fn clear_for_travel(&mut self, hold: Hold, to: ZoneId) -> Result<Changes, Refusal> {
        let cause = Cause::about("travel", hold.player_id);
        self.transact(cause, |rules, scene| rules.travel(scene, hold.player_id.into(), to))
            .map(|((), changes)| changes)
    }

    /// Asks `travel` on trial if a request's hook has sent its own player to another hex, so that they do not pay for a
    /// journey which is then refused.
    pub(super) fn check_own_journey(&mut self, hold: Hold, changes: &Changes) -> Result<(), Refusal> {
        for operation in &changes.operations {
            if let Operation::Post { to: Recipient::Player(traveller), mail: Mail::Travel { zone_id, .. } } =
                *operation
                && traveller == hold.player_id
            {
                let trial = self.clear_for_travel(hold, zone_id)?;
                self.undo(trial);
            }
        }
        Ok(())
    }

    /// The party's priority and the hooks' changes, unless the rules refuse one of them or fail.
    pub(crate) fn clear_for_crossing(
        &mut self,
        party: &[Hold],
        edge: Direction,
    ) -> Result<(i32, Changes), Refusal> {
        let to = self.identity.zone_id.part().neighbour(edge);
        let (mut priorities, mut all) = (Vec::new(), Changes::default());
        for &Hold { player_id, .. } in party {
            let cause = Cause::about("crossing", player_id);
            match self.transact(cause, |rules, scene| rules.crossing(scene, player_id.into(), to)) {
                Ok((priority, changes)) => {
                    priorities.push(priority);
                    all.append(changes);
                }
                Err(refusal) => {
                    self.undo(all);
                    return Err(refusal);
                }
            }
        }
        Ok((priorities.into_iter().max().unwrap_or(0), all))
    }
}
