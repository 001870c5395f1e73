//! Commits. The rules are control's own, from `hexshard_commit`; this loads and saves for them.

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_commit::{
    Changes, ChunkEditor, Concealment, Context, Departure, Doors, GrantNeeds, Input, LedgerBatch, Needs,
    Notices, Player, Rows, Sequence, Server, Trust, check_epoch, check_sequence,
};
use hexshard_protocol::api::{Commit, Committed, ControlEvent, Hold, PlayerInventory, Records};
use hexshard_protocol::{Refusal, ServerId, ZoneId};

use super::state::Control;
use super::store::{Fact, Store};

const STATE_BYTES: usize = 64 << 10;
const GAME_OVERDRAFT: u64 = 1_000_000;
const RETRY_KEYS: Duration = Duration::from_secs(86_400);

impl Control {
    pub(super) fn commit(&mut self, commit: &Commit) -> Result<Committed, Refusal> {
        let (server, store) = (commit.server_id, &mut self.store);
        let live = store.servers.get(&server);
        if let Err(refusal) = check_epoch(commit, live.map(|row| row.epoch), self.safeguards) {
            self.facts.push(Fact::Fenced);
            return Err(refusal);
        }
        let zone = live.map_or_else(|| store.ended[&server], |row| row.zone);
        let (outcomes, inventories, news) =
            match check_sequence(commit, store.receipts.get(&server).cloned())? {
                Sequence::Repeated(receipt) => {
                    self.facts.push(Fact::Replayed);
                    let bag = |&player_id| PlayerInventory {
                        player_id,
                        inventory: store.players[&player_id].inventory.clone(),
                    };
                    let news = store.records.news(zone, server, commit.records_after);
                    (receipt.outcomes_of(commit)?, receipt.bags().iter().map(bag).collect(), news)
                }
                Sequence::New => {
                    let (reply, changes) =
                        hexshard_commit::run(self.load_for(commit, zone)?, &commit.actions);
                    self.store.receipts.insert(server, (commit.sequence, reply.receipt()));
                    let actions =
                        commit.actions.iter().cloned().zip(reply.outcomes.iter().cloned()).collect();
                    self.facts.push(Fact::Committed { server, zone, actions });
                    let has_lines = !changes.chat.is_empty();
                    let (departures, notices) = save(&mut self.store, zone, changes, self.now);
                    self.notify(server, zone, &departures, notices);
                    if has_lines {
                        self.tell_of_lines();
                    }
                    (reply.outcomes, reply.inventories, reply.news)
                }
            };
        Ok(Committed {
            outcomes,
            log: self.store.blocks.log_after(zone, commit.log_after),
            inventories,
            records: news.map(|news| self.store.records.describe(zone, news)),
        })
    }

    /// Only what the rules say that they need, so that a need which they forget shows.
    fn load_for(&mut self, commit: &Commit, zone: ZoneId) -> Result<Input, Refusal> {
        let (store, mut needs, mut rows) =
            (&mut self.store, Needs::of(&commit.actions, zone)?, Rows::default());
        for name in std::mem::take(&mut needs.names) {
            if let Some((&player, _)) = store.players.iter().find(|(_, row)| row.name == name) {
                needs.add_mailbox(player);
                rows.named.insert(name, player);
            }
        }
        rows.zones = needs.zones.into_iter().filter(|&zone| store.check_zone(zone).is_ok()).collect();
        for (&id, row) in store.servers.iter().filter(|(id, _)| needs.servers.contains(id)) {
            let free_places = store.max_players().saturating_sub(store.held_by(id).count()) as u32;
            rows.servers
                .push((id, Server { epoch: row.epoch, zone: row.zone, status: row.status, free_places }));
        }
        for (&id, row) in &store.players {
            let (name, banned, holder, epoch, zone) =
                (row.name.clone(), row.is_banned, row.holder, row.epoch, row.zone);
            rows.players.extend(
                needs
                    .players
                    .contains(&id)
                    .then_some((id, Player { name, banned, muted: false, holder, epoch, zone })),
            );
            rows.bags.extend(needs.bags.contains(&id).then(|| (id, row.inventory.clone())));
        }
        rows.issued =
            needs.issued.iter().filter_map(|item| Some((*item, *store.issued.get(item)?))).collect();
        let balances =
            needs.accounts.iter().filter_map(|account| Some((*account, *store.balances.get(account)?)));
        rows.ledger = LedgerBatch::open(&Vec::from_iter(needs.accounts.iter().copied()), balances);
        rows.mail = needs.mail.iter().filter_map(|id| store.mail.get(id).cloned()).collect();
        rows.mail_counts =
            needs.mailboxes.iter().map(|&to| (to, store.mail_for(&[to]).len() as u64)).collect();
        let is_kept = |key: &_| store.keys.get(key).is_some_and(|&until| until > self.now);
        rows.used_keys = needs.keys.into_iter().filter(is_kept).collect();
        rows.granted_keys = needs.petition_keys.into_iter().filter(is_kept).collect();
        rows.chat = store.chat.load(&needs.chat);
        rows.scores = store.leaderboards.load(needs.scores);
        let grants = GrantNeeds::of(&needs.mail, &rows.mail);
        if needs.fills_bags || grants.fills_bags {
            rows.bag_limits = self.bag_limits.clone();
        }
        rows.first_number = store.take_numbers(needs.numbers + grants.numbers);
        rows.first_unique_id =
            store.take_numbers(needs.unique_ids.div_ceil(Records::NUMBERS)) * Records::NUMBERS;
        if let Some(terms) = store.terms(zone, needs.builders) {
            let is_live = |server| store.servers.contains_key(&server);
            let may_write = !needs.records.is_empty();
            rows.change_table = Some(store.records.change_table(commit.records_after, may_write, is_live));
            (rows.terms_version, rows.terms) = (terms.version, Some(terms));
        }
        needs.records.add_letters(&rows.mail);
        rows.records = store.records.load_named(needs.records);
        let context = Context {
            server: commit.server_id,
            trust: Trust::Cluster,
            records_after: commit.records_after,
            now_ms: self.now.as_millis() as u64,
            state_bytes: STATE_BYTES,
            game_overdraft: GAME_OVERDRAFT,
            safeguards: self.safeguards,
        };
        let mut blocks = store.blocks.editor(store.geometry(zone), &needs.cells)?;
        if !needs.cells.is_empty() {
            describe_game(store, &mut blocks, needs.has_game_blocks);
        }
        Ok(Input { context, blocks, rows })
    }

    /// It starts no zone.
    fn tell_of_lines(&mut self) {
        for server_id in BTreeSet::from_iter(self.store.players.values().filter_map(|row| row.holder)) {
            self.tell(server_id, ControlEvent::Chat { server_id });
        }
    }

    fn notify(&mut self, writer: ServerId, zone: ZoneId, departures: &[Departure], notices: Notices) {
        for &Departure { player_id, to } in departures {
            if let Some((server_id, epoch)) = to {
                self.admitted(server_id, Hold { player_id, epoch }, None);
                self.tell(server_id, ControlEvent::Arrival { server_id, player_id, epoch });
            }
            self.free_seats_from(writer, player_id);
        }
        let mut must_sync = notices.servers;
        for &zone in notices.zones_with_mail.iter().filter(|zone| zone.world().is_some()) {
            self.wake_if_idle(zone);
        }
        for (&server, row) in &self.store.servers {
            let is_sibling = row.zone == zone && server != writer;
            if notices.whole_world
                || notices.zones_with_mail.contains(&row.zone)
                || (notices.other_instances && is_sibling)
            {
                must_sync.insert(server);
            }
        }
        for server in must_sync {
            self.tell_changed(Some(server));
        }
    }
}

fn describe_game(store: &Store, editor: &mut ChunkEditor, has_game_blocks: bool) {
    let Some(manifest) = store.manifest.as_deref() else { return };
    if store.blocks.terrain().has_concealed_deposits() {
        editor.conceal(Concealment::new(&store.world.seed.to_le_bytes(), manifest.clone()));
    }
    if has_game_blocks {
        editor.allow_blocks(&manifest.blocks.iter().flat_map(|block| block.variants()).collect());
        editor.know_doors(Doors::of(manifest));
    }
}

fn save(store: &mut Store, zone: ZoneId, mut changes: Changes, now: Duration) -> (Vec<Departure>, Notices) {
    for (id, Player { holder, epoch, zone, .. }) in changes.roster.players {
        store.players.entry(id).and_modify(|row| (row.holder, row.epoch, row.zone) = (holder, epoch, zone));
    }
    for (id, state) in changes.roster.states {
        store.players.entry(id).and_modify(|row| row.state = Some(state));
    }
    for (id, inventory) in changes.bags {
        store.players.entry(id).and_modify(|row| row.inventory = inventory);
    }
    for (item, change) in changes.issued {
        *store.issued.entry(item).or_default() += change;
    }
    let entries = changes.ledger.into_posted().into_iter().flat_map(|(_, entries)| entries);
    store.balances.extend(entries.map(|entry| (entry.account, entry.balance)));
    store.chat.save(changes.chat);
    store.save_scores(changes.scores, &mut changes.mail);
    changes.notices.servers.extend(store.record_outside(changes.events, changes.orders));
    store.mail.extend(changes.mail.posted.into_iter().map(|letter| (letter.id, letter)));
    store.mail.retain(|id, _| !changes.mail.taken.contains(id));
    store.dead_letters.extend(changes.mail.set_aside.into_iter().map(|letter| (zone, letter)));
    store.keys.extend(changes.retry_keys.into_iter().map(|key| (key, now + RETRY_KEYS)));
    store.keys.extend(changes.lasting_keys.into_iter().map(|key| (key, Duration::MAX)));
    store.records.save(zone, changes.records, changes.change_table);
    store.blocks.save(changes.blocks);
    (changes.roster.departures, changes.notices)
}
