//! Worlds and their hexes. A world is one row, however many hexes it has.

pub(crate) mod avatars;
pub(crate) mod catalogue;
pub(crate) mod deposits;
pub(crate) mod games;
pub(crate) mod horizon;
pub(crate) mod maps;
pub(crate) mod zone_info;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use hexshard_protocol::api::{HexList, HexSummary, World, WorldList, WorldStatus, ZoneStatus};
use hexshard_protocol::{Code, GameId, Refusal, WorldId, ZoneId};
use hexshard_world::{Block, Hex, HexGrid, Terrain};
use serde::Serialize;
use utoipa::ToSchema;

use crate::context::{Context, current_game};
use crate::game::files;
use crate::game_revision::GameRevision;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::paging::Page;
use crate::settings::NewWorld;
use crate::store::Stored;
use crate::store::durable::{Counter, ReadTx, Span, Tx};
use crate::system::clock::Time;

/// Together these keep every hex well inside the edge of space.
const HEX_RADII: std::ops::RangeInclusive<u32> = 32..=16_384;
const MAX_RINGS: u32 = 1000;
pub(crate) const MAX_PLAYERS: u32 = 1_000_000;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Location {
    q: i32,
    r: i32,
    /// Metres from the hex's centre.
    local_x: f64,
    local_z: f64,
    /// Null beyond the last ring.
    #[schema(required)]
    zone_id: Option<ZoneId>,
}

/// The land for a new world. It is found before the world's transaction begins, as loading a map is slow.
pub(crate) async fn terrain_for(cx: &Context, game: &GameRevision, new: &NewWorld) -> ServiceResult<Terrain> {
    let games_own = || game.bundle.terrain.as_ref().map(|terrain| terrain.with_seed(new.seed));
    let terrain = new.terrain.clone().or_else(games_own).unwrap_or(Terrain::Hills { seed: new.seed });
    if let Err(problem) = maps::load(&cx.assets, &terrain).await? {
        let id = terrain.map_id().unwrap_or_default();
        return refuse(Code::BadRequest, format!("the terrain's map {id} cannot be loaded: {problem}"));
    }
    Ok(terrain)
}

/// `terrain` is from [`terrain_for`].
pub(crate) async fn create(
    cx: &Context,
    tx: &mut dyn Tx,
    game: &GameRevision,
    new: &NewWorld,
    terrain: Terrain,
) -> ServiceResult<World> {
    let &NewWorld { hex_radius, rings, max_players, hosting, free_travel, .. } = new;
    let id = WorldId(tx.take_numbers(Counter::World, 1).await?);
    let name = catalogue::check_name(cx, tx, id, &new.name).await?;
    let (least, most) = HEX_RADII.into_inner();
    require(
        HEX_RADII.contains(&hex_radius),
        format!("hex_radius must be from {least} to {most} metres, not {hex_radius}"),
    )?;
    require(rings <= MAX_RINGS, format!("rings must be at most {MAX_RINGS}, not {rings}"))?;
    require(
        (1..=MAX_PLAYERS).contains(&max_players),
        format!("max_players must be from 1 to {MAX_PLAYERS}, not {max_players}"),
    )?;
    let spawn_ring = terrain.spawn_hex(HexGrid::new(hex_radius)).ring();
    require(
        spawn_ring <= u64::from(rings),
        format!(
            "the terrain's spawn is in ring {spawn_ring}, and the world has {rings}: move it, or give more rings"
        ),
    )?;
    if let Some(map) = terrain.map_id() {
        files::keep(tx, map).await?;
    }
    let seed = terrain.seed().unwrap_or(new.seed);
    let world = World {
        id,
        name,
        seed,
        hex_radius,
        rings,
        max_players,
        hosting,
        free_travel,
        terrain,
        game: game.title().into(),
        game_id: game.id,
        own_inventories: game.bundle.manifest.world_inventories,
        portals_only: new.portals_only,
        is_default: tx.worlds(Span::NONE).await?.1 == 0,
        status: WorldStatus::Open,
        resets: 0,
    };
    tx.put_world(&world).await?;
    deposits::make_secret(tx, &world).await?;
    if world.terrain.map_id().is_some() {
        let spawn = world.terrain.spawn(world.grid(), world.spawn_hex());
        if world.terrain.block_at(spawn) == Block::WATER {
            tracing::warn!(world = %id, "newcomers will appear in water: set the terrain's spawn to dry land");
        }
    }
    Ok(world)
}

/// Once a new world is committed, so that the map which was loaded for it is not loaded again.
pub(crate) fn keep_map(cx: &Context, world: &World) {
    if world.terrain.map_id().is_some() {
        cx.worlds.put(Instant::now(), world.clone());
    }
}

pub(crate) async fn create_first(cx: &Context) -> ServiceResult<()> {
    if cx.durable.peek().await?.worlds(Span::NONE).await?.1 > 0 {
        return Ok(catalogue::upgrade(cx).await?);
    }
    let game = current_game::find(cx, GameId::FIRST).await?;
    let terrain = terrain_for(cx, &game, &cx.settings.first_world).await?;
    let mut tx = cx.durable.write().await?;
    // Another process may have started at the same time.
    if tx.worlds(Span::NONE).await?.1 == 0 {
        let world = create(cx, &mut *tx, &game, &cx.settings.first_world, terrain).await?;
        tx.commit().await?;
        tracing::info!(world = %world.id, "made the first world");
        keep_map(cx, &world);
    }
    Ok(())
}

pub(crate) async fn list(cx: &Context, page: Page) -> ServiceResult<WorldList> {
    let (mut worlds, total) = cx.durable.snapshot().await?.worlds(page.span()).await?;
    worlds.iter_mut().for_each(|world| world.terrain = world.terrain.without_structures());
    Ok(WorldList { worlds, pagination: page.of(total) })
}

/// Deleted or not, for a caller who asks it for no land: its map may not be loaded.
pub(crate) async fn lookup_without_map(
    cx: &Context,
    tx: &mut dyn ReadTx,
    id: WorldId,
) -> Stored<Option<Arc<World>>> {
    if let Some(world) = cx.worlds.get(id) {
        return Ok(Some(world));
    }
    let read_at = Instant::now();
    Ok(tx.world(id).await?.map(|world| cx.worlds.put(read_at, world)))
}

/// For a caller in a transaction, who must not wait for a second connection, nor for a large map.
pub(crate) async fn lookup(
    cx: &Context,
    tx: &mut dyn ReadTx,
    id: WorldId,
) -> ServiceResult<Option<Arc<World>>> {
    let Some(world) = lookup_without_map(cx, tx, id).await? else { return Ok(None) };
    cx.map_loads.require(&world).await?;
    Ok(Some(world))
}

pub(crate) async fn find(cx: &Context, id: WorldId) -> ServiceResult<Arc<World>> {
    let world = match cx.worlds.get(id) {
        Some(world) => Some(world),
        None => lookup_without_map(cx, &mut *cx.durable.peek().await?, id).await?,
    };
    let world =
        world.filter(|world| world.status != WorldStatus::Deleted).ok_or_else(|| not_found("world", id))?;
    cx.map_loads.wait_for(&world).await?;
    Ok(world)
}

/// For whatever would start a server in the world, or put a player there.
pub(crate) fn check_open(world: &World) -> ServiceResult<()> {
    let name = &world.name;
    match world.status {
        WorldStatus::Open => Ok(()),
        WorldStatus::Closed => refuse(Code::Forbidden, format!("the world {name} is closed")),
        WorldStatus::Resetting => {
            refuse(Code::NoServer, format!("the world {name} is being reset: try again"))
        }
        WorldStatus::Deleting | WorldStatus::Deleted => Err(not_found("world", world.id)),
    }
}

/// For whatever would change the world, and must not overlap a reset or a deletion.
pub(crate) fn check_not_busy(world: &World) -> ServiceResult<()> {
    let doing = match world.status {
        WorldStatus::Open | WorldStatus::Closed => return Ok(()),
        WorldStatus::Resetting => "reset",
        WorldStatus::Deleting | WorldStatus::Deleted => "deleted",
    };
    refuse(Code::WorldBusy, format!("the world {} is being {doing} already", world.name))
}

pub(crate) fn has_hex(world: &World, hex: Hex) -> bool {
    hex.ring() <= u64::from(world.rings)
}

pub(crate) async fn hexes(cx: &Context, id: WorldId, page: Page) -> ServiceResult<HexList> {
    let world = find(cx, id).await?;
    let now = Time::now();
    // Start locks are read before servers, so a hex whose server registers in between is not missed.
    let starting: HashSet<_> = cx.live.starts(now).await?.into_iter().map(|(zone, _)| zone).collect();
    let zones: Vec<_> = page.cut(Hex::spiral(world.rings)).map(|hex| ZoneId::Hex(id, hex)).collect();
    let servers: HashMap<_, _> =
        cx.live.servers_in(&zones, now).await?.into_iter().map(|it| (it.row.zone, it)).collect();
    let summary = |zone_id: ZoneId| {
        let hex = zone_id.part();
        let (status, player_count, max_players) = match servers.get(&zone_id) {
            Some(server) => (server.status, server.players, server.row.max_players),
            None if starting.contains(&zone_id) => (ZoneStatus::Starting, 0, world.max_players),
            None => (ZoneStatus::Idle, 0, world.max_players),
        };
        HexSummary { q: hex.q, r: hex.r, zone_id, status, player_count, max_players }
    };
    let rings = u64::from(world.rings);
    let hexes = zones.into_iter().map(summary).collect();
    Ok(HexList { hexes, pagination: page.of(3 * rings * (rings + 1) + 1) })
}

pub(crate) async fn locate(cx: &Context, id: WorldId, x: f64, z: f64) -> ServiceResult<Location> {
    let world = find(cx, id).await?;
    let hex = world.grid().locate(x, z).map_err(|error| Refusal::new(Code::BadRequest, error.to_string()))?;
    let (centre_x, centre_z) = world.grid().centre_m(hex);
    let zone_id = has_hex(&world, hex).then_some(ZoneId::Hex(id, hex));
    Ok(Location { q: hex.q, r: hex.r, local_x: x - centre_x, local_z: z - centre_z, zone_id })
}
