//! Builds that go into a world, across its borders.

use hexshard_protocol::api::{ImportRule, Imported};
use hexshard_protocol::{Code, ZoneId};
use hexshard_world::{Block, BlockPos};
use reqwest::Method;

use crate::deposits::{DEEP, gold_near, rules, served, set, sorted, world_of};
use crate::game::{bundle, publish};
use crate::harness::*;

/// The last cells of `HOME` towards `EAST`.
const EDGE: i32 = 221;

async fn import(cluster: &Cluster, query: &str, file: Vec<u8>) -> ApiResult<Imported> {
    let request = cluster.admin.request(Method::POST, &format!("/api/admin/worlds/w1/import?{query}"));
    answer(request.body(file)).await
}

fn row(length: i32, block: Block) -> Vec<u8> {
    vox((0..length).map(|x| ([x, 0, 0], block)))
}

async fn block_at(cluster: &Cluster, cell: [i32; 3]) -> Block {
    served(&cluster.servers, HOME, cell.into()).await.get(cell.into())
}

#[tokio::test]
async fn a_build_crosses_from_a_running_hex_into_an_idle_one_in_its_own_colours() {
    let cluster = Cluster::start().await;
    let (home, pink) = (cluster.server(HOME).await, Block::of_colour(0xff66cc));
    let at = format!("at={},{},0", EDGE - 2, GROUND - 1);
    let imported = import(&cluster, &at, row(50, pink)).await.unwrap();
    assert_eq!((imported.changed, imported.block_count, imported.hexes), (50, 50, vec![HOME, EAST]));
    for x in [EDGE - 2, EDGE, EDGE + 1, EDGE + 47] {
        assert_eq!(block_at(&cluster, [x, GROUND - 1, 0]).await, pink);
    }
    let log = home.sync(&[], 0).await.log.entries;
    assert!(log.len() == 1 && log[0].bulk, "{log:?}");
    assert_eq!((home.load().await.block_count, cluster.server(EAST).await.load().await.block_count), (3, 47));
    cluster.assert_sound().await;

    assert_eq!(import(&cluster, &at, row(50, pink)).await.unwrap().changed, 0);
    assert_eq!(home.sync(&[], 0).await.log.head, 1);
    let restored = import(&cluster, &at, row(50, Block::GRASS)).await.unwrap();
    assert_eq!((restored.changed, restored.block_count), (50, 0), "the terrain's own block is no edit");
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_build_that_passes_the_rim_the_sky_or_one_hexs_limit_is_refused_whole() {
    let cluster = Cluster::with(|it| (it.limits.hex_blocks, it.first_world.rings) = (10, 1)).await;
    let home = cluster.server(HOME).await;
    let tall = vox([([0, 0, 0], Block::GOLD), ([0, 9, 0], Block::GOLD)]);
    let long = vox([([0, 0, 0], Block::GOLD), ([700, 0, 0], Block::GOLD)]);
    let vast = vox([([0, 0, 0], Block::GOLD), ([400, 200, 400], Block::GOLD)]);
    for (query, file, code, cause) in [
        (format!("at={},40,0", EDGE - 2), row(14, Block::GOLD), Code::BlockLimit, "11 cells of hex w1_1_0"),
        ("at=0,40,0".into(), long, Code::OutOfBounds, "700,40,0 is beyond the rim"),
        ("at=0,250,0".into(), tall.clone(), Code::OutOfBounds, "heights 0 to 255"),
        ("at=0,-1,0".into(), tall.clone(), Code::OutOfBounds, "heights 0 to 255"),
        ("at=0,30,0&clear=yes".into(), tall.clone(), Code::BadRequest, "clear"),
        (String::new(), tall, Code::BadRequest, "`at`"),
        ("at=-200,30,-200&clear=true".into(), vast, Code::BlockLimit, "hex_blocks"),
    ] {
        let refusal = import(&cluster, &query, file).await.unwrap_err();
        assert!(refusal.code == code && refusal.message.contains(cause), "{query}: {refusal}");
    }
    let loaded = home.load().await;
    assert_eq!((loaded.block_count, loaded.log_head, loaded.chunks.len()), (0, 0, 0));
    import(&cluster, &format!("at={},40,0", EDGE - 2), row(13, Block::GOLD)).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn empty_cells_leave_the_land_alone_unless_they_are_to_clear_it() {
    let cluster = Cluster::start().await;
    let corners = vox([([0, 0, 0], Block::BRICK), ([3, 3, 3], Block::BRICK)]);
    let (at, inside, outside) = (format!("at={},{},0", EDGE - 1, GROUND - 2), EDGE + 2, EDGE + 3);
    assert_eq!(import(&cluster, &at, corners.clone()).await.unwrap().changed, 2);
    assert_eq!(block_at(&cluster, [inside, GROUND - 1, 3]).await, Block::GRASS);

    let cleared = import(&cluster, &format!("{at}&clear=true"), corners).await.unwrap();
    assert_eq!((cleared.blocks, cleared.changed, cleared.block_count), (2, 31, 33));
    assert_eq!(block_at(&cluster, [inside, GROUND - 1, 3]).await, Block::AIR);
    assert_eq!(block_at(&cluster, [outside, GROUND - 1, 3]).await, Block::GRASS);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn no_commit_is_lost_to_imports_into_the_same_chunk() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let placed = Vec::from_iter((0..96).map(|n| BlockPos::new(n % 32, 50, n / 32)));
    let building = async {
        for &cell in &placed {
            home.act(set(cell, Block::AIR, Block::BRICK)).await.unwrap();
        }
    };
    let importing = async {
        for block in [Block::GOLD, Block::SLATE].repeat(8) {
            assert_eq!(import(&cluster, "at=0,40,0", row(400, block)).await.unwrap().changed, 400);
        }
    };
    tokio::join!(building, importing);
    let chunk = served(&cluster.servers, HOME, placed[0]).await;
    assert!(placed.iter().all(|&cell| chunk.get(cell) == Block::BRICK));
    assert_eq!(chunk.get(BlockPos::new(9, 40, 0)), Block::SLATE);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_cellar_bares_the_deposits_around_it_once_and_none_in_its_own_walls() {
    let (cluster, mut home) = world_of(rules(16)).await;
    // A hollow between two stones, at the end of its chunk.
    let (hollow, walls) = (BlockPos::new(5, DEEP, 31), [4, 6].map(|x| BlockPos::new(x, DEEP, 31)));
    let (cellar, query) =
        (vox(walls.map(|cell| (cell.into(), Block::STONE))), format!("at=4,{DEEP},31&clear=true"));
    let gold = async || {
        let next_chunk = BlockPos { z: 32, ..hollow };
        sorted(
            [gold_near(&cluster, HOME, hollow).await, gold_near(&cluster, HOME, next_chunk).await].concat(),
        )
    };
    import(&cluster, &query, cellar.clone()).await.unwrap();
    let bared = sorted(hollow.face_neighbours().into_iter().filter(|cell| !walls.contains(cell)));
    assert_eq!(gold().await, bared);
    cluster.assert_sound().await;

    home.act(set(bared[0], Block::GOLD, Block::STONE)).await.unwrap();
    home.act(set(hollow, Block::AIR, Block::WATER)).await.unwrap();
    import(&cluster, &query, cellar).await.unwrap();
    assert_eq!(gold().await, bared[1..]);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_retry_counts_once_and_one_hex_takes_nothing_past_its_border() {
    let cluster = Cluster::start().await;
    let send = async |path: &str| {
        let request = cluster.admin.request(Method::POST, path).header("Idempotency-Key", path);
        answer::<Imported>(request.body(row(2, Block::GOLD))).await
    };
    let path = "/api/admin/worlds/w1/import?at=0,40,0";
    let first = send(path).await.unwrap();
    import(&cluster, "at=0,40,0", row(2, Block::SLATE)).await.unwrap();
    assert_eq!(send(path).await.unwrap(), first);
    assert_eq!(block_at(&cluster, [0, 40, 0]).await, Block::SLATE);

    let into = |zone: ZoneId| format!("/api/zones/{zone}/import?at={EDGE},40,0");
    assert!(send(&into(HOME)).await.unwrap_err().message.contains("import into world w1"));
    assert_eq!(code(send("/api/admin/worlds/w9/import?at=0,40,0").await), Code::NotFound);
}

#[tokio::test]
async fn a_published_import_rule_must_name_a_block_of_the_game() {
    let (cluster, mut game) = (Cluster::start().await, bundle());
    game.imports.push(ImportRule { pattern: "poppy".into(), block: Block(999) });
    assert!(publish(&cluster, &game).await.unwrap_err().message.contains("names block 999"));
}
