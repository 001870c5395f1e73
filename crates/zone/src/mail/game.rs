//! Mail for the game. A letter that cannot be taken is set aside in the store, with all that it carries.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hexshard_protocol::api::{
    Action, Hold, LeaderboardRow, Letter, Mail, Operation, Outcome, Recipient, Ruling, Saved, Thing,
    WorldValue,
};
use hexshard_protocol::{Code, EntityId, Items, MailId, Refusal};
use serde_json::{Value, json};

use crate::context::Context;
use crate::events;
use crate::origin::{GameEvent, Origin};
use crate::retry::{Attempt, backoff, has_lost_a_race};
use crate::rules::{Answer, HookError, HookResult, Rules, Scene, Shipment, Subject};
use crate::scripts::{Cause, Payer, current_data};
use crate::world::DataKey;

const MAX_PER_TICK: usize = 64;
/// Far longer than any sync or border message can be under way.
const TAKEN_MEMORY: Duration = Duration::from_secs(120);
/// The wait after a failure starts at a second and doubles, so the last comes 31 s after the first.
const MAX_FAILURES: u32 = 6;
const MAX_REASON_BYTES: usize = 1024;

#[derive(Default)]
pub(crate) struct GameMail {
    deliveries: BTreeMap<MailId, Delivery>,
    /// Letters that have been taken, and until when a late sync might still bring each.
    taken: BTreeMap<MailId, Duration>,
}

struct Delivery {
    letter: Letter,
    attempt: Attempt,
    /// How often its hook has failed under these rules. A refusal is no failure.
    failures: u32,
    /// Why it was last not taken, unless that was a mere race.
    obstacle: Option<Refusal>,
}

/// Whether the rules have a mistake, rather than a reason to wait.
fn is_failure(refusal: &Refusal) -> bool {
    use Code::{BadRequest, Forbidden, NotFound, ScriptFailed, TooLarge};
    matches!(refusal.code, ScriptFailed | BadRequest | Forbidden | TooLarge | NotFound)
}

fn is_thing(letter: &Letter) -> bool {
    matches!(letter.mail, Mail::Thing(_))
}

impl GameMail {
    pub(crate) fn receive(&mut self, cx: &mut Context, letter: Letter) {
        if !self.taken.contains_key(&letter.id) && !self.deliveries.contains_key(&letter.id) {
            let wait = if matches!(letter.to, Recipient::Zone(_)) {
                cx.world.follower_delay()
            } else {
                Duration::ZERO
            };
            let delivery =
                Delivery { letter, attempt: Attempt::DueAt(cx.now + wait), failures: 0, obstacle: None };
            self.deliveries.insert(delivery.letter.id, delivery);
            cx.lifecycle.keep_running(cx.now);
        }
    }

    /// Forgets an owned zone's letters that another instance has taken. `waiting` is all that the store has.
    pub(crate) fn retain(&mut self, waiting: &[Letter]) {
        let waiting: BTreeSet<_> = waiting.iter().map(|letter| letter.id).collect();
        self.deliveries.retain(|id, it| waiting.contains(id) || !matches!(it.letter.to, Recipient::Zone(_)));
    }

    /// Takes a thing's letter as its sender last had it, which is fresher than the store's copy and often sooner.
    pub(crate) fn receive_thing(&mut self, cx: &mut Context, id: MailId, thing: Thing) {
        if !cx.world.area().has_room_at(thing.body.position) || thing.id.player().is_some() {
            return;
        }
        let letter =
            Letter { id, to: Recipient::Zone(cx.identity.zone_id), mail: Mail::Thing(Box::new(thing)) };
        match self.deliveries.get_mut(&id) {
            Some(known) => known.letter = letter,
            None => self.receive(cx, letter),
        }
    }

    /// What the last rules could not take may suit new ones.
    pub(crate) fn retry_all(&mut self, now: Duration) {
        for delivery in self.deliveries.values_mut() {
            delivery.attempt.reschedule(now);
            delivery.failures = 0;
        }
    }

    fn due(&self, cx: &Context) -> impl Iterator<Item = &Letter> {
        let due = self.deliveries.values().filter(|it| it.attempt.is_due(cx.now)).map(|it| &it.letter);
        due.filter(|letter| cx.scripts.has_rules() || is_thing(letter))
    }

    pub(crate) fn has_due(&self, cx: &Context) -> bool {
        self.due(cx).next().is_some()
    }

    /// Things come first and wait for no script time, since their riders are here already.
    pub(crate) fn deliver(&mut self, cx: &mut Context) {
        let (things, others): (Vec<_>, Vec<_>) = self.due(cx).partition(|letter| is_thing(letter));
        let due: Vec<_> =
            things.into_iter().chain(others).take(MAX_PER_TICK).map(|letter| letter.id).collect();
        for id in due {
            let Some(delivery) = self.deliveries.get_mut(&id) else { continue };
            let mut reader = None;
            if let Recipient::Player(player_id) = delivery.letter.to {
                match cx.world.entities().player(player_id) {
                    Some(player) if player.is_staying() => reader = Some(player.hold()),
                    Some(_) => continue,
                    // Their next server has it.
                    None => {
                        self.deliveries.remove(&id);
                        continue;
                    }
                }
            }
            if !is_thing(&delivery.letter) && !cx.scripts.scheduler().has_turn(Payer::Mail) {
                return;
            }
            match take(cx, delivery.letter.clone(), reader) {
                Ok(()) => {
                    delivery.attempt = Attempt::UnderWay;
                    // Otherwise a letter that the store keeps refusing would keep the zone from going idle.
                    if delivery.obstacle.is_none() {
                        cx.lifecycle.keep_running(cx.now);
                    }
                }
                Err(refusal) => delivery.retry_later(cx, refusal),
            }
        }
    }

    pub(crate) fn set_aside_stuck(&mut self, cx: &mut Context) {
        for delivery in self.deliveries.values_mut() {
            delivery.set_aside(cx);
        }
    }

    pub(crate) fn committed(&mut self, cx: &mut Context, id: MailId, outcome: Outcome) {
        match (outcome, self.deliveries.get_mut(&id)) {
            (Outcome::Refused(refusal), Some(delivery)) if refusal.code != Code::MailTaken => {
                delivery.retry_later(cx, refusal)
            }
            _ => {
                self.deliveries.remove(&id);
                while let Some(oldest) = self.taken.first_entry().filter(|oldest| *oldest.get() <= cx.now) {
                    oldest.remove();
                }
                self.taken.insert(id, cx.now + TAKEN_MEMORY);
            }
        }
    }
}

impl Delivery {
    fn retry_later(&mut self, cx: &mut Context, refusal: Refusal) {
        let has_failed = is_failure(&refusal);
        self.failures = self.failures.saturating_add(has_failed.into());
        let wait = if has_failed {
            Duration::from_secs(1 << (self.failures.min(MAX_FAILURES) - 1))
        } else {
            backoff(&refusal)
        };
        self.attempt = Attempt::DueAt(cx.now + wait);
        self.obstacle = Some(refusal).filter(|refusal| !has_lost_a_race(refusal));
        if has_failed && self.failures == MAX_FAILURES {
            self.set_aside(cx);
        }
    }

    /// Does nothing to a letter that may yet be taken as it is.
    fn set_aside(&mut self, cx: &mut Context) {
        // A player's own mail starts no zone, and a thing is no hook's to refuse.
        let can_be_set_aside = matches!(self.letter.to, Recipient::Zone(_)) && !is_thing(&self.letter);
        if let Some(obstacle) =
            self.obstacle.as_ref().filter(|_| can_be_set_aside && self.attempt != Attempt::UnderWay)
        {
            let reason = obstacle.message[..obstacle.message.floor_char_boundary(MAX_REASON_BYTES)].into();
            let (mut tx, mail_id) = (cx.world.begin(), self.letter.id);
            tx.operate(Operation::SetAside { mail_id, reason, until_next_load: !is_failure(obstacle) });
            tx.commit(Origin::GameLetter(mail_id));
            self.attempt = Attempt::UnderWay;
        }
    }
}

/// `reader` is the player to whom the letter is addressed, if any.
fn take(cx: &mut Context, Letter { id, mail, .. }: Letter, reader: Option<Hold>) -> Result<(), Refusal> {
    let is_for_all_instances = reader.is_none() && cx.world.has_other_instances();
    let cause = |hook| Cause::new(hook, Payer::Mail).for_all_instances(is_for_all_instances);
    match mail {
        // This server has yet to hear that it left.
        Mail::Thing(thing) if cx.world.entities().local(thing.id).is_some() => {
            Err(Refusal::new(Code::NotHeld, "it is still here"))
        }
        Mail::Thing(thing) => {
            let (mut tx, key) = (cx.world.begin(), DataKey::Entity(thing.id));
            tx.operate(Operation::Take { mail_id: id });
            tx.add_thing(*thing);
            tx.commit(Origin::GameLetter(id));
            cx.scripts.migrate(&mut cx.world, &key);
            Ok(())
        }
        Mail::Shipment { from, saved, items, returned, mut uniques } => {
            for unique in uniques.iter_mut() {
                cx.scripts.migrate_item(cx.now, cx.world.manifest().version, unique);
            }
            let data = open(cx, Subject::Shipment, saved);
            run_hook(cx, id, reader, cause("shipment").with_parcel(items.clone(), uniques), |rules, scene| {
                rules
                    .shipment(scene, Shipment { from: Some(from), data: data?, items, is_returned: returned })
            })
        }
        Mail::Game(data) => run_hook(cx, id, reader, cause("shipment"), |rules, scene| {
            rules.shipment(
                scene,
                Shipment { from: None, data: data.0, items: Items::new(), is_returned: false },
            )
        }),
        Mail::Ruling(ruling) => {
            let Ruling { key, refusal, value, note, rows, own } = *ruling;
            // So that a hook which lost a race can try again from what is there now.
            receive_world_values(cx, value.clone());
            let own = own.map_or(Value::Null, row_data);
            let (value, own) = match (value, rows) {
                (Some(value), _) => (open(cx, Subject::WorldValue(&value.name), value.saved), Value::Null),
                (None, Some(rows)) => (Ok(rows.into_iter().map(row_data).collect()), own),
                (None, None) => (Ok(own), Value::Null),
            };
            let (note, player) = (open(cx, Subject::Note, note), reader.map(|hold| hold.player_id.into()));
            run_hook(cx, id, reader, cause("result"), |rules, scene| {
                rules.result(scene, Answer { key, player, refusal, value: value?, own, note: note? })
            })
        }
        Mail::Eviction { sub_zone_id, tenant_id } => {
            run_hook(cx, id, reader, cause("eviction"), |rules, scene| {
                rules.eviction(scene, sub_zone_id, tenant_id)
            })
        }
        _ => Err(Refusal::new(Code::BadRequest, "that is not mail for a game")),
    }
}

fn row_data(LeaderboardRow { rank, player_id, name, score }: LeaderboardRow) -> Value {
    json!({ "rank": rank, "player": EntityId::from(player_id).0, "name": name, "score": score })
}

/// A failure's refusal has the script's own words, which only the operator is shown.
fn run_hook(
    cx: &mut Context,
    mail_id: MailId,
    reader: Option<Hold>,
    cause: Cause,
    hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> HookResult,
) -> Result<(), Refusal> {
    let mut tx = cx.world.begin();
    tx.operate(Operation::Take { mail_id });
    cx.scripts.try_run(&mut tx, cause, |rules, scene| hook(rules, scene)).map_err(|error| match error {
        HookError::Refused(refusal) => refusal,
        HookError::Failed(fault) if fault.file.is_empty() => Refusal::new(Code::ScriptFailed, fault.message),
        HookError::Failed(fault) => Refusal::new(Code::ScriptFailed, fault.to_string()),
    })?;
    tx.commit_as(Action { actor: reader, ..Action::default() }, Origin::GameLetter(mail_id));
    Ok(())
}

fn open(cx: &mut Context, subject: Subject<'_>, Saved { mut version, mut data }: Saved) -> HookResult<Value> {
    let latest = cx.world.manifest().version;
    cx.scripts.migrate_data(cx.now, latest, subject, &mut version, &mut data);
    current_data(version, &data, latest).cloned()
}

/// Takes in the world's values, which come by syncs and by rulings, in any order.
pub(crate) fn receive_world_values(cx: &mut Context, values: impl IntoIterator<Item = WorldValue>) {
    let mut changed = Vec::new();
    for value in values {
        let name = value.name.clone();
        if cx.world.receive_world_value(value) {
            cx.scripts.migrate(&mut cx.world, &DataKey::WorldValue(name.clone()));
            changed.push(name);
        }
    }
    if cx.is_running() && cx.lifecycle.is_awake() {
        for name in changed {
            events::raise(cx, GameEvent::WorldChanged(name));
        }
    }
}
