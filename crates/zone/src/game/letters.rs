//! Mail for the game. A letter is taken by the transaction of its own hook, so it takes effect once. One that
//! cannot be taken is set aside in the store, with all that it carries.

use std::time::Duration;

use hexshard_protocol::api::{
    Action, Hold, Letter, Mail, Operation, Outcome, Recipient, Ruling, Saved, WorldValue,
};
use hexshard_protocol::{Code, Items, MailId, Refusal};
use serde_json::Value;

use super::timers::{has_lost_a_race, rest_after};
use super::transaction::{Cause, current};
use crate::rules::{Answer, Halt, Hooked, Rules, Scene, Shipment, Subject};
use crate::scheduler::Payer;
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::state::game::{Delivery, DeliveryStage};
use crate::state::tasks::GameEvent;
use crate::zone::{Phase, Zone};

const MAX_PER_TICK: usize = 64;
/// Far longer than any sync or border message can be under way.
const TAKEN_MEMORY: Duration = Duration::from_secs(120);
/// The wait after a failure starts at a second and doubles, so the last comes 31 s after the first.
const MAX_FAILURES: u32 = 6;
const MAX_REASON_BYTES: usize = 1024;

fn not_yet(message: &str) -> Refusal {
    Refusal::new(Code::NotHeld, message)
}

/// Whether the rules have a mistake, rather than a reason to wait.
fn is_failure(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::ScriptFailed | Code::BadRequest | Code::TooLarge | Code::NotFound)
}

/// A player's own mail starts no zone, and a thing is no hook's to refuse.
fn can_be_set_aside(letter: &Letter) -> bool {
    matches!(letter.to, Recipient::Zone(_)) && !matches!(letter.mail, Mail::Thing(_))
}

impl Zone {
    pub(crate) fn receive_letter(&mut self, letter: Letter) {
        if !self.play.taken.contains_key(&letter.id) && !self.play.letters.contains_key(&letter.id) {
            let stage = DeliveryStage::DueAt(self.now);
            self.play.letters.insert(letter.id, Delivery { letter, stage, failures: 0, obstacle: None });
            self.needed_at = self.now;
        }
    }

    pub(super) fn retry_letters(&mut self) {
        for delivery in self.play.letters.values_mut().filter(|it| it.stage != DeliveryStage::Committing) {
            (delivery.stage, delivery.failures) = (DeliveryStage::DueAt(self.now), 0);
        }
    }

    fn letters_due(&self) -> impl Iterator<Item = &Letter> {
        let is_due =
            |delivery: &&Delivery| matches!(delivery.stage, DeliveryStage::DueAt(at) if at <= self.now);
        let has_reader =
            |letter: &&Letter| self.play.rules.is_some() || matches!(letter.mail, Mail::Thing(_));
        self.play.letters.values().filter(is_due).map(|delivery| &delivery.letter).filter(has_reader)
    }

    pub(super) fn has_letter_due(&self) -> bool {
        self.letters_due().next().is_some()
    }

    /// Things come first and wait for no script time, since their riders are here already.
    pub(super) fn deliver_letters(&mut self) {
        let (things, others): (Vec<_>, Vec<_>) =
            self.letters_due().partition(|letter| matches!(letter.mail, Mail::Thing(_)));
        let due: Vec<_> =
            things.into_iter().chain(others).take(MAX_PER_TICK).map(|letter| letter.id).collect();
        for id in due {
            let Some(Delivery { letter, .. }) = self.play.letters.get(&id) else { continue };
            let Letter { to, mail, .. } = letter.clone();
            let reader = match to {
                Recipient::Player(player_id) => match self.players.get(&player_id) {
                    Some(player) if player.is_held() => Some(player.hold),
                    Some(_) => continue,
                    // Their next server has it.
                    None => {
                        self.play.letters.remove(&id);
                        continue;
                    }
                },
                _ => None,
            };
            if !matches!(mail, Mail::Thing(_)) && !self.has_turn(Payer::Mail) {
                return;
            }
            match self.open_letter(mail, reader) {
                Ok(changes) => {
                    self.commit_letter(id, reader, Operation::Take { mail_id: id }, changes);
                    self.needed_at = self.now;
                }
                Err(refusal) => self.rest_letter(id, refusal),
            }
        }
    }

    fn commit_letter(&mut self, id: MailId, reader: Option<Hold>, operation: Operation, changes: Changes) {
        let action = Action { actor: reader, operations: vec![operation], ..Action::default() };
        self.commit_with(action, Purpose::Deliver(id), changes);
        self.play.letters.entry(id).and_modify(|delivery| delivery.stage = DeliveryStage::Committing);
    }

    fn rest_letter(&mut self, id: MailId, refusal: Refusal) {
        let Some(delivery) = self.play.letters.get_mut(&id) else { return };
        let (rest, is_hopeless) = if is_failure(&refusal) {
            delivery.failures = delivery.failures.saturating_add(1);
            (
                Duration::from_secs(1 << (delivery.failures.min(MAX_FAILURES) - 1)),
                delivery.failures == MAX_FAILURES,
            )
        } else {
            (rest_after(&refusal), false)
        };
        delivery.stage = DeliveryStage::DueAt(self.now + rest);
        delivery.obstacle = Some(refusal).filter(|refusal| !has_lost_a_race(refusal));
        if is_hopeless {
            self.set_aside(id);
        }
    }

    pub(super) fn set_aside_stuck_letters(&mut self) {
        for id in self.play.letters.keys().copied().collect::<Vec<_>>() {
            self.set_aside(id);
        }
    }

    /// Does nothing to a letter that may yet be taken as it is.
    fn set_aside(&mut self, mail_id: MailId) {
        if let Some(Delivery { letter, stage: DeliveryStage::DueAt(_), obstacle: Some(obstacle), .. }) =
            self.play.letters.get(&mail_id)
            && can_be_set_aside(letter)
        {
            let reason = obstacle.message[..obstacle.message.floor_char_boundary(MAX_REASON_BYTES)].into();
            let operation = Operation::SetAside { mail_id, reason, until_next_load: !is_failure(obstacle) };
            self.commit_letter(mail_id, None, operation, Changes::default());
        }
    }

    fn open_letter(&mut self, mail: Mail, reader: Option<Hold>) -> Result<Changes, Refusal> {
        let cause = |hook| Cause::new(hook, Payer::Mail);
        match mail {
            // This server has yet to hear that it left.
            Mail::Thing(thing) if self.play.things.contains_key(&thing.id) => {
                Err(not_yet("it is still here"))
            }
            Mail::Thing(thing) => Ok(self.admit_thing(*thing)),
            Mail::Shipment { from, saved, items, returned } => {
                let data = self.read_saved(Subject::Shipment, saved);
                self.read_letter(Cause { parcel: items.clone(), ..cause("shipment") }, |rules, scene| {
                    rules.shipment(
                        scene,
                        Shipment { from: Some(from), data: data?, items, is_returned: returned },
                    )
                })
            }
            Mail::Game(data) => self.read_letter(cause("shipment"), |rules, scene| {
                rules.shipment(
                    scene,
                    Shipment { from: None, data: data.0, items: Items::new(), is_returned: false },
                )
            }),
            Mail::Ruling(ruling) => {
                let answer = self.read_ruling(*ruling, reader);
                self.read_letter(cause("result"), |rules, scene| rules.result(scene, answer?))
            }
            Mail::Eviction { sub_zone_id, tenant_id } => self
                .read_letter(cause("eviction"), |rules, scene| rules.eviction(scene, sub_zone_id, tenant_id)),
            _ => Err(Refusal::new(Code::BadRequest, "that is not mail for a game")),
        }
    }

    /// A failure's refusal has the script's own words, which only the operator is shown.
    fn read_letter(
        &mut self,
        cause: Cause,
        hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> Hooked,
    ) -> Result<Changes, Refusal> {
        self.try_hook(cause, hook).map(|((), changes)| changes).map_err(|halt| match halt {
            Halt::Refused(refusal) => refusal,
            Halt::Failed(fault) if fault.file.is_empty() => Refusal::new(Code::ScriptFailed, fault.message),
            Halt::Failed(fault) => Refusal::new(Code::ScriptFailed, fault.to_string()),
        })
    }

    fn read_ruling(
        &mut self,
        Ruling { key, refusal, value, note }: Ruling,
        reader: Option<Hold>,
    ) -> Hooked<Answer> {
        // So that a hook which lost a race can try again from what is there now.
        self.hear_world(value.clone());
        let value = value.map(|value| self.read_saved(Subject::WorldValue(&value.name), value.saved));
        let (value, note) = (value.transpose()?.unwrap_or_default(), self.read_saved(Subject::Note, note)?);
        Ok(Answer { key, player: reader.map(|hold| hold.player_id.into()), refusal, value, note })
    }

    fn read_saved(&mut self, subject: Subject<'_>, mut saved: Saved) -> Hooked<Value> {
        self.migrate(subject, &mut saved.version, &mut saved.data);
        current(saved.version, &saved.data, self.play.manifest.version).cloned()
    }

    pub(crate) fn delivered(&mut self, id: MailId, outcome: &Outcome) {
        let now = self.now;
        match outcome {
            Outcome::Refused(refusal) if refusal.code != Code::MailTaken => {
                self.rest_letter(id, refusal.clone())
            }
            _ => {
                self.play.letters.remove(&id);
                while let Some(oldest) = self.play.taken.first_entry().filter(|oldest| *oldest.get() <= now) {
                    oldest.remove();
                }
                self.play.taken.insert(id, now + TAKEN_MEMORY);
            }
        }
    }

    /// Takes in the world's values, which come by syncs and by rulings, in any order.
    pub(crate) fn hear_world(&mut self, values: impl IntoIterator<Item = WorldValue>) {
        let mut changed = Vec::new();
        for mut value in values {
            if self.play.world.get(&value.name).is_none_or(|known| known.revision < value.revision) {
                self.migrate(
                    Subject::WorldValue(&value.name),
                    &mut value.saved.version,
                    &mut value.saved.data,
                );
                changed.push(value.name.clone());
                self.play.world.insert(value.name.clone(), value);
            }
        }
        if self.phase == Phase::Running && self.play.is_awake {
            for name in changed {
                self.raise(GameEvent::WorldChanged(name));
            }
        }
    }
}
