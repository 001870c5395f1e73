//! What each operation requires and does. No IO: it all happens on a draft.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Account, Action, Credits, Hold, Mail, Operation, Outcome, TransactionKind};
use hexshard_protocol::{
    Code, Epoch, Inventory, ItemId, MailId, PlayerId, PlayerState, Refusal, ServerId, ZoneId,
};
use hexshard_world::BlockPos;

use super::checks::{check_place, check_thing};
use super::draft::Draft;
use super::needs::scoped_key;
use super::{letters, petitions};
use crate::auth::trust::Trust;
use crate::ledger::Payment;
use crate::mail::dead_letters::DeadLetter;
use crate::refusals::{ServiceResult, banned, not_found, refuse, require};
use crate::requests::retry::MAX_KEY_BYTES;
use crate::store::durable::game::RecordTable;
use crate::store::durable::ledger::PaymentPurpose;
use crate::store::durable::{MailRow, Party, ServerPhase};
use crate::system::clock::Time;
use crate::worlds::avatars;

const SUBJECT_BYTES: usize = 128;
const REASON_BYTES: usize = 1024;
const MAX_ISSUE: u64 = 1 << 40;
/// Leaves a running total ample room within 64 bits for what new accounts get.
const MAX_ISSUED: u64 = 1 << 53;
/// As many as a game can define.
const BAG_KINDS: usize = 8192;

/// Runs the actions in order. Also gives the players whose bags the server should hear of.
pub(super) fn run(draft: &mut Draft, actions: &[Action], trust: Trust) -> (Vec<Outcome>, BTreeSet<PlayerId>) {
    let mut bags = BTreeSet::new();
    let mut outcomes = Vec::with_capacity(actions.len());
    for action in actions {
        outcomes.push(run_one(draft, action, trust, &outcomes, &mut bags));
    }
    (outcomes, bags)
}

fn run_one(
    draft: &mut Draft,
    action: &Action,
    trust: Trust,
    earlier: &[Outcome],
    bags: &mut BTreeSet<PlayerId>,
) -> Outcome {
    let actor = action.actor.map(|actor| actor.player_id);
    bags.extend(action.operations.iter().filter_map(|operation| match operation {
        Operation::ChangeItems { player, .. } => Some(player.player_id),
        _ => None,
    }));
    let key = scoped_key(action, draft.zone);
    if key.as_ref().is_some_and(|key| draft.used_keys.contains(key)) {
        bags.extend(actor);
        return Outcome::Repeated;
    }
    let has_applied = |place: u32| matches!(earlier.get(place as usize), Some(Outcome::Applied { .. }));
    if let Some(place) = action.after.iter().find(|&&place| !has_applied(place)) {
        return Outcome::Refused(Refusal::new(
            Code::Undone,
            format!("it builds on action {place}, which did not apply"),
        ));
    }
    let key = key.filter(|_| !action.operations.is_empty());
    let (departed, payments) = (draft.departed.len(), draft.ledger.mark());
    let mut attempt = Attempt {
        draft,
        bags,
        trust,
        actor: action.actor,
        partner: None,
        handed_off: Vec::new(),
        posted: Vec::new(),
    };
    let result = attempt.run(action).map(|()| (attempt.handed_off, attempt.posted));
    draft.settle(result.is_ok(), actor);
    if result.is_err() {
        draft.departed.truncate(departed);
        draft.ledger.undo_to(payments);
    }
    for operation in action.operations.iter().filter(|_| result.is_ok()) {
        if let Operation::SetCellForZone { cell, .. } = *operation {
            draft.editor.set_placer(cell, None);
        }
    }
    if let (Ok(_), Some(key)) = (&result, key) {
        draft.used_keys.insert(key.clone());
        draft.new_keys.push(key);
    }
    result.map_or_else(Outcome::Refused, |(handed_off, posted)| Outcome::Applied { handed_off, posted })
}

struct Attempt<'a> {
    draft: &'a mut Draft,
    bags: &'a mut BTreeSet<PlayerId>,
    trust: Trust,
    actor: Option<Hold>,
    partner: Option<ServerId>,
    handed_off: Vec<Hold>,
    posted: Vec<MailId>,
}

impl Attempt<'_> {
    fn run(&mut self, action: &Action) -> ServiceResult<()> {
        let fits = action.key.as_ref().is_none_or(|key| key.len() <= MAX_KEY_BYTES && !key.contains('\0'));
        require(fits, format_args!("an action's key has at most {MAX_KEY_BYTES} bytes, none of them zero"))?;
        if let Some(partner) = action.partner {
            if self.draft.servers.get(partner.server_id).is_none_or(|server| server.epoch != partner.epoch) {
                return refuse(
                    Code::ServerGone,
                    format!("the partner, server {}, has ended", partner.server_id),
                );
            }
            self.partner = Some(partner.server_id);
        }
        if let Some(actor) = self.actor {
            self.draft.held(actor, self.partner)?;
        }
        action.operations.iter().try_for_each(|operation| self.apply(operation.clone()))
    }

    fn apply(&mut self, operation: Operation) -> ServiceResult<()> {
        match operation {
            Operation::SetCell { cell, block, expect } => {
                self.check_right(cell)?;
                self.draft.editor.set(cell, block, expect)
            }
            Operation::SetCellForZone { cell, block, expect } => self.draft.editor.set(cell, block, expect),
            Operation::Announce { event } => {
                self.draft.check_size("an event", &event)?;
                self.draft.editor.announce(event);
                Ok(())
            }
            Operation::ChangeItems { player, item, change } => {
                self.draft.held(player, self.partner)?;
                self.change_items(player.player_id, item, change)
            }
            Operation::Charge { amount, subject } => self.charge(amount.checked()?, subject),
            Operation::SavePlayer { player, state } => self.save(player, state),
            Operation::SaveAvatar { player, avatar } => {
                let before = self.draft.states.get(player.player_id);
                let state = avatars::state(self.draft.editor.zone_info(), avatar, before)?;
                // Its home comes from the store, so that zone exists.
                self.draft.zones.extend(state.home.map(|home| home.zone_id));
                self.save(player, state)
            }
            Operation::ReleasePlayer { player } => {
                self.draft.held(player, None)?;
                self.let_go(player.player_id);
                Ok(())
            }
            Operation::HandOff { player, to } => self.hand_off(player, to),
            Operation::Post { to, mail } => {
                let is_thing = matches!(mail, Mail::Thing(_));
                let id = letters::post(self.draft, to, mail, self.trust)?;
                self.posted.extend(is_thing.then_some(id));
                Ok(())
            }
            Operation::Take { mail_id } => self.take(mail_id),
            Operation::SetAside { mail_id, reason, until_next_load } => {
                self.set_aside(mail_id, reason, until_next_load)
            }
            Operation::Issue { item, change } => self.issue(item, change),
            Operation::PutValue { name, saved } => {
                self.draft.check_size("a value", &saved)?;
                self.draft.game_records.put(
                    RecordTable::Values(self.draft.zone),
                    name,
                    saved.map(|saved| (0, saved)),
                )
            }
            Operation::PutTimer { name, timer } => {
                self.draft.check_size("a timer", &timer)?;
                let timer = timer.map(|timer| (timer.wake_ms.unwrap_or(timer.due_ms), timer));
                self.draft.game_records.put(RecordTable::Timers(self.draft.zone), name, timer)
            }
            Operation::PutThing { thing } => {
                self.draft.check_size("a thing", &thing)?;
                check_thing(&thing)?;
                self.draft.game_records.put_thing(thing)
            }
            Operation::RemoveThing { id } => self.draft.game_records.remove_thing(id),
            Operation::Mark { hex, mark } => {
                let zone = ZoneId::Hex(self.draft.game_records.world()?, hex);
                if self.draft.rings.is_none_or(|rings| hex.ring() > rings.into()) {
                    return Err(not_found("zone", zone));
                }
                self.draft.game_records.mark(hex, mark)
            }
            Operation::Petition { key, petition, note } => {
                petitions::rule(self.draft, self.actor, key, petition, note)
            }
        }
    }

    /// The server checked this too, against terms that may since have changed. Its own edits have no actor.
    fn check_right(&self, cell: BlockPos) -> ServiceResult<()> {
        match self.actor.zip(self.draft.access_list.as_ref()) {
            Some((actor, access_list)) if !access_list.may_build(actor.player_id, cell) => {
                let BlockPos { x, y, z } = cell;
                refuse(Code::NoBuildRight, format!("you may not build at {x},{y},{z}"))
            }
            _ => Ok(()),
        }
    }

    fn change_items(&mut self, player: PlayerId, item: ItemId, change: i64) -> ServiceResult<()> {
        if self.draft.bags.get(player).is_none() {
            self.draft.bags.set(player, Inventory::default());
        }
        let held = |bag: &Inventory| (bag.items.get(&item).copied().unwrap_or(0), bag.items.len());
        let (count, kinds) = self.draft.bags.get(player).map_or((0, 0), held);
        let count = match u32::try_from(change.saturating_add(count.into())) {
            Ok(1..) if count == 0 && kinds >= BAG_KINDS => {
                return refuse(Code::BagFull, format!("a bag holds at most {BAG_KINDS} kinds of item"));
            }
            Ok(count) => count,
            Err(_) if change < 0 => {
                return refuse(
                    Code::NotEnoughItems,
                    format!("the bag holds only {count} of item {}", item.0),
                );
            }
            Err(_) => return refuse(Code::BagFull, format!("the bag cannot hold more of item {}", item.0)),
        };
        self.draft.bags.change(player, |bag| {
            match count {
                0 => bag.items.remove(&item),
                _ => bag.items.insert(item, count),
            };
            bag.version += 1;
        });
        Ok(())
    }

    fn issue(&mut self, item: ItemId, change: i64) -> ServiceResult<()> {
        require(
            change.unsigned_abs() <= MAX_ISSUE,
            format_args!("at most {MAX_ISSUE} items are issued at once"),
        )?;
        let pending = self.draft.issued.get(item).copied().unwrap_or(0);
        let total = self.draft.issued_before.get(&item).unwrap_or(&0).saturating_add(pending);
        if total.saturating_add(change).unsigned_abs() > MAX_ISSUED.max(total.unsigned_abs()) {
            return refuse(
                Code::LimitReached,
                format!("the total issued of item {} would pass 2^53", item.0),
            );
        }
        self.draft.issued.set(item, pending + change);
        Ok(())
    }

    fn charge(&mut self, amount: Credits, subject: Option<String>) -> ServiceResult<()> {
        let payer = Account::Player(self.draft.payer(self.actor)?);
        let fits =
            subject.as_ref().is_none_or(|it| it.len() <= SUBJECT_BYTES && !it.contains(char::is_control));
        require(fits, format_args!("a subject has at most {SUBJECT_BYTES} bytes and no control characters"))?;
        let purpose = PaymentPurpose { subject, ..TransactionKind::Charge.into() };
        self.draft.ledger.post(Payment::new(purpose, payer, Account::Platform, amount))
    }

    fn save(&mut self, hold: Hold, state: PlayerState) -> ServiceResult<()> {
        let moved = self.draft.held(hold, None)?.zone != Some(state.zone_id);
        check_place(self.draft, state.zone_id, state.body.position)?;
        state.home.iter().try_for_each(|home| check_place(self.draft, home.zone_id, home.body.position))?;
        self.draft.check_size("a player's game state", &state.game)?;
        if moved {
            self.draft.players.change(hold.player_id, |player| player.zone = Some(state.zone_id));
        }
        self.draft.states.set(hold.player_id, state);
        Ok(())
    }

    fn let_go(&mut self, player: PlayerId) {
        self.draft
            .players
            .change(player, |player| (player.holder, player.resume_until) = (None, Time::default()));
        self.draft.servers.change(self.draft.server, |server| server.let_go());
        self.draft.departed.push(player);
    }

    fn hand_off(&mut self, hold: Hold, to: ServerId) -> ServiceResult<()> {
        let player = self.draft.held(hold, None)?;
        if player.banned {
            return Err(banned(&player.name));
        }
        require(to != self.draft.server, "a server cannot hand a player to itself")?;
        let Some(target) = self.draft.servers.get(to) else {
            return refuse(Code::ServerGone, format!("the target, server {to}, has ended"));
        };
        let zone = target.zone;
        let are_hexes = zone.world().is_some() && self.draft.zone.world().is_some();
        require(
            are_hexes,
            "only hexes hand players over: a player joins an owned zone, and joins to leave it",
        )?;
        match target.phase {
            ServerPhase::Starting => return refuse(Code::ZoneStarting, format!("hex {zone} is starting")),
            ServerPhase::Draining => return refuse(Code::ZoneDraining, format!("hex {zone} is draining")),
            ServerPhase::Active if target.held >= target.max_players => {
                return refuse(Code::ZoneFull, format!("hex {zone} is full"));
            }
            ServerPhase::Active => {}
        }
        let (player_id, epoch) = (hold.player_id, Epoch(self.draft.take_number()));
        self.let_go(player_id);
        self.draft
            .players
            .change(player_id, |it| (it.holder, it.epoch, it.zone) = (Some(to), epoch, Some(zone)));
        self.draft.servers.change(to, |target| target.admit());
        self.handed_off.push(Hold { player_id, epoch });
        Ok(())
    }

    fn letter(&self, id: MailId) -> ServiceResult<MailRow> {
        let letter = self.draft.mail.get(id).cloned().flatten();
        letter.ok_or_else(|| Refusal::new(Code::MailTaken, format!("mail {id} has been taken")))
    }

    fn set_aside(&mut self, id: MailId, reason: String, until_next_load: bool) -> ServiceResult<()> {
        let (MailRow { to, mail, .. }, zone_id) = (self.letter(id)?, self.draft.zone);
        if to != Party::Zone(zone_id) {
            return refuse(Code::Forbidden, format!("mail {id} is not for this zone"));
        }
        require(!matches!(mail, Mail::Thing(_)), "a thing cannot be set aside")?;
        require(reason.len() <= REASON_BYTES, format_args!("a reason has at most {REASON_BYTES} bytes"))?;
        let at = Time::now().into();
        self.draft.dead_letters.set(id, DeadLetter { id, zone_id, at, reason, until_next_load, mail });
        self.draft.mail.set(id, None);
        Ok(())
    }

    fn take(&mut self, id: MailId) -> ServiceResult<()> {
        let letter = self.letter(id)?;
        match (letter.to, self.actor) {
            (Party::Zone(zone), _) if zone == self.draft.zone => {
                if let Mail::Thing(thing) = &letter.mail {
                    self.draft.game_records.take_thing(thing.id);
                }
            }
            (Party::Player(player), Some(actor)) if player == actor.player_id => {
                self.draft.held(actor, None)?;
                if let Mail::Grant { item, count } = letter.mail {
                    self.bags.insert(player);
                    self.change_items(player, item, count.into())?;
                }
            }
            _ => return refuse(Code::Forbidden, format!("mail {id} is for neither this zone nor the actor")),
        }
        self.draft.mail.set(id, None);
        Ok(())
    }
}
