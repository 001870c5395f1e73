//! Things at a border. One crosses as a letter, posted by the action that hands off its riders.

use hexshard_protocol::api::{Letter, Mail, Operation, Outcome, Recipient, Thing};
use hexshard_protocol::{EntityId, Epoch, MailId, ZoneId};
use hexshard_world::{Direction, Fence};

use crate::io::border::BorderMessage;
use crate::state::calls::RETRY_AFTER;
use crate::state::game::{Kept, Passage};
use crate::zone::Zone;

/// A neighbour is woken for a thing that moves this near to it.
const WAKE_MM: i64 = 16_000;

fn crossed(kept: &Kept) -> Box<Thing> {
    let mut thing = kept.to_save();
    thing.crossings += 1;
    thing
}

impl Zone {
    pub(super) fn has_thing_nearing(&self, fence: &Fence, edge: Direction) -> bool {
        let mut restless = self.play.restless.iter().filter_map(|id| self.play.things.get(id));
        self.play.is_awake
            && restless.any(|Kept { thing: Thing { body, goal, .. }, .. }| {
                let depth_mm = fence.depth_mm(edge, body.position);
                let is_bound_there = goal.is_some_and(|goal| fence.depth_mm(edge, goal.position) > 0);
                let is_rolling_there =
                    Fence::outward(edge, body.velocity[0].into(), body.velocity[2].into()) > 0;
                depth_mm > 0 || depth_mm > -WAKE_MM && (is_bound_there || is_rolling_there)
            })
    }

    pub(super) fn begin_things_crossings(&mut self) {
        let is_free = |kept: &&Kept| match kept.passage {
            _ if kept.body_changes.has_teleport() || self.play.dying.contains(&kept.thing.id) => false,
            Passage::Staying => true,
            Passage::HeldUp(until) => until <= self.now,
            Passage::Crossing(_) | Passage::Crossed(..) => false,
        };
        let restless = self.play.restless.iter().filter_map(|id| self.play.things.get(id)).filter(is_free);
        let past = restless.filter_map(|kept| Some((kept.thing.id, self.exit_at(kept.thing.body.position)?)));
        for (id, edge) in past.collect::<Vec<_>>() {
            let Some(partner) = self.partner(edge).filter(|_| self.edges_in_touch().contains(edge)) else {
                continue;
            };
            let riders = self.riders_of(id);
            if riders.iter().all(|rider| rider.seated_behind(edge) == Some(partner.server_id)) {
                let party = riders.iter().map(|rider| rider.hold).collect();
                self.commit_handoff(edge, partner.server_id, party, Some(id));
            }
        }
    }

    /// `None` if a hook has just despawned it.
    pub(super) fn send_thing(&mut self, id: EntityId, edge: Direction, to: ZoneId) -> Option<[Operation; 2]> {
        let kept = self.play.things.get_mut(&id)?;
        kept.passage = Passage::Crossing(edge);
        let mail = Mail::Thing(crossed(kept));
        Some([Operation::RemoveThing { id }, Operation::Post { to: Recipient::Zone(to), mail }])
    }

    pub(super) fn thing_handed_off(&mut self, id: EntityId, outcome: &Outcome) {
        let Some(kept) = self.play.things.get_mut(&id) else { return };
        kept.passage = match (kept.passage, outcome) {
            (Passage::Crossing(edge), Outcome::Applied { posted, .. }) => {
                self.crossed_things.push(id);
                Passage::Crossed(edge, posted.last().copied())
            }
            _ => Passage::HeldUp(self.now + RETRY_AFTER),
        };
    }

    pub(super) fn finish_things_crossings(&mut self) {
        for id in std::mem::take(&mut self.crossed_things) {
            let Some(kept @ Kept { passage: Passage::Crossed(edge, letter), .. }) =
                self.play.things.remove(&id)
            else {
                continue;
            };
            let thing = crossed(&kept);
            self.physics.remove(id.0);
            self.leave_ghost(id, edge, Epoch(thing.crossings));
            letter
                .into_iter()
                .for_each(|letter| self.tell(edge, BorderMessage::Thing(letter, thing.clone())));
        }
    }

    /// Takes the letter as its sender last had it, which is fresher than the store's copy and often sooner.
    pub(super) fn thing_announced(&mut self, id: MailId, thing: Box<Thing>) {
        if !self.can_stand(&thing.body) || thing.id.player().is_some() {
            return;
        }
        let letter = Letter { id, to: Recipient::Zone(self.identity.zone_id), mail: Mail::Thing(thing) };
        match self.play.letters.get_mut(&id) {
            Some(known) => known.letter = letter,
            None => self.receive_letter(letter),
        }
    }
}
