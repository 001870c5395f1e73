//! `hexshard import` and `export`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hexshard_builds::write_vox;
use hexshard_testbed::{Cluster, Setup};
use hexshard_world::{Block, BlockPos, Chunk};
use serde_json::json;

use crate::scene::*;

/// Three cells of gold, from the origin upwards.
fn write_pillar(setup: &Setup, name: &str) -> Vec<u8> {
    let mut chunk = Chunk::filled(Block::UNEDITED);
    (0..3).for_each(|y| chunk.set(BlockPos::new(0, y, 0), Block::GOLD));
    let file = write_vox(&BTreeMap::from([(Default::default(), chunk)]));
    fs::write(setup.path(name), &file).unwrap();
    file
}

#[tokio::test]
async fn a_player_inside_sees_an_import_arrive_and_an_export_gives_it_back() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "settings": { "spawn": [5, 0, 5] } })).await;
    let (visitor, zone) = (cluster.player("Visitor", zone).await, zone.to_string());
    let (pillar, token) = (write_pillar(&cluster.setup, "pillar.vox"), owner.tokens().await.token);
    let run = async |arguments: &[&str]| {
        let mut process =
            cluster.setup.spawn(&[arguments, &["--zone", &zone, "--url", &cluster.url]].concat());
        process.succeeds().await;
        process.stdout()
    };

    let said = run(&["import", "pillar.vox"]).await;
    assert_eq!(said, format!("imported 3 blocks into {zone}, from 0,0,0 to 0,2,0; it now holds 3\n"));
    visitor.sees_block(BlockPos::new(0, 2, 0), Block::GOLD).await;
    run(&["export", "out.vox"]).await;
    assert_eq!(fs::read(cluster.setup.path("out.vox")).unwrap(), pillar);

    run(&["import", "out.vox", "--at", "7,1,8", "--token", &token]).await;
    visitor.sees_block(BlockPos::new(7, 3, 8), Block::GOLD).await;
    run(&["export", "out.vox", "--token", &token]).await;
    assert_ne!(fs::read(cluster.setup.path("out.vox")).unwrap(), pillar);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn an_import_or_export_that_cannot_work_says_why_and_harms_no_file() {
    let cluster = Cluster::serve(setup().with("file_bytes", 100_000)).await;
    let zone = owned_zone(&cluster, json!({})).await.1.to_string();
    let (setup, stranger) = (&cluster.setup, cluster.account("Stranger").await.tokens().await.token);
    let pillar = write_pillar(setup, "pillar.vox");
    fs::write(setup.path("notes.txt"), "notes").unwrap();
    fs::write(setup.path("large.vox"), vec![0; 20 << 20]).unwrap();
    for (arguments, cause) in [
        (&["import", "absent.vox"][..], "cannot read absent.vox"),
        (&["import", "."], "not a file"),
        (&["import", "notes.txt"], "not a .vox file"),
        (&["import", "large.vox"], "limit of 100000 bytes"),
        (&["import", "large.vox", "--admin-key", "wrong"], "admin key"),
        (&["import", "pillar.vox", "--at", "-1,0,0"], "does not fit"),
        (&["import", "pillar.vox", "--token", &stranger], "build_anywhere"),
        (&["export", "pillar.vox"], "holds no blocks"),
        (&["export", "notes.txt"], "left alone"),
        (&["export", "absent/out.vox"], "cannot write absent/out.vox"),
    ] {
        fails_with_one_line(setup, &[arguments, &["--zone", &zone, "--url", &cluster.url]].concat(), cause)
            .await;
    }
    assert_eq!(fs::read(setup.path("pillar.vox")).unwrap(), pillar);
    assert_eq!(fs::read(setup.path("notes.txt")).unwrap(), b"notes");
}

#[tokio::test]
async fn players_on_two_nodes_see_a_town_arrive_across_their_border_and_dig_its_colours_for_nothing() {
    let (cluster, world, ann, bob) = neighbours(setup()).await;
    let (pink, corner) = (Block::of_colour(0xff66cc), ann.cell(-4, 0, 3));
    let mut wall = Chunk::filled(Block::UNEDITED);
    for x in 0..10 {
        wall.set(BlockPos::new(x, 0, 0), pink);
    }
    fs::write(cluster.setup.path("wall.vox"), write_vox(&BTreeMap::from([(Default::default(), wall)])))
        .unwrap();

    let (world, at) = (world.to_string(), format!("{},{},{}", corner.x, corner.y, corner.z));
    let mut process =
        cluster.setup.spawn(&["import", "wall.vox", "--world", &world, "--at", &at, "--url", &cluster.url]);
    process.succeeds().await;
    assert_eq!(
        process.stdout(),
        format!("imported 10 blocks into {world}, from 50,32,3 to 59,32,3, in 2 hexes\n")
    );
    let (hers, his) = (corner, BlockPos { x: corner.x + 9, ..corner });
    for player in [&ann, &bob] {
        tokio::join!(player.sees_block(hers, pink), player.sees_block(his, pink));
    }

    tokio::join!(accepted(ann.remove(his)), accepted(bob.remove(hers)));
    for player in [&ann, &bob] {
        tokio::join!(player.sees_block(hers, Block::AIR), player.sees_block(his, Block::AIR));
        assert_eq!(cluster.admin.stored(player.id(), pink).await, 0);
    }
    cluster.clean_audit().await;
}

#[tokio::test]
async fn the_command_reports_what_it_replaced_left_out_and_did_not_know() {
    let cluster = Cluster::serve(setup()).await;
    let nbt: [&[u8]; _] = [
        b"\x0a\0\0\x02\0\x05Width\0\x05\x02\0\x06Height\0\x01\x02\0\x06Length\0\x01",
        // Birch stairs, the same upside down, a poppy, a glass block and a number that Minecraft never used.
        b"\x07\0\x06Blocks\0\0\0\x05\x87\x87\x26\x14\xfd\x07\0\x04Data\0\0\0\x05\0\x04\0\0\0\0",
    ];
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    file.write_all(&nbt.concat()).unwrap();
    fs::write(cluster.setup.path("row.schematic"), file.finish().unwrap()).unwrap();
    let zone = owned_zone(&cluster, json!({})).await.1.to_string();
    let mut process =
        cluster.setup.spawn(&["import", "row.schematic", "--zone", &zone, "--url", &cluster.url]);
    process.succeeds().await;
    let expected = [
        "the file has 5 blocks in all",
        "replaced:",
        "1  birch_stairs -> birch_slab",
        "1  glass -> clear_glass",
        "1  number:253 -> stone",
        "left out:",
        "1  poppy",
        "unknown, so guessed; [import] in game.toml can map them:",
        "1  number:253",
    ];
    assert_eq!(Vec::from_iter(process.stdout().lines().skip(1).map(str::trim)), expected);
}
