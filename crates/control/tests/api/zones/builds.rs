//! Importing and exporting builds.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hexshard_builds::Voxels;
use hexshard_protocol::api::{BlockList, Imported};
use hexshard_protocol::{Code, ZoneId};
use hexshard_world::{Block, BlockPos};
use reqwest::Method;
use serde_json::{Value, json};

use super::Plot;
use crate::game::{ORE, bundle, publish};
use crate::harness::*;

fn solid([width, height, depth]: [i32; 3]) -> Vec<u8> {
    let cell = |n| [n % width, n / width % height, n / width / height];
    vox((0..width * height * depth).map(|n| (cell(n), Block::STONE)))
}

/// A schematic of one row of cells, which are air but for a last one of gold.
fn schem(cells: u16) -> Vec<u8> {
    let mut data = vec![0; usize::from(cells) - 1];
    data.push(1);
    let nbt: [&[u8]; _] = [
        b"\x0a\0\0\x03\0\x07Version\0\0\0\x02\x02\0\x06Height\0\x01\x02\0\x06Length\0\x01\x02\0\x05Width",
        &cells.to_be_bytes(),
        b"\x0a\0\x07Palette\x03\0\x03air\0\0\0\0\x03\0\x0agold_block\0\0\0\x01\0\x07\0\x09BlockData\0\0",
        &cells.to_be_bytes(),
        &data,
        b"\0",
    ];
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    file.write_all(&nbt.concat()).unwrap();
    file.finish().unwrap()
}

async fn import(by: &Api, zone: ZoneId, query: &str, file: Vec<u8>) -> ApiResult<Imported> {
    answer(by.request(Method::POST, &format!("/api/zones/{zone}/import?{query}")).body(file)).await
}

async fn export(by: &Api, zone: ZoneId) -> Vec<u8> {
    let response = by.request(Method::GET, &format!("/api/zones/{zone}/export")).send().await.unwrap();
    response.error_for_status().unwrap().bytes().await.unwrap().into()
}

async fn blocks(by: &Api, zone: ZoneId, chunk_y: i32) -> Vec<([i32; 3], Block)> {
    let path = format!("/api/zones/{zone}/blocks?chunk_x=0&chunk_y={chunk_y}&chunk_z=0");
    let list: BlockList = by.get(&path).await.unwrap();
    list.blocks.iter().map(|it| ([it.x, it.y, it.z], it.block)).collect()
}

#[tokio::test]
async fn a_build_goes_into_a_live_zone_and_comes_out_as_it_was() {
    let plot = Plot::new(json!({})).await;
    let (api, zone, server) = (&plot.owner.api, plot.zone, plot.server().await);
    assert_eq!(code(api.get::<Value>(&plot.path("/export")).await), Code::NothingBuilt);
    let pink = Block::of_colour(0xff66cc);
    let file = vox([([7, 7, 7], Block::BRICK), ([9, 8, 10], pink)]);

    let imported = import(api, zone, "", file.clone()).await.unwrap();
    assert_eq!(
        (imported.blocks, imported.min, imported.max),
        (2, BlockPos::default(), BlockPos::new(2, 1, 3))
    );
    assert_eq!(import(api, zone, "", file).await.unwrap().changed, 0);
    assert_eq!(import(api, zone, "at=5,6,7", schem(3)).await.unwrap().block_count, 3);
    let built = [([0, 0, 0], Block::BRICK), ([2, 1, 3], pink), ([5, 6, 7], Block::GOLD)];
    assert_eq!(blocks(api, zone, 0).await, built);
    let log = server.sync(&[], 0).await.log.entries;
    assert!(log.len() == 2 && log.iter().all(|entry| entry.bulk), "{log:?}");

    import(api, zone, "at=0,32,0", export(api, zone).await).await.unwrap();
    assert_eq!(blocks(api, zone, 1).await, built.map(|([x, y, z], block)| ([x, y + 32, z], block)));
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn each_kind_of_bad_file_is_refused_by_name_and_changes_nothing() {
    let cluster =
        Cluster::with(|it| (it.limits.file_bytes, it.limits.unpacked_bytes) = (100_000, 5000)).await;
    let plot = Plot::on(cluster, json!({})).await;
    let (api, zone) = (&plot.owner.api, plot.zone);
    import(api, zone, "", solid([1, 1, 1])).await.unwrap();
    let half = |file: Vec<u8>| file[..file.len() / 2].to_vec();
    let mut damaged = schem(9);
    *damaged.last_mut().unwrap() ^= 1;
    for (query, file, refusal) in [
        ("", b"just some text".to_vec(), Code::UnknownFormat),
        ("", Vec::new(), Code::FileEmpty),
        ("", half(solid([9, 9, 9])), Code::FileTruncated),
        ("", half(schem(9)), Code::FileTruncated),
        ("", damaged, Code::FileDamaged),
        ("", schem(5000), Code::UnpacksTooLarge),
        ("", solid([30, 30, 30]), Code::TooLarge),
        ("", solid([65, 1, 1]), Code::OutOfBounds),
        ("at=0,-1,0", solid([2, 2, 2]), Code::OutOfBounds),
        ("at=63,0,0", solid([2, 2, 2]), Code::OutOfBounds),
        ("", solid([22, 22, 22]), Code::BlockLimit),
        ("at=0,1,0", solid([50, 4, 50]), Code::BlockLimit),
        ("at=1,2", solid([2, 2, 2]), Code::BadRequest),
        ("at=1.5,0,0", solid([2, 2, 2]), Code::BadRequest),
        ("at=2147483647,0,0", solid([2, 2, 2]), Code::BadRequest),
    ] {
        assert_eq!(code(import(api, zone, query, file).await), refusal, "{query}");
        assert_eq!(blocks(api, zone, 0).await, [([0, 0, 0], Block::STONE)]);
    }
    assert_eq!(import(api, zone, "", solid([50, 4, 50])).await.unwrap().block_count, 10_000);
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn racing_imports_cannot_pass_the_block_limit_and_a_retry_counts_once() {
    let plot = Plot::new(json!({})).await;
    let (api, zone) = (&plot.owner.api, plot.zone);
    let race = |at| import(api, zone, at, solid([20, 15, 20]));
    let outcomes = <[_; 2]>::from(tokio::join!(race("at=0,32,0"), race("at=32,32,0")));
    assert_eq!(
        outcomes.into_iter().flat_map(Result::err).map(|it| it.code).collect::<Vec<_>>(),
        [Code::BlockLimit]
    );

    let keyed = async |file| {
        let request = api.request(Method::POST, &plot.path("/import")).header("Idempotency-Key", "once");
        answer::<Imported>(request.body(file)).await
    };
    let first = keyed(schem(1)).await.unwrap();
    import(api, zone, "", solid([1, 1, 1])).await.unwrap();
    assert_eq!(keyed(schem(1)).await.unwrap(), first);
    assert_eq!(blocks(api, zone, 0).await, [([0, 0, 0], Block::STONE)]);
    assert_eq!(code(keyed(schem(2)).await), Code::KeyReused);
}

#[tokio::test]
async fn only_an_operator_builds_in_a_hex_and_the_build_keeps_its_colours() {
    let cluster = Cluster::start().await;
    let (admin, player) = (&cluster.admin, cluster.guest().await);
    let file = vox([([0, 0, 0], Block::of_colour(0xffcc33)), ([1, 0, 0], Block::SLATE)]);
    assert_eq!(code(import(&player.api, HOME, "at=0,40,0", file.clone()).await), Code::Forbidden);
    assert_eq!(code(player.api.get::<Value>(&format!("/api/zones/{HOME}/export")).await), Code::Forbidden);
    assert_eq!(code(import(admin, HOME, "at=221,40,0", file.clone()).await), Code::OutOfBounds);

    assert_eq!(import(admin, HOME, "at=0,40,0", file).await.unwrap().block_count, 2);
    let built = [([0, 40, 0], Block::of_colour(0xffcc33)), ([1, 40, 0], Block::SLATE)];
    assert_eq!(blocks(admin, HOME, 1).await, built);
    assert_eq!(export(admin, HOME).await, vox(built));
    cluster.assert_sound().await;
}

/// A row of one brick and nine blocks of the test game's ore, from 0,40,0.
async fn lay_ore(cluster: &Cluster, zone: ZoneId) -> Vec<([i32; 3], Block)> {
    publish(cluster, &bundle()).await.unwrap();
    let row: Vec<_> = (0..10).map(|x| ([x, 40, 0], if x == 0 { Block::BRICK } else { ORE })).collect();
    let blocks: Vec<_> =
        row.iter().map(|([x, y, z], it)| json!({"x": x, "y": y, "z": z, "type": it})).collect();
    cluster.admin.send(&format!("/api/admin/zones/{zone}/blocks"), json!({"blocks": blocks})).await.unwrap();
    row
}

async fn drop_ore(cluster: &Cluster) {
    let mut game = bundle();
    game.manifest.blocks.pop();
    publish(cluster, &game).await.unwrap();
}

fn colours(file: &[u8]) -> Vec<u32> {
    Voxels::read(file, 64, 100).unwrap().colours.into_values().collect()
}

#[tokio::test]
async fn an_export_holds_every_block_and_imports_as_it_was_even_once_the_game_drops_a_type() {
    let Plot { cluster, zone, .. } = Plot::new(json!({})).await;
    let admin = &cluster.admin;
    for zone in [zone, HOME] {
        let row = lay_ore(&cluster, zone).await;
        let before = export(admin, zone).await;
        drop_ore(&cluster).await;
        let after = export(admin, zone).await;
        assert_eq!(colours(&after), [[0xb3523f].as_slice(), &[0xb5653a; 9]].concat());
        assert_eq!(after, before);

        assert_eq!(import(admin, zone, "at=0,40,0", after.clone()).await.unwrap().changed, 0);
        import(admin, zone, "at=0,41,0", after).await.unwrap();
        let copy: Vec<_> = row.iter().map(|&([x, y, z], block)| ([x, y + 1, z], block)).collect();
        assert_eq!(blocks(admin, zone, 1).await, [row, copy].concat());
    }
    cluster.assert_sound().await;

    let elsewhere = Plot::new(json!({})).await;
    import(&elsewhere.owner.api, elsewhere.zone, "", export(admin, zone).await).await.unwrap();
    assert_eq!(blocks(&elsewhere.owner.api, elsewhere.zone, 0).await[1].1, Block::of_colour(0xb5653a));
}

#[tokio::test]
async fn a_type_that_was_dropped_under_the_first_release_is_exported_in_grey() {
    let Plot { cluster, zone, .. } = Plot::new(json!({})).await;
    lay_ore(&cluster, zone).await;
    drop_ore(&cluster).await;
    // That release kept no colours.
    let forget = "UPDATE game_records SET record = replace(record, '\"last_colours\"', '\"unread\"')";
    execute(cluster.stores(), forget).await.unwrap();
    let cluster = cluster.restart().await;
    let file = export(&cluster.admin, zone).await;
    assert_eq!(colours(&file)[1..], [0x808080; 9]);
    assert_eq!(import(&cluster.admin, zone, "at=0,40,0", file).await.unwrap().changed, 0);
}
