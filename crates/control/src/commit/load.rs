//! Reads everything that a commit's actions name, in a few statements.

use std::collections::BTreeMap;

use hexshard_commit::{GrantNeeds, Input, Needs, Player, Rows, Safeguards, Server, Trust};
use hexshard_protocol::api::{Action, ZoneStatus};
use hexshard_protocol::{BagLimits, PlayerId, ServerId};

use super::{petition_keys, records};
use crate::access::access_list::AccessList;
use crate::blocks::editor;
use crate::chat::lines;
use crate::context::{Context, current_game};
use crate::game::changes;
use crate::leaderboards::scoring;
use crate::refusals::ServiceResult;
use crate::store::durable::{Counter, InventoryScope, PlayerRow, ServerPhase, ServerRow, Tx};
use crate::system::clock::Time;
use crate::worlds::deposits;
use crate::worlds::zone_info::ZoneInfo;
use crate::{ledger, names};

/// The whole rows of which the rules see a part, for the save to write back.
pub(super) struct Originals {
    pub(super) server: ServerRow,
    pub(super) scope: InventoryScope,
    pub(super) other_servers: BTreeMap<ServerId, ServerRow>,
    pub(super) players: BTreeMap<PlayerId, PlayerRow>,
    /// Whether an outside server is moving items.
    pub(super) has_outside_items: bool,
}

pub(super) async fn load(
    cx: &Context,
    tx: &mut dyn Tx,
    server: ServerRow,
    actions: &[Action],
    trust: Trust,
    records_after: Option<u64>,
) -> ServiceResult<(Input, Originals)> {
    let (mut needs, mut rows) = (Needs::of(actions, server.zone)?, Rows::default());
    for name in std::mem::take(&mut needs.names) {
        if let Some((player, _)) = tx.player_named(&names::key(&name)).await? {
            needs.add_mailbox(player);
            rows.named.insert(name, player);
        }
    }
    let mut other_servers = BTreeMap::new();
    for id in needs.servers.into_iter().filter(|&id| id != server.id) {
        other_servers.extend(tx.server(id).await?.map(|row| (id, row)));
    }
    rows.servers = other_servers.values().chain([&server]).map(|row| (row.id, server_of(row))).collect();
    let zone_info = ZoneInfo::served(cx, tx, server.zone).await?;
    let scope = zone_info.inventory_scope();
    needs.zones.extend(other_servers.values().map(|other| other.zone));
    for zone in needs.zones {
        let Some(zone_info) = ZoneInfo::lookup_without_map(cx, tx, zone).await? else { continue };
        rows.zones.insert(zone);
        rows.archived.extend(zone_info.is_archived().then_some(zone));
        rows.foreign.extend((zone_info.inventory_scope() != scope).then_some(zone));
    }

    let mut blocks = editor::load(tx, &zone_info, &needs.cells, cx.limits()).await?;
    if !needs.cells.is_empty() {
        deposits::conceal(cx, tx, &zone_info, &mut blocks).await?;
    }
    if needs.has_game_blocks {
        let game = current_game::read(cx, tx, scope.game).await?;
        blocks.allow_blocks(game.blocks_ever());
        blocks.know_doors(game.doors());
    }
    if let Some(owned) = zone_info.as_owned() {
        rows.terms_version = owned.terms_version;
        rows.archived.extend(zone_info.is_archived().then_some(server.zone));
        if !needs.builders.is_empty() {
            rows.terms =
                Some(AccessList::load(tx, owned, &Vec::from_iter(needs.builders)).await?.terms(owned));
        }
        if records_after.is_some() {
            let may_write = !needs.records.is_empty();
            rows.change_table =
                Some(changes::load_to_commit(tx, server.zone, records_after, may_write).await?);
        }
    }

    let named = Vec::from_iter(needs.players);
    let players = tx.players(&named).await?;
    rows.chat = lines::load(tx, needs.chat, &named).await?;
    rows.scores = scoring::load(tx, server.zone, needs.scores).await?;
    rows.players = players.iter().map(|row| (row.id, player_of(row))).collect();
    rows.states = tx.states(&Vec::from_iter(needs.states)).await?;
    rows.bags = tx.inventories(scope, &Vec::from_iter(needs.bags)).await?;
    rows.issued = tx.issued_of(scope.game, &Vec::from_iter(needs.issued)).await?;
    rows.ledger = ledger::open(tx, &Vec::from_iter(needs.accounts)).await?;
    rows.mail = tx.mail(scope, &needs.mail).await?;
    let mailboxes = Vec::from_iter(needs.mailboxes);
    rows.mail_counts = tx.mail_counts(&mailboxes).await?;
    if needs.posts_messages {
        rows.mail_bytes = tx.mail_bytes(&mailboxes).await?;
    }
    needs.records.add_letters(&rows.mail);
    rows.records = records::load(tx, server.zone, needs.records).await?;
    rows.used_keys = tx.used_keys(&needs.keys).await?;
    rows.granted_keys = petition_keys::granted(tx, scope.game, needs.petition_keys).await?;
    let grants = GrantNeeds::of(&needs.mail, &rows.mail);
    if needs.fills_bags || grants.fills_bags {
        rows.bag_limits = BagLimits::of(&current_game::read(cx, tx, scope.game).await?.bundle.manifest);
    }
    let numbers = needs.numbers + grants.numbers;
    if numbers > 0 {
        rows.first_number = tx.take_numbers(Counter::Epoch, numbers).await?;
    }
    if needs.unique_ids > 0 {
        rows.first_unique_id = tx.take_numbers(Counter::Thing, needs.unique_ids).await?;
    }

    let context = hexshard_commit::Context {
        server: server.id,
        trust,
        records_after,
        now_ms: Time::now().0,
        state_bytes: cx.limits().state_bytes,
        game_overdraft: cx.settings.game_overdraft,
        safeguards: Safeguards::default(),
    };
    let has_outside_items = needs.moves_items && server.node.is_none();
    let players = players.into_iter().map(|row| (row.id, row)).collect();
    Ok((
        Input { context, blocks, rows },
        Originals { server, scope, other_servers, players, has_outside_items },
    ))
}

fn server_of(row: &ServerRow) -> Server {
    let status = match row.phase {
        ServerPhase::Starting => ZoneStatus::Starting,
        ServerPhase::Active => ZoneStatus::Active,
        ServerPhase::Draining => ZoneStatus::Draining,
    };
    Server { epoch: row.epoch, zone: row.zone, status, free_places: row.max_players.saturating_sub(row.held) }
}

fn player_of(&PlayerRow { ref name, banned, muted, holder, epoch, zone, .. }: &PlayerRow) -> Player {
    Player { name: name.clone(), banned, muted, holder, epoch, zone }
}
