//! Checks that all stored data can be read, and then the invariants on one snapshot of the durable store.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use hexshard_protocol::api::World;
use hexshard_protocol::{Epoch, GameId, ItemId, PlayerId, ServerId, WorldId, ZoneId};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos};
use serde::{Deserialize, Serialize};

use super::assets::Reader;
use super::uniques::{Holder, UniqueCensus};
use crate::settings::StoreSettings;
use crate::startup::backends::Backends;
use crate::startup::error::OpenError;
use crate::store::durable::{
    Counter, Durable, InventoryRow, ReadTx, ServerRow, Span, TABLES, ZoneFilter, ZoneRow,
};
use crate::store::{StoreError, Stored};
use crate::worlds::maps::{self, MapError};
use crate::worlds::zone_info::ZoneInfo;

const PAGE: u64 = 1000;
const LOG_PAGE_EDITS: usize = 50_000;
const MAX_BREACHES: usize = 1000;

/// Displays as a few lines for people.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// One line for each damaged part and each broken invariant, up to a thousand.
    pub breaches: Vec<String>,
    pub servers: u64,
    pub players: u64,
    /// Those that have been edited.
    pub zones: u64,
    pub chunks: u64,
    /// Cells that differ from the terrain.
    pub blocks: u64,
    /// A game's entities, in zones and in the mail.
    pub things: u64,
    /// In the ledger.
    pub transactions: u64,
    /// Running or not.
    pub leases: u64,
    /// Content that several zones hold counts once.
    pub assets: u64,
    /// Of the first game.
    pub items: BTreeMap<ItemId, ItemTotals>,
    /// The same for each later game.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub other_games: BTreeMap<GameId, BTreeMap<ItemId, ItemTotals>>,
    /// Items with data of their own, which `items` counts too.
    #[serde(default)]
    pub uniques: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemTotals {
    /// Bags, plus blocks placed in hexes, less dug terrain, plus cargo, plus what is in the mail.
    pub total: i64,
    /// Starter bags, operators' grants and edits, and what servers have declared.
    pub issued: i64,
}

impl AuditReport {
    pub fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }

    /// Whether every item that was issued is still somewhere. If not, that is a breach unless an outside server
    /// has moved items: nodes declare all that they make and use up, and others need not.
    pub fn items_are_conserved(&self) -> bool {
        self.imbalances().next().is_none()
    }

    fn imbalances(&self) -> impl Iterator<Item = String> {
        let later = self.other_games.iter().map(|(game, items)| (format!(" of game {game}"), items));
        [(String::new(), &self.items)].into_iter().chain(later).flat_map(|(game, items)| {
            items.iter().filter(|(_, it)| it.total != it.issued).map(move |(item, it)| {
                format!("{} of item {}{game} exist, and {} were issued", it.total, item.0, it.issued)
            })
        })
    }

    fn breach(&mut self, line: String) {
        if self.breaches.len() < MAX_BREACHES {
            self.breaches.push(line);
        }
    }

    fn totals(&mut self, game: GameId, item: ItemId) -> &mut ItemTotals {
        let items =
            if game == GameId::FIRST { &mut self.items } else { self.other_games.entry(game).or_default() };
        items.entry(item).or_default()
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { servers, players, zones, chunks, blocks, assets, .. } = self;
        writeln!(
            f,
            "checked: servers {servers}, players {players}, edited zones {zones}, chunks {chunks}, edits {blocks}, assets {assets}"
        )?;
        writeln!(
            f,
            "checked: transactions {}, leases {}, things {}",
            self.transactions, self.leases, self.things
        )?;
        if self.uniques > 0 {
            writeln!(f, "checked: items with data {}", self.uniques)?;
        }
        for line in self.imbalances().filter(|line| !self.breaches.contains(line)) {
            writeln!(f, "note: {line}")?;
        }
        self.breaches.iter().try_for_each(|breach| writeln!(f, "breach: {breach}"))?;
        if self.is_clean() {
            f.write_str("the audit is clean")
        } else {
            write!(f, "breaches: {}", self.breaches.len())
        }
    }
}

/// Checks stored data for damage and against the invariants. It works while control runs.
pub async fn audit(stores: &StoreSettings) -> Result<AuditReport, OpenError> {
    let backends = Backends::named_by(stores)?;
    let durable = backends.durable_to_inspect().await?;
    let assets = backends.assets_to_inspect().await?;
    let reader = Reader { durable: &*durable, assets: assets.as_ref() };
    let mut report = AuditReport::default();
    let checks = async {
        check_readable(&*durable, &mut report).await?;
        check_invariants(&mut *durable.snapshot().await?, &reader, &mut report).await
    };
    let outcome = checks.await;
    durable.close().await;
    match outcome {
        Ok(()) => {}
        Err(error) if report.is_clean() && !matches!(error, StoreError::Damaged(_)) => {
            return Err(error.into());
        }
        Err(error) => report.breach(format!("the audit could not finish: {error}")),
    }
    Ok(report)
}

async fn check_readable(durable: &dyn Durable, report: &mut AuditReport) -> Stored<()> {
    for line in durable.structural_damage().await? {
        report.breach(format!("the database is damaged: {line}"));
    }
    // Every chunk of a zone is read for the invariants.
    for &table in TABLES.iter().filter(|table| table.name != "zone_blocks") {
        let outcome = super::rows::check(durable, table, &mut |line| report.breach(line)).await;
        if let Err(error) = outcome {
            report.breach(format!("table {} cannot be read: {error}", table.name));
        }
    }
    Ok(())
}

/// Without its map, nothing can be said of a world's blocks or of the items that were dug there.
async fn world_with_map(tx: &mut dyn ReadTx, assets: &Reader<'_>, id: WorldId) -> Stored<Option<Arc<World>>> {
    let Some(world) = tx.world(id).await? else { return Ok(None) };
    let loaded = match assets.assets {
        Some(assets) => maps::load(assets, &world.terrain).await?,
        None => world.terrain.missing_map().map_or(Ok(()), |_| Err(MapError::Missing)),
    };
    loaded.map_err(|problem| StoreError::Damaged(problem.of(&world)))?;
    Ok(Some(world.into()))
}

async fn check_invariants(tx: &mut dyn ReadTx, assets: &Reader<'_>, report: &mut AuditReport) -> Stored<()> {
    let servers = tx.servers().await?;
    check_servers(tx, &servers, report).await?;
    let mut census = UniqueCensus::new(tx.counter(Counter::Thing).await?);
    check_players(tx, &servers, &mut census, report).await?;
    // In this order, a world's map is loaded once and held from its first hex to its last.
    let mut zones = tx.edited_zones().await?;
    zones.sort_by_key(|zone| zone.world());
    let mut last_world: Option<Arc<World>> = None;
    for zone in zones {
        let zone_info = match zone {
            ZoneId::Hex(world, hex) => {
                if last_world.as_ref().is_none_or(|last| last.id != world) {
                    last_world = world_with_map(tx, assets, world).await?;
                }
                last_world.clone().map(|world| ZoneInfo::Hex(world, hex))
            }
            ZoneId::Owned(id) => tx.owned_zone(id).await?.map(ZoneInfo::from),
        };
        let Some(zone_info) = zone_info else {
            report.breach(format!("zone {zone} has blocks, and does not exist"));
            continue;
        };
        let zone = tx.zone(zone).await?;
        let chunks = check_blocks(tx, &zone_info, zone, report).await?;
        let writer = servers.iter().find(|server| server.zone == zone.id).map(|server| server.epoch);
        check_log(tx, &zone_info, zone, writer, &chunks, report).await?;
    }
    check_owners(tx, report).await?;
    report.assets = assets.audit(tx, |line| report.breach(line)).await?;
    let cargo = super::things::check(tx, &mut census, &mut |line| report.breach(line)).await?;
    (report.things, report.uniques) = (cargo.things, census.count());
    for ((game, item), count) in cargo.items {
        report.totals(game, item).total += count;
    }
    super::scores::check(tx, &mut |line| report.breach(line)).await?;
    let counts = super::ledger::check(tx, &mut |line| report.breach(line)).await?;
    (report.transactions, report.leases) = counts;
    for (game, item, issued) in tx.items_issued().await? {
        report.totals(game, item).issued = issued;
    }
    if tx.counter(Counter::OutsideItems).await? == 0 {
        report.imbalances().collect::<Vec<_>>().into_iter().for_each(|line| report.breach(line));
    }
    Ok(())
}

async fn check_servers(tx: &mut dyn ReadTx, servers: &[ServerRow], report: &mut AuditReport) -> Stored<()> {
    let nodes: HashSet<_> = tx.online_nodes().await?.into_iter().map(|node| node.id).collect();
    let mut writers = HashMap::new();
    for &ServerRow { id, zone, node, .. } in servers {
        report.servers += 1;
        if let Some(other) = writers.insert(zone, id).filter(|_| zone.world().is_some()) {
            report.breach(format!("hex {zone} has two writers, servers {other} and {id}"));
        }
        if let Some(node) = node.filter(|node| !nodes.contains(node)) {
            report.breach(format!("server {id} may still write, though its node {node} has ended"));
        }
    }
    Ok(())
}

async fn check_players(
    tx: &mut dyn ReadTx,
    servers: &[ServerRow],
    census: &mut UniqueCensus,
    report: &mut AuditReport,
) -> Stored<()> {
    let mut held: HashMap<ServerId, u32> = servers.iter().map(|server| (server.id, 0)).collect();
    let (mut epochs, mut after) = (HashMap::new(), PlayerId(0));
    loop {
        let players = tx.players_after(after, PAGE).await?;
        let Some(last) = players.last() else { break };
        after = last.id;
        for player in &players {
            report.players += 1;
            let (id, Some(holder)) = (player.id, player.holder) else { continue };
            match held.get_mut(&holder) {
                Some(count) => *count += 1,
                None => report.breach(format!("player {id} is held by server {holder}, which has ended")),
            }
            if let Some(other) = epochs.insert(player.epoch, id) {
                report.breach(format!("players {other} and {id} share epoch {}", player.epoch.0));
            }
        }
        let ids = Vec::from_iter(players.iter().map(|player| player.id));
        for InventoryRow { player, scope, inventory: bag, .. } in tx.inventory_rows(&ids).await? {
            for line in census.add(Holder::Bag(player, scope), &bag.items, &bag.uniques) {
                report.breach(line);
            }
            for (item, count) in bag.items {
                report.totals(scope.game, item).total += i64::from(count);
            }
        }
    }
    for &ServerRow { id, held: counted, max_players, .. } in servers {
        let bodies = held[&id];
        if bodies != counted || bodies > max_players {
            report.breach(format!(
                "server {id} holds {bodies} players, counts {counted}, and may hold {max_players}"
            ));
        }
    }
    Ok(())
}

async fn check_blocks(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    zone: ZoneRow,
    report: &mut AuditReport,
) -> Stored<HashMap<ChunkPos, Chunk>> {
    let (geometry, mut chunks, mut blocks) = (zone_info.geometry(), HashMap::new(), 0);
    for row in tx.zone_chunks(zone.id).await? {
        report.chunks += 1;
        let (at, edits) = match row.decode() {
            Ok(edits) => (row.stamp.position, edits),
            Err(error) => {
                report.breach(error.to_string());
                continue;
            }
        };
        for (cell, block) in edits.cells_other_than(Block::UNEDITED, at) {
            let terrain = geometry.terrain();
            blocks += u64::from(!terrain.may_conceal(cell) || block != terrain.block_at(cell));
            if !geometry.owns(cell) {
                report.breach(format!("zone {} holds cell {}, which is not its own", zone.id, show(cell)));
            }
            let changes = [(block, 1), (terrain.block_at(cell), -1)].into_iter();
            changes
                .filter(|(block, _)| block.is_solid() && zone_info.as_owned().is_none())
                .for_each(|(block, n)| report.totals(zone_info.game(), block.into()).total += n);
        }
        chunks.insert(at, edits);
    }
    if blocks != zone.block_count {
        report.breach(format!("zone {} counts {} edits and holds {blocks}", zone.id, zone.block_count));
    }
    if let Some(owned) = zone_info.as_owned().filter(|owned| blocks > owned.block_limit) {
        report.breach(format!(
            "zone {} holds {blocks} blocks, over its limit of {}",
            zone.id, owned.block_limit
        ));
    }
    (report.zones, report.blocks) = (report.zones + 1, report.blocks + blocks);
    Ok(chunks)
}

/// The kept tail must have no gap, no writer after a later one in a hex, and end in the blocks that are stored.
async fn check_log(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    ZoneRow { id, log_head, .. }: ZoneRow,
    live_writer: Option<Epoch>,
    chunks: &HashMap<ChunkPos, Chunk>,
    report: &mut AuditReport,
) -> Stored<()> {
    let (mut last, mut writer, mut cells) = (0, None, BTreeMap::new());
    loop {
        let batches = tx.log(id, last, LOG_PAGE_EDITS).await?;
        let read_through = last;
        for batch in batches {
            if batch.epoch.is_some() && batch.epoch < writer {
                report
                    .breach(format!("hex {id} had two writers: an earlier server wrote after entry {last}"));
            }
            writer = writer.max(batch.epoch).filter(|_| zone_info.as_owned().is_none());
            for entry in batch.entries {
                if last > 0 && entry.number != last + 1 {
                    report
                        .breach(format!("the log of zone {id} jumps from entry {last} to {}", entry.number));
                }
                last = entry.number;
                if entry.bulk {
                    cells.clear();
                }
                cells.extend(entry.edits.iter().map(|edit| (edit.cell, edit.block)));
            }
        }
        if last <= read_through {
            break;
        }
    }
    if last != log_head {
        report.breach(format!("the log of zone {id} ends at entry {last}, and its head is {log_head}"));
    }
    if live_writer.is_some() && live_writer < writer {
        report.breach(format!("hex {id} has two writers: a later server than its live one has written"));
    }
    let geometry = zone_info.geometry();
    for (cell, logged) in cells {
        let edit = chunks.get(&cell.chunk()).map(|chunk| chunk.get(cell)).filter(|&it| it != Block::UNEDITED);
        if edit.unwrap_or_else(|| geometry.terrain().block_at(cell)) != logged {
            report.breach(format!("cell {} of zone {id} is not what its log says", show(cell)));
        }
    }
    Ok(())
}

async fn check_owners(tx: &mut dyn ReadTx, report: &mut AuditReport) -> Stored<()> {
    let every = ZoneFilter { sees_all: true, ..ZoneFilter::default() };
    for offset in (0..).map(|page| page * PAGE) {
        let (zones, _) = tx.find_zones(&every, Span { offset, limit: PAGE }).await?;
        if zones.is_empty() {
            break;
        }
        let owners = tx.players(&zones.iter().map(|zone| zone.owner).collect::<Vec<_>>()).await?;
        let owners: HashSet<_> = owners.iter().map(|owner| owner.id).collect();
        for zone in zones.iter().filter(|zone| !owners.contains(&zone.owner)) {
            report.breach(format!("zone {} belongs to player {}, who does not exist", zone.id, zone.owner));
        }
    }
    Ok(())
}

fn show(BlockPos { x, y, z }: BlockPos) -> String {
    format!("{x},{y},{z}")
}
