//! A zone filled to its block limit by one import, and then joined from idle.

use std::time::Instant;

use anyhow::{Context, ensure};
use hexshard_builds::{Build, Limits, write_vox};
use hexshard_client::RequestError;
use hexshard_protocol::Code;
use hexshard_testbed::{Cluster, Player, Process, Setup};
use hexshard_world::{Block, BlockPos, Cuboid};
use serde::Serialize;
use serde_json::json;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use crate::output::{print, rounded};
use crate::slab::Slab;

#[derive(Serialize)]
struct Figures<'a> {
    format: &'a str,
    file_bytes: usize,
    blocks: u64,
    /// From the start of the command to its end.
    import_s: f64,
    chunk_data_bytes: u64,
    /// The server's peak by the end of the import, less what it held before.
    import_extra_mib: f64,
    join_ms: f64,
    /// The same, once the zone runs and its player has the chunks around them.
    joined_extra_mib: f64,
    next_block: Code,
}

/// Each format gets a fresh server, since a process keeps memory that it has once used.
pub(crate) async fn run(setup: impl Fn() -> Setup, tier: &str, slab: &Slab) -> anyhow::Result<()> {
    measure(setup(), tier, slab, "schem", &slab.schem()?).await?;
    measure(setup(), tier, slab, "vox", &write_vox(&slab.chunks())).await
}

async fn measure(setup: Setup, tier: &str, slab: &Slab, format: &str, file: &[u8]) -> anyhow::Result<()> {
    let cluster = Cluster::serve(setup).await;
    let owner = cluster.account("Owner").await;
    let spawn = [slab.side / 2, slab.height, slab.side / 2];
    let zone = cluster.zone(&owner, json!({ "size_tier": tier, "settings": { "spawn": spawn } })).await;
    let id = zone.to_string();
    let command = |arguments: &[&str]| {
        cluster.setup.spawn(&[arguments, &["--zone", &id, "--url", &cluster.url]].concat())
    };
    let name = format!("slab.{format}");
    std::fs::write(cluster.setup.path(&name), file)?;

    let (resident, began) = (status_mib(&cluster.control, "VmRSS:")?, Instant::now());
    command(&["import", &name]).succeeds().await;
    let import_s = rounded(began.elapsed().as_secs_f64());
    let import_extra_mib = rounded(status_mib(&cluster.control, "VmHWM:")? - resident);

    ensure!(cluster.admin.server_of(zone).await.is_none(), "the zone was not idle");
    let began = Instant::now();
    let player = Player::enter(&owner, zone).await;
    let join_ms = rounded(began.elapsed().as_secs_f64() * 1000.0);
    player
        .until("chunks to load", |session| session.is_predicting() && session.chunks_outstanding() == 0)
        .await;
    let joined_extra_mib = rounded(status_mib(&cluster.control, "VmHWM:")? - resident);
    let Err(RequestError::Refused(refusal)) = player.place(player.cell(2, 0, 0), Block::STONE).await else {
        anyhow::bail!("block {} was not refused", slab.blocks() + 1);
    };

    let figures = Figures {
        format,
        file_bytes: file.len(),
        blocks: slab.blocks(),
        import_s,
        chunk_data_bytes: chunk_data_bytes(&cluster).await?,
        import_extra_mib,
        join_ms,
        joined_extra_mib,
        next_block: refusal.code,
    };
    print("realm", &figures)?;
    ensure!(refusal.code == Code::BlockLimit, "the next block was refused for another reason: {refusal}");

    std::fs::write(cluster.setup.path("one.schem"), Slab::new(1, 1).schem()?)?;
    let mut one_more = command(&["import", "one.schem", "--at", &format!("0,{},0", slab.height)]);
    let is_refused = one_more.exit_code().await == Some(1) && one_more.log().contains("block_limit");
    ensure!(is_refused, "an import of one more block was not refused");

    command(&["export", "back.vox"]).succeeds().await;
    let room = Cuboid::of_size([slab.side, slab.height, slab.side].map(i32::cast_unsigned));
    let limits = Limits { room, max_blocks: slab.blocks(), max_unpacked_bytes: 0 };
    let back = Build::read(&std::fs::read(cluster.setup.path("back.vox"))?, BlockPos::default(), limits)?;
    ensure!(back.chunks == slab.chunks(), "the zone does not hold the slab");
    Ok(())
}

fn status_mib(process: &Process, field: &str) -> anyhow::Result<f64> {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", process.id())).context("this needs Linux")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).context("/proc has changed")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// The database's pages that hold chunks, with their index and unused space.
async fn chunk_data_bytes(cluster: &Cluster) -> anyhow::Result<u64> {
    let file = cluster.setup.path(cluster.data).join("hexshard.db");
    let mut database = SqliteConnectOptions::new().filename(file).read_only(true).connect().await?;
    let sql = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name = 'zone_blocks'";
    Ok(sqlx::query_scalar(sql).fetch_one(&mut database).await?)
}
