//! Everything that a commit touches, read in a few statements before its actions run and written in a few
//! after.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use hexshard_protocol::api::{Action, Hold, LogEntry, Mail, Registered};
use hexshard_protocol::{Code, Inventory, ItemId, MailId, PlayerId, PlayerState, Refusal, ServerId, ZoneId};
use serde::Serialize;

use super::game_records::GameRecords;
use super::needs::Needs;
use super::staged::Staged;
use super::teleports;
use crate::access::access_list::AccessList;
use crate::blocks::editor::ChunkEditor;
use crate::context::Context;
use crate::context::current_game;
use crate::ledger::LedgerBatch;
use crate::mail::dead_letters::{self, DeadLetter};
use crate::names;
use crate::refusals::{ServiceResult, internal, refuse};
use crate::store::durable::{Counter, MailRow, Party, PlayerRow, ServerRow, Tx};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// Each of these costs a statement of its own.
const MAX_LOOKUPS: usize = 4096;

pub(super) struct Draft {
    pub(super) server: ServerId,
    pub(super) zone: ZoneId,
    /// Of its world, if it is a hex.
    pub(super) rings: Option<u32>,
    pub(super) state_bytes: usize,
    pub(super) game_overdraft: u64,
    pub(super) editor: ChunkEditor,
    pub(super) game_records: GameRecords,
    /// In an owned zone, for the actors who set cells.
    pub(super) access_list: Option<AccessList>,
    /// Those of the zones named that exist.
    pub(super) zones: HashSet<ZoneId>,
    pub(super) named: HashMap<String, PlayerId>,
    pub(super) servers: Staged<ServerId, ServerRow>,
    pub(super) players: Staged<PlayerId, PlayerRow>,
    pub(super) states: Staged<PlayerId, PlayerState>,
    pub(super) bags: Staged<PlayerId, Inventory>,
    pub(super) issued: Staged<ItemId, i64>,
    pub(super) issued_before: BTreeMap<ItemId, i64>,
    /// Whether an outside server is moving items.
    has_outside_items: bool,
    pub(super) ledger: LedgerBatch,
    /// Nothing once taken.
    pub(super) mail: Staged<MailId, Option<MailRow>>,
    pub(super) dead_letters: Staged<MailId, DeadLetter>,
    pub(super) mail_counts: Staged<Party, u64>,
    pub(super) mail_bytes: Staged<Party, u64>,
    /// Released or handed off.
    pub(super) departed: Vec<PlayerId>,
    pub(super) used_keys: HashSet<(Party, String)>,
    pub(super) new_keys: Vec<(Party, String)>,
    /// Those that have been granted.
    pub(super) petition_keys: Staged<(Party, String), ()>,
    /// The next of the numbers set aside for new epochs and mail.
    pub(super) next_number: u64,
}

fn list<T>(set: BTreeSet<T>) -> Vec<T> {
    set.into_iter().collect()
}

impl Draft {
    pub(super) async fn load(
        cx: &Context,
        tx: &mut dyn Tx,
        server: ServerRow,
        actions: &[Action],
    ) -> ServiceResult<Self> {
        let (id, zone, mut needs) = (server.id, server.zone, Needs::default());
        actions.iter().for_each(|action| needs.add_action(action, zone));
        if needs.names.len() + needs.servers.len() + needs.zones.len() > MAX_LOOKUPS {
            let message =
                format!("a commit may name at most {MAX_LOOKUPS} servers, zones and players by name");
            return refuse(Code::TooLarge, message);
        }
        let has_outside_items = needs.moves_items && server.node.is_none();
        let mut named = HashMap::new();
        for name in std::mem::take(&mut needs.names) {
            if let Some((player, _)) = tx.player_named(&names::key(&name)).await? {
                needs.add_mailbox(player);
                named.insert(name, player);
            }
        }
        let mut servers = BTreeMap::from([(id, server)]);
        needs.servers.remove(&id);
        for other in needs.servers {
            servers.extend(tx.server(other).await?.map(|row| (other, row)));
        }
        let zone_info = ZoneInfo::served(cx, tx, zone).await?;
        let mut zones = HashSet::from([zone]);
        needs.zones.remove(&zone);
        for other in needs.zones {
            zones.extend(ZoneInfo::lookup(cx, tx, other).await?.map(|_| other));
        }
        let access_list = match zone_info.as_owned().filter(|_| !needs.builders.is_empty()) {
            Some(owned) => Some(AccessList::load(tx, owned, &list(needs.builders)).await?),
            None => None,
        };
        let rings = if let ZoneInfo::Hex(world, _) = &zone_info { Some(world.rings) } else { None };
        let mut editor = ChunkEditor::load(tx, zone_info, &needs.cells, cx.limits()).await?;
        if needs.has_own_blocks {
            editor.allow_blocks_of(current_game::read(cx, tx).await?);
        }
        let operations: Vec<_> = actions.iter().flat_map(|action| &action.operations).collect();
        let mail = tx.mail(&needs.mail).await?;
        let weighed: Vec<_> = needs.mailboxes.iter().copied().filter(|_| needs.posts_messages).collect();
        Ok(Self {
            server: id,
            zone,
            rings,
            state_bytes: cx.limits().state_bytes,
            game_overdraft: cx.settings.game_overdraft,
            editor,
            game_records: GameRecords::load(tx, zone, &operations, &mail).await?,
            access_list,
            zones,
            named,
            servers: servers.into_iter().collect(),
            players: tx.players(&list(needs.players)).await?.into_iter().map(|row| (row.id, row)).collect(),
            states: tx.states(&list(needs.avatars)).await?.into_iter().collect(),
            bags: tx.inventories(&list(needs.bags)).await?.into_iter().collect(),
            issued: Staged::from_iter([]),
            issued_before: tx.issued_of(&list(needs.issued)).await?.into_iter().collect(),
            has_outside_items,
            ledger: LedgerBatch::open(tx, &list(needs.accounts)).await?,
            mail: mail.into_iter().map(|row| (row.id, Some(row))).collect(),
            dead_letters: Staged::from_iter([]),
            mail_counts: tx.mail_counts(&list(needs.mailboxes)).await?.into_iter().collect(),
            mail_bytes: tx.mail_bytes(&weighed).await?.into_iter().collect(),
            used_keys: tx.used_keys(&needs.keys).await?.into_iter().collect(),
            new_keys: Vec::new(),
            petition_keys: tx
                .used_keys(&needs.petition_keys)
                .await?
                .into_iter()
                .map(|key| (key, ()))
                .collect(),
            departed: Vec::new(),
            next_number: match needs.numbers {
                0 => 0,
                count => tx.take_numbers(Counter::Epoch, count).await?,
            },
        })
    }

    /// The player, if the committing server or `partner` holds them at that epoch.
    pub(super) fn held(&self, hold: Hold, partner: Option<ServerId>) -> ServiceResult<&PlayerRow> {
        let (Hold { player_id, epoch }, server) = (hold, self.server);
        let is_ours = |holder| holder == server || Some(holder) == partner;
        let player =
            self.players.get(player_id).filter(|it| it.epoch == epoch && it.holder.is_some_and(is_ours));
        let message = || format!("server {server} does not hold player {player_id} at epoch {}", epoch.0);
        player.ok_or_else(|| Refusal::new(Code::NotHeld, message()))
    }

    /// Whom an action may charge.
    pub(super) fn payer(&self, actor: Option<Hold>) -> ServiceResult<PlayerId> {
        match actor {
            Some(actor) => Ok(self.held(actor, None)?.id),
            None => refuse(Code::Forbidden, "only the actor, who asked for the action, can be charged"),
        }
    }

    pub(super) fn check_size(&self, what: &str, value: &impl Serialize) -> ServiceResult<()> {
        let (bytes, most) = (serde_json::to_vec(value).map_err(internal)?.len(), self.state_bytes);
        if bytes <= most {
            Ok(())
        } else {
            refuse(Code::TooLarge, format!("{what} has at most {most} bytes, not {bytes}"))
        }
    }

    pub(super) fn check_room(&self, to: Party, most: u64) -> ServiceResult<()> {
        if self.mail_counts.get(to).is_some_and(|&waiting| waiting >= most) {
            return refuse(Code::TooManyPending, format!("{to} has {most} pieces of mail waiting"));
        }
        Ok(())
    }

    pub(super) fn deliver(&mut self, to: Party, mail: Mail) -> MailId {
        self.mail_counts.set(to, self.mail_counts.get(to).map_or(1, |waiting| waiting + 1));
        let id = MailId(self.take_number());
        self.mail.set(id, Some(MailRow { id, to, mail }));
        id
    }

    pub(super) fn take_number(&mut self) -> u64 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// Keeps all that the action in hand changed, or undoes it.
    pub(super) fn settle(&mut self, keep: bool, actor: Option<PlayerId>) {
        if keep {
            self.editor.keep(actor)
        } else {
            self.editor.undo()
        }
        self.servers.settle(keep);
        self.players.settle(keep);
        self.states.settle(keep);
        self.bags.settle(keep);
        self.mail.settle(keep);
        self.dead_letters.settle(keep);
        self.mail_counts.settle(keep);
        self.mail_bytes.settle(keep);
        self.game_records.settle(keep);
        self.issued.settle(keep);
        self.petition_keys.settle(keep);
    }

    /// Gives the entries that it added to the zone's log.
    pub(super) async fn save(self, cx: &Context, tx: &mut dyn Tx) -> ServiceResult<Vec<LogEntry>> {
        for (_, server) in self.servers.changed().collect::<Vec<_>>() {
            tx.put_server(&server).await?;
        }
        for &id in &self.departed {
            if let Some(player) = self.players.get(id)
                && player.holder.is_none()
                && player.zone != Some(self.zone)
            {
                teleports::note(cx, tx, player, self.zone).await?;
            }
        }
        tx.update_players(&self.players.changed().map(|(_, row)| row).collect::<Vec<_>>()).await?;
        tx.put_states(&self.states.changed().collect::<Vec<_>>()).await?;
        tx.put_inventories(&self.bags.changed().collect::<Vec<_>>()).await?;
        let (mut posted, mut taken) = (Vec::new(), Vec::new());
        for (id, letter) in self.mail.changed() {
            match letter {
                Some(letter) => posted.push(letter),
                None => taken.push(id),
            }
        }
        self.ledger.save(tx, Time::now()).await?;
        tx.add_mail(&posted).await?;
        tx.remove_mail(&taken).await?;
        for (_, letter) in self.dead_letters.changed().collect::<Vec<_>>() {
            dead_letters::add(tx, &letter).await?;
        }
        // A key that has moved credits lasts as the ledger does, so that a game can pay for something once.
        let granted = self.petition_keys.changed().map(|(key, ())| key);
        let (lasting, passing): (Vec<_>, Vec<_>) = granted.partition(|key| matches!(key.0, Party::Player(_)));
        tx.add_keys(&lasting, Time::now() + Duration::MAX).await?;
        tx.add_keys(&[self.new_keys, passing].concat(), Time::now() + cx.timings().retry_keys).await?;
        tx.issue_items(&self.issued.changed().collect::<Vec<_>>()).await?;
        if self.has_outside_items && tx.counter(Counter::OutsideItems).await? == 0 {
            tx.raise_counter(Counter::OutsideItems, 1).await?;
        }
        self.game_records.save(tx).await?;
        let writer = self.servers.get(self.server).map(|it| Registered { server_id: it.id, epoch: it.epoch });
        self.editor.save(tx, writer).await
    }
}
