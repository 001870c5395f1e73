//! Runs a commit's actions in memory, and gathers what they change.

mod operations;

use std::collections::BTreeSet;

use hexshard_protocol::api::{Action, Hold, Operation, Outcome, Read, Terms};
use hexshard_protocol::{Code, MailId, PlayerId, ServerId, ZoneId};

use crate::blocks::ChunkEditor;
use crate::chat::Chat;
use crate::checks::{MAX_KEY_BYTES, Validator, check_read_count};
use crate::events::GameEvent;
use crate::inventories::Inventories;
use crate::ledger::LedgerBatch;
use crate::mail::{Mailboxes, Party};
use crate::needs::action_key;
use crate::orders::Order;
use crate::records::{Concurrency, GameRecords, require_no_records};
use crate::refusals::{Checked, refuse, require};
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
