//! Runs a commit's actions in memory: what each operation requires, and what it does.

use std::collections::BTreeSet;

use hexshard_protocol::api::{
    Action, Hold, Mail, Operation, Outcome, Petition, Portal, Read, Recipient, Saved, Terms,
};
use hexshard_protocol::{Code, Epoch, MailId, PlayerId, PlayerState, ServerId, Unique, UniqueId, ZoneId};
use hexshard_world::{BlockPos, Hex};

use crate::avatars;
use crate::blocks::ChunkEditor;
use crate::chat::Chat;
use crate::checks::{MAX_KEY_BYTES, Validator, check_read_count, check_thing};
use crate::events::GameEvent;
use crate::geometry::ZoneGeometry;
use crate::inventories::Inventories;
use crate::ledger::LedgerBatch;
use crate::mail::{MAILBOX_RULINGS, MailRow, Mailboxes, Party};
use crate::needs::action_key;
use crate::orders::Order;
use crate::payments::{Payer, takes_notice};
use crate::petitions::Petitioner;
use crate::posting::Sender;
use crate::records::{Concurrency, GameRecords, require_no_records};
use crate::refusals::{Checked, not_found, refuse, require};
use crate::roster::Roster;
use crate::safeguards::Safeguard;
use crate::scores::Scores;
use crate::staged::{Staged, StagedList};
use crate::transaction::{Changes, Context, Input, Notices, Reply};

/// Runs the actions in order, each whole or not at all.
pub fn run(input: Input, actions: &[Action]) -> (Reply, Changes) {
    let mut draft = Draft::new(input);
    let mut outcomes = Vec::with_capacity(actions.len());
    for action in actions {
        let outcome = draft.run(action, &outcomes);
        outcomes.push(outcome.unwrap_or_else(Outcome::Refused));
    }
    draft.finish(outcomes)
}

struct Draft {
    context: Context,
    zone: ZoneId,
    validator: Validator,
    terms: Option<Terms>,
    blocks: ChunkEditor,
    roster: Roster,
    inventories: Inventories,
    ledger: LedgerBatch,
    mailboxes: Mailboxes,
    records: GameRecords,
    chat: Chat,
    scores: Scores,
    events: StagedList<GameEvent>,
    concurrency: Option<Concurrency>,
    used_keys: BTreeSet<(Party, String)>,
    new_keys: Vec<(Party, String)>,
    granted_keys: Staged<(Party, String), ()>,
    orders: Vec<Order>,
    /// For new epochs and mail.
    next_number: u64,
    next_unique_id: u64,
}

/// The action in hand.
struct Attempt {
    actor: Option<Hold>,
    partner: Option<ServerId>,
    handed_off: Vec<Hold>,
    /// The letters that hold things, or the rest of a grant.
    posted: Vec<MailId>,
    orders: Vec<Order>,
}

impl Draft {
    fn new(Input { context, blocks, mut rows }: Input) -> Self {
        let zone = blocks.zone().id;
        rows.zones.insert(zone);
        Self {
            context,
            zone,
            validator: Validator::new(context.state_bytes, rows.zones, rows.archived, rows.foreign),
            terms: rows.terms,
            blocks,
            roster: Roster::new(
                context.server,
                context.safeguards,
                rows.servers,
                rows.players,
                rows.named,
                rows.states,
            ),
            inventories: Inventories::new(rows.bag_limits, rows.bags, rows.issued),
            ledger: rows.ledger,
            mailboxes: Mailboxes::new(rows.mail, rows.mail_counts, rows.mail_bytes),
            records: GameRecords::new(zone, rows.records),
            chat: Chat::new(zone, rows.chat),
            scores: Scores::new(zone, rows.scores),
            events: StagedList::default(),
            concurrency: rows.change_table.zip(context.records_after).map(|(table, records_after)| {
                let Context { server, now_ms, safeguards, .. } = context;
                Concurrency::new(table, server, records_after, rows.terms_version, now_ms, safeguards)
            }),
            used_keys: rows.used_keys.into_iter().collect(),
            new_keys: Vec::new(),
            granted_keys: rows.granted_keys.into_iter().map(|key| (key, ())).collect(),
            orders: Vec::new(),
            next_number: rows.first_number,
            next_unique_id: rows.first_unique_id,
        }
    }

    fn run(&mut self, action: &Action, earlier: &[Outcome]) -> Checked<Outcome> {
        let (actor, safeguards) = (action.actor.map(|actor| actor.player_id), self.context.safeguards);
        for player in action.operations.iter().flat_map(Operation::bags) {
            self.inventories.report(player.player_id);
        }
        let key = action_key(action, self.zone);
        if key.as_ref().is_some_and(|key| self.used_keys.contains(key))
            && safeguards.has(Safeguard::RetryKeys)
        {
            if let Some(actor) = actor {
                self.inventories.report(actor);
            }
            return Ok(Outcome::Repeated);
        }
        let has_applied = |place: u32| matches!(earlier.get(place as usize), Some(Outcome::Applied { .. }));
        if let Some(place) = action.after.iter().find(|&&place| !has_applied(place))
            && safeguards.has(Safeguard::Dependencies)
        {
            if let Some(concurrency) = &mut self.concurrency {
                concurrency.note_undone(earlier.len(), action);
            }
            return refuse(Code::Undone, format!("it builds on action {place}, which did not apply"));
        }
        check_read_count(&action.reads)?;
        if let Some(concurrency) = &mut self.concurrency {
            concurrency.check(earlier.len(), action, |id| self.records.has_thing(id))?;
        } else if self.zone.world().is_none() {
            require_no_records(action)?;
        }
        let mut cells = action.reads.iter().filter_map(Read::as_cell);
        if let Err(refusal) = cells.try_for_each(|(cell, block)| self.blocks.check_unchanged(cell, block)) {
            if let Some(concurrency) = self.concurrency.as_mut().filter(|_| refusal.code == Code::Changed) {
                concurrency.note_loser(earlier.len(), action);
            }
            return Err(refusal);
        }

        let result = self.attempt(action);
        self.settle(result.is_ok(), actor);
        let Attempt { handed_off, posted, orders, .. } = result?;
        self.orders.extend(orders);
        for operation in &action.operations {
            if let Operation::SetCellForZone { cell, block, expect } = *operation
                && !expect.is_some_and(|was| self.blocks.doors().is_swing(was, block))
            {
                self.blocks.set_placer(cell, None);
            }
        }
        if let Some(key) = key.filter(|_| !action.operations.is_empty()) {
            self.used_keys.insert(key.clone());
            self.new_keys.push(key);
        }
        Ok(Outcome::Applied { handed_off, posted })
    }

    fn attempt(&mut self, action: &Action) -> Checked<Attempt> {
        let fits = action.key.as_ref().is_none_or(|key| key.len() <= MAX_KEY_BYTES && !key.contains('\0'));
        require(fits, format_args!("an action's key has at most {MAX_KEY_BYTES} bytes, none of them zero"))?;
        if let Some(partner) = action.partner {
            self.roster.check_partner(partner)?;
            self.check_same_inventories(partner.server_id)?;
        }
        let (actor, partner) = (action.actor, action.partner.map(|partner| partner.server_id));
        if let Some(actor) = actor {
            self.roster.held(actor, partner)?;
        }
        let mut attempt =
            Attempt { actor, partner, handed_off: Vec::new(), posted: Vec::new(), orders: Vec::new() };
        for operation in &action.operations {
            // A blast or a hook may outrun the news of a deposit. A player is refused, and can ask again.
            if let Operation::SetCell { cell, expect, .. } | Operation::SetCellForZone { cell, expect, .. } =
                *operation
                && action.key.is_none()
            {
                for (item, change) in self.blocks.revert_deposit(cell, expect) {
                    self.inventories.issue(item, change)?;
                }
            }
            self.apply(&mut attempt, operation.clone())?;
        }
        for (item, change) in self.blocks.reveal_deposits() {
            self.inventories.issue(item, change)?;
        }
        self.inventories.end_action(&action.operations)?;
        Ok(attempt)
    }

    fn apply(&mut self, attempt: &mut Attempt, operation: Operation) -> Checked {
        let actor = attempt.actor;
        if let Operation::PutValue { .. } | Operation::PutTimer { .. } | Operation::PutThing { .. } =
            operation
        {
            self.validator.check_not_archived(self.zone)?;
        }
        for player in operation.bags() {
            self.roster.held(player, attempt.partner)?;
        }
        match operation {
            Operation::SetCell { cell, block, expect } => {
                self.check_build_right(actor, cell)?;
                self.blocks.set(cell, block, expect)
            }
            Operation::SetCellForZone { cell, block, expect } => self.blocks.set(cell, block, expect),
            Operation::Announce { event } => {
                self.validator.check_size("an event", &event)?;
                self.blocks.announce(event);
                Ok(())
            }
            Operation::ChangeItems { player, item, change } => {
                self.inventories.change(player.player_id, item, change)
            }
            Operation::MakeUnique { player, item, data } => {
                let id = UniqueId(self.next_unique_id);
                self.next_unique_id += 1;
                self.inventories.put_unique(player.player_id, Unique::new(id, item, 0, data))
            }
            Operation::PutUnique { player, unique } => self.inventories.put_unique(player.player_id, unique),
            Operation::TakeUnique { player, id, revision } => {
                self.inventories.take_unique(player.player_id, id, revision).map(drop)
            }
            Operation::MoveUnique { from, to, id } => {
                let unique = self.inventories.take_unique(from.player_id, id, None)?;
                self.inventories.put_unique(to.player_id, unique)
            }
            Operation::SetUniqueData { player, id, revision, version, data } => {
                self.inventories.set_unique_data(player.player_id, id, revision, version, data)
            }
            Operation::Issue { item, change } => self.inventories.issue(item, change),
            Operation::Charge { amount, subject } => self.payer(actor).charge(amount.checked()?, subject),
            Operation::PaySeller { seller, amount, subject, notice } => {
                self.payer(actor).pay_seller(seller, amount.checked()?, subject)?;
                notice.map_or(Ok(()), |text| self.tell_seller(seller, text))
            }
            Operation::SavePlayer { player, state } => self.save(player, state),
            Operation::SaveAvatar { player, avatar } => {
                let state =
                    avatars::state(self.blocks.geometry(), avatar, self.roster.state(player.player_id))?;
                // It comes from the store, so that zone exists.
                if let Some(home) = state.home {
                    self.validator.trust_zone(home.zone_id);
                }
                self.save(player, state)
            }
            Operation::ReleasePlayer { player } => self.roster.release(player),
            Operation::HandOff { player, to } => {
                self.check_same_inventories(to)?;
                let epoch = Epoch(self.take_number());
                attempt.handed_off.push(Hold { epoch, ..player });
                self.roster.hand_off(player, self.zone, to, epoch)
            }
            Operation::Post { to, mail } => self.post(attempt, to, mail),
            Operation::Take { mail_id } => self.take(attempt, mail_id),
            Operation::SetAside { mail_id, reason, until_next_load } => {
                self.mailboxes.set_aside(self.zone, mail_id, reason, until_next_load)
            }
            Operation::OpenPortal { player, portal } => {
                self.roster.held(player, None)?;
                self.validator.check_size("a portal", &portal)?;
                self.mailboxes.check_room(Party::Player(player.player_id), MAILBOX_RULINGS)?;
                attempt.orders.push(Order::OpenPortal { player_id: player.player_id, portal });
                Ok(())
            }
            Operation::FailPortal { player, refusal, note } => {
                self.roster.held(player, None)?;
                self.validator.check_size("a portal's note", &note)?;
                self.validator.check_size("a refusal", &refusal)?;
                let (id, to) = (MailId(self.take_number()), Party::Player(player.player_id));
                self.mailboxes.post(MailRow {
                    id,
                    to,
                    mail: Mail::Ruling(Portal::failure(refusal, note).into()),
                })
            }
            Operation::ResetWorld { parts } => {
                let Some(world) = self.zone.world() else {
                    return refuse(Code::BadRequest, "an owned zone is in no world");
                };
                require(!parts.is_empty(), "a reset must name a part to clear")?;
                attempt.orders.push(Order::ResetWorld { world, parts });
                Ok(())
            }
            Operation::PutValue { name, saved } => {
                self.validator.check_size("a value", &saved)?;
                self.records.put_value(name, saved)
            }
            Operation::PutTimer { name, timer } => {
                self.validator.check_size("a timer", &timer)?;
                self.records.put_timer(name, timer)
            }
            Operation::PutThing { thing } => {
                self.validator.check_size_besides("a thing", &thing, &thing.uniques)?;
                check_thing(&thing)?;
                self.blocks.geometry().check_thing_at(thing.body.position)?;
                self.records.put_thing(thing)
            }
            Operation::RemoveThing { id } => self.records.remove_thing(id),
            Operation::Mark { hex, mark } => {
                self.check_hex(hex)?;
                self.records.mark(hex, mark)
            }
            Operation::Petition { key, petition, note } => self.petition(actor, key, &petition, note),
            Operation::Speak { channel, from, text } => self.chat.speak(&self.roster, channel, from, text),
            Operation::Publish { topic, data } => {
                self.events.push(GameEvent::new(topic, data)?);
                Ok(())
            }
        }
    }

    fn check_same_inventories(&self, server: ServerId) -> Checked {
        self.roster.zone_of(server).map_or(Ok(()), |zone| self.validator.check_not_foreign(zone))
    }

    fn take_number(&mut self) -> u64 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// The server checked this too, against terms that may since have changed. Its own edits have no actor.
    fn check_build_right(&self, actor: Option<Hold>, cell: BlockPos) -> Checked {
        let (Some(actor), Some(terms)) = (actor, &self.terms) else { return Ok(()) };
        let sub_zone = terms.sub_zones.iter().find(|sub_zone| sub_zone.cells().contains(cell));
        let place = terms.players.binary_search_by_key(&actor.player_id, |player| player.player_id);
        let builder = place.ok().map(|place| &terms.players[place]);
        if builder
            .is_some_and(|it| sub_zone.map_or(it.rights.can_build, |sub| it.sub_zones.contains(&sub.id)))
        {
            return Ok(());
        }
        let BlockPos { x, y, z } = cell;
        refuse(Code::NoBuildRight, format!("you may not build at {x},{y},{z}"))
    }

    fn check_hex(&self, hex: Hex) -> Checked {
        match self.blocks.geometry() {
            ZoneGeometry::Hex(world, _) if hex.ring() > world.rings.into() => {
                Err(not_found("zone", ZoneId::Hex(world.id, hex)))
            }
            _ => Ok(()),
        }
    }

    fn payer(&mut self, actor: Option<Hold>) -> Payer<'_> {
        Payer { actor, roster: &self.roster, ledger: &mut self.ledger }
    }

    fn tell_seller(&mut self, seller: PlayerId, text: String) -> Checked {
        if takes_notice(&self.roster, &self.mailboxes, seller, &text)? {
            let id = MailId(self.take_number());
            // It is refused only by a mailbox that is full, and the sale stands without it.
            self.mailboxes.post(MailRow { id, to: Party::Player(seller), mail: Mail::Notice { text } }).ok();
        }
        Ok(())
    }

    fn post(&mut self, attempt: &mut Attempt, to: Recipient, mail: Mail) -> Checked {
        let Self { zone, context, validator, roster, records, .. } = self;
        let to =
            Sender { zone: *zone, trust: context.trust, validator, roster, records }.address(to, &mail)?;
        if let (Party::Player(reader), &Mail::Whisper { from, .. }) = (to, &mail)
            && self.chat.has_blocked(reader, from)
        {
            return Ok(());
        }
        let id = MailId(self.take_number());
        attempt.posted.extend(matches!(mail, Mail::Thing(_)).then_some(id));
        self.mailboxes.post(MailRow { id, to, mail })
    }

    fn save(&mut self, hold: Hold, state: PlayerState) -> Checked {
        self.roster.held(hold, None)?;
        self.validator.check_place(state.zone_id, state.body.position)?;
        if let Some(home) = state.home {
            self.validator.check_place(home.zone_id, home.body.position)?;
        }
        self.validator.check_size("a player's game state", &state.game)?;
        self.roster.save(hold.player_id, state);
        Ok(())
    }

    fn take(&mut self, attempt: &mut Attempt, id: MailId) -> Checked {
        let letter = self.mailboxes.take(id)?;
        match (letter.to, attempt.actor) {
            (Party::Zone(zone), _) if zone == self.zone => {
                if let Mail::Thing(thing) = &letter.mail {
                    self.records.take_thing(thing.id);
                }
            }
            (Party::Player(player), Some(actor)) if player == actor.player_id => {
                self.roster.held(actor, None)?;
                if let Mail::Grant { item, count, uniques } = letter.mail
                    && let Some(rest) = self.inventories.take_grant(player, item, count, uniques)?
                {
                    let id = MailId(self.take_number());
                    attempt.posted.push(id);
                    self.mailboxes.put_back(MailRow { id, to: letter.to, mail: rest });
                }
            }
            _ => return refuse(Code::Forbidden, format!("mail {id} is for neither this zone nor the actor")),
        }
        Ok(())
    }

    fn petition(&mut self, actor: Option<Hold>, key: String, petition: &Petition, note: Saved) -> Checked {
        let id = MailId(self.take_number());
        let petitioner = Petitioner {
            zone: self.zone,
            actor,
            game_overdraft: self.context.game_overdraft,
            validator: &self.validator,
            roster: &self.roster,
            mailboxes: &self.mailboxes,
            granted_keys: &mut self.granted_keys,
            ledger: &mut self.ledger,
            records: &mut self.records,
            scores: &mut self.scores,
            letter: id,
        };
        let (to, ruling) = petitioner.rule(key, petition, note)?;
        self.mailboxes.post(MailRow { id, to, mail: Mail::Ruling(Box::new(ruling)) })
    }

    /// Keeps all that the action in hand changed, or undoes it.
    fn settle(&mut self, keep: bool, actor: Option<PlayerId>) {
        if keep {
            self.blocks.keep(actor);
        } else {
            self.blocks.undo();
        }
        self.roster.settle(keep);
        self.inventories.settle(keep);
        self.ledger.settle(keep);
        self.mailboxes.settle(keep);
        self.records.settle(keep);
        self.chat.settle(keep);
        self.scores.settle(keep);
        self.events.settle(keep);
        self.granted_keys.settle(keep);
    }

    fn finish(self, outcomes: Vec<Outcome>) -> (Reply, Changes) {
        let mut notices = Notices::default();
        // The notice of their mail went to the server that they have left.
        for departure in self.roster.departures() {
            if self.mailboxes.waiting_for(Party::Player(departure.player_id)) > 0 {
                notices.servers.extend(departure.to.map(|(target, _)| target));
            }
        }
        let mail = self.mailboxes.finish();
        for letter in &mail.posted {
            match letter.to {
                Party::Player(id) => {
                    notices.servers.extend(self.roster.player(id).ok().and_then(|it| it.holder))
                }
                Party::Zone(zone) => notices.zones_with_mail.extend([zone]),
            }
        }
        let (blocks, records) = (self.blocks.finish(Some(self.context.server)), self.records.finish());
        notices.whole_world = !records.world_values.is_empty();
        notices.other_instances = self.zone.world().is_none()
            && !(blocks.entries.is_empty() && records.edits.records().next().is_none());
        let (news, change_table) = self.concurrency.map(|it| it.finish(&records)).unzip();

        let granted = self.granted_keys.into_changed().map(|(key, ())| key);
        let (lasting_keys, passing): (Vec<_>, Vec<_>) =
            granted.partition(|key| matches!(key.0, Party::Player(_)));
        let inventories = self.inventories.finish();
        let changes = Changes {
            roster: self.roster.finish(),
            bags: inventories.bags,
            issued: inventories.issued,
            ledger: self.ledger,
            mail,
            retry_keys: [self.new_keys, passing].concat(),
            lasting_keys,
            records,
            change_table: change_table.flatten(),
            blocks,
            orders: self.orders,
            chat: self.chat.finish(),
            scores: self.scores.finish(),
            events: self.events.into_kept(),
            notices,
        };
        (Reply { outcomes, inventories: inventories.reported, news }, changes)
    }
}
